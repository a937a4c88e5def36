from __future__ import annotations

import click

from claimcourt.cli.options import show_log


@click.group("models", short_help="Fetch the models ahead of time.")
def command() -> None:
    """The local models. Each is otherwise fetched when it is first needed."""


@command.command()
@click.option("--profile", type=click.Choice(["english", "multilingual"]), default="english", show_default=True)
def fetch(profile: str) -> None:
    """Download a profile's models (about 1.5 GB) into the Hugging Face cache. After that, no host is contacted."""
    from claimcourt.pipeline.models.hub import PROFILES

    show_log()
    for checkpoint in PROFILES[profile].checkpoints:
        checkpoint.fetch()
        click.echo(f"{checkpoint.name} is ready")
