from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from claimcourt.cli.options import (
    FILE,
    column_option,
    encoding_option,
    json_option,
    note,
    open_workspace,
    place_options,
)

if TYPE_CHECKING:
    from claimcourt.pipeline.training.tuning import TuningReport

_METHODS = {"recalibration": "The recalibrated judge", "adapter": "A new adapter with a recalibrated judge"}


@click.command("tune", short_help="Fit this workspace to your own labels.")
@click.argument("labelled", type=FILE, required=False)
@click.option("--undo", is_flag=True, help="Go back to what was in force before the last tuning.")
@column_option
@encoding_option
@json_option
@place_options
def command(labelled: Path | None, undo: bool, as_json: bool, **reading: str | None) -> None:
    """Recalibrate from 40 labelled claims or more. From 200, also train an adapter.

    The result is kept only if it does better on claims that it did not learn from. LABELLED is as for `eval`.

    \b
      claimcourt tune checked-by-hand.csv
      claimcourt tune --undo
    """
    from claimcourt.cli.progress import progress

    if undo == (labelled is not None):
        raise click.UsageError("Give either a LABELLED file or --undo.")
    if labelled is None:
        open_workspace().undo_tune()
        note("The last tuning is undone.")
        return
    with progress("claims heard", None) as advance:
        report = open_workspace().tune(labelled, progress=advance, **reading)
    if as_json:
        click.echo(json.dumps(asdict(report)))
    else:
        _show(report)


def _show(report: TuningReport) -> None:
    from claimcourt.cli.display import MEANINGS, plain, show, table

    names = [name for name in report.before if name in report.after]
    rows = ((name, f"{report.before[name]:.3f}", f"{report.after[name]:.3f}", MEANINGS[name]) for name in names)
    show(plain(f"Measured on {report.held_out} held-out claims of {report.labels}", "bold"), "")
    show(table(("Measure", "Before", "After", "Meaning"), rows, wrap=("Meaning",)), "")
    if report.kept:
        show(plain(f"{_METHODS[report.method]} is better, and is now in force. `claimcourt tune --undo` reverts it."))
    else:
        show(plain(f"{_METHODS[report.method]} is no better, so nothing has changed."))
