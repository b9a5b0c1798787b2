"""Ray jobs that run a scorer ahead of time: over a list of questions, or only its vision tower."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, compress
from typing import NamedTuple

from qsvideo.jobs.model_workers import AskerWorker, ModelJob
from qsvideo.query.asker import Asker
from qsvideo.query.evidence import open_jpeg
from qsvideo.query.scoring import VlmJudge, batches
from qsvideo.schemas.ask_options import EMBEDDING, RULES, VERBATIM, AskOptions
from qsvideo.schemas.errors import InputError
from qsvideo.schemas.library import Video
from qsvideo.schemas.progress import Progress
from qsvideo.schemas.selection import Origin
from qsvideo.schemas.sizes import format_size

_PICTURES_A_CALL = 16
_LIGHT_QUESTIONS_A_CALL = 50


class Task(NamedTuple):
    video: Video
    question: str
    options: AskOptions
    origin: Origin
    answered: bool


class Scorer(AskerWorker):
    def ask(self, *tasks: Task) -> list[int | str]:
        """For each, the pairs that it scored, or why this one question cannot be asked."""
        with self.asker.batch():
            return [*map(self._ask, tasks)]

    def _ask(self, task: Task) -> int | str:
        self.tick()
        try:
            if task.answered:
                return self.asker.ask(*task).stats.scored
            return self.asker.keep(*task[:4]).selection.scored
        except InputError as error:
            return str(error)

    def encode(self, options: AskOptions, video_id: str, picture_ids: Sequence[str]) -> None:
        vlm_of(self.asker, options).tokens(video_id, picture_ids)


def score_questions(job: ModelJob, asker: Asker, tasks: Sequence[Task]) -> list[int | str]:
    """What `Scorer.ask` gives for each task. With nothing left to do, Ray does not start."""
    stored = asker.results.question_ids({task.origin.run_id or "" for task in tasks})
    with asker.batch():
        is_left = [task.answered or not stored or asker.known_id(*task[:4]) not in stored for task in tasks]
    left_over = [*compress(tasks, is_left)]
    is_light = all(map(_needs_only_the_encoder, left_over))
    calls = [tuple(part) for part in batches(left_over, _LIGHT_QUESTIONS_A_CALL if is_light else 1)]
    job = replace(job, worker_a_core=is_light and len(calls) > 1)
    outcomes = chain.from_iterable(job.run(Scorer, "ask", calls, "Scoring {}/{} questions", size=len))
    return [next(outcomes) if left else 0 for left in is_left]


def _needs_only_the_encoder(task: Task) -> bool:
    return (
        task.options.scorer == EMBEDDING and task.options.analyzer in (RULES, VERBATIM) and not task.answered
    )


def precompute(job: ModelJob, asker: Asker, videos: Sequence[Video], options: AskOptions) -> int:
    """Fill the cache of vision tokens. Returns how many pictures that took."""
    vlm = vlm_of(asker, options)
    if (model := vlm.scorer.vision_identity) is None:
        raise InputError(
            "A server keeps its vision tokens to itself. Leave out --precompute, or score locally."
        )
    calls, total, needed = [], 0, 0
    for video in videos:
        timeline = asker.timeline(video)
        picture_ids = sorted(set(timeline.picture_ids))
        missing = [name for name in picture_ids if not vlm.cache.has(model, name)]
        each = vlm.scorer.token_bytes(*open_jpeg(asker.jpegs_at(video, timeline.times[:1].tolist())[0]).size)
        total, needed = total + each * len(picture_ids), needed + each * len(missing)
        calls += [(options, video.video_id, part) for part in batches(missing, _PICTURES_A_CALL)]
    if total > vlm.cache.limit:
        raise InputError(
            f"The vision tokens need {format_size(total)}, "
            f"and the cache may take {format_size(vlm.cache.limit)}. "
            "Raise QSVIDEO_CACHE_GB, or precompute fewer videos."
        )
    count = sum(len(part) for *_, part in calls)
    job.progress(
        Progress(f"The vision tokens of {count:,} pictures need {format_size(needed)} in {vlm.cache.folder}.")
    )
    job.run(Scorer, "encode", calls, "Precomputing {}/{} batches")
    return count


def vlm_of(asker: Asker, options: AskOptions) -> VlmJudge:
    if not isinstance(judge := asker.judge(options), VlmJudge):
        raise InputError("This needs a VLM scorer. Add --profile small or --scorer.")
    return judge
