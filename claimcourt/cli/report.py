from __future__ import annotations

from pathlib import Path

import click

from claimcourt.cli.options import NEW_FILE, note, open_workspace, place_options


@click.command("report", short_help="Write a verdict or a batch as one HTML file.")
@click.argument("target", metavar="VERDICT_ID|BATCH")
@click.option("-o", "--out", type=NEW_FILE, default="report.html", show_default=True, help="The file to write.")
@place_options
def command(target: str, out: Path) -> None:
    """Write a report that reads offline and in print. BATCH is a file that `verify -o` wrote, or a server's batch id.

    \b
      claimcourt report 9f2c41d07a6b -o report.html
      claimcourt report verdicts.csv -o report.html
    """
    from claimcourt.cli.results import refuse_overwriting

    refuse_overwriting(Path(target), out, "verdict")
    open_workspace().report(target, out)
    note(f"Wrote {out}. It discloses each quotation with the text around it.")
