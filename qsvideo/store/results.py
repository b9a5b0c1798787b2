"""What models and the selector have worked out, kept so that nothing is computed twice."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from qsvideo.schemas.ask_options import AskOptions
from qsvideo.schemas.keys import key_of
from qsvideo.schemas.plan import Plan
from qsvideo.schemas.selection import Choice, Origin, PastQuestion, Selection
from qsvideo.store.database import Database
from qsvideo.store.pending import Pending
from qsvideo.store.table import equals, now, one_of

_ASPECTS = ("object", "action", "location")


class Results:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._pending = Pending(
            {
                "texts": database["texts"].append,
                "scores": database["scores"].append,
                "questions": database["questions"].insert_new,
                "eval_results": database["eval_results"].upsert,
            }
        )
        self.deferring = self._pending.deferring

    def text_vectors(self, texts: Iterable[str]) -> dict[str, np.ndarray]:
        by_key = {key_of(text): text for text in texts}
        rows = self._database["texts"].read(one_of("key", by_key))
        return {
            by_key[key]: vector.values.to_numpy()
            for key, vector in zip(rows["key"].to_pylist(), rows["embedding"], strict=True)
        }

    def save_text_vectors(self, vectors: Mapping[str, np.ndarray]) -> None:
        self._pending.add("texts", [{"key": key_of(text), "embedding": row} for text, row in vectors.items()])

    def scores(self, pairs: Collection[tuple[str, str]], scorer: str) -> dict[tuple[str, str], list[float]]:
        """(query, picture id) -> raw scores. Where two processes scored one pair, the first counts."""
        keys = {key_of(query, scorer) for query in {query for query, _ in pairs}}
        where = f"{one_of('key', keys)} AND {one_of('picture_id', {picture for _, picture in pairs})}"
        rows = [row for row in self._pending.rows["scores"] if row["key"] in keys]
        rows += self._database["scores"].read(where).sort_by([("scored_at", "descending")]).to_pylist()
        return {(row["query"], row["picture_id"]): [row[name] for name in _ASPECTS] for row in rows}

    def save_scores(self, scorer: str, scores: Mapping[tuple[str, str], list[float]]) -> None:
        stamp = {"scorer": scorer, "scored_at": now()}
        self._pending.add(
            "scores",
            [
                {"key": key_of(query, scorer), "query": query, "picture_id": picture_id}
                | dict(zip(_ASPECTS, values, strict=True))
                | stamp
                for (query, picture_id), values in scores.items()
            ],
        )

    def analysis(self, key: str) -> str | None:
        return next(iter(self._database["analyses"].column("reply", equals("key", key))), None)

    def save_analysis(self, key: str, analyzer: str, question: str, reply: str) -> None:
        row = {"key": key, "analyzer": analyzer, "question": question, "reply": reply}
        self._database["analyses"].insert_new([row])

    def selection(self, selection_key: str) -> tuple[Selection, list[str]] | None:
        """A stored selection, and the ids of the questions that have it, oldest first."""
        columns = ["question_id", "frames", "matched", "candidates", "asked_at"]
        rows = self._database["questions"].rows(equals("selection_key", selection_key), columns)
        rows += [row for row in self._pending.rows["questions"] if row["selection_key"] == selection_key]
        if not rows:
            return None
        rows.sort(key=lambda row: row["asked_at"])
        return _selection(rows[0]), [row["question_id"] for row in rows]

    def question(self, question_id: str) -> PastQuestion | None:
        if not (rows := self._database["questions"].rows(equals("question_id", question_id))):
            return None
        row, options = rows[0], json.loads(rows[0]["options"])
        answers = self._database["answers"].rows(equals("selection_key", row["selection_key"]))
        return PastQuestion(
            row["video_id"],
            row["question"],
            Plan.from_dict(json.loads(row["plan"])),
            AskOptions(**options | {"queries": tuple(options["queries"])}),
            _selection(row),
            max(answers, key=lambda answer: answer["answered_at"])["answer"] if answers else None,
        )

    def save_question(self, selection_key: str, selection: Selection, origin: Origin, **columns: Any) -> None:
        row = asdict(origin) | columns
        row |= {name: json.dumps(row[name], ensure_ascii=False) for name in ("options", "plan", "extra")}
        row |= {
            "question_id": origin.question_id(selection_key),
            "selection_key": selection_key,
            "frames": [asdict(choice) for choice in selection.choices],
            "matched": selection.matched,
            "candidates": selection.candidates,
            "asked_at": now(),
        }
        self._pending.add("questions", [row])

    def question_ids(self, run_ids: Iterable[str]) -> set[str]:
        return set(self._database["questions"].column("question_id", one_of("run_id", run_ids)))

    def count_questions(self, video_ids: Iterable[str]) -> int:
        return len(self._database["questions"].read(one_of("video_id", video_ids), ["question_id"]))

    def answer(self, key: str) -> str | None:
        return next(iter(self._database["answers"].column("answer", equals("key", key))), None)

    def save_answer(self, key: str, **columns: str) -> None:
        self._database["answers"].insert_new([{"key": key, "answered_at": now()} | columns])

    def eval_results(self, run_id: str) -> list[dict[str, Any]]:
        return self._database["eval_results"].rows(equals("run_id", run_id))

    def save_eval_results(self, rows: list[dict[str, Any]]) -> None:
        self._pending.add("eval_results", rows)


def _selection(row: dict[str, Any]) -> Selection:
    return Selection(tuple(Choice(**frame) for frame in row["frames"]), row["matched"], row["candidates"])
