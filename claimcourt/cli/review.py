from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from claimcourt.cli.options import NEW_FILE, json_option, note, open_workspace, place_options
from claimcourt.errors import CollisionError, InputError

if TYPE_CHECKING:
    from claimcourt.workspace import Workspace

_MOST_LISTED = 50


@click.command("review", short_help="See the queue of doubtful verdicts, and rule on them.")
@click.argument("verdict_id", required=False)
@click.option("--confirm", is_flag=True, help="Agree with the court.")
@click.option("--overrule", metavar="VERDICT", help="Give another: SUPPORTED, REFUTED, NOT_ENOUGH_INFO or DISPUTED.")
@click.option("--strike", metavar="EXHIBIT", help="Have the ruling worked out again without this exhibit, such as E2.")
@click.option("--name", envvar="CLAIMCOURT_REVIEWER", help="Who rules.  [default: $CLAIMCOURT_REVIEWER]")
@click.option("--reason", help="Why.")
@click.option("--after", metavar="RULING_ID", help="The earlier human ruling that this one follows, if there is one.")
@click.option("--walk", is_flag=True, help="Go through the queue, asking about each verdict.")
@click.option("--export", type=NEW_FILE, metavar="FILE", help="Write the human rulings as labels for eval and tune.")
@json_option
@place_options
def command(
    verdict_id: str | None,
    confirm: bool,
    name: str | None,
    reason: str | None,
    walk: bool,
    export: Path | None,
    as_json: bool,
    **ruling: str | None,
) -> None:
    """List the queue, show one verdict, or rule on it. A ruling is signed into the log beside the court's.

    \b
      claimcourt review
      claimcourt review 9f2c41d07a6b --overrule REFUTED --name "News desk" --reason "The figure is for 2019."
      claimcourt review --export labels.jsonl
    """
    actions = confirm + sum(ruling[action] is not None for action in ("overrule", "strike"))
    if actions > 1 or bool(verdict_id) + walk + bool(export) > 1:
        raise click.UsageError("Do one thing at a time: --confirm, --overrule, --strike, --walk or --export.")
    if (actions or reason) and not (actions and verdict_id and name and reason):
        raise click.UsageError("A ruling needs a VERDICT_ID, --confirm, --overrule or --strike, --name and --reason.")
    workspace = open_workspace()
    if export:
        note(f"Wrote {workspace.export_labels(export)} labels to {export}.")
    elif walk:
        _walk(workspace, name)
    elif verdict_id and actions:
        made = workspace.review(verdict_id, reviewer=str(name), reason=str(reason), **ruling)
        click.echo(json.dumps(asdict(made)) if as_json else f"Ruling {made.id} on verdict {made.of}: {made.verdict}")
    elif verdict_id and as_json:
        click.echo(json.dumps(workspace.verdict(verdict_id).to_dict()))
    elif verdict_id:
        _show(workspace, verdict_id)
    else:
        _list(workspace, as_json)


def _list(workspace: Workspace, as_json: bool) -> None:
    from claimcourt.cli.display import label, show, table
    from claimcourt.provenance.percentages import percent

    queue, rows = workspace.queue(), []
    for one in queue:
        if as_json:
            click.echo(json.dumps(asdict(one)))
        why = ", ".join(
            [*["evidence changed"] * bool(one.human_ruling), *["out of date"] * one.out_of_date, *one.flags]
        )
        rows.append((one.verdict_id, label(one.verdict), percent(one.confidence), one.claim, why))
    if queue and not as_json:
        show(table(("Verdict id", "Verdict", "Sure", "Claim", "Flags"), rows[:_MOST_LISTED], wrap=("Claim", "Flags")))
    note(f"{len(queue)} in the queue." + " --json lists them all." * (len(queue) > _MOST_LISTED and not as_json))


def _show(workspace: Workspace, verdict_id: str) -> None:
    from claimcourt.cli.display import plain, show, show_answer

    verdict, audit = workspace.verdict(verdict_id), workspace.audit(verdict_id)
    show(plain(verdict.claim, "bold"))
    show_answer(verdict)
    documents = {one["id"]: one["doc_id"] for one in audit.entries if one["kind"] == "source"}
    listed = (f"{one['id']} ({documents[one['source']]})" for one in audit.entries if one["kind"] == "exhibit")
    show(plain(f"Exhibits: {', '.join(listed) or 'none'}", "dim"))


def _walk(workspace: Workspace, name: str | None) -> None:
    reviewer, asked = name or click.prompt("Your name"), {"o": "overrule", "s": "strike"}
    for one in workspace.queue():
        _show(workspace, one.verdict_id)
        keys = click.Choice(list("cosnq"), case_sensitive=False)
        while (key := click.prompt("\n[c]onfirm, [o]verrule, [s]trike, [n]ext or [q]uit", type=keys)) not in "nq":
            ruling = {asked[key]: click.prompt("Verdict" if key == "o" else "Exhibit")} if key in asked else {}
            ruling |= {"after": one.human_ruling.id} if one.human_ruling else {}
            try:
                made = workspace.review(one.verdict_id, reviewer=reviewer, reason=click.prompt("Reason"), **ruling)
            except (CollisionError, InputError) as error:
                note(str(error))
                continue
            click.echo(f"Ruling {made.id}: {made.verdict}\n")
            break
        if key == "q":
            break
    note(f"{len(workspace.queue())} in the queue.")
