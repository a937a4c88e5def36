"""Tell bad seats by their behaviour alone: each claim's faults go on its record, and add up to a reputation."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.court.stances import stance
from claimcourt.provenance.entries import Entry, Failure, Reading, Strike
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings.current import is_unconfirmed, last_readings
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, Parameters

GROUNDS = {
    "unconfirmed": "what it read in an exhibit failed the others' second reading",
    "unmoved": "it passed over an exhibit that all the others found decisive",
    "contradiction": "it changed its answer on nothing that another seat had read",
    "forgery": "it cited an exhibit or words that don't exist",
    "silence": "it gave no usable answer",
}
SUSPECT_SAY = 0.01  # of its usual weight

_STRIKES = {"no_such_exhibit": "forgery", "not_in_source": "forgery", "no_new_evidence": "contradiction"}
_BEYOND_HALF = 1.5  # hearings at fault: all of 4, 6 of 8, 10 of 16


def faults(graph: EvidenceGraph, defences: Parameters) -> list[dict[str, str]]:
    """The first of each seat's on each ground, with the `entry` that shows it."""
    first: dict[tuple[str, str], str] = {}
    for ground, entry in _faults(graph, defences):
        first.setdefault((entry["seat"], ground), entry["id"])
    return [{"seat": seat, "ground": ground, "entry": name} for (seat, ground), name in first.items()]


def _faults(graph: EvidenceGraph, defences: Parameters) -> Iterator[tuple[str, Failure | Strike | Reading]]:
    yield from (("silence", failure) for failure in graph.all("failure"))
    yield from ((_STRIKES[one["ground"]], one) for one in graph.all("strike") if one["ground"] in _STRIKES)
    for reading in (one for one in graph.standing("reading") if is_unconfirmed(graph, one, defences)):
        last = last_readings(graph, graph[reading["exhibit"]])
        others = {stance(one["scores"]) for seat, one in last.items() if seat != reading["seat"]}
        if stance(reading["scores"]) != NOT_ENOUGH_INFO:
            yield "unconfirmed", reading
        elif last[reading["seat"]] is reading and len(others) == 1:
            yield "unmoved", reading


def explained(suspect: dict[str, Any]) -> str:
    commonest = max(sorted(suspect["grounds"]), key=suspect["grounds"].__getitem__)
    return (
        f"it was at fault on {suspect['at_fault']} of {suspect['hearings']} claims, mostly because {GROUNDS[commonest]}"
    )


def is_watched(rules: Rules) -> bool:
    """It takes two seats to check a third, and the usual court's are known."""
    return rules.defences and not rules.as_fitted and len(rules.seats) > 2


class Reputation:
    def __init__(self) -> None:
        self._hearings: Counter[str] = Counter()
        self._at_fault: Counter[str] = Counter()
        self._grounds: dict[str, Counter[str]] = defaultdict(Counter)

    def note(self, entries: Sequence[Entry]) -> None:
        found = [entry for entry in entries if entry["kind"] == "fault"]
        self._hearings.update({one["seat"] for one in entries if one["kind"] in ("reading", "call", "failure")})
        self._at_fault.update({fault["seat"] for fault in found})
        for fault in found:
            self._grounds[fault["seat"]][fault["ground"]] += 1

    def suspects(self, rules: Rules) -> dict[str, dict[str, Any]]:
        """With why, for the header. Never as many as half of the seats, since then the others may be at fault."""
        faulty = (seat for seat, count in self._hearings.items() if self._at_fault[seat] >= count / 2 + _BEYOND_HALF)
        shares = {seat: self._at_fault[seat] / self._hearings[seat] for seat in faulty}
        worst = sorted(shares, key=lambda seat: (-shares[seat], seat))[: (len(rules.seats) - 1) // 2]
        return {
            seat: {
                "hearings": self._hearings[seat],
                "at_fault": self._at_fault[seat],
                "grounds": dict(self._grounds[seat]),
            }
            for seat in sorted(worst)
        }
