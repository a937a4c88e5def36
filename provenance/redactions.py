"""A record from which a document has been erased.

An entry that lost text keeps its old leaf hash in `erased`, so the seal still holds. That hash says nothing of what
is left in the entry, so a later leaf of the log signs the root of the entries as they now are.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from claimcourt.provenance.acts import REDACT, Act
from claimcourt.provenance.checks import Outcome
from claimcourt.provenance.record import Seal, entry_hash, seal_of, seal_over, verdict_id

ERASED = "erased"
Entries = Sequence[Mapping[str, Any]]


def is_redacted(entries: Sequence[Any]) -> bool:
    return any(isinstance(entry, dict) and ERASED in entry for entry in entries)


def has_lost_its_sums(entries: Entries) -> bool:
    """Then its ruling can't be worked out again."""
    return any(entry["kind"] == "reckoning" and entry["sums"] and ERASED in entry for entry in entries)


def sealed_leaf(entry: Any) -> bytes:
    return bytes.fromhex(entry[ERASED]) if isinstance(entry, dict) and ERASED in entry else entry_hash(entry)


def original_seal(entries: Sequence[Any]) -> Seal:
    """It proves nothing of a redacted entry unless `checked_redaction` has passed."""
    return seal_of(list(map(sealed_leaf, entries)))


def checked_redaction(entries: Sequence[Any], redaction: Act | None) -> Outcome:
    """`redaction` is the log's last on this verdict."""
    if redaction is None:
        return "failed", "text has been taken out, and the log has no erasure of it"
    if (redaction["act"], redaction["of"]) != (REDACT, verdict_id(original_seal(entries))):
        return "failed", "the erasure is of another verdict"
    if redaction["root"] != seal_over(entries)["root"]:
        return "failed", "the entries are not what the erasure left"
    names = ", ".join(redaction["documents"])
    return "noted", f"the text of {names} was erased at {redaction['created']}, and the erasure is signed"
