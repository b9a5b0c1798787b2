"""Archive's methods that label frames and tune a scorer on them."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from qsvideo.archive.batches import Batches
from qsvideo.schemas.ask_options import AskOptions
from qsvideo.schemas.errors import InputError
from qsvideo.schemas.filters import VideoFilter
from qsvideo.schemas.index_options import Cluster
from qsvideo.schemas.paths import PathLike, user_path
from qsvideo.schemas.progress import Progress
from qsvideo.schemas.training import LabelReport, TrainOptions, TrainReport
from qsvideo.store.labels import Labels

if TYPE_CHECKING:
    from qsvideo.query.labelling import Pair


class Training(Batches):
    def label(
        self,
        questions: PathLike | None = None,
        *,
        videos: PathLike | None = None,
        teacher: str | None = None,
        prompt: str | None = None,
        analyzer: str | None = None,
        scorer_weight: float = 1.0,
        limit: int | None = None,
        workers: int | None = None,
        ray_address: str | None = None,
    ) -> LabelReport:
        """Have a teacher label 8 frames of each pair: from a file, or else the questions asked so far."""
        from qsvideo.jobs.labelling import label_pairs
        from qsvideo.query.labelling import teacher_identity

        cluster = Cluster(ray_address, workers)
        named = {"scorer": teacher, "prompt": prompt, "analyzer": analyzer, "scorer_weight": scorer_weight}
        options = AskOptions.of(profile="small", mode="long", **named)
        if limit is not None and limit < 1:
            raise InputError(f"--limit is {limit}. Give 1 or more.")
        pairs, failures = (
            self._pairs_in(questions, videos, limit, options) if questions else self._asked(limit, options)
        )
        identity = teacher_identity(self._asker, options)
        return label_pairs(self._model_job(cluster), self._asker, identity, pairs, failures)

    def train(
        self, out: PathLike, *, teacher: str | None = None, workers: int | None = None, **options: Any
    ) -> TrainReport:
        """Tune a scorer on stored labels into the adapter `out`, with the options of `qsvideo train`."""
        from qsvideo.jobs.labelling import label_report
        from qsvideo.jobs.training import train

        chosen = TrainOptions(**{name: value for name, value in options.items() if value is not None})
        self._open()
        stored = Labels(self._database)
        identity = _one_teacher(stored.teachers(), teacher)
        if warning := label_report(stored, identity).warning:
            self.progress(Progress(warning))
        labels = stored.of(identity)
        # A video that was indexed anew no longer has the pictures that were labelled.
        videos = self._catalog.videos({label.video_id for label in labels})
        pictures = {
            (video.video_id, name) for video in videos for name in self._asker.timeline(video).picture_ids
        }
        if not (labels := [label for label in labels if (label.video_id, label.picture_id) in pictures]):
            raise InputError("The labelled videos were indexed anew. Run `qsvideo label` again.")
        job = self._model_job(Cluster(None, workers))
        return train(job, identity, labels, chosen, user_path(out).absolute())

    def _pairs_in(
        self, questions: PathLike, folder: PathLike | None, limit: int | None, options: AskOptions
    ) -> tuple[list[Pair], list[str]]:
        from qsvideo.formats import read_questions
        from qsvideo.query.labelling import Pair

        file = read_questions(os.fspath(questions))
        if folder is None:
            cases, failures = self._with_indexed_videos(file.rows[:limit], questions, VideoFilter())
        else:
            cases, missing = self._with_videos(file.rows, limit, folder)
            failures = [*missing]
        pairs = []
        for row, video in cases:
            start, end = (
                (min(min(row.evidence)), max(map(max, row.evidence))) if row.evidence else (None, None)
            )
            pairs.append(
                Pair(
                    video,
                    row.question,
                    replace(options, start=start, end=end, at=None if row.evidence else row.at),
                )
            )
        return pairs, [*file.unreadable, *failures]

    def _asked(self, limit: int | None, options: AskOptions) -> tuple[list[Pair], list[str]]:
        from qsvideo.query.labelling import Pair

        rows = self.sql(
            'select distinct video_id, question, "at", context, start, "end" from questions order by all'
        ).to_pylist()
        if not rows:
            raise InputError("No question has been asked in this database. Give a file of questions.")
        videos = {video.video_id: video for video in self._catalog.videos()}
        return [
            Pair(videos[row.pop("video_id")], row.pop("question"), replace(options, **row))
            for row in rows[:limit]
        ], []


def _one_teacher(teachers: list[str], wanted: str | None) -> str:
    if not teachers:
        raise InputError("The database holds no labels. Run `qsvideo label` first.")
    fitting = [name for name in teachers if name == wanted] or [
        name for name in teachers if (wanted or "") in name
    ]
    if len(fitting) != 1:
        raise InputError(
            f"The labels are by {'; '.join(teachers)}. Give --teacher one of these, "
            "or a part that only one has."
        )
    return fitting[0]
