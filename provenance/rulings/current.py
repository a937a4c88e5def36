"""The one door through which the court and the training reach the rulings. No other code names a version's module.

It says where a premise stands during a debate, by the same ruling that will close the record.
"""

from __future__ import annotations

from typing import Any

from claimcourt.provenance.entries import Finding, Premise, Ruled
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings import rule, v1, v2, v3, v6
from claimcourt.provenance.rulings.v1 import (
    exhibit_features,
    possible_verdicts,
    premise_features,
    rule_premise,
    table_name,
    weigh_exhibits,
)
from claimcourt.provenance.rulings.v5 import is_within, side, worked_out
from claimcourt.provenance.rulings.v6 import is_unconfirmed, last_readings, voters
from claimcourt.provenance.verdicts import Parameters, Weighed

__all__ = [
    "defences",
    "exhibit_features",
    "finding",
    "is_unconfirmed",
    "is_within",
    "last_readings",
    "possible_verdicts",
    "premise_features",
    "rule",
    "rule_premise",
    "rule_with",
    "side",
    "table_name",
    "voters",
    "weigh_exhibits",
    "weighed",
    "worked_out",
]


def finding(graph: EvidenceGraph, premise: Premise, seat: str | None = None) -> Finding:
    """The court's, or with `seat`, what that seat's own readings come to."""
    if defended := defences(graph):
        return v6.by_trust(graph, premise, defended, seat) if seat else v6.rule_premise(graph, premise, defended)
    ruling = _readers_ruling(graph)
    if ruling["version"] == 1:
        return v1.rule_premise(graph, premise, ruling["parameters"])
    rule = v3.rule_question if "options" in premise else v1.rule_premise
    return rule(v2.Pooled(graph, ruling["parameters"], seat), premise, ruling["parameters"])


def rule_with(graph: EvidenceGraph, fitted: Parameters) -> Ruled:
    """The usual court's ruling under other weights than its header's, for fitting them."""
    if defended := defences(graph):
        return v6.rule(graph, {**defended, "readers": {"version": 1, "parameters": fitted}})
    return v1.rule(graph, fitted)


def weighed(graph: EvidenceGraph, premise: Premise) -> list[Weighed]:
    ruling = _readers_ruling(graph)
    if ruling["version"] == 1:
        return v1.weigh_exhibits(graph, premise, ruling["parameters"]["debated"])
    if defended := defences(graph):
        return v6.weighed(graph, premise, defended)
    pooled = v2.Pooled(graph, ruling["parameters"])
    if "options" in premise:
        return v3.weigh_exhibits(pooled, premise)
    return v1.weigh_exhibits(pooled, premise, ruling["parameters"]["undebated"])


def defences(graph: EvidenceGraph) -> Parameters | None:
    ruling = graph["header"]["ruling"]
    return ruling["parameters"] if ruling["version"] == 6 else None


def _readers_ruling(graph: EvidenceGraph) -> dict[str, Any]:
    ruling = graph["header"]["ruling"]
    return ruling["parameters"]["readers"] if ruling["version"] in (5, 6) else ruling
