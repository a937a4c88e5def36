from __future__ import annotations

import click

from claimcourt.cli.options import show_log


@click.group("models", short_help="Fetch the models ahead of time.")
def command() -> None:
    """The local models. Each is otherwise fetched when it is first needed."""


@command.command()
def fetch() -> None:
    """Download every model (1.4 GB) into the Hugging Face cache. After that, no host is contacted."""
    from claimcourt.pipeline.models.hub import CHECKPOINTS

    show_log()
    for checkpoint in CHECKPOINTS:
        checkpoint.fetch()
        click.echo(f"{checkpoint.name} is ready")
