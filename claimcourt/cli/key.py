from __future__ import annotations

import click

from claimcourt.cli.options import place, place_options


@click.command("key", short_help="Print the public key that signs your verdicts.")
@place_options
def command() -> None:
    """Print the public key that signs this workspace's verdicts. Give it to whoever will audit them.

    \b
      claimcourt key > newsroom.pub
    """
    from claimcourt.locations import workspace_folder
    from claimcourt.provenance.keys import Keyring

    click.echo(Keyring(workspace_folder(place().workspace)).signing_key().public)
