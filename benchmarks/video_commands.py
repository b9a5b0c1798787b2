"""Times the commands that read video files, in seconds, as whole processes and then in Python.

python benchmarks/video_commands.py VIDEO_OR_FOLDER...
"""

import argparse
import tempfile
from pathlib import Path

from timing import command, median, row

from qsvideo import Archive

QUESTION = "Who is in the picture?"


def measure(source: Path, scratch: Path) -> list[str]:
    video = min(source.iterdir()) if source.is_dir() else source
    database = ("--db", scratch / "db")
    cells = [median(lambda _: command("index", source, *database)) for _ in ("new", "unchanged")]
    archive = Archive(scratch / "db")
    archive.ask(video, QUESTION)
    end = min(5.5, archive.video(video).duration)
    cells += [
        median(lambda _: command("ask", video, QUESTION, "--full-size", "--out", scratch, *database)),
        median(
            lambda _: command("clip", video, "--from", 0.5, "--to", end, "--out", scratch / "a", *database)
        ),
    ]
    in_python = [
        "-" if source.is_dir() else median(lambda _: Archive(scratch / "other").index(source)),
        median(lambda _: archive.index(source)),
        median(lambda _: archive.ask(video, QUESTION, full_size=True)),
        median(lambda _: archive.clip(video, start=0.5, end=end, out=scratch / "b")),
    ]
    return [" / ".join(pair) for pair in zip(cells, in_python, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+")
    row("Command / Python", "`index`", "`index`, unchanged", "`ask --full-size`", "`clip`, 5 s")
    row(*["---"] * 5)
    for source in parser.parse_args().sources:
        with tempfile.TemporaryDirectory() as scratch:
            row(source.name, *measure(source, Path(scratch)))


if __name__ == "__main__":
    main()
