"""Audit a bundle, which takes no workspace, corpus or model; or a workspace's verdict, or its whole log."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from claimcourt.locations import PathLike, workspace_folder
from claimcourt.pipeline.review.staleness import sources_check
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.pipeline.storage.records import bundle_of, mark_keys
from claimcourt.provenance.audit import Audit, audit
from claimcourt.provenance.bundle import Bundle, read_bundle
from claimcourt.provenance.checks import Check, checked
from claimcourt.provenance.history import History, LogAudit
from claimcourt.provenance.keys import read_public_keys
from claimcourt.provenance.notes import PublicKey
from claimcourt.provenance.witness import read_checkpoint


def audit_bundle(
    path: PathLike, *, key: PathLike | None = None, workspace: PathLike | None = None, replay: bool = False
) -> Audit:
    """Check a bundle file. Trust comes from the `key` file, or else from the workspace, if there is one."""
    return _audited(read_bundle(Path(path)), Storage(workspace_folder(workspace)), key, replay)


def audit_verdict(
    storage: Storage, verdict_id: str, key: PathLike | None, replay: bool, since: PathLike | None
) -> Audit:
    note = read_checkpoint(Path(since)) if since else None
    result = _audited(bundle_of(storage, verdict_id, with_sources=True), storage, key, replay)
    more = sources_check(storage.db, result.entries) if result.entries else []
    if note:
        with _history(storage, key) as history:
            more.append(checked("since", partial(history.since, note)))
    return replace(result, checks=[*result.checks, *more])


def audit_log(storage: Storage, key: PathLike | None, since: PathLike | None, progress: Callable[[], None]) -> LogAudit:
    # The kept checkpoint is read first, so that a verdict sealed meanwhile can't put it ahead of the log.
    note, kept = read_checkpoint(Path(since)) if since else None, storage.witness.note()
    with _history(storage, key) as history:
        result, more = history.audit(storage.keyring.watermark_secrets(), progress), []
        if kept:
            more.append(_against_kept(checked("latest", partial(history.since, kept)), storage.witness.path))
        if note:
            more.append(checked("since", partial(history.since, note)))
    return replace(result, checks=[*result.checks, *more])


def _audited(bundle: Bundle, storage: Storage, key: PathLike | None, replay: bool) -> Audit:
    result = audit(bundle, _trusted(storage, key), partial(mark_keys, storage))
    if not replay or not result.entries:
        return result
    from claimcourt.pipeline.review.replay import replayed

    return replace(result, checks=[*result.checks, checked("replay", lambda: replayed(storage, result.entries))])


def _against_kept(check: Check, path: Path) -> Check:
    if check.status == "failed":
        return replace(check, detail=f"{check.detail}. If you restored a backup on purpose, delete {path}")
    return replace(check, detail="no verdict is missing from the end") if check.status == "passed" else check


@contextmanager
def _history(storage: Storage, key: PathLike | None) -> Iterator[History]:
    """The log at one moment, whatever is sealed meanwhile."""
    _ = storage.log
    with closing(storage.connect()) as db:
        db.execute("BEGIN")
        yield History(db, _trusted(storage, key))


def _trusted(storage: Storage, key: PathLike | None) -> list[PublicKey]:
    return read_public_keys(Path(key)) if key else storage.keyring.trusted()
