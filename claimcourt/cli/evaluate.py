from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from claimcourt.cli.court import court_options
from claimcourt.cli.options import (
    FILE,
    SOME_FAILED,
    column_option,
    debate_option,
    effort_option,
    encoding_option,
    json_option,
    note,
    open_workspace,
    place,
    place_options,
)
from claimcourt.locations import workspace_folder
from claimcourt.provenance.percentages import percent

if TYPE_CHECKING:
    from claimcourt.pipeline.evaluation.report import Evaluation


@click.command("eval", short_help="Measure verdicts against your own labels.")
@click.argument("labelled", type=FILE)
@click.option(
    "--plots",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the two plots.  [default: plots/NAME in the workspace]",
)
@column_option
@encoding_option
@effort_option
@debate_option
@court_options
@json_option
@place_options
def command(labelled: Path, plots: Path | None, no_debate: bool, as_json: bool, **settings: Any) -> None:
    """Verify claims whose answers you know, and report how the verdicts compare.

    LABELLED is a file of claims, with `claim` and `label`: SUPPORTED, REFUTED, NOT_ENOUGH_INFO or DISPUTED.

    \b
      claimcourt eval checked-by-hand.csv --plots plots/
    """
    from claimcourt.cli.progress import progress
    from claimcourt.pipeline.inputs.claimfiles import RowFile, read_labelled

    rows = read_labelled(RowFile(labelled, settings["claim_column"], settings["encoding"]))
    with progress("claims", len(rows)) as advance:
        evaluation = open_workspace().evaluate(rows, debate=not no_debate, progress=advance, **settings)
    if as_json:
        click.echo(json.dumps(evaluation.to_dict()))
    else:
        _show(evaluation)
    for path in evaluation.plot(plots or workspace_folder(place().workspace) / "plots" / labelled.stem):
        note(f"Wrote {path}")
    for failure in evaluation.failures:
        note(failure)
    if evaluation.failures:
        sys.exit(SOME_FAILED)


def _show(evaluation: Evaluation) -> None:
    from claimcourt.cli.display import MEANINGS, label, plain, show, table

    measures = (
        (name, f"{one.value:.3f}", f"{one.low:.3f} to {one.high:.3f}", MEANINGS[name])
        for name, one in evaluation.measures.items()
    )
    show(plain(f"{evaluation.claims} claims", "bold"), "")
    show(table(("Measure", "Value", "95% interval", "Meaning"), measures, wrap=("Meaning",)), "")
    verdicts = list(next(iter(evaluation.confusion.values())))
    counts = ((label(wanted), *got.values()) for wanted, got in evaluation.confusion.items())
    show(table(("Label \\ verdict", *verdicts), counts))
    if evaluation.worst:
        worst = (
            (one.id, label(one.label), label(one.verdict), percent(one.confidence), one.claim, one.verdict_id or "")
            for one in evaluation.worst
        )
        show("", plain("Worst errors", "bold"))
        show(table(("Id", "Label", "Verdict", "Sure", "Claim", "Verdict id"), worst, wrap=("Id", "Claim")))
