from __future__ import annotations

from contextlib import closing

import click

from claimcourt.cli.options import place, place_options


@click.command("checkpoint", short_help="Print a signed checkpoint of the log, for someone else to keep.")
@place_options
def command() -> None:
    """Print the log's size and root, signed. Whoever keeps it can later show that the log has only grown.

    \b
      claimcourt checkpoint > monday.checkpoint
      claimcourt audit --since monday.checkpoint
    """
    from claimcourt.locations import workspace_folder
    from claimcourt.pipeline.storage.folder import Storage

    with closing(Storage(workspace_folder(place().workspace))) as storage:
        click.echo(storage.checkpoint().encode(), nl=False)  # as bytes, because the signature is on those
