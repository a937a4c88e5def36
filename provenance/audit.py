"""Check a bundle: that nothing in it has changed, who signed it, and that its ruling follows from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from claimcourt.provenance import contents, merkle
from claimcourt.provenance.bundle import BUNDLE_FIELDS, BUNDLE_FORMAT, KEYS_FIELD, Bundle, revealed_keys
from claimcourt.provenance.checks import MALFORMED, Check, Outcome, checked, has_passed, is_intact
from claimcourt.provenance.notes import Checkpoint, PublicKey
from claimcourt.provenance.record import Entry, canonical, entry_hash, entry_name, seal_over, verdict_id
from claimcourt.provenance.watermark.keys import Keys


@dataclass(frozen=True)
class Audit:
    """`entries` is the verdict's record, and is empty unless every check of it held."""

    verdict_id: str
    checks: list[Check]
    entries: list[Entry] = field(repr=False)

    @property
    def intact(self) -> bool:
        return is_intact(self.checks)

    @property
    def passed(self) -> bool:
        """Intact, and signed by a key that you trust."""
        return has_passed(self.checks)


def audit(
    bundle: Bundle, trusted: Sequence[PublicKey], keys_for: Callable[[Sequence[Entry]], Keys] = lambda _: {}
) -> Audit:
    """`keys_for` finds the watermark keys of a record whose bundle doesn't reveal them."""
    checks = [
        checked("format", lambda: _format(bundle)),
        checked("signature", lambda: _signature(bundle, trusted)),
        checked("inclusion", lambda: _inclusion(bundle)),
        checked("leaves", lambda: _leaves(bundle)),
    ]
    if not is_intact(checks):
        checks += [Check(name, "skipped", "the record is not intact") for name in ("quotations", "ruling")]
        return Audit(str(bundle.get("verdict_id")), checks, [])
    entries = bundle["entries"]
    checks.append(checked("quotations", lambda: contents.quotations(entries, bundle["sources"])))
    checks.append(checked("ruling", lambda: contents.ruling(entries)))
    if KEYS_FIELD in bundle or contents.is_marked(entries):
        checks.append(checked("marks", lambda: contents.marks(entries, revealed_keys(bundle) or keys_for(entries))))
    return Audit(bundle["verdict_id"], checks, entries if is_intact(checks) else [])


def _format(bundle: Bundle) -> Outcome:
    version = 2 if KEYS_FIELD in bundle else 1
    if odd := sorted((bundle.keys() - {KEYS_FIELD}) ^ BUNDLE_FIELDS):
        return "failed", f"missing or unknown fields: {', '.join(odd)}"
    if canonical([bundle["format"], bundle["version"]]) != canonical([BUNDLE_FORMAT, version]):
        return "failed", f"with these fields, `format` and `version` should be {BUNDLE_FORMAT} and {version}"
    return "passed", f"bundle version {version}"


def _signature(bundle: Bundle, trusted: Sequence[PublicKey]) -> Outcome:
    signer = PublicKey.parse(bundle["signer"])
    try:
        signer.open(bundle["checkpoint"])
    except ValueError as error:
        return "failed", f"checkpoint: {error}"
    if signer not in trusted:
        return (
            "untrusted",
            f"signed by {signer.name}, whom you don't trust. Get their key from them and pass --key FILE",
        )
    return "passed", f"checkpoint signed by {signer.name}"


def _inclusion(bundle: Bundle) -> Outcome:
    checkpoint, index, proof = Checkpoint.parse(bundle["checkpoint"]), *map(bundle["inclusion"].get, ("index", "proof"))
    nodes = [bytes.fromhex(node) for node in proof]
    as_written = canonical(bundle["inclusion"]) == canonical({"index": int(index), "proof": [n.hex() for n in nodes]})
    if not as_written or not merkle.verify_inclusion(
        entry_hash(bundle["seal"]), int(index), checkpoint.size, nodes, checkpoint.root
    ):
        return "failed", "the seal and its inclusion proof don't lead to the checkpoint's root"
    if bundle["verdict_id"] != verdict_id(bundle["seal"]):
        return "failed", f"`verdict_id` should be {verdict_id(bundle['seal'])}"
    return "passed", f"the seal is leaf {int(index) + 1} of {checkpoint.size} in the log"


def _leaves(bundle: Bundle) -> Outcome:
    entries, sealed = bundle["entries"], bundle["seal"]["leaves"]
    for number, (entry, leaf) in enumerate(zip(entries, sealed, strict=False)):
        if not _hashes_to(entry, leaf):
            return "failed", f"{entry_name(number, entry)} is not what was sealed"
    if len(entries) != len(sealed):
        return "failed", f"{len(sealed)} entries were sealed, but there are {len(entries)}"
    if bundle["seal"] != seal_over(entries):
        return "failed", "the seal's root is not the root of its leaves"
    return "passed", f"all {len(entries)} entries match the seal"


def _hashes_to(entry: Any, leaf: str) -> bool:
    try:
        return entry_hash(entry).hex() == leaf
    except MALFORMED:
        return False
