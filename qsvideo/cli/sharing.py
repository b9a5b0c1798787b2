"""The `clip`, `serve` and `mcp` commands."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import click

from qsvideo.cli.ask import analyzer_option, answerer_option, picking_options, profile_option, scorer_options
from qsvideo.cli.common import json_option, together, with_archive
from qsvideo.cli.output import print_json, print_table, say
from qsvideo.schemas.errors import missing_extra
from qsvideo.schemas.library import printable
from qsvideo.schemas.times import format_time

if TYPE_CHECKING:
    from qsvideo.archive import Archive

model_options = together(profile_option(), analyzer_option, scorer_options)


@click.command()
@click.argument("video")
@click.argument("question", required=False)
@click.option("--from", "start", metavar="TIME", help="Cut, or look, only from this time. [default: 0]")
@click.option("--to", "end", metavar="TIME", help="Cut, or look, only up to this time. [default: the end]")
@click.option("--out", default=".", metavar="DIR|FILE.mp4", help="Where to write. [default: this folder]")
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
@click.option(
    "--margin", default="3", metavar="TIME", help="Kept on each side of a chosen frame. [default: 3]"
)
@picking_options
@model_options
@json_option
@with_archive
def clip(archive: Archive, video: str, question: str | None, as_json: bool, **options: Any) -> None:
    """Cut a time range, or the moments of a question, into MP4 files."""
    with _tidy_when_ended():
        clips = archive.clip(video, question, **options)
    if as_json:
        print_json({"clips": [one._asdict() for one in clips]})
    else:
        rows = [(format_time(one.start), format_time(one.end), printable(str(one.path))) for one in clips]
        print_table(("start", "end", "path"), rows, right=("start", "end"))
    if clips[0].matched is False:
        say("Nothing matches well. These are only the closest moments.")


@click.command()
@click.option(
    "--host", default="127.0.0.1", show_default=True, help="Where to listen. Any but loopback needs a token."
)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8642, show_default=True, help="0 takes a free one."
)
@click.option(
    "--token",
    envvar="QSVIDEO_TOKEN",
    show_envvar=True,
    help="What requests must carry. [default: none on loopback, else a new one]",
)
@click.option(
    "--allow-host", "names", metavar="NAME", multiple=True, help="A name of this machine. Repeatable."
)
@model_options
@answerer_option
@with_archive
def serve(
    archive: Archive, host: str, port: int, token: str | None, names: tuple[str, ...], **models: Any
) -> None:
    """Search, ask and play in a web page."""
    _require("The web page", "web", "starlette", "uvicorn", "pydantic")
    from qsvideo.web.server import WebServer

    server = WebServer(archive, host=host, port=port, token=token, names=names, models=models)
    say(f"Open {server.url} in a browser. Ctrl-C stops the server.")
    with _tidy_when_ended():
        server.run()


@click.command()
@model_options
@with_archive
def mcp(archive: Archive, **models: Any) -> None:
    """Serve list, search, ask and SQL to an MCP client, over stdio."""
    _require("The MCP server", "mcp", "mcp")
    from qsvideo.web.mcp_server import mcp_server

    mcp_server(archive, models).run("stdio")


@contextmanager
def _tidy_when_ended() -> Iterator[None]:
    """Makes `kill` and a closed terminal act as Ctrl-C, so that temporary files are removed."""
    endings = [one for one in signal.Signals if one.name in ("SIGTERM", "SIGHUP")]
    endings = [one for one in endings if signal.getsignal(one) == signal.SIG_DFL]  # nohup ignores one.
    for ending in endings:
        signal.signal(ending, signal.default_int_handler)
    try:
        yield
    finally:
        for ending in endings:
            signal.signal(ending, signal.SIG_DFL)


def _require(need: str, extra: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise missing_extra(need, extra)


COMMANDS: list[click.Command] = [clip, serve, mcp]
