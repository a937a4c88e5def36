from __future__ import annotations

import json
import sys
from dataclasses import asdict

import click

from claimcourt.cli.options import SOME_FAILED, json_option, place, place_options, printable

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}


@click.command("doctor", short_help="Check the installation, the workspace, and each seat and source.")
@click.option("--llm", metavar="MODEL", help="Also try this language model, named as for `verify --llm`.")
@click.option("--offline", is_flag=True, help="Contact no server.")
@json_option
@place_options
def command(llm: str | None, offline: bool, as_json: bool) -> None:
    """Report versions, device, models, disk and workspace, with the next step for whatever is wrong.

    Each language model and outside source in config.toml is asked one short question, which holds none of your text.
    Exits 1 if there is a problem.
    """
    from claimcourt.doctor import Doctor
    from claimcourt.locations import workspace_folder

    findings = []
    for one in Doctor(workspace_folder(place().workspace), place().device, llm, offline).findings():
        findings.append(one)
        if not as_json:
            status = click.style(f"{one.status:8}", fg=_COLOURS[one.status])
            click.echo(f"{status} {printable(f'{one.subject:15} {one.detail}')}")
    if as_json:
        click.echo(json.dumps(list(map(asdict, findings))))
    sys.exit(SOME_FAILED if any(one.status == "problem" for one in findings) else 0)
