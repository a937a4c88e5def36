from __future__ import annotations

import os
from contextlib import closing

import click

from claimcourt.cli.options import note, place, place_options


@click.command("key", short_help="Print the public key that signs your verdicts, or change it.")
@click.option("--rotate", is_flag=True, help="Make a new key. The old one signs a hand-over, or is recorded as lost.")
@place_options
def command(rotate: bool) -> None:
    """Print the public key that signs this workspace's verdicts. Give it to whoever will audit them.

    \b
      claimcourt key > newsroom.pub
      claimcourt key --rotate > newsroom.pub
    """
    from claimcourt.locations import workspace_folder
    from claimcourt.pipeline.storage import rotation
    from claimcourt.pipeline.storage.folder import Storage
    from claimcourt.provenance.keys import KEY_VARIABLE

    with closing(Storage(workspace_folder(place().workspace))) as storage:
        if not rotate:
            click.echo(storage.signing_key().public)
            return
        made = rotation.rotate(storage)
    click.echo(made.new)
    if made.handed_over:
        note("The old key has signed a hand-over, so whoever trusts it can audit new verdicts too.")
    else:
        note("The old key is recorded as lost. Give this new one to whoever audits your verdicts.")
    if made.secret_lost:
        note("The watermark secret is recorded as lost and there is a new one. Earlier marks can't be checked.")
    if os.environ.get(KEY_VARIABLE):
        note(f"The new key is in {storage.folder / 'keys' / 'signing.key'}. Put it in ${KEY_VARIABLE}, or unset that.")
    note("Old verdicts still audit. Make a new backup, since earlier ones lack this key.")
