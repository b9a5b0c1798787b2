"""Times the commands that work from a database, in seconds, through each interface that offers them.

python benchmarks/database_commands.py DB VIDEO QUESTIONS_FILE

The questions must suit VIDEO: one that names a time past its end fails.
It works on a copy. Each figure is a median; in brackets is the first call of a process that stays.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from timing import command, figure, first_and_later, median, python, row, times

from qsvideo import Archive
from qsvideo.formats import read_questions

Call = Callable[..., object]  # takes a command's name, and the arguments of its MCP tool
SQL = "select video_id, count(*), avg(score) from selections group by all order by 2 desc limit 10"
CALLS = {"Command": 3, "Python": 11, "Web": 11, "MCP": 11}


@contextmanager
def by_command(db: Path) -> Iterator[Call]:
    yield lambda name, **arguments: command(name, *arguments.values(), "--db", db)


@contextmanager
def in_python(db: Path) -> Iterator[Call]:
    def call(name: str, **arguments: str) -> object:
        result = getattr(archive, name)(*arguments.values())
        return [frame.image for frame in result.frames] if name == "ask" else result

    archive = Archive(db)
    yield call


@contextmanager
def by_web(db: Path) -> Iterator[Call]:
    def call(name: str, **arguments: str) -> object:
        body = json.dumps({key.removesuffix("_id"): value for key, value in arguments.items()}).encode()
        path, data = ("videos", None) if name == "list" else (name, body)
        request = Request(f"{url}api/{path}", data, {"content-type": "application/json"})
        return json.load(build_opener(ProxyHandler({})).open(request))

    words = [sys.executable, "-m", "qsvideo", "serve", "--port", "0", "--db", db]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as server:
        url = server.stderr.readline().split()[1]
        try:
            yield call
        finally:
            server.terminate()


@contextmanager
def by_mcp(db: Path) -> Iterator[Call]:
    def call(name: str, **arguments: str) -> None:
        assert not portal.call(client.call_tool, name, arguments).is_error

    words = ["-m", "qsvideo", "mcp", "--db", str(db)]
    server = StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        yield call


def reworded(questions: list[str], label: str, count: int) -> list[str]:
    """Questions whose queries the database has not seen."""
    spread = islice(cycle(questions[:: max(1, len(questions) // count)]), count)
    return [question.replace(" a ", f" a {label} ") + f" {label}" for question in spread]


def column(interface: str, call: Call, video: str, questions: list[str]) -> dict[str, str]:
    count, measure = CALLS[interface], median if interface == "Command" else first_and_later
    fresh = reworded(questions, interface, count)

    def ask(question: str) -> object:
        return call("ask", video_id=video, question=question)

    return {
        "`ask`, new": measure(ask, fresh),
        "`ask`, repeated": measure(ask, fresh),
        "`search`": measure(lambda n: call("search", text=f"{n} {interface} dogs"), range(count)),
        "`sql`": measure(lambda _: call("sql", query=SQL), range(count)),
        "`list`": measure(lambda _: call("list"), range(count)),
    }


def batch_rows(db: Path, video: str, questions: list[str], scratch: Path) -> None:
    archive = Archive(db)
    path = Path(archive.video(video).path)

    def file(label: str) -> Path:
        entries = [{"video": path.name, "question": text} for text in reworded(questions, label, 100)]
        (written := scratch / f"{label}.json").write_text(json.dumps(entries))
        return written

    def both(title: str, *calls: Callable[[], Any]) -> None:
        row(title, *(figure(*times(lambda _, call=call: call())) for call in calls))

    def cli(*words: object) -> None:
        command(*words, "--db", db)

    both("`score`, 100 new", lambda: cli("score", file("old")), lambda: archive.score(file("young")))
    both(
        "`eval`, 100 new",
        lambda: cli("eval", file("big"), "--videos", path.parent, "--out", scratch / "eval"),
        lambda: archive.eval(file("small"), path.parent),
    )
    twin = Archive(shutil.copytree(db, scratch / "twin"))
    both("`optimize`", lambda: cli("optimize"), twin.optimize)
    both("`remove`", lambda: cli("remove", video, "--yes"), lambda: twin.remove(video))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("db", "video", "questions"):
        parser.add_argument(name)
    options = parser.parse_args()
    questions = [entry.question for entry in read_questions(options.questions).rows]

    with tempfile.TemporaryDirectory() as scratch:
        db = shutil.copytree(options.db, Path(scratch) / "db", ignore=shutil.ignore_patterns("vision-tokens"))
        video, columns = Archive(db).video(options.video).video_id, {}
        command("ask", video, "Is anybody there?", "--db", db)
        for name, interface in zip(CALLS, (by_command, in_python, by_web, by_mcp), strict=True):
            with interface(db) as call:
                columns[name] = column(name, call, video, questions)
        row("", *columns)
        row(*["---"] * 5)
        for title in columns["Command"]:
            row(title, *(cells[title] for cells in columns.values()))
        batch_rows(db, video, questions, Path(scratch))
    row("`--help`", median(lambda _: command("--help"), range(5)))
    row('`python -c "import lancedb"`', median(lambda _: python("-c", "import lancedb"), range(5)))


if __name__ == "__main__":
    main()
