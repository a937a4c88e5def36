"""Audit a bundle, which takes no workspace, corpus or model; or a workspace's verdict, or its whole log."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from claimcourt.errors import InputError, RecordError
from claimcourt.locations import PathLike, workspace_folder
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts
from claimcourt.pipeline.run.staleness import sources_check
from claimcourt.pipeline.run.stored_sources import documents_check
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.pipeline.storage.records import bundle_of, mark_keys
from claimcourt.provenance import acts
from claimcourt.provenance.audit import Audit, audit
from claimcourt.provenance.bundle import read_bundle
from claimcourt.provenance.checks import Check, checked
from claimcourt.provenance.history import History, LogAudit
from claimcourt.provenance.keys import read_public_keys
from claimcourt.provenance.log import Log
from claimcourt.provenance.notes import PublicKey
from claimcourt.provenance.witness import read_checkpoint

# What a record that is just as it was signed can fail. Any other fault is damage, and calls for a backup.
_OF_CONTENTS = ("entries", "quotations", "readings", "ruling", "explanation", "marks", "documents")


def audit_bundle(
    path: PathLike, *, key: PathLike | None = None, workspace: PathLike | None = None, replay: bool = False
) -> Audit:
    """Check a bundle file. Trust comes from the `key` file, or else from the workspace, if there is one."""
    bundle, storage = read_bundle(Path(path)), Storage(workspace_folder(workspace))
    result = audit(bundle, _trusted(storage, key), partial(mark_keys, storage))
    return _with(result, _replay(storage, result) if replay else [])


def audit_verdict(
    storage: Storage, verdict_id: str, key: PathLike | None, replay: bool, since: PathLike | None
) -> Audit:
    note, trusted = read_checkpoint(Path(since)) if since else None, _trusted(storage, key)
    result = audit(bundle_of(storage, verdict_id, with_sources=True), trusted, partial(mark_keys, storage))
    more = []
    if result.entries:
        more += [*_own_checkpoint(storage, result), *documents_check(storage.db, result.entries)]
        more += [*(_replay(storage, result) if replay else ()), *sources_check(storage.db, result.entries)]
        more += _standing(storage, result.verdict_id) if result.intact else []
    for _, withdrawal in storage.log.acts(acts.WITHDRAW, result.verdict_id):
        more.append(Check("withdrawn", "noted", f"at {withdrawal['created']}: {withdrawal['reason']}"))
    if note:
        with storage.at_one_moment() as db:
            more.append(checked("since", partial(History(db, trusted).since, note)))
    return _with(result, more)


def audit_log(storage: Storage, key: PathLike | None, since: PathLike | None, progress: Callable[[], None]) -> LogAudit:
    # The kept checkpoint is read first, so that a verdict sealed meanwhile can't put it ahead of the log.
    note, kept = read_checkpoint(Path(since)) if since else None, storage.witness.note()
    _ = storage.log
    with storage.at_one_moment() as db:
        history, more = History(db, _trusted(storage, key)), []
        result = history.audit(storage.keyring.watermark_secrets(), partial(documents_check, db), progress)
        if kept is not None:
            more.append(_against_kept(storage, history, kept))
        if note:
            more.append(checked("since", partial(history.since, note)))
    return replace(result, checks=[*result.checks, *more])


def withdraw(storage: Storage, verdict_id: str, reason: str) -> str:
    """Sign that a verdict which never passed its audit no longer counts. Returns its whole id."""
    from claimcourt.pipeline.review.arbitration import filled

    reason, result = filled("reason", reason, "withdrawal"), audit_verdict(storage, verdict_id, None, False, None)
    name, failed = result.verdict_id, [check for check in result.checks if check.status == "failed"]
    if not failed:
        raise InputError(f"Verdict {name} passes its audit, so it can't be withdrawn. If it is wrong, overrule it.")
    if damage := [check for check in failed if check.name not in _OF_CONTENTS]:
        raise RecordError(f"Verdict {name} has been changed: {damage[0].detail}. Restore the workspace from a backup.")
    with storage.appending() as append:
        if not storage.log.acts(acts.WITHDRAW, name):
            append([acts.act(acts.WITHDRAW, of=name, reason=reason)])
        storage.db.execute("DELETE FROM verdict_cache WHERE verdict_id = ?", (name,))
    return name


def _with(result: Audit, more: Sequence[Check]) -> Audit:
    return replace(result, checks=[*result.checks, *more])


def _replay(storage: Storage, result: Audit) -> list[Check]:
    if not result.entries:
        return []
    from claimcourt.pipeline.review.replay import replayed

    return [checked("replay", lambda: replayed(storage, result.entries))]


def _own_checkpoint(storage: Storage, result: Audit) -> list[Check]:
    """An earlier release would sign over a forgery. The checkpoint made when the verdict was sealed still shows it."""
    is_own = storage.log.last_signer() in storage.keyring.in_use()
    if Log(storage.db, storage.keyring if is_own else None).intact_leaf(result.verdict_id):
        return []
    return [Check("log", "failed", "it is not what was signed when it was sealed. `claimcourt audit --all` says more")]


def _standing(storage: Storage, name: str) -> list[Check]:
    """What the verdict's own bundle can't show: a later hearing of its claim, or a ruling that was made on another."""
    said = []
    with suppress(RecordError):  # damage to another record is for the whole log's audit to name
        listings = CurrentVerdicts(storage)
        if newer := listings.newer(name):
            said.append(f"the claim's current verdict is {newer}")
        for last in (one for one in listings.rulings(name).up_to_the_last_on(name)[-1:] if one["of"] != name):
            said.append(f"the last ruling on the claim is {last['verdict']} by {last['reviewer']}, on {last['of']}")
    return [Check("standing", "noted", "; ".join(said))] if said else []


def _against_kept(storage: Storage, history: History, kept: str) -> Check:
    path = storage.witness.path
    if storage.witness.is_damaged(kept):
        advice = "Check the log with --since and a checkpoint kept elsewhere, and then delete the file"
        return Check("latest", "failed", f"{path} is damaged, so verdicts may be missing from the end. {advice}")
    check = checked("latest", partial(history.since, kept))
    if check.status == "failed":
        return replace(check, detail=f"{check.detail}. If you put back an older database on purpose, delete {path}")
    return replace(check, detail="no verdict is missing from the end") if check.status == "passed" else check


def _trusted(storage: Storage, key: PathLike | None) -> list[PublicKey]:
    return read_public_keys(Path(key)) if key else storage.keyring.trusted()
