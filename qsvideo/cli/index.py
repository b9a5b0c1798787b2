"""The `index` command."""

from __future__ import annotations

import sys
from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from qsvideo.cli.ask import profile_option, scorer_options
from qsvideo.cli.common import cluster_options, json_option, with_archive
from qsvideo.cli.output import counted, print_json, print_table, say
from qsvideo.schemas.sizes import format_size
from qsvideo.schemas.times import format_time

if TYPE_CHECKING:
    from qsvideo.archive import Archive
    from qsvideo.schemas.library import DryRun, IndexReport


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--fps", type=float, help="Samples a second. [default: 1; a known video keeps its own]")
@click.option("--picture-size", type=int, help="The stored pictures' longest side. [default: 512]")
@click.option(
    "--skip-repeats/--no-skip-repeats", default=None, help="Embed a repeated picture once. [default: on]"
)
@click.option(
    "--decoder",
    type=click.Choice(["pyav", "decord"]),
    default="pyav",
    show_default=True,
    help="The library that decodes.",
)
@click.option("--exclude", metavar="GLOB", multiple=True, help="Skip these folders or files. Repeatable.")
@click.option("--speech", is_flag=True, help="Also transcribe what is said. Subtitles are read in any case.")
@click.option(
    "--speech-model", metavar="MODEL", help="The Whisper model for that. [default: openai/whisper-base]"
)
@click.option("--retry", is_flag=True, help="Redo files that are failed or partial.")
@click.option("--watch", is_flag=True, help="Keep indexing new and growing files, until Ctrl-C.")
@click.option("--dry-run", is_flag=True, help="Only list what would be done, and the disk that it needs.")
@click.option(
    "--precompute",
    is_flag=True,
    help="Also store the vision tokens of the scorer that --profile or --scorer names.",
)
@profile_option("small")
@scorer_options
@cluster_options
@json_option
@with_archive
def index(
    archive: Archive,
    paths: tuple[str, ...],
    watch: bool,
    dry_run: bool,
    precompute: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Index video files and folders."""
    scorer = {name: options.pop(name) for name in ("profile", "scorer", "adapter")}
    if any(scorer.values()) and not precompute:
        raise click.UsageError("--profile, --scorer and --adapter matter here only with --precompute.")
    if precompute and watch:
        raise click.UsageError("--precompute cannot go with --watch. Run it as a command of its own.")
    if dry_run:
        _show_dry_run(archive.dry_run(paths, **options), as_json)
    elif watch:
        archive.watch(paths, lambda report: _show_report(report, as_json), **options)
    else:
        _show_report(report := archive.index(paths, **options), as_json)
        if precompute and (videos := [video.video_id for video in report.videos if video.video_id]):
            archive.precompute(
                videos, workers=options["workers"], ray_address=options["ray_address"], **scorer
            )
        sys.exit(1 if report.failed else 0)


def _show_report(report: IndexReport, as_json: bool) -> None:
    from dataclasses import asdict

    from qsvideo.schemas.library import printable

    if as_json:
        print_json(asdict(report))
    elif changed := [video for video in report.videos if video.status != "unchanged"]:
        rows = [
            (v.status, f"{v.frames:,}", f"{v.embedded:,}", v.video_id or "", printable(v.path))
            for v in changed
        ]
        print_table(("status", "frames", "embedded", "video_id", "path"), rows, right=("frames", "embedded"))
    for video in report.videos:
        if video.error:
            say(f"{printable(video.path)}: {video.error}")
    for line in report.bad_subtitles:
        say(line)
    counts = [f"{count:,} {status}" for status, count in Counter(v.status for v in report.videos).items()]
    counts += [f"{len(report.missing):,} missing"] if report.missing else []
    say(f"{', '.join(counts) or 'No video files were found'}.{_skipped(report.passed_over, report.excluded)}")


def _show_dry_run(plan: DryRun, as_json: bool) -> None:
    from dataclasses import asdict

    from qsvideo.schemas.library import printable

    if as_json:
        print_json(asdict(plan) | {"videos": [video._asdict() for video in plan.videos]})
        return
    rows = [
        (
            v.action,
            "" if v.seconds is None else format_time(round(v.seconds)),
            printable(v.path),
            v.error or "",
        )
        for v in plan.videos
    ]
    print_table(("action", "length", "path", "error"), rows, right=("length",))
    videos = counted(sum(video.action == "index" for video in plan.videos), "video")
    say(
        f"Would index {videos}, {plan.hours:,.2f} hours in all, "
        f"into at most about {format_size(plan.disk_bytes)}."
        f"{_skipped(plan.passed_over, plan.excluded)}"
    )


def _skipped(passed_over: int, excluded: int) -> str:
    others = f" Passed over {counted(passed_over, 'other file')}." if passed_over else ""
    return others + (f" Excluded {counted(excluded, 'path')}." if excluded else "")


COMMANDS = [index]
