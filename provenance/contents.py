"""Check what an unchanged record says: its quotations, what was read, its ruling and its marks."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from claimcourt.errors import NewerFormatError
from claimcourt.provenance import redactions, rulings
from claimcourt.provenance.checks import MALFORMED, Check, Outcome, checked, is_intact
from claimcourt.provenance.entries import Entry, header_of
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.readings import checked_readings
from claimcourt.provenance.record import RECORD_FORMAT, entry_name
from claimcourt.provenance.shapes import malformation
from claimcourt.provenance.watermark import turns
from claimcourt.provenance.watermark.keys import Keys, commitments, require_known_version
from claimcourt.provenance.why import checked_why, is_explained


def checks(
    entries: Sequence[Any], texts: Callable[[], Mapping[str, str]], keys: Callable[[], Keys], marked: bool = False
) -> list[Check]:
    """All of them, for an audit and before a record is sealed. `texts` gives the sources that are at hand."""
    if not is_intact([shaped := checked("entries", lambda: shapes(entries))]):
        return [shaped]
    texts = cache(texts)
    found = [checked("quotations", lambda: quotations(entries, texts())), checked("ruling", lambda: ruling(entries))]
    if is_intact(found):
        found.append(checked("readings", lambda: checked_readings(entries, texts())))
    if is_intact(found) and is_explained(entries):
        found.append(checked("explanation", lambda: _explanation(entries, texts())))
    if marked or is_marked(entries):
        found.append(checked("marks", lambda: marks(entries, keys())))
    return found


def digests(entries: Sequence[Any]) -> list[str]:
    """Of the sources that have not been erased."""
    sources = (one for one in entries if isinstance(one, dict) and one.get("kind") == "source")
    return [str(source.get("sha256")) for source in sources if redactions.ERASED not in source]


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
    matched = unchecked = erased = 0
    for number, entry in enumerate(entries):
        for quote in entry["quotes"] if entry["kind"] in ("exhibit", "reading", "extract") else ():
            exhibit = named[entry.get("exhibit", entry["id"])]
            text = texts.get((source := named[exhibit["source"]])["sha256"])
            if redactions.ERASED in source:
                erased += 1
            elif text is None:
                unchecked += 1
            elif (
                0 <= quote["start"] < quote["end"] <= len(text) and text[quote["start"] : quote["end"]] == quote["text"]
            ):
                matched += 1
            else:
                return "failed", f"{entry_name(number, entry)} quotes words that are not at those offsets in its source"
    if unchecked:
        return "skipped", f"{unchecked} quotations not checked against sources (`export --with-sources` embeds them)"
    if erased:
        return "skipped", f"{erased} quotations were erased, and the other {matched} match the source text"
    return "passed", f"all {matched} quotations match the source text"


def ruling(entries: Sequence[Entry]) -> Outcome:
    if redactions.has_lost_its_sums(entries):
        return "skipped", "the figures that it was worked out from were erased"
    graph = EvidenceGraph(entries)
    recorded, recomputed = graph["ruling"], rulings.rule(graph)
    if differing := [name for name, value in recomputed.items() if recorded.get(name) != value]:
        return "failed", f"the ruling entry does not follow from the evidence: its {', '.join(differing)} differ"
    return "passed", f"{recomputed['verdict']} recomputed from the evidence graph"


def _explanation(entries: Sequence[Entry], texts: Mapping[str, str]) -> Outcome:
    if redactions.is_redacted(entries):
        return "skipped", "text that it may be made from was erased"
    return checked_why(entries, texts)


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
        if entry["kind"] == "move" and redactions.ERASED not in entry:
            if not turns.is_as_recorded(entry, keys[entry["seat"]]):
                return "failed", f"{entry_name(number, entry)} does not carry the recorded mark of {entry['seat']}"
            found[entry["mark"]["status"]] += 1
    rest = {"too_short": "too short to tell", "weak": "weakly marked, as recorded"}
    others = "".join(f"; {found[status]} {what}" for status, what in rest.items() if found[status])
    return "passed", f"{found['marked']} of {found.total()} contributions carry their author's mark{others}"
