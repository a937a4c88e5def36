from __future__ import annotations

import click

from claimcourt.cli.options import open_workspace, place_options, show_log


@click.group("models", short_help="Fetch the models, or choose their languages.")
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


@command.command()
@click.argument("profile", type=click.Choice(["english", "multilingual"], case_sensitive=False))
@place_options
def use(profile: str) -> None:
    """Set the workspace's PROFILE in config.toml, and embed its corpora again for it. It resumes if interrupted."""
    from claimcourt.cli.progress import progress

    with progress("documents", None) as advance:
        open_workspace().use_profile(profile, progress=advance)
    click.echo(f"This workspace now uses the {profile} profile.")
