"""Check what an unchanged record says: its quotations, its ruling and its marks."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from claimcourt.errors import NewerFormatError
from claimcourt.provenance import rulings
from claimcourt.provenance.checks import MALFORMED, Outcome
from claimcourt.provenance.entries import Entry, header_of
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import RECORD_FORMAT, entry_name
from claimcourt.provenance.shapes import malformation
from claimcourt.provenance.watermark import turns
from claimcourt.provenance.watermark.keys import Keys, commitments, require_known_version


def shapes(entries: Sequence[Any]) -> Outcome:
    """The other checks take the entries' types for granted."""
    with suppress(*MALFORMED):
        if (version := entries[0]["format"]) > RECORD_FORMAT and entries[0]["kind"] == "header":
            raise NewerFormatError(f"This verdict is in record format {version} and needs a newer claimcourt.")
    return ("failed", problem) if (problem := malformation(entries)) else ("passed", "")


def quotations(entries: Sequence[Entry], texts: Mapping[str, str]) -> Outcome:
    named: dict[object, Any] = {entry["id"]: entry for entry in entries}
    titles = {one["sha256"]: f"source {one['id']} ({one['doc_id']})" for one in entries if one["kind"] == "source"}
    for digest, whole in texts.items():
        if digest not in titles or hashlib.sha256(whole.encode()).hexdigest() != digest:
            return "failed", f"the text of {titles.get(digest, 'an unknown source')} is not the one that was read"
    checked = unchecked = 0
    for number, entry in enumerate(entries):
        for quote in entry["quotes"] if entry["kind"] in ("exhibit", "reading", "extract") else ():
            exhibit = named[entry.get("exhibit", entry["id"])]
            text = texts.get(named[exhibit["source"]]["sha256"])
            if text is None:
                unchecked += 1
            elif (
                0 <= quote["start"] < quote["end"] <= len(text) and text[quote["start"] : quote["end"]] == quote["text"]
            ):
                checked += 1
            else:
                return "failed", f"{entry_name(number, entry)} quotes words that are not at those offsets in its source"
    if unchecked:
        return "skipped", f"{unchecked} quotations not checked against sources (`export --with-sources` embeds them)"
    return "passed", f"all {checked} quotations match the source text"


def ruling(entries: Sequence[Entry]) -> Outcome:
    graph = EvidenceGraph(entries)
    recorded, recomputed = graph["ruling"], rulings.rule(graph)
    if differing := [name for name, value in recomputed.items() if recorded.get(name) != value]:
        return "failed", f"the ruling entry does not follow from the evidence: its {', '.join(differing)} differ"
    return "passed", f"{recomputed['verdict']} recomputed from the evidence graph"


def is_marked(entries: Sequence[Entry]) -> bool:
    with suppress(*MALFORMED):
        return bool(header_of(entries)["watermark"]["commitments"])
    return False


def marks(entries: Sequence[Entry], keys: Keys) -> Outcome:
    watermark = header_of(entries)["watermark"]
    require_known_version(watermark)
    if not keys:
        return "skipped", "their keys are not at hand (`export --reveal-marks` puts them in a bundle)"
    if commitments(keys) != watermark["commitments"]:
        return "failed", "the keys are not those that the header commits to"
    found: Counter[str] = Counter()
    for number, entry in enumerate(entries):
        if entry["kind"] == "move":
            if not turns.is_as_recorded(entry, keys[entry["seat"]]):
                return "failed", f"{entry_name(number, entry)} does not carry the recorded mark of {entry['seat']}"
            found[entry["mark"]["status"]] += 1
    rest = {"too_short": "too short to tell", "weak": "weakly marked, as recorded"}
    others = "".join(f"; {found[status]} {what}" for status, what in rest.items() if found[status])
    return "passed", f"{found['marked']} of {found.total()} contributions carry their author's mark{others}"
