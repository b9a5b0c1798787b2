"""What all commands share: the database options, progress and errors. Nothing heavy is imported up here."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from qsvideo.cli.output import plain
from qsvideo.schemas.errors import InputError, QsvideoError

if TYPE_CHECKING:
    from qsvideo.archive import Archive

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Commands(click.Group):
    """Ends a failed command with one line: status 2 for a wrong call, and 1 for failed work."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            way_out = f" See `{error.ctx.command_path} --help`." if error.ctx else ""
            click.echo(f"Error: {plain(error.format_message())}{way_out}", err=True)
            sys.exit(2)
        except QsvideoError as error:
            click.echo(f"Error: {plain(str(error))}", err=True)
            sys.exit(2 if isinstance(error, InputError) else 1)
        except KeyboardInterrupt:
            click.echo("Stopped. Finished work is kept.", err=True)
            sys.exit(130)


def together(*decorators: Decorator) -> Decorator:
    return lambda command: functools.reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


def with_archive(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --db and --encoder, and passes the Archive first. Put it right above the function."""

    @click.option(
        "--db", metavar="FOLDER|URI", help="The database. [default: $QSVIDEO_DB, else ./qsvideo-db]"
    )
    @click.option(
        "--encoder", metavar="MODEL", help="The SigLIP model of a new database, or where its folder is now."
    )
    @functools.wraps(command)
    def run(db: str | None, encoder: str | None, **options: Any) -> Any:
        from qsvideo.archive import Archive
        from qsvideo.cli.progress import ProgressLine

        with ProgressLine() as progress:
            archive: Archive = Archive(db, encoder=encoder, progress=progress)
            return command(archive, **options)

    return run


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
cluster_options = together(
    click.option("--workers", type=int, help="Use at most this many cores, or GPUs. [default: all]"),
    click.option(
        "--ray-address", metavar="HOST:PORT", help="Run on this Ray cluster, not on this machine alone."
    ),
)
filter_options = together(
    click.option(
        "--in", "within", metavar="GLOB", multiple=True, help="Only these files or folders. Repeatable."
    ),
    click.option("--since", metavar="DATE", help="Only videos recorded from this date, such as 2024-06-30."),
    click.option("--until", metavar="DATE", help="Only videos recorded up to the end of this date."),
)
