"""What a workspace does to its own log, besides sealing verdicts. Each is a signed leaf with one entry."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from claimcourt.errors import NewerFormatError
from claimcourt.provenance.checks import Outcome
from claimcourt.provenance.handovers import has_consented

Act = dict[str, Any]

ACT_FORMAT = 1
REINSTATE, WITHDRAW, ERASE, REDACT, ROTATE = "reinstate", "withdraw", "erase", "redact", "rotate"
_FIELDS: dict[str, dict[str, Any]] = {
    REINSTATE: {"of": str},  # a stored verdict is its claim's current one again
    WITHDRAW: {"of": str, "reason": str},  # a verdict that never passed its audit no longer counts
    ERASE: {"corpus": str, "documents": list, "sha256": list},
    REDACT: {"of": str, "documents": list, "root": str},  # what an erasure left of one verdict
    ROTATE: {"old": str, "new": str, "consent": str | None, "secret_lost": bool},
}


def act(name: str, **fields: Any) -> Act:
    """Canonical JSON puts `act` first, which is how the database tells these from other entries."""
    created = datetime.now(UTC).isoformat(timespec="seconds")
    return {"act": name, "kind": "act", "id": "act", "format": ACT_FORMAT, "created": created, **fields}


def checked_act(entry: Act) -> Outcome:
    if entry["format"] > ACT_FORMAT:
        raise NewerFormatError(f"The log has an act in format {entry['format']} and needs a newer claimcourt.")
    wanted = _FIELDS[entry["act"]] | {"created": str}
    if wrong := [name for name, kind in wanted.items() if not isinstance(entry[name], kind)]:
        return "failed", f"the `{wrong[0]}` of this act is malformed"
    if entry["act"] == ROTATE and entry["consent"] and not has_consented(entry["old"], entry["new"], entry["consent"]):
        return "failed", "the old key did not sign this hand-over"
    return "passed", ""
