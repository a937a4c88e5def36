from __future__ import annotations

import json

import click

from claimcourt.cli.options import json_option, open_workspace, place_options
from claimcourt.provenance.percentages import percent


@click.command("blame", short_help="Show the sources, challenges and seats that a verdict depends on.")
@click.argument("verdict_id")
@json_option
@place_options
def command(verdict_id: str, as_json: bool) -> None:
    """Recompute the ruling without each source, challenge and seat in turn. The debate is not held again.

    \b
      claimcourt blame 9f2c41d07a6b
    """
    result = open_workspace().blame(verdict_id)
    if as_json:
        click.echo(json.dumps(result.to_dict()))
        return
    from rich.text import Text

    from claimcourt.cli.display import label, plain, show, table

    show(Text.assemble(label(result.verdict), f" ({percent(result.probability)}) ", plain(result.claim)), "")
    rows = [
        (
            plain(f"{one.kind} {one.id}", "bold" if one.decisive else ""),
            one.description,
            label(one.verdict) if one.decisive else "the same",
            percent(one.probability),
        )
        for one in result.removals
    ]
    if rows:
        show(table(("Without", "Which is", "Verdict", f"Chance of {result.verdict}"), rows, wrap=("Which is",)), "")
    named = ", ".join(f"{one.kind} {one.id}" for one in result.decisive)
    show(plain(f"The verdict depends on {named}." if named else "No one source, challenge or seat decides it.", "bold"))
