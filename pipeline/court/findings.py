"""Where a premise stands while it is before the court, by the same ruling that will close the record."""

from __future__ import annotations

from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import Entry
from claimcourt.provenance.rulings import v1, v2, v3, v6


def finding(graph: EvidenceGraph, premise: Entry, seat: str | None = None) -> Entry:
    """The court's, or with `seat`, what that seat's own readings come to."""
    if defended := defences(graph):
        return v6.by_trust(graph, premise, defended, seat) if seat else v6.rule_premise(graph, premise, defended)
    ruling = _readers_ruling(graph)
    if ruling["version"] == 1:
        return v1.rule_premise(graph, premise, ruling["parameters"])
    rule = v3.rule_question if "options" in premise else v1.rule_premise
    return rule(v2.Pooled(graph, ruling["parameters"], seat), premise, ruling["parameters"])


def weighed(graph: EvidenceGraph, premise: Entry) -> list[v1.Weighed]:
    ruling = _readers_ruling(graph)
    if ruling["version"] == 1:
        return v1.weigh_exhibits(graph, premise, ruling["parameters"]["debated"])
    if defended := defences(graph):
        return v6.weighed(graph, premise, defended)
    pooled = v2.Pooled(graph, ruling["parameters"])
    if "options" in premise:
        return v3.weigh_exhibits(pooled, premise)
    return v1.weigh_exhibits(pooled, premise, ruling["parameters"]["undebated"])


def defences(graph: EvidenceGraph) -> v1.Parameters | None:
    ruling = graph["header"]["ruling"]
    return ruling["parameters"] if ruling["version"] == 6 else None


def _readers_ruling(graph: EvidenceGraph) -> Entry:
    ruling: Entry = graph["header"]["ruling"]
    return ruling["parameters"]["readers"] if ruling["version"] in (5, 6) else ruling
