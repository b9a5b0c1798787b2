"""The `label` and `train` commands."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

import click

from qsvideo.cli.ask import analyzer_option
from qsvideo.cli.common import cluster_options, json_option, with_archive
from qsvideo.cli.output import counted, print_json, print_line, print_table, say

if TYPE_CHECKING:
    from qsvideo.archive import Archive


@click.command()
@click.argument("questions", metavar="[QUESTIONS_FILE]", required=False)
@click.option(
    "--videos", metavar="DIR", help="The folder that holds the file's videos, if they are not indexed."
)
@click.option(
    "--teacher", metavar="MODEL", help="A scorer: a hub name, folder or server URL. [default: SmolVLM2-500M]"
)
@click.option("--prompt", metavar="NAME|FILE", help="What the teacher is asked. The paper's is digits.")
@analyzer_option
@click.option(
    "--scorer-weight", type=float, default=1.0, help="Below 1, fuse the teacher with the embedding."
)
@click.option("--limit", type=int, help="Take only the first so many questions.")
@cluster_options
@json_option
@with_archive
def label(archive: Archive, questions: str | None, as_json: bool, **options: Any) -> None:
    """Have a teacher model label frames to train on.

    Without a file, it takes the questions that were asked in this database.
    """
    from dataclasses import asdict

    report = archive.label(questions, **options)
    if as_json:
        print_json(asdict(report) | {"warning": report.warning})
    else:
        print_line(
            f"{counted(report.frames, 'model-labelled frame')} by {report.teacher} "
            f"({counted(report.new_pairs, 'new pair')})"
        )
        print_table(
            ["score", *"12345"],
            ([name, *map(str, own)] for name, own in report.spread.items()),
            right=[*"12345"],
        )
    for line in filter(None, (*report.failures, report.warning)):
        say(line)
    sys.exit(1 if report.failures else 0)


@click.command()
@click.option("--out", metavar="DIR", required=True, help="For the adapter, its checkpoint and its figures.")
@click.option(
    "--student", metavar="MODEL", help="SmolVLM2 or Qwen3-VL: a hub name or folder. [default: SmolVLM2-500M]"
)
@click.option("--teacher", metavar="TEXT", help="Whose labels to learn, where there are several teachers.")
@click.option("--epochs", type=int, help="Passes over the labels. [default: 1]")
@click.option("--batch", type=int, help="Video-question pairs a step. [default: 4]")
@click.option("--learning-rate", type=float, help="The highest rate, after the warm-up. [default: 0.0002]")
@click.option("--lora-rank", type=int, help="The size of the adapter. [default: 16]")
@click.option("--seed", type=int, help="Fixes the split, the order and the first weights. [default: 0]")
@click.option(
    "--workers", type=int, help="Processes on this machine, one for each GPU if it has any. [default: 1]"
)
@with_archive
def train(archive: Archive, out: str, **options: Any) -> None:
    """Tune a scorer on the labels, with LoRA. Run it again to resume."""
    report = archive.train(out, **options)
    sides = {"commonest label": report.commonest_label, "untuned": report.before, "tuned": report.after}
    header = (f"on {report.validation_frames:,} held-out frames", "loss", "agreement", "rank correlation")
    print_table(
        header, ([name, *(f"{value:.3f}" for value in own)] for name, own in sides.items()), right=header[1:]
    )
    print_line(f"Adapter: {report.adapter}")
    say("Give it to ask, score or eval as --adapter, with the student as --scorer.")


COMMANDS = [label, train]
