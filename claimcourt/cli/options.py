"""What the commands share: where to work, exit statuses, and text that is safe to print."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from claimcourt.workspace import Workspace

F = TypeVar("F", bound=Callable[..., Any])

SOME_FAILED, BAD_INPUT, UNTRUSTED, FAIL_ON_TRIPPED, INTERRUPTED = 1, 2, 3, 4, 130

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FILE_OR_PIPE = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
TRUST = click.Choice(["high", "normal", "low"], case_sensitive=False)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
effort_option = click.option(
    "--effort",
    type=click.Choice(["fast", "standard", "thorough"], case_sensitive=False),
    help="How much reading a claim may get.  [default: standard, or config.toml's]",
)
encoding_option = click.option(
    "--encoding",
    metavar="NAME",
    help="Of text files, such as gb18030. Those in UTF-8, Windows-1252 or marked UTF-16 need none.",
)
column_option = click.option(
    "--claim-column", metavar="NAME", help="The column that holds the claim.  [default: claim]"
)
fail_on_option = click.option(
    "--fail-on",
    type=click.Choice(["refuted", "unsupported"], case_sensitive=False),
    help="Exit 4 if any claim is refuted, or is anything but supported. An error counts as either.",
)
as_of_option = click.option("--as-of", metavar="DATE", help="Ignore documents that are dated later.")
debate_option = click.option("--no-debate", is_flag=True, help="One retrieval and one reading.")


def evidence_column_options(command: F) -> F:
    context = click.option(
        "--context-column",
        metavar="NAME",
        help="The column of text to check a row against, instead of the corpus, or `none`.  [default: context]",
    )
    sources = click.option(
        "--sources-column",
        metavar="NAME",
        help="The column that limits a row to some documents, or `none`.  [default: sources]",
    )
    return context(sources(command))


def cluster_options(command: F) -> F:
    scheduler = click.option("--scheduler", metavar="ADDRESS", help="Run the models on this Dask cluster's workers.")
    workers = click.option("--workers", type=click.IntRange(1), metavar="N", help="Or on N workers on this machine.")
    return scheduler(workers(command))


@dataclass
class Place:
    workspace: str | None = None
    corpus: str = "default"
    verbose: bool = False
    device: str | None = None


def place_options(command: F) -> F:
    """These may come before the subcommand or after it."""

    def remember(ctx: click.Context, option: click.Parameter, value: Any) -> None:
        if value:
            setattr(ctx.ensure_object(Place), str(option.name), value)

    shared: dict[str, Any] = {"expose_value": False, "callback": remember}
    for option in (
        click.option("--verbose", is_flag=True, help="Show tracebacks.", **shared),
        click.option("--device", metavar="NAME", help="cpu, cuda, cuda:N or mps.  [default: a GPU, if any]", **shared),
        click.option("--corpus", metavar="NAME", help="The corpus to use.  [default: default]", **shared),
        click.option("--workspace", metavar="DIR", help="[default: $CLAIMCOURT_WORKSPACE, or ./.claimcourt]", **shared),
    ):
        command = option(command)
    return command


def place() -> Place:
    return click.get_current_context().ensure_object(Place)


def open_workspace() -> Workspace:
    from claimcourt.workspace import Workspace

    show_log()
    workspace = Workspace(place().workspace, corpus=place().corpus, device=place().device)
    return click.get_current_context().with_resource(workspace)


def show_log() -> None:
    logger = logging.getLogger("claimcourt")
    logger.handlers = [_StandardError()]
    logger.setLevel(logging.DEBUG if place().verbose else logging.INFO)
    logger.propagate = False


def printable(text: str) -> str:
    """Show control codes in users' text rather than let the terminal obey them."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def note(text: str) -> None:
    click.echo(printable(text), err=True)


class _StandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(self.format(record))
