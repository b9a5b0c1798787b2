"""The commands that show and tend what is stored."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from qsvideo.cli.common import json_option, with_archive
from qsvideo.cli.output import counted, print_line, print_table, say
from qsvideo.schemas.errors import InputError
from qsvideo.schemas.sizes import format_size
from qsvideo.schemas.times import format_time

if TYPE_CHECKING:
    from qsvideo.archive import Archive


@click.command()
@click.argument("query")
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv", "parquet"], case_sensitive=False),
    default="table",
    help="How to print the rows.",
    show_default=True,
)
@with_archive
def sql(archive: Archive, query: str, form: str) -> None:
    """Run read-only SQL over videos, frames, questions, scores and selections.

    A QUERY of - is read from standard input.
    """
    from qsvideo.cli.rows import print_rows

    print_rows(archive.sql(sys.stdin.read() if query == "-" else query), form)


@click.command("list")
@json_option
@with_archive
def list_videos(archive: Archive, as_json: bool) -> None:
    """List the videos, and the files that failed."""
    from qsvideo.cli.rows import print_rows

    listing = archive.list()
    if as_json:
        print_rows(listing, "json")
        return
    rows = [
        (
            row["video_id"] or "",
            row["status"],
            "" if row["duration"] is None else format_time(round(row["duration"])),
            f"{row['frames'] or 0:,}",
            f"{row['questions'] or 0:,}",
            f"{row['path']}  ({row['error']})" if row["error"] else row["path"],
        )
        for row in listing.to_pylist()
    ]
    header = ("video_id", "status", "length", "frames", "questions", "path")
    print_table(header, rows, right=header[2:5])


@click.command()
@click.argument("videos", metavar="VIDEO...", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Do not ask first.")
@with_archive
def remove(archive: Archive, videos: tuple[str, ...], yes: bool) -> None:
    """Delete videos and their questions from the database. The files stay.

    A folder stands for all the videos below it.
    """
    from qsvideo.schemas.library import printable

    going = archive.remove(videos, dry_run=True)
    for path in sorted({*map(printable, going.paths), *(video.path for video in going.videos)}):
        say(f"  {path}")
    summary = f"{counted(len(going.videos), 'video')} and {counted(going.questions, 'question')}"
    try:
        confirmed = yes or click.confirm(f"Remove {summary} from {archive.location}?", err=True)
    except click.Abort:
        say("")
        raise InputError(
            "Nothing was removed, as there was no answer. Add --yes to remove without asking."
        ) from None
    if confirmed:
        archive.remove(videos)
    print_line(
        f"Removed {summary}. `qsvideo optimize` frees their space." if confirmed else "Nothing was removed."
    )


@click.command()
@with_archive
def optimize(archive: Archive) -> None:
    """Compact the database and free unused space. Safe beside other commands."""
    before, after = archive.optimize()
    print_line(f"The database took {format_size(before)}, and now takes {format_size(after)}.")


COMMANDS = [sql, list_videos, remove, optimize]
