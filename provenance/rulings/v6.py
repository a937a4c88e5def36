"""Ruling version 6: the earlier rulings, defended against forged sources and bad seats.

Sources are heard in order of trust, a reading that fails the other seats' second reading is left out, and where a court
tolerates f bad seats, a verdict that 2f + 1 of them reach for themselves is binding.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from claimcourt.provenance.entries import Exhibit, Finding, InTurn, Premise, Reading, Ruled
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings import v1, v2, v3, v5
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SIDES, SUPPORTED, Parameters, Weighed

_RANKS = {"high": 0, "normal": 1, "low": 2}


class _Part(EvidenceGraph):
    """The same graph without some exhibits, or the sums that use them."""

    def __init__(self, graph: EvidenceGraph, barred: Collection[str]) -> None:
        self.network = graph.network
        self.barred = barred

    def exhibits(self, premise: Premise) -> list[Exhibit]:
        return [exhibit for exhibit in super().exhibits(premise) if exhibit["id"] not in self.barred]

    def _all(self, kind: str) -> list[Any]:
        def is_barred(entry: Any) -> bool:
            return any(cell["exhibit"] in self.barred for done in entry.get("sums", ()) for cell in done["cells"])

        return [entry for entry in super()._all(kind) if not is_barred(entry)]


class _Checked(v2.Pooled):
    """Pooled, less the seats whose last reading of an exhibit is unconfirmed. A seat alone keeps all of its own."""

    def __init__(self, part: _Part, parameters: Parameters, seat: str | None) -> None:
        super().__init__(part, parameters["readers"]["parameters"], seat)
        self._part, self._defences, self._alone = part, parameters, seat is not None

    def exhibits(self, premise: Premise) -> list[Exhibit]:
        return self._part.exhibits(premise)

    def readings(self, exhibit: Exhibit) -> list[Reading]:
        last = [] if self._alone else last_readings(self._part, exhibit).values()
        failing = {reading["seat"] for reading in last if is_unconfirmed(self._part, reading, self._defences)}
        everyone = self.weights
        self.weights = {seat: weight for seat, weight in everyone.items() if seat not in failing}
        pooled, self.weights = super().readings(exhibit), everyone
        return pooled


def rule(graph: EvidenceGraph, parameters: Parameters) -> Ruled:
    findings = [rule_premise(graph, premise, parameters) for premise in graph.all("premise")]

    def weakness(finding: Finding) -> tuple[int, int]:
        place = (REFUTED, DISPUTED, NOT_ENOUGH_INFO, SUPPORTED).index(finding["verdict"])
        return place, finding["probabilities"][SUPPORTED] - finding["probabilities"][REFUTED]

    deciding = min(findings, key=weakness) if findings[1:] else findings[0]
    verdict, probabilities = deciding["verdict"], deciding["probabilities"]
    return {"verdict": verdict, "probabilities": probabilities, "deciding": deciding["premise"], "premises": findings}


def rule_premise(graph: EvidenceGraph, premise: Premise, parameters: Parameters) -> Finding:
    pooled = by_trust(graph, premise, parameters)
    if not parameters["tolerate"]:
        return pooled
    own = [by_trust(graph, premise, parameters, seat) for seat in voters(graph, premise)]
    for verdict, votes in Counter(finding["verdict"] for finding in own).items():
        if votes > max(2 * parameters["tolerate"], len(own) // 2) and verdict != pooled["verdict"]:
            return _most_typical([finding for finding in own if finding["verdict"] == verdict])
    return pooled


def voters(graph: EvidenceGraph, premise: Premise) -> list[str]:
    """The seats that have read something for the premise or, with nothing to read, answered it."""
    own: Sequence[InTurn]
    if premise.get("on_evidence", True):
        own = [one for one in graph.standing("reading") if graph[one["exhibit"]]["premise"] == premise["id"]]
    else:
        own = [move for move in graph.standing("move") if move["move"] == "argue"]
    return list(dict.fromkeys(entry["seat"] for entry in own))


def by_trust(graph: EvidenceGraph, premise: Premise, parameters: Parameters, seat: str | None = None) -> Finding:
    """The most trusted sources that settle the premise decide it."""
    ranks = {one["id"]: _RANKS[graph[one["source"]]["trust"]] for one in graph.exhibits(premise)}

    def down_to(level: int) -> Finding:
        return _among(_Part(graph, {name for name, rank in ranks.items() if rank > level}), premise, parameters, seat)

    highest, *lower = sorted(set(ranks.values())) or [0]
    above = down_to(highest)
    for level in lower:
        found = down_to(level)
        if above["verdict"] != NOT_ENOUGH_INFO:  # normal sources may add to the same verdict, and low ones nothing
            return found if level < _RANKS["low"] and found["verdict"] == above["verdict"] else above
        if level < _RANKS["low"] or not any(
            ranks[one.exhibit["id"]] < level and score >= parameters["objection"]
            for one in weighed(graph, premise, parameters, seat)
            for answer, score in one.scores.items()
            if answer not in (found["verdict"], NOT_ENOUGH_INFO)
        ):
            above = found
    return above


def weighed(graph: EvidenceGraph, premise: Premise, parameters: Parameters, seat: str | None = None) -> list[Weighed]:
    version, readers = parameters["readers"]["version"], parameters["readers"]["parameters"]
    if version == 1:
        return v1.weigh_exhibits(graph, premise, readers[v1.table_name(graph, premise)])
    pooled = _Checked(_Part(graph, ()), parameters, seat)
    return (
        v3.weigh_exhibits(pooled, premise) if version == 3 else v1.weigh_exhibits(pooled, premise, readers["undebated"])
    )


def last_readings(graph: EvidenceGraph, exhibit: Exhibit) -> dict[str, Reading]:
    """By seat, for those that have not failed."""
    failed = {failure["seat"] for failure in graph.all("failure")}
    return {reading["seat"]: reading for reading in graph.readings(exhibit) if reading["seat"] not in failed}


def is_unconfirmed(graph: EvidenceGraph, reading: Reading, parameters: Parameters) -> bool:
    """Whether it is sure of a stance that too few of the others, having read for themselves, find there."""
    weights, seat = parameters["readers"]["parameters"]["seats"], reading["seat"]
    taken = max(sorted(reading["scores"]), key=reading["scores"].__getitem__)
    others = {
        name: other["scores"][taken] >= parameters["backing"]
        for name, other in last_readings(graph, graph[reading["exhibit"]]).items()
        if name != seat and name not in parameters["suspects"]
    }
    if reading["scores"][taken] < parameters["sure"] or len(others) < 2:
        return False
    against = sum(-weights[name] if backs else weights[name] for name, backs in others.items())
    return sum(others.values()) < max(parameters["tolerate"], len(others) // 3, 1) and against > weights[seat]


def _among(part: _Part, premise: Premise, parameters: Parameters, seat: str | None) -> Finding:
    reckonings = [one for one in part.all("reckoning") if one["premise"] == premise["id"]]
    if any(one["sums"] for one in reckonings):
        return v5.rule_premise(part, premise, parameters)
    part = _Part(part, {*part.barred, *(name for one in reckonings for name in one["bars"])})
    found = _by_readers(part, premise, parameters, seat)
    flagged = {exhibit["id"] for exhibit in part.exhibits(premise) if "flags" in exhibit}
    if not flagged or found["verdict"] not in SIDES:
        return found
    # A flagged exhibit is not struck, but it can't silence the unflagged ones if they take the other side.
    rest = _by_readers(_Part(part, {*part.barred, *flagged}), premise, parameters, seat)
    chances, both = (
        found["probabilities"],
        {one["verdict"]: one["evidence"][0] for one in (found, rest) if one["evidence"]},
    )
    if both.keys() != set(SIDES) or len({part[one["exhibit"]]["source"] for one in both.values()}) < 2:
        return found
    swapped = chances | {DISPUTED: chances[found["verdict"]], found["verdict"]: chances[DISPUTED]}
    return found | {"verdict": DISPUTED, "probabilities": swapped, "evidence": [both[side] for side in SIDES]}


def _by_readers(part: _Part, premise: Premise, parameters: Parameters, seat: str | None) -> Finding:
    version, readers = parameters["readers"]["version"], parameters["readers"]["parameters"]
    if version == 1:
        return v1.rule_premise(part, premise, readers)
    rule_pooled = v3.rule_question if version == 3 else v1.rule_premise
    return rule_pooled(_Checked(part, parameters, seat), premise, readers)


def _most_typical(findings: list[Finding]) -> Finding:
    """The least sure of those that cite what most of them cite, so that no one seat chooses the evidence."""

    def first_cited(finding: Finding) -> tuple[str, ...]:
        return tuple(citation["exhibit"] for citation in finding["evidence"][:1])

    counts = Counter(map(first_cited, findings))
    return min(findings, key=lambda one: (-counts[first_cited(one)], one["probabilities"][one["verdict"]]))
