from __future__ import annotations

from pathlib import Path

import click

from claimcourt.cli.options import NEW_FILE, note, open_workspace, place_options


@click.command("backup", short_help="Write the whole workspace, with its keys, to one file.")
@click.option("-o", "--out", type=NEW_FILE, required=True, help="The file to write. It is a ZIP archive.")
@place_options
def command(out: Path) -> None:
    """Write the documents, the log, the keys, the settings and the tunings as they are now. Other work may go on.

    \b
      claimcourt backup -o monday.zip
    """
    made = open_workspace().backup(out)
    note(f"Wrote {out}, with a log of {made.leaves:,} leaves.")
    if made.holds_key:
        note("Warning: it holds the signing key and all the documents, unencrypted. Whoever has it can sign as you.")
    else:
        note("Warning: it holds all the documents, unencrypted. The signing key is not in the workspace, so not in it.")
