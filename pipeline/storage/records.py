"""Get a sealed verdict back out of a workspace."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from claimcourt.errors import RecordError, WorkspaceError
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.provenance.bundle import Bundle
from claimcourt.provenance.checks import MALFORMED
from claimcourt.provenance.entries import Entry, header_of
from claimcourt.provenance.record import seal_over, verdict_id
from claimcourt.provenance.shapes import malformation
from claimcourt.provenance.watermark.keys import Keys, recovered


def bundle_of(storage: Storage, name: str, with_sources: bool) -> Bundle:
    log = storage.log
    bundle = log.bundle(log.resolve(name))
    if with_sources:
        from claimcourt.corpora.store import stored_text
        from claimcourt.provenance import contents

        # A text that has been deleted from the database, and not erased, comes back empty and so fails the audit.
        bundle["sources"] = {one: stored_text(storage.db, one) or "" for one in contents.digests(bundle["entries"])}
    return bundle


def intact_record(storage: Storage, name: str) -> tuple[str, list[Entry]]:
    """The verdict's whole id, and its entries."""
    name = storage.log.resolve(name)
    if entries := storage.log.intact_entries(name):
        return name, entries
    raise changed_record(name)


def as_sealed(name: str, entries: list[Entry]) -> list[Entry]:
    """A bundle's entries, if they are well formed, and those that its id is a hash of."""
    with suppress(*MALFORMED):
        if verdict_id(seal_over(entries)) == name and not malformation(entries):
            return entries
    raise changed_record(name)


def mark_keys(storage: Storage, entries: Sequence[Entry], needed: bool = False) -> Keys:
    watermark = header_of(entries)["watermark"]
    keys = recovered(watermark, storage.keyring.watermark_secrets())
    if needed and not watermark["commitments"]:
        raise WorkspaceError("This verdict has no watermark. Verify its claim again without --no-watermark.")
    if needed and not keys:
        raise WorkspaceError(
            "The keys to this verdict's marks are not at hand. Use the workspace or the $CLAIMCOURT_WATERMARK_SECRET "
            "that it was verified with, or a bundle that was exported with --reveal-marks."
        )
    return keys


def changed_record(name: str) -> RecordError:
    return RecordError(
        f"The record of verdict {name} has changed since it was sealed, or is malformed. `claimcourt audit` says where."
    )
