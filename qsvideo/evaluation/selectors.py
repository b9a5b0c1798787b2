"""The selectors that `eval` compares, by name."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from qsvideo.evaluation.baselines import BASELINES
from qsvideo.query.asker import Asker
from qsvideo.query.rules import split_options
from qsvideo.query.scope import scope_of
from qsvideo.schemas.ask_options import EMBEDDING, MODES, VERBATIM, AskOptions
from qsvideo.schemas.errors import InputError
from qsvideo.schemas.library import Video
from qsvideo.schemas.plan import Plan, Weights
from qsvideo.schemas.selection import Origin

OURS, PAPER = "ours", "paper"
# Each takes one part out of the paper's retrieval, so it is read against `long` or `stream`.
ABLATIONS: dict[str, dict[str, Any]] = {
    "no-rewrite": {"analyzer": VERBATIM},
    "equal-weights": {"equal_weights": True},
    "yes-no": {"prompt": "yes-no"},
    "cosine-distance": {"distance": "cosine"},
    "no-diversity": {"relevance_weight": 1.0},
    "no-windows": {"mode": "greedy"},
}
SELECTORS = (OURS, *MODES, PAPER, *BASELINES, *ABLATIONS)


def selector_names(given: str | Iterable[str] | None, answered: bool) -> tuple[str, ...]:
    if not given:
        return (OURS, "uniform") if answered else (OURS, *BASELINES)
    text = given if isinstance(given, str) else " ".join(given)
    names = text.lower().replace(",", " ").replace("_", "-").replace("topk", "top-k").split()
    if not names or (unknown := [name for name in names if name not in SELECTORS]):
        raise InputError(
            f"There is no selector {unknown[0] if names else text!r}. Give some of {', '.join(SELECTORS)}."
        )
    return tuple(dict.fromkeys(names))


@dataclass(frozen=True)
class NamedSelector:
    name: str
    given: dict[str, Any]  # the options of `ask`, as the user gave them

    def options(self, at: float | None, k: int | None = None) -> AskOptions:
        given = self.given | ({} if at is None else {"at": at})
        windowed = {"mode": "long" if given.get("at") is None else "stream"}
        if self.name == "yes-no" and AskOptions.of(**given).scorer == EMBEDDING:
            raise InputError("The selector yes-no needs a VLM scorer. Add --profile small or --scorer.")
        if self.name in MODES:
            given |= {"mode": self.name}
        elif self.name == PAPER:
            given |= windowed | {"exact": True}
        elif self.name in ABLATIONS:
            given |= windowed | ABLATIONS[self.name]
        return AskOptions.of(**given | ({} if k is None else {"k": k}))

    def pick(
        self, asker: Asker, video: Video, question: str, options: AskOptions, origin: Origin | None = None
    ) -> tuple[list[float], str | None]:
        """The times chosen. With an `origin`, our own modes store the question, and give its id."""
        if self.name in BASELINES:
            timeline = scope_of(video, Plan("", (), Weights()), options).cut(asker.timeline(video))
            scores = timeline.times
            if self.name != "uniform":
                stem = split_options(question)[0] or question
                scores = (timeline.embeddings @ asker.texts([stem])[0])[timeline.shows]
            return timeline.times[BASELINES[self.name](scores, options.k)].tolist(), None
        if origin is None or self.name in ABLATIONS:
            return [choice.time for choice in asker.select(video, question, options).choices], None
        kept = asker.keep(video, question, options, origin)
        return [choice.time for choice in kept.selection.choices], kept.question_id
