from __future__ import annotations

import json
import re
import sys
from dataclasses import asdict
from pathlib import Path

import click

from claimcourt.cli.options import FILE, SOME_FAILED, UNTRUSTED, json_option, open_workspace, place, place_options


@click.command("audit", short_help="Check a verdict's evidence chain, signature and ruling.")
@click.argument("target", metavar="VERDICT_ID|BUNDLE")
@click.option("--key", type=FILE, help="Trust the public key in this file, and no other.")
@json_option
@place_options
def command(target: str, key: Path | None, as_json: bool) -> None:
    """Show the chain from a verdict to its sources, and check every link. A bundle needs no workspace or model.

    Exits 1 if a check fails, and 3 if the record is intact but you don't trust its signer.

    \b
      claimcourt audit 9f2c41d07a6b
      claimcourt audit verdict.json --key newsroom.pub
    """
    from claimcourt.auditing import audit_bundle

    if Path(target).is_file() or re.search(r"[./\\]", target):
        audit = audit_bundle(target, key=key, workspace=place().workspace)
    else:
        audit = open_workspace().audit(target, key=key)
    if as_json:
        click.echo(json.dumps({"passed": audit.passed, "intact": audit.intact, **asdict(audit)}))
    else:
        from claimcourt.cli.chain import show_audit

        show_audit(audit)
    if not audit.passed:
        sys.exit(UNTRUSTED if audit.intact else SOME_FAILED)
