"""Check a bundle: that nothing in it has changed, who signed it, and that its ruling follows from it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from claimcourt.errors import NewerFormatError
from claimcourt.provenance import merkle, rulings
from claimcourt.provenance.bundle import BUNDLE_FIELDS, BUNDLE_FORMAT, BUNDLE_VERSION, Bundle
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.notes import Checkpoint, PublicKey
from claimcourt.provenance.record import RECORD_FORMAT, Entry, canonical, entry_hash, seal_over, verdict_id

Status = Literal["passed", "failed", "untrusted", "skipped"]
Outcome = tuple[Status, str]

# What reading a value of the wrong shape can raise. A bundle comes from a stranger, so any of them is a finding.
_MALFORMED = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str


@dataclass(frozen=True)
class Audit:
    """`entries` is the verdict's record, and is empty unless every check of it held."""

    verdict_id: str
    checks: list[Check]
    entries: list[Entry] = field(repr=False)

    @property
    def intact(self) -> bool:
        return all(check.status != "failed" for check in self.checks)

    @property
    def passed(self) -> bool:
        """Intact, and signed by a key that you trust."""
        return all(check.status in ("passed", "skipped") for check in self.checks)


def audit(bundle: Bundle, trusted: Sequence[PublicKey]) -> Audit:
    checks = [
        _check("format", _format, bundle),
        _check("signature", lambda b: _signature(b, trusted), bundle),
        _check("inclusion", _inclusion, bundle),
        _check("leaves", _leaves, bundle),
    ]
    unchanged = all(check.status != "failed" for check in checks)
    for name, test in (("quotations", _quotations), ("ruling", _ruling)):
        checks.append(_check(name, test, bundle) if unchanged else Check(name, "skipped", "the record is not intact"))
    intact = all(check.status != "failed" for check in checks)
    return Audit(str(bundle.get("verdict_id")), checks, bundle["entries"] if intact else [])


def _check(name: str, test: Callable[[Bundle], Outcome], bundle: Bundle) -> Check:
    try:
        return Check(name, *test(bundle))
    except _MALFORMED as error:
        return Check(name, "failed", f"a value that it needs is missing or malformed ({error})")


def _format(bundle: Bundle) -> Outcome:
    if odd := sorted(bundle.keys() ^ BUNDLE_FIELDS):
        return "failed", f"missing or unknown fields: {', '.join(odd)}"
    if canonical([bundle["format"], bundle["version"]]) != canonical([BUNDLE_FORMAT, BUNDLE_VERSION]):
        return "failed", f"`format` and `version` should be {BUNDLE_FORMAT} and {BUNDLE_VERSION}"
    return "passed", f"bundle version {BUNDLE_VERSION}"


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
            return "failed", f"{_name(number, entry)} is not what was sealed"
    if len(entries) != len(sealed):
        return "failed", f"{len(sealed)} entries were sealed, but there are {len(entries)}"
    if bundle["seal"] != seal_over(entries):
        return "failed", "the seal's root is not the root of its leaves"
    return "passed", f"all {len(entries)} entries match the seal"


def _quotations(bundle: Bundle) -> Outcome:
    entries, texts = bundle["entries"], bundle["sources"]
    if entries[0]["format"] > RECORD_FORMAT:
        raise NewerFormatError(f"This verdict is in record format {entries[0]['format']} and needs a newer claimcourt.")
    graph = EvidenceGraph(entries)
    titles = {source["sha256"]: f"source {source['id']} ({source['doc_id']})" for source in graph.all("source")}
    for digest, text in texts.items():
        if digest not in titles or hashlib.sha256(text.encode()).hexdigest() != digest:
            return "failed", f"the text of {titles.get(digest, 'an unknown source')} is not the one that was read"
    checked = unchecked = 0
    for number, entry in enumerate(entries):
        for quote in entry.get("quotes", ()):
            exhibit = graph[entry.get("exhibit", entry["id"])]
            text = texts.get(graph[exhibit["source"]]["sha256"])
            if text is None:
                unchecked += 1
            elif (
                0 <= quote["start"] < quote["end"] <= len(text) and text[quote["start"] : quote["end"]] == quote["text"]
            ):
                checked += 1
            else:
                return "failed", f"{_name(number, entry)} quotes words that are not at those offsets in its source"
    if unchecked:
        return "skipped", f"{unchecked} quotations not checked against sources (`export --with-sources` embeds them)"
    return "passed", f"all {checked} quotations match the source text"


def _ruling(bundle: Bundle) -> Outcome:
    graph = EvidenceGraph(bundle["entries"])
    recorded, recomputed = graph["ruling"], rulings.rule(graph)
    if differing := [name for name, value in recomputed.items() if recorded[name] != value]:
        return "failed", f"the ruling entry does not follow from the evidence: its {', '.join(differing)} differ"
    return "passed", f"{recomputed['verdict']} recomputed from the evidence graph"


def _hashes_to(entry: Any, leaf: str) -> bool:
    try:
        return entry_hash(entry).hex() == leaf
    except _MALFORMED:
        return False


def _name(number: int, entry: Any) -> str:
    if not isinstance(entry, dict):
        return f"entry {number}"
    return f"entry {number} ({' '.join(dict.fromkeys(str(entry.get(key)) for key in ('kind', 'id')))})"
