from __future__ import annotations

import sys
from pathlib import Path

import click

from claimcourt.cli.options import FILE, SOME_FAILED, UNTRUSTED, note, open_workspace, place_options


@click.command("restore", short_help="Fill an empty workspace from a backup, and audit it.")
@click.argument("file", type=FILE)
@click.option("--keys", is_flag=True, help="Put back only the keys that this workspace has lost.")
@place_options
def command(file: Path, keys: bool) -> None:
    """Fill an empty workspace from a backup, and audit its whole log. Exits 1 if that fails.

    \b
      claimcourt restore monday.zip --workspace recovered
      claimcourt restore monday.zip --keys
    """
    from claimcourt.cli.chain import show_audit
    from claimcourt.cli.progress import progress

    workspace = open_workspace()
    if keys:
        names = workspace.restore_keys(file)
        click.echo(f"Put back {', '.join(names)}." if names else "No key that the backup has is missing.")
        return
    made = workspace.restore(file)
    note(f"Restored the workspace as it was at {made.created}. Anything done since, an erasure too, is not in it.")
    with progress("verdicts", made.leaves) as advance:
        audit = workspace.audit_all(progress=advance)
    show_audit(audit)
    if not audit.passed:
        sys.exit(UNTRUSTED if audit.intact else SOME_FAILED)
