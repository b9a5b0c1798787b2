"""Asking a question of an indexed video, and keeping what comes of it."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import asdict, replace
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from qsvideo.models.chat import open_chat
from qsvideo.models.scorer import open_scorer
from qsvideo.query.analyzer import make_plan
from qsvideo.query.answering import answer
from qsvideo.query.evidence import Evidence, Frame, Stats
from qsvideo.query.scope import Scope, scope_of
from qsvideo.query.scoring import EmbeddingJudge, Judge, VlmJudge
from qsvideo.query.selector import SELECTOR_VERSION, Selector
from qsvideo.query.texts import TextVectors
from qsvideo.query.words import words_near
from qsvideo.schemas.ask_options import EMBEDDING, RULES, VERBATIM, AskOptions, clean_text
from qsvideo.schemas.errors import InputError
from qsvideo.schemas.keys import key_of
from qsvideo.schemas.library import EncoderRecord, Video
from qsvideo.schemas.plan import Plan
from qsvideo.schemas.progress import OnProgress, silent
from qsvideo.schemas.selection import Origin, Selection
from qsvideo.schemas.speech import Cue, said_within
from qsvideo.schemas.timeline import Timeline
from qsvideo.store.database import Database
from qsvideo.store.frames import read_jpegs, read_timeline
from qsvideo.store.results import Results
from qsvideo.store.speech import Speech

_TIMELINES_KEPT = 4


class Kept(NamedTuple):
    question_id: str
    key: str
    plan: Plan
    selection: Selection


class Asker:
    """Holds the models and the last few videos' vectors, so that later questions are quick."""

    def __init__(
        self, database: Database, encoder: Callable[[], EncoderRecord], progress: OnProgress = silent
    ) -> None:
        self._database, self._encoder, self._progress = database, encoder, progress
        self.results, self._speech = Results(database), Speech(database)
        self._speech_revision, self._cues = self._speech.revision, self._speech.cues
        self.texts = TextVectors(self.results, encoder)
        # A Video holds its revision and attempts, so one that was indexed anew misses this cache.
        self.timeline: Callable[[Video], Timeline] = lru_cache(_TIMELINES_KEPT)(
            lambda video: read_timeline(database, video)
        )

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Within it, questions share their commits, and read a video's speech once."""
        outer = self._speech_revision, self._cues
        self._speech_revision, self._cues = cache(outer[0]), lru_cache(_TIMELINES_KEPT)(outer[1])
        try:
            with self.results.deferring():
                yield
        finally:
            self._speech_revision, self._cues = outer

    def ask(
        self,
        video: Video,
        question: str,
        options: AskOptions,
        origin: Origin | None = None,
        answered: bool = False,
    ) -> Evidence:
        started, question = time.perf_counter(), clean_text(question, "question")
        with self.batch():
            kept = self.keep(video, question, options, origin)
            evidence = self.evidence(kept.question_id, video, question, kept.plan, options, kept.selection)
        text = answer(evidence, kept.key, open_chat(options.answerer), self.results) if answered else None
        return replace(
            evidence, answer=text, stats=evidence.stats._replace(seconds=time.perf_counter() - started)
        )

    def keep(self, video: Video, question: str, options: AskOptions, origin: Origin | None) -> Kept:
        """Select and store. Without an `origin`, any stored question with this selection serves."""
        started, question = time.perf_counter(), clean_text(question, "question")
        plan, judge = self.plan(question, options), self.judge(options)
        scope = scope_of(video, plan, options)
        key = self._selection_key(video, question, plan, judge, options)
        selection, askers = self.results.selection(key) or (
            self._select(video, plan, scope, judge, options),
            [],
        )
        question_id = askers[0] if askers and origin is None else (origin or Origin()).question_id(key)
        if question_id not in askers:
            self.results.save_question(
                key,
                selection,
                origin or Origin(),
                video_id=video.video_id,
                question=question,
                options=_settings(judge, options),
                plan=asdict(plan),
                scorer=judge.identity,
                seconds=time.perf_counter() - started,
            )
        return Kept(question_id, key, plan, selection)

    def select(self, video: Video, question: str, options: AskOptions) -> Selection:
        """A selection that is not stored as a question, as for an ablation. Its scores are."""
        plan = self.plan(clean_text(question, "question"), options)
        return self._select(video, plan, scope_of(video, plan, options), self.judge(options), options)

    def known_id(self, video: Video, question: str, options: AskOptions, origin: Origin) -> str | None:
        """The id that asking would give, where that can be told without a model."""
        if options.analyzer not in (RULES, VERBATIM):
            return None
        with suppress(InputError):
            question = clean_text(question, "question")
            plan = self.plan(question, options)
            return origin.question_id(
                self._selection_key(video, question, plan, self.judge(options), options)
            )
        return None

    def revision(self, video: Video) -> str:
        """Changes whenever a question could get other frames: with new frames, speech or selector."""
        return key_of(video.video_id, video.revision, self._speech_revision(video.video_id), SELECTOR_VERSION)

    def cues(self, video: Video, scope: Scope) -> list[Cue]:
        # The last subtitle often stays a little past the video's end.
        end = scope.end if scope.end < video.duration else math.inf
        return said_within(self._cues(video.video_id), scope.start, end)

    def jpegs_at(self, video: Video, times: Sequence[float]) -> list[bytes]:
        timeline = self.timeline(video)
        pictures = timeline.shows[timeline.times.searchsorted(times)]
        return read_jpegs(self._database, video.video_id, timeline.picture_ids[pictures].tolist())

    def quiet(self) -> "Asker":
        """The same asker, for a job that reports its own progress."""
        twin = copy(self)
        twin._progress = silent
        return twin

    def analyzer_identity(self, options: AskOptions) -> str:
        return (
            options.analyzer
            if options.analyzer in (RULES, VERBATIM)
            else open_chat(options.analyzer).identity
        )

    def plan(self, question: str, options: AskOptions) -> Plan:
        return make_plan(question, options, self.results, open_chat)

    def judge(self, options: AskOptions) -> Judge:
        # Opened anew each time, which costs no loading, so that a model changed on disk is noticed.
        if options.scorer == EMBEDDING:
            return self._embedding_judge
        return VlmJudge(
            self._database, open_scorer(options.scorer, adapter=options.adapter, prompt=options.prompt)
        )

    def _selection_key(
        self, video: Video, question: str, plan: Plan, judge: Judge, options: AskOptions
    ) -> str:
        # The plan and the identity stand for the models' names, which can stay while their weights change.
        models = dict.fromkeys(("analyzer", "scorer", "adapter", "prompt", "answerer"), judge.identity)
        return key_of(self.revision(video), question, _settings(judge, options) | models, asdict(plan))

    def _select(self, video: Video, plan: Plan, scope: Scope, judge: Judge, options: AskOptions) -> Selection:
        selector = Selector(self.results, self.texts, judge, _weight(judge, options), self._progress)
        return selector.select(
            video, scope.cut(self.timeline(video)), self.cues(video, scope), plan, scope, options
        )

    def evidence(
        self,
        question_id: str,
        video: Video,
        question: str,
        plan: Plan,
        options: AskOptions,
        selection: Selection,
    ) -> Evidence:
        scope, choices = scope_of(video, plan, options), selection.choices
        jpegs = read_jpegs(self._database, video.video_id, [choice.picture_id for choice in choices])
        cues = self.cues(video, scope)
        return Evidence(
            question_id=question_id,
            video_id=video.video_id,
            question=question,
            mode=options.mode,
            analysis=replace(plan, note=" ".join(filter(None, (plan.note, scope.note))) or None),
            spans=() if scope.spans == ((0, video.duration),) else scope.spans,
            frames=tuple(
                Frame(**asdict(choice), jpeg=jpeg, words=words_near(choice.time, cues))
                for choice, jpeg in zip(choices, jpegs, strict=True)
            ),
            matched=selection.matched,
            stats=Stats(selection.candidates, selection.scored, selection.candidates - selection.scored, 0.0),
        )

    @cached_property
    def _embedding_judge(self) -> EmbeddingJudge:
        return EmbeddingJudge(self.texts, self._encoder().revision)


def _weight(judge: Judge, options: AskOptions) -> float:
    return judge.weight if options.scorer_weight is None else options.scorer_weight


def _settings(judge: Judge, options: AskOptions) -> dict[str, Any]:
    return asdict(options) | {"scorer_weight": _weight(judge, options)}
