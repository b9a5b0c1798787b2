"""Reads a file of questions, in whichever format its content shows."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from qsvideo.formats.nested import json_records, parquet_records
from qsvideo.formats.plain import text_records
from qsvideo.formats.rows import Record, question_row
from qsvideo.formats.tables import table_records
from qsvideo.schemas.errors import InputError
from qsvideo.schemas.paths import user_path
from qsvideo.schemas.questions import QuestionFile, QuestionRow


def read_questions(path: str | Path) -> QuestionFile:
    """The questions in a text, CSV, JSON, JSON Lines or Parquet file, and the rows that could not be read."""
    try:
        return _collect(_records(user_path(path)))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Name a file of questions.") from error
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from error


def _records(path: Path) -> Iterable[Record]:
    content = path.read_bytes()
    if content.startswith(b"PAR1") and b"\0" in content:
        return parquet_records(content)
    # Pasted text often comes in a code fence or under a comment. Blanking them keeps the line numbers.
    text = re.sub(r"(?m)^(?:```\w*|// .*)$", "", _text(content))
    is_named_table = path.suffix.lower() in (".csv", ".tsv")
    records = json_records(text) or table_records(text, is_named_table)
    return text_records(text) if records is None else records


def _text(content: bytes) -> str:
    problem = InputError("it is not UTF-8 text. Save it as UTF-8 text, CSV or JSON.")
    if b"\0" in content:
        raise problem
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise problem from error


def _collect(records: Iterable[Record]) -> QuestionFile:
    rows, unreadable = [], []
    for number, record in enumerate(records, 1):
        try:
            rows.append(question_row(record, number))
        except InputError as error:
            unreadable.append(f"{record.where}: {error}")
    if not rows:
        first_problem = f" {unreadable[0][0].upper()}{unreadable[0][1:]}" if unreadable else " Add one."
        raise InputError(f"it holds no readable question.{first_problem}")
    return QuestionFile(_with_unique_ids(rows), tuple(unreadable))


def _with_unique_ids(rows: list[QuestionRow]) -> tuple[QuestionRow, ...]:
    """A repeated id becomes `id#2`, `id#3` and so on."""
    taken = {row.external_id for row in rows}
    uses: dict[str, int] = {}
    unique = []
    for row in rows:
        given = name = row.external_id
        if given in uses:
            while name in taken:
                uses[given] += 1
                name = f"{given}#{uses[given]}"
            taken.add(name)
        uses.setdefault(given, 1)
        unique.append(replace(row, external_id=name))
    return tuple(unique)
