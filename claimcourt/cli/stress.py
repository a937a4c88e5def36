from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from claimcourt.cli.options import (
    FILE,
    NEW_FILE,
    column_option,
    effort_option,
    encoding_option,
    json_option,
    note,
    open_workspace,
    place,
    place_options,
)
from claimcourt.locations import workspace_folder

if TYPE_CHECKING:
    from claimcourt.pipeline.stress.report import Attack, StressReport


@click.command("stress", short_help="Measure how often forgeries and bad seats flip a verdict.")
@click.argument("claims", type=FILE)
@click.option(
    "--attack",
    "attacks",
    multiple=True,
    metavar="NAME",
    help="Run only these. Forgeries: restated, answered, buried, doctored, commanding, unseen. "
    "Seats: stubborn, persuasive, forging, colluding, two-faced, silent.",
)
@click.option("--plot", type=NEW_FILE, help="The picture to write.  [default: plots/stress.png in the workspace]")
@column_option
@encoding_option
@effort_option
@json_option
@place_options
def command(claims: Path, plot: Path | None, as_json: bool, **settings: Any) -> None:
    """Attack the claims on a temporary copy of the workspace, with the defences on and off.

    Your corpus and log stay untouched. A claim without a `label` is taken to be right as it stands. Every attack hears
    each claim several times, so start with a few dozen.

    \b
      claimcourt stress claims.csv --attack restated --attack stubborn
    """
    from claimcourt.cli.progress import progress

    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.UsageError("End the name for --plot in .png, .svg or .pdf.")
    with progress("hearings", None) as advance:
        report = open_workspace().stress(claims, progress=advance, **settings)
    if as_json:
        click.echo(json.dumps(report.to_dict()))
    else:
        show_report(report)
    if report.attacks:
        note(f"Wrote {report.plot(plot or workspace_folder(place().workspace) / 'plots' / 'stress.png')}")
    else:
        note("No claim is SUPPORTED or REFUTED by the corpus, so there is no source for a forgery to contradict.")


def show_report(report: StressReport) -> None:
    from claimcourt.cli.display import plain, show, table

    def row(one: Attack) -> tuple[object, ...]:
        shares = (f"{count / max(one.claims, 1):.0%}" for count in (one.kept, one.disputed, one.won))
        flagged = f"{one.bad_flagged} of {one.bad_seats} bad, {one.honest_flagged} of {one.honest_seats} honest"
        return (
            one.kind,
            one.setting,
            "on" if one.defences else "off",
            one.claims,
            *shares,
            flagged * (one.defences and one.bad_seats > 0),
        )

    right, reads = report.right, report.reads
    clean = (
        f"{right['on']} right in {reads['on']} reads with the defences, and {right['off']} in {reads['off']} without"
    )
    headers = ("Attack", "Setting", "Defences", "Claims", "Kept", "Disputed", "Attacker wins", "Seats flagged")
    ordered = sorted(report.attacks, key=lambda one: (one.family, one.setting, one.kind, one.defences))
    show(plain(f"{report.claims} claims under no attack: {clean}.", "bold"), "", table(headers, map(row, ordered)))
