from __future__ import annotations

import json
import sys
from typing import Any

import click

from claimcourt.cli.options import SOME_FAILED, json_option, note, open_workspace, place_options
from claimcourt.cli.outside import outside_options


@click.command("recheck", short_help="Verify again the claims that a change in the corpus could affect.")
@outside_options
@json_option
@place_options
def command(as_json: bool, **outside: Any) -> None:
    """Print each claim whose verdict has changed, with the old verdict, the new one and the document responsible.

    Old verdicts still audit. A human ruling is never overwritten: its claim returns to the queue.

    \b
      claimcourt ingest reports/ --sync && claimcourt recheck
    """
    from claimcourt.cli.display import label, show, table
    from claimcourt.cli.progress import progress

    with progress("verdicts", None) as advance:
        report = open_workspace().recheck(progress=advance, **outside)
    rows = []
    for change in report.changes:
        old, new = change.old, change.new
        if as_json:
            both = {"old": old.to_dict(), "new": new.to_dict()}
            click.echo(json.dumps({"claim": new.claim, **both, "documents": change.documents}))
        responsible = ", ".join(f"{name} ({fate})" for name, fate in change.documents.items())
        rows.append((new.claim, label(old.verdict), label(new.verdict), responsible, new.verdict_id))
    if rows and not as_json:
        show(table(("Claim", "Was", "Is", "Because of", "Verdict id"), rows, wrap=("Claim", "Because of")))
    for failure in report.failures:
        note(failure)
    note(f"{report.outdated} verdicts predate the corpus, {report.heard} were heard again, and {len(rows)} changed.")
    if report.returned:
        note(f"{len(report.returned)} with a human ruling are back in the queue: see `claimcourt review`.")
    if report.failures:
        sys.exit(SOME_FAILED)
