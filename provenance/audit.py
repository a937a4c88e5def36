"""Check a bundle: that nothing in it has changed, who signed it, and that its ruling follows from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from claimcourt.provenance import contents, coverage, handovers, merkle, redactions
from claimcourt.provenance.acts import checked_act
from claimcourt.provenance.bundle import (
    BUNDLE_FIELDS,
    BUNDLE_FORMAT,
    ERASURE_FIELD,
    HANDOVERS_FIELD,
    KEYS_FIELD,
    OPTIONAL_FIELDS,
    REVIEWS_FIELD,
    Bundle,
    revealed_keys,
    versioned,
)
from claimcourt.provenance.checks import MALFORMED, Check, Outcome, checked, has_passed, is_intact
from claimcourt.provenance.entries import Entry, Review
from claimcourt.provenance.notes import Checkpoint, PublicKey
from claimcourt.provenance.record import Seal, canonical, entry_hash, entry_name, seal_over, verdict_id
from claimcourt.provenance.reviews import checked_reviews
from claimcourt.provenance.watermark.keys import Keys


@dataclass(frozen=True)
class Audit:
    """`entries` is the record, and `reviews` people's rulings on it. Both are empty unless every check held."""

    verdict_id: str
    checks: list[Check]
    entries: list[Entry] = field(repr=False)
    reviews: list[Review] = field(default_factory=list, repr=False)

    @property
    def intact(self) -> bool:
        return is_intact(self.checks)

    @property
    def passed(self) -> bool:
        """Intact, and signed by a key that you trust."""
        return has_passed(self.checks)

    @property
    def on_trust(self) -> list[str]:
        """What is signed and unchanged, and that no check made here could vouch for."""
        return coverage.on_trust(self.entries, self.checks)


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
    if HANDOVERS_FIELD in bundle:
        checks.append(checked("handovers", lambda: _handovers(bundle)))
    if is_intact(checks) and (ERASURE_FIELD in bundle or redactions.is_redacted(bundle["entries"])):
        checks.append(checked("erasure", lambda: _erasure(bundle)))
    entries: Any = bundle.get("entries")
    if is_intact(checks):
        texts, keys = lambda: bundle["sources"], lambda: revealed_keys(bundle) or keys_for(entries)
        checks += contents.checks(entries, texts, keys, marked=KEYS_FIELD in bundle)
    if all(check.name != "ruling" for check in checks):
        checks += [Check(name, "skipped", "the record is not intact") for name in ("quotations", "ruling")]
        return Audit(str(bundle.get("verdict_id")), checks, [])
    if REVIEWS_FIELD in bundle:
        checks.append(checked("reviews", lambda: _reviews(bundle)))
    if not is_intact(checks):
        return Audit(bundle["verdict_id"], checks, [])
    return Audit(bundle["verdict_id"], checks, entries, [one["entry"] for one in bundle.get(REVIEWS_FIELD, ())])


def _format(bundle: Bundle) -> Outcome:
    version = versioned(bundle)["version"]
    if odd := sorted((bundle.keys() - OPTIONAL_FIELDS.keys()) ^ BUNDLE_FIELDS):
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
    if signer not in trusted and signer in _successors(bundle, trusted):
        return "passed", f"checkpoint signed by {signer.name}, to which a key that you trust has handed over"
    if signer not in trusted:
        return (
            "untrusted",
            f"signed by {signer.name}, whom you don't trust. Get their key from them and pass --key FILE",
        )
    return "passed", f"checkpoint signed by {signer.name}"


def _successors(bundle: Bundle, trusted: Sequence[PublicKey]) -> set[PublicKey]:
    if checked("handovers", lambda: _handovers(bundle)).status != "passed":
        return set()
    return handovers.vouched_for(trusted, bundle[HANDOVERS_FIELD])


def _handovers(bundle: Bundle) -> Outcome:
    listed = bundle[HANDOVERS_FIELD]
    if not listed or handovers.leading_to(bundle["signer"], listed) != listed:
        return "failed", "they don't lead, one to the next, to the signer"
    if not all(handovers.has_consented(one["old"], one["new"], one["consent"]) for one in listed):
        return "failed", "one of them is not signed by the key that hands over"
    return "passed", f"the signer took over from {', '.join(PublicKey.parse(one['old']).name for one in listed)}"


def _erasure(bundle: Bundle) -> Outcome:
    proven: Any = bundle.get(ERASURE_FIELD)
    if ERASURE_FIELD in bundle and not (_is_proven(proven, bundle) and checked_act(proven["entry"])[0] == "passed"):
        return "failed", "the erasure is not in the log that was signed"
    return redactions.checked_redaction(bundle["entries"], proven and proven["entry"])


def _is_proven(one: Any, bundle: Bundle) -> bool:
    """That a later leaf with one entry is under the bundle's checkpoint."""
    checkpoint = Checkpoint.parse(bundle["checkpoint"])
    return one.keys() == {"entry", "inclusion"} and _is_included(
        seal_over([one["entry"]]), one["inclusion"], checkpoint
    )


def _is_included(seal: Seal, inclusion: dict[str, Any], checkpoint: Checkpoint) -> bool:
    index, nodes = int(inclusion["index"]), [bytes.fromhex(node) for node in inclusion["proof"]]
    as_written = canonical(inclusion) == canonical({"index": index, "proof": [node.hex() for node in nodes]})
    return as_written and merkle.verify_inclusion(entry_hash(seal), index, checkpoint.size, nodes, checkpoint.root)


def _reviews(bundle: Bundle) -> Outcome:
    for number, one in enumerate(bundle[REVIEWS_FIELD], 1):
        if not _is_proven(one, bundle):
            return "failed", f"review {number} is not in the log that was signed"
    return checked_reviews(bundle["entries"], [one["entry"] for one in bundle[REVIEWS_FIELD]])


def _inclusion(bundle: Bundle) -> Outcome:
    checkpoint, index = Checkpoint.parse(bundle["checkpoint"]), bundle["inclusion"]["index"]
    if not _is_included(bundle["seal"], bundle["inclusion"], checkpoint):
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
    if bundle["seal"] != redactions.original_seal(entries):
        return "failed", "the seal's root is not the root of its leaves"
    return "passed", f"all {len(entries)} entries match the seal"


def _hashes_to(entry: Any, leaf: str) -> bool:
    try:
        return redactions.sealed_leaf(entry).hex() == leaf
    except MALFORMED:
        return False
