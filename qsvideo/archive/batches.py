"""Archive's methods that work through a file of questions, or ahead of any."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import cache, partial
from typing import TYPE_CHECKING, Any

from qsvideo.archive.asking import Asking
from qsvideo.indexer.names import Names, PathEnds
from qsvideo.indexer.walk import absolute, list_videos
from qsvideo.schemas.ask_options import AskOptions
from qsvideo.schemas.errors import InputError
from qsvideo.schemas.filters import VideoFilter
from qsvideo.schemas.index_options import Cluster
from qsvideo.schemas.keys import key_of
from qsvideo.schemas.library import Video, printable
from qsvideo.schemas.paths import PathLike, Paths, listed, user_path
from qsvideo.schemas.questions import QuestionRow, ScoreReport
from qsvideo.schemas.selection import Origin

if TYPE_CHECKING:
    from qsvideo.evaluation.report import EvalReport
    from qsvideo.jobs.model_workers import ModelJob
    from qsvideo.models.messages import Message


class Batches(Asking):
    def score(
        self,
        questions: PathLike,
        *,
        within: str | Iterable[str] = (),
        since: Any = None,
        until: Any = None,
        answer: bool = False,
        workers: int | None = None,
        ray_address: str | None = None,
        **options: Any,
    ) -> ScoreReport:
        """Ask a file's questions on Ray: each of the video that its row names, or else of every video."""
        from qsvideo.formats import read_questions
        from qsvideo.jobs.scoring import Task, score_questions

        wanted, cluster = VideoFilter.of(within, since, until), Cluster(ray_address, workers)
        run_id = key_of("score", absolute(questions), asdict(AskOptions.of(**options)))[:16]
        file = read_questions(os.fspath(questions))
        cases, failures = self._with_indexed_videos(file.rows, questions, wanted)
        tasks = [
            Task(
                video,
                row.question,
                AskOptions.of(**options | ({} if row.at is None else {"at": row.at})),
                Origin("score", run_id, row.external_id, row.extra),
                answer,
            )
            for row, video in cases
        ]
        tasks.sort(key=lambda task: task.video.video_id)
        outcomes = list(
            zip(tasks, score_questions(self._model_job(cluster), self._asker, tasks), strict=True)
        )
        failures += [
            f"Question {task.origin.external_id} on {task.video.path}: {why}"
            for task, why in outcomes
            if isinstance(why, str)
        ]
        counts = [count for _, count in outcomes if isinstance(count, int)]
        return ScoreReport(
            run_id,
            len(counts),
            len({task.video.video_id for task in tasks}),
            sum(counts),
            (*file.unreadable, *failures),
        )

    def precompute(
        self, videos: Paths, *, workers: int | None = None, ray_address: str | None = None, **options: Any
    ) -> int:
        """Store a VLM scorer's vision tokens for these videos. Returns how many pictures were new."""
        from qsvideo.jobs.scoring import precompute

        chosen = AskOptions.of(**options | {"profile": options.get("profile") or "small"})
        found = {video.video_id: video for video in map(self.video, listed(videos))}
        return precompute(
            self._model_job(Cluster(ray_address, workers)), self._asker, [*found.values()], chosen
        )

    def eval(
        self,
        questions: PathLike,
        videos: PathLike,
        *,
        selectors: str | Iterable[str] | None = None,
        limit: int | None = None,
        answer: bool = False,
        answerer: str | Callable[[list[Message]], str] | None = None,
        answerer_name: str | None = None,
        export: PathLike | None = None,
        **options: Any,
    ) -> EvalReport:
        """Compare selectors on a benchmark file. `answerer` may be a function of chat messages."""
        from qsvideo.evaluation.export import export as export_results
        from qsvideo.evaluation.report import EvalReport, summarize
        from qsvideo.evaluation.run import Answerer, Comparison
        from qsvideo.evaluation.selectors import NamedSelector, selector_names
        from qsvideo.formats import read_questions

        if limit is not None and limit < 1:
            raise InputError(f"--limit is {limit}. Give 1 or more.")
        answered, chosen = answer or callable(answerer), AskOptions.of(**options)
        names = selector_names(selectors, answered)
        compared = [NamedSelector(name, options) for name in names]
        for selector in compared:
            selector.options(None)
        file = read_questions(os.fspath(questions))
        cases, missing = self._with_videos(file.rows, limit, videos)
        vlm = Answerer.of(answerer or chosen.answerer, answerer_name) if answered else None
        run_id = key_of("eval", absolute(questions), asdict(chosen), vlm and vlm.identity)[:16]
        results = Comparison(run_id, self._asker.quiet(), compared, vlm, self.progress).run(cases)
        if export is not None:
            export_results(
                results, {video.video_id: video for _, video in cases}, self._asker, user_path(export)
            )
        refused = tuple(
            f"{row['external_id']} ({row['selector']}): {row['error']}" for row in results if row["error"]
        )
        return EvalReport(
            run_id, chosen.k, len(cases), summarize(results, names), missing, file.unreadable, refused
        )

    def _with_indexed_videos(
        self, rows: Sequence[QuestionRow], file: PathLike, wanted: VideoFilter
    ) -> tuple[Sequence[tuple[QuestionRow, Video]], list[str]]:
        """Each row with the video that it names, or else with every video; and why a row has none."""
        self._open()
        names = Names(self._catalog)
        videos = [video for video, _ in names.matching(wanted)]
        allowed, named = {video.video_id for video in videos}, cache(partial(names.video, beside=file))
        cases, failures = [], []
        for row in rows:
            try:
                own = [named(row.video)] if row.video else videos
            except InputError as error:
                failures.append(f"Question {row.external_id}: {error}")
                continue
            cases += [(row, video) for video in own if not wanted or video.video_id in allowed]
        return cases, failures

    def _with_videos(
        self, rows: Sequence[QuestionRow], limit: int | None, folder: PathLike
    ) -> tuple[Sequence[tuple[QuestionRow, Video]], dict[str, int]]:
        """The rows whose video is in the folder, which this indexes; and the others, counted by cause."""
        listing = list_videos([folder])
        if not listing.files:
            cause = next(iter(listing.unreadable.values()), "It holds no video files.")
            raise InputError(f"--videos {printable(os.fspath(folder))}: {cause}")
        named = PathEnds(listing.files).find_among({row.video for row in rows if row.video})
        rows = rows[:limit]
        paths = {row.video: named[row.video] if row.video else [*listing.files] for row in rows}
        needed = [found[0] for found in paths.values() if len(found) == 1]
        reports = {report.path: report for report in self.index(needed).videos} if needed else {}
        videos = {video.video_id: video for video in self._catalog.videos()}
        cases, missing = [], Counter[str]()
        for row in rows:
            found, name = paths[row.video], row.video or "A row that names no video"
            if len(found) != 1:
                missing[f"{name}: {len(found)} files fit." if found else f"{name}: not in the folder."] += 1
            elif (report := reports[found[0]]).status == "failed":
                missing[f"{name}: {report.error}"] += 1
            else:
                cases.append((row, videos[report.video_id or ""]))
        if not cases:
            raise InputError(
                f"No question has its video in --videos ({next(iter(missing)).rstrip('.')}). "
                "Give the folder that holds them."
            )
        return cases, dict(missing)

    def _model_job(self, cluster: Cluster) -> ModelJob:
        from qsvideo.jobs.model_workers import ModelJob

        return ModelJob(self._database, self._encoder(), cluster, self.progress)
