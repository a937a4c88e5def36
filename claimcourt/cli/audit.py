from __future__ import annotations

import json
import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from claimcourt.cli.options import FILE, SOME_FAILED, UNTRUSTED, json_option, place, place_options, show_log

if TYPE_CHECKING:
    from claimcourt.provenance.audit import Audit
    from claimcourt.provenance.history import LogAudit


@click.command("audit", short_help="Check a verdict's evidence chain, signature and ruling, or the whole log.")
@click.argument("target", metavar="[VERDICT_ID|BUNDLE]", required=False)
@click.option("--all", "everything", is_flag=True, help="Check every verdict in the workspace, and their order.")
@click.option(
    "--since", type=FILE, metavar="CHECKPOINT", help="Prove that the log has only grown from this checkpoint."
)
@click.option("--replay", is_flag=True, help="Run the local readers again on the recorded text.")
@click.option("--key", type=FILE, help="Trust the public key in this file, and no other.")
@json_option
@place_options
def command(
    target: str | None, everything: bool, since: Path | None, replay: bool, key: Path | None, as_json: bool
) -> None:
    """Show the chain from a verdict to its sources, and check every link. A bundle needs no workspace or model.

    Exits 1 if a check fails, and 3 if the record is intact but you don't trust its signer.

    \b
      claimcourt audit 9f2c41d07a6b --replay
      claimcourt audit verdict.json --key newsroom.pub
      claimcourt audit --all
      claimcourt audit --since monday.checkpoint
    """
    if (target and everything) or not (target or everything or since):
        raise click.UsageError("Give a VERDICT_ID or a BUNDLE, or else --all or --since CHECKPOINT.")
    if replay and not target:
        raise click.UsageError("--replay takes one VERDICT_ID or BUNDLE.")
    show_log()
    audit = _audit(target, since, replay, key)
    if as_json:
        unchecked = {"on_trust": audit.on_trust} if hasattr(audit, "on_trust") else {}
        click.echo(json.dumps({"passed": audit.passed, "intact": audit.intact, **asdict(audit), **unchecked}))
    else:
        from claimcourt.cli.chain import show_audit

        show_audit(audit)
    if not audit.passed:
        sys.exit(UNTRUSTED if audit.intact else SOME_FAILED)


def _audit(target: str | None, since: Path | None, replay: bool, key: Path | None) -> Audit | LogAudit:
    from claimcourt.auditing import audit_bundle, audit_log, audit_verdict
    from claimcourt.locations import is_path, workspace_folder
    from claimcourt.pipeline.storage.folder import Storage

    if target and is_path(target):
        if since:
            raise click.UsageError("--since checks a workspace's log, which a bundle doesn't hold. Leave one out.")
        return audit_bundle(target, key=key, workspace=place().workspace, replay=replay)
    with closing(Storage(workspace_folder(place().workspace))) as storage:
        if target:
            return audit_verdict(storage, target, key, replay, since)
        from claimcourt.cli.progress import progress

        with progress("verdicts", len(storage.log)) as advance:
            return audit_log(storage, key, since, advance)
