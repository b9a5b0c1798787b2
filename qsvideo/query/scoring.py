"""Object, action and location scores for query-picture pairs. No pair is scored twice."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np

from qsvideo.models.scorer import Scorer
from qsvideo.query.similarity import PHRASINGS_VERSION, aspect_vectors, on_score_scale
from qsvideo.query.texts import TextVectors
from qsvideo.schemas.errors import InputError
from qsvideo.schemas.progress import OnProgress, Progress
from qsvideo.schemas.timeline import Timeline
from qsvideo.store.database import Database
from qsvideo.store.frames import read_jpegs
from qsvideo.store.results import Results
from qsvideo.store.token_cache import TokenCache

# How much of a frame's relevance comes from a scorer that was not tuned for this task.
UNTUNED_WEIGHT = 0.15
# Pictures between two saves: a killed run loses at most these.
_VLM_BATCH = 16

Pair = tuple[str, int]  # a query, and a picture's number in the timeline


class Judge(Protocol):
    @property
    def identity(self) -> str: ...

    weight: float  # its default share in the fusion with the embedding
    batch: int | None  # None: so fast that nothing is saved or reported midway

    def score(self, query: str, video_id: str, timeline: Timeline, pictures: Sequence[int]) -> np.ndarray: ...

    def pooled(self, video_id: str, picture_ids: Sequence[str]) -> np.ndarray: ...


class EmbeddingJudge:
    """The `fast` scorer: stored embeddings against an object, an action and a location phrasing."""

    weight = 0.0  # the embedding's own ranking already holds its scores
    batch: int | None = None

    def __init__(self, texts: TextVectors, encoder_revision: str) -> None:
        self._texts = texts
        self.identity = f"embedding@{encoder_revision[:12]} phrasings=v{PHRASINGS_VERSION}"

    def score(self, query: str, video_id: str, timeline: Timeline, pictures: Sequence[int]) -> np.ndarray:
        vectors = aspect_vectors(self._texts, [query])[0]
        return on_score_scale(timeline.embeddings[list(pictures)] @ vectors.T).clip(1, 5)

    def pooled(self, video_id: str, picture_ids: Sequence[str]) -> np.ndarray:
        raise InputError("--distance scorer needs a VLM scorer. Add --profile small or --scorer.")


class VlmJudge:
    batch: int | None = _VLM_BATCH

    def __init__(self, database: Database, scorer: Scorer) -> None:
        self._database, self.scorer, self.cache = database, scorer, TokenCache(database)
        self.weight = 1.0 if scorer.tuned else UNTUNED_WEIGHT

    @property
    def identity(self) -> str:
        return self.scorer.identity

    def score(self, query: str, video_id: str, timeline: Timeline, pictures: Sequence[int]) -> np.ndarray:
        return self.scorer.score(query, self.tokens(video_id, timeline.picture_ids[list(pictures)].tolist()))

    def pooled(self, video_id: str, picture_ids: Sequence[str]) -> np.ndarray:
        parts = (self.tokens(video_id, part) for part in batches(picture_ids, _VLM_BATCH))
        return np.concatenate([self.scorer.pooled(tokens) for tokens in parts])

    def tokens(self, video_id: str, picture_ids: Sequence[str]) -> list[bytes]:
        """The pictures' vision tokens, from the cache where it has them."""
        model = self.scorer.vision_identity
        found = {name: self.cache.get(model, name) if model else None for name in picture_ids}
        if missing := [name for name, tokens in found.items() if tokens is None]:
            made = self.scorer.encode(read_jpegs(self._database, video_id, missing))
            for name, tokens in zip(missing, made, strict=True):
                found[name] = tokens
                if model:
                    self.cache.put(model, name, tokens)
        return [found[name] or b"" for name in picture_ids]


def score_pairs(
    results: Results,
    judge: Judge,
    video_id: str,
    timeline: Timeline,
    pairs: Sequence[Pair],
    progress: OnProgress,
) -> tuple[np.ndarray, int, int]:
    """Raw scores (pairs, 3), the number of different pairs, and how many of those had to be scored."""
    keys = [(query, timeline.picture_ids[picture]) for query, picture in pairs]
    known = results.scores(keys, judge.identity)
    missing = {key: picture for key, (_, picture) in zip(keys, pairs, strict=True) if key not in known}
    by_query = sorted(missing)
    for number, batch in enumerate(batches(by_query, judge.batch or len(missing) or 1)):
        if judge.batch:
            progress(Progress(f"Scoring {len(missing):,} frames", number * judge.batch / len(missing)))
        made: dict[tuple[str, str], list[float]] = {}
        for query in dict.fromkeys(query for query, _ in batch):
            own = [key for key in batch if key[0] == query]
            scores = judge.score(query, video_id, timeline, [missing[key] for key in own])
            made |= zip(own, scores.tolist(), strict=True)
        results.save_scores(judge.identity, made)
        known |= made
    if judge.batch and missing:
        progress(Progress("Scored", 1.0))
    return np.array([known[key] for key in keys]), len(set(keys)), len(missing)


def batches(items: Sequence, size: int) -> Iterator[Sequence]:
    return (items[start : start + size] for start in range(0, len(items), size))
