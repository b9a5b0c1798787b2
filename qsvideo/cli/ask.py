"""The `ask` command, and the options that `score` and `eval` share with it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from qsvideo.cli.common import Decorator, json_option, together, with_archive
from qsvideo.cli.output import counted, print_json, print_line, print_table, say
from qsvideo.schemas.ask_options import DISTANCES, MODES, PROFILES
from qsvideo.schemas.times import format_time

if TYPE_CHECKING:
    from qsvideo.archive import Archive
    from qsvideo.query.evidence import Evidence


def _count_or_all(_: click.Context, __: click.Parameter, value: str | None) -> int | str | None:
    return int(value) if value and value.isdecimal() else value and value.lower()


def _choice(*names: str) -> click.Choice:
    return click.Choice(names, case_sensitive=False)


def model_option(flag: str, role: str) -> Decorator:
    return click.option(flag, metavar="MODEL", help=f"{role}: a hub name, folder or server URL.")


def profile_option(default: str = "fast") -> Decorator:
    return click.option(
        "--profile", type=_choice(*PROFILES), help=f"A set of default models. [default: {default}]"
    )


analyzer_option = model_option("--analyzer", "rules, verbatim, or an LLM")
answerer_option = model_option("--answerer", "The VLM that answers")
scorer_options = together(
    model_option("--scorer", "embedding, or a VLM"),
    click.option("--adapter", metavar="FOLDER", help="A LoRA adapter for the scorer."),
)
picking_options = together(
    click.option("-k", type=int, help="How many frames to pick. [default: 8]"),
    click.option(
        "--mode",
        type=_choice(*MODES),
        help="How to pick them. [default: adaptive; stream with --at or --context]",
    ),
    click.option("--at", metavar="TIME", help="When the question is asked. Nothing later counts."),
)
ask_options = together(
    picking_options,
    click.option("--context", metavar="TIME", help="How far back from --at to look. [default: 60]"),
    click.option("--from", "start", metavar="TIME", help="Look only from this time."),
    click.option("--to", "end", metavar="TIME", help="Look only up to this time."),
    click.option(
        "--query", "queries", metavar="TEXT", multiple=True, help="Your own thing to look for. Repeatable."
    ),
    profile_option(),
    analyzer_option,
    scorer_options,
    click.option("--prompt", metavar="NAME|FILE", help="What the scorer is asked."),
    click.option(
        "--candidates", metavar="N|all", callback=_count_or_all, help="How many frames the scorer sees."
    ),
    click.option(
        "--scorer-weight", type=float, help="The scorer's share against the embedding, from 0 to 1."
    ),
    click.option("--equal-weights", is_flag=True, help="Weigh object, action and location alike."),
    click.option(
        "--lambda", "relevance_weight", type=float, help="Relevance against diversity. [default: 0.9]"
    ),
    click.option(
        "--radius", type=int, help="The windows on each side of an anchor, in long mode. [default: 1]"
    ),
    click.option(
        "--distance", type=_choice(*DISTANCES), help="What diversity is measured on. [default: tokens]"
    ),
    click.option(
        "--exact", is_flag=True, help="The paper's exact method: every frame scored, and no fusion."
    ),
    click.option("--answer", is_flag=True, help="Have a VLM answer from the frames."),
    answerer_option,
)


@click.command()
@click.argument("video")
@click.argument("question")
@ask_options
@click.option("--out", metavar="DIR", help="Write the frames and a contact sheet here.")
@click.option("--full-size", is_flag=True, help="Take the written frames from the source file.")
@json_option
@with_archive
def ask(archive: Archive, video: str, question: str, out: str | None, as_json: bool, **options: Any) -> None:
    """Pick the frames that answer a question.

    VIDEO is a path, a video id or an unambiguous file name. A file that is not yet indexed is indexed first.
    """
    if options["full_size"] and not out:
        raise click.UsageError("--full-size changes only the frames that are written. Add --out DIR.")
    evidence = archive.ask(video, question, **options)
    if out:
        evidence = evidence.save(out)
    if as_json:
        print_json(evidence.to_dict())
    else:
        _show(evidence)
    if evidence.analysis.note:
        say(evidence.analysis.note)


def _show(evidence: Evidence) -> None:
    plan, stats = evidence.analysis, evidence.stats
    several = len(plan.queries) > 1
    for number, query in enumerate(plan.queries, 1):
        print_line(f"Query {number}: {query}" if several else f"Query:   {query}")
    kind = plan.kind + " in this order" * plan.ordered + (f", and just {plan.side} it" if plan.side else "")
    where = "".join(f", {format_time(start)} to {format_time(end)}" for start, end in evidence.spans)
    weights = ", ".join(f"{name} {weight}" for name, weight in plan.weights._asdict().items())
    print_line(f"Plan:    {kind}{where}; {evidence.mode} mode; {weights}")
    click.echo()
    header = ("time", "score", "object", "action", "location", "rank") + ("query",) * several
    rows = [
        [format_time(frame.time), *(f"{getattr(frame, name):.1f}" for name in header[1:5]), str(frame.rank)]
        + [str(plan.queries.index(frame.query) + 1)] * several
        for frame in evidence.frames
    ]
    print_table(header, rows, right=header)
    if evidence.matched is False:
        print_line("Nothing matches well. These are only the closest frames.")
    if evidence.answer is not None:
        click.echo()
        for line in f"Answer: {evidence.answer}".splitlines():
            print_line(line)
    if evidence.contact_sheet:
        print_line(f"Contact sheet: {evidence.contact_sheet}")
    say(
        f"{counted(stats.candidates, 'candidate')}: {stats.scored} scored, {stats.reused} reused, "
        f"in {stats.seconds:.2f} s."
    )


COMMANDS = [ask]
