from __future__ import annotations

import click

from claimcourt.cli.options import open_workspace, place_options


@click.command("withdraw", short_help="Set aside a verdict that was sealed with a fault, so that the log audits again.")
@click.argument("verdict_id")
@click.option("--reason", required=True, help="Why. It is signed into the log.")
@place_options
def command(verdict_id: str, reason: str) -> None:
    """Sign that a verdict which fails its own audit no longer counts. `audit --all` then notes it, and passes.

    It is for a record that is just as it was signed. One that has been changed since needs `claimcourt restore`.

    \b
      claimcourt withdraw 9f2c41d07a6b --reason "Two of its context documents had one id."
    """
    click.echo(f"Withdrew verdict {open_workspace().withdraw(verdict_id, reason=reason)}. Verify its claim again.")
