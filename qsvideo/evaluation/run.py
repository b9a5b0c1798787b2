"""The comparison run: every selector on every question, resumable."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from qsvideo.evaluation.metrics import is_found, read_letter
from qsvideo.evaluation.selectors import NamedSelector
from qsvideo.models.chat import open_chat
from qsvideo.models.messages import Message
from qsvideo.query.asker import Asker
from qsvideo.query.evidence import messages_for, open_jpeg
from qsvideo.query.rules import split_options
from qsvideo.schemas.ask_options import EMBEDDING, AskOptions
from qsvideo.schemas.errors import InputError
from qsvideo.schemas.keys import key_of
from qsvideo.schemas.library import Video
from qsvideo.schemas.progress import OnProgress, Progress
from qsvideo.schemas.questions import QuestionRow
from qsvideo.schemas.selection import Origin

LETTER_REQUEST = "Answer with the option's letter only."
_REPLY_TOKENS = 32
_CURVE = (4, 8, 16, 32)

Result = dict[str, Any]  # a row of the table `eval_results`


@dataclass(frozen=True)
class Answerer:
    identity: str
    reply: Callable[[list[Message]], str]

    @classmethod
    def of(cls, model: str | Callable[[list[Message]], str], name: str | None) -> "Answerer":
        if callable(model):
            # Nothing tells what a function holds, so its replies are reused only under a name.
            return cls(name or secrets.token_hex(8), model)
        chat = open_chat(model)
        return cls(chat.identity, lambda messages: chat.reply(messages, max_tokens=_REPLY_TOKENS))


@dataclass(frozen=True)
class Comparison:
    run_id: str
    asker: Asker
    selectors: Sequence[NamedSelector]
    answerer: Answerer | None
    progress: OnProgress

    def run(self, cases: Sequence[tuple[QuestionRow, Video]]) -> list[Result]:
        with self.asker.batch():
            return self._run(cases)

    def _run(self, cases: Sequence[tuple[QuestionRow, Video]]) -> list[Result]:
        stored = {row["key"]: row for row in self.asker.results.eval_results(self.run_id)}
        results = []
        # A video's questions go together, so that its vectors are read once.
        for number, (row, video) in enumerate(sorted(cases, key=lambda case: case[1].video_id)):
            self.progress(Progress(f"Evaluating {number}/{len(cases)} questions", number / len(cases)))
            made = []
            for selector in self.selectors:
                # A benchmark's last question can be stamped a little after its video ends.
                options = selector.options(None if row.at is None else min(row.at, video.duration))
                key, basis = (
                    key_of(self.run_id, row.external_id, selector.name),
                    self._basis(row, video, options),
                )
                if stored.get(key, {}).get("basis") != basis:
                    stored[key] = self._try(selector, row, video, options) | {"key": key, "basis": basis}
                    made.append(stored[key])
                results.append(stored[key])
            self.asker.results.save_eval_results(made)
        self.progress(Progress("Evaluated", 1.0))
        return results

    def _basis(self, row: QuestionRow, video: Video, options: AskOptions) -> str:
        """All that a result depends on, so that none is reused when stale."""
        models = self.asker.judge(options).identity, self.asker.analyzer_identity(options)
        return key_of(asdict(row), asdict(options), self.asker.revision(video), models)

    def _try(self, selector: NamedSelector, row: QuestionRow, video: Video, options: AskOptions) -> Result:
        result: Result = dict.fromkeys(("question_id", "found", "reply", "letter", "correct", "error"))
        result |= {"run_id": self.run_id, "external_id": row.external_id, "selector": selector.name}
        result |= {"video_id": video.video_id, "question": row.question, "kinds": list(row.kinds)}
        result |= {"k": options.k, "truth": row.answer, "times": [], "curve": []}
        origin = Origin("eval", self.run_id, row.external_id, row.extra)
        started = time.perf_counter()
        try:
            result["times"], result["question_id"] = selector.pick(
                self.asker, video, row.question, options, origin
            )
        except InputError as error:
            result["error"] = str(error)  # a selector that refuses a question has missed it
        result["seconds"] = time.perf_counter() - started
        if row.evidence:
            result["found"] = is_found(result["times"], row.evidence)
            result["curve"] = self._curve(selector, row, video, options, result)
        if self.answerer and row.answer:
            result |= self._answer(self.answerer, row, video, result["times"])
        return result

    def _curve(
        self, selector: NamedSelector, row: QuestionRow, video: Video, options: AskOptions, result: Result
    ) -> list[dict[str, Any]]:
        # A VLM's curve stops where it would need more candidates, which cost seconds each.
        is_free = options.scorer == EMBEDDING and selector.given.get("candidates") is None
        most = max(_CURVE) if is_free or options.candidates == "all" else int(options.candidates)
        found = {options.k: result["found"]}
        for k in (k for k in _CURVE if k != options.k and k <= most):
            at_k = selector.options(options.at, k) if is_free else replace(options, k=k)
            times = [] if result["error"] else selector.pick(self.asker, video, row.question, at_k)[0]
            found[k] = is_found(times, row.evidence)
        return [{"k": k, "found": found[k]} for k in sorted(found)]

    def _answer(self, answerer: Answerer, row: QuestionRow, video: Video, times: list[float]) -> Result:
        # No selector gets said words, so that only the frames are compared.
        frames = [
            (time, open_jpeg(jpeg), ())
            for time, jpeg in zip(times, self.asker.jpegs_at(video, times), strict=True)
        ]
        reply = str(answerer.reply(messages_for(f"{row.question}\n{LETTER_REQUEST}", frames)))
        letter = read_letter(reply, split_options(row.question)[1])
        return {"reply": reply, "letter": letter, "correct": letter == row.answer}
