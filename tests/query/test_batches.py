"""Questions of a batch share their commits, and must be stored as they would one by one."""

import shutil

import pytest

from qsvideo import Archive
from qsvideo.schemas.errors import InputError
from qsvideo.store import pending
from qsvideo.store.database import Database
from qsvideo.store.pending import Pending

PICKS = """select question, video_id, rank, time, score, query
from selections join questions using (question_id, video_id) order by all"""


def test_a_file_scored_on_several_workers_equals_asking_each_question(archive, tmp_path):
    alone = Archive(shutil.copytree(archive.location, tmp_path / "alone"))
    questions = [f"Where is {'a red ' * number}kite?" for number in range(14)]
    (tmp_path / "questions.txt").write_text("\n".join(questions))
    report = archive.score(tmp_path / "questions.txt", k=3)
    assert (report.selections, report.failures) == (56, ())
    assert Database(archive.location)["questions"].open().version < 28

    for video in alone.list()["video_id"].to_pylist():
        for question in questions:
            alone.ask(video, question, k=3)
    assert archive.sql(PICKS) == alone.sql(PICKS)
    assert archive.sql("from scores order by all") == alone.sql("from scores order by all")


def test_deferred_rows_are_written_in_order_when_due_and_despite_a_failure(monkeypatch):
    written, clock = [], [0.0]
    monkeypatch.setattr(pending.time, "monotonic", lambda: clock[0])
    rows = Pending({"scores": written.extend, "questions": written.extend})
    with pytest.raises(KeyboardInterrupt), rows.deferring():
        with rows.deferring():
            rows.add("questions", ["q1"])
        assert written == []
        clock[0] = 60
        rows.add("scores", ["s1"])
        rows.add("questions", ["q2"])
        assert written == ["s1", "q1"]
        raise KeyboardInterrupt
    rows.add("scores", ["s2"])
    assert written == ["s1", "q1", "q2", "s2"]


def test_a_name_that_starts_with_a_tilde_is_a_plain_path(archive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert archive.ask("short", "Who?").save("~draft").contact_sheet.resolve().parent == tmp_path / "~draft"
    with pytest.raises(InputError, match="~lock"):
        archive.score("~lock.csv")
