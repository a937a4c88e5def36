"""The one door through which the court and the training reach the rulings. No other code names a version's module.

It says where a premise stands during a debate, by the same ruling that will close the record.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, cast

from claimcourt.provenance.entries import Finding, Objection, Premise, Ruled
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings import rule, v1, v2, v3, v6, v7
from claimcourt.provenance.rulings.counts import first_number, meets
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
    "final_finding",
    "finding",
    "first_number",
    "is_unconfirmed",
    "is_verified",
    "is_within",
    "last_readings",
    "meets",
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
    """On the sources one by one: the court's, or with `seat`, what that seat's own readings come to."""
    if defended := defences(graph):
        return v6.by_trust(graph, premise, defended, seat) if seat else v6.rule_premise(graph, premise, defended)
    ruling = _readers_ruling(graph)
    if ruling["version"] == 1:
        return v1.rule_premise(graph, premise, ruling["parameters"])
    rule = v3.rule_question if "options" in premise else v1.rule_premise
    return rule(v2.Pooled(graph, ruling["parameters"], seat), premise, ruling["parameters"])


def final_finding(graph: EvidenceGraph, premise: Premise) -> Finding:
    """After objections, the bar and any joint reading."""
    return v7.amended(graph, finding(graph, premise), graph["header"]["ruling"]["parameters"])


def is_verified(graph: EvidenceGraph, objection: Mapping[str, Any]) -> bool:
    """It may be one that is still being tested."""
    return v7.is_verified(graph, cast(Objection, objection), graph["header"]["ruling"]["parameters"])


def rule_with(graph: EvidenceGraph, fitted: Parameters, bar: Parameters | None = None) -> Ruled:
    """The usual court's ruling under other weights than its header's, for fitting them."""
    sources = {"version": 1, "parameters": fitted}
    if defended := defences(graph):
        sources = {"version": 6, "parameters": {**defended, "readers": sources}}
    return v7.rule(graph, {**graph["header"]["ruling"]["parameters"], **(bar or {}), "sources": sources})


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
    ruling = _sources_ruling(graph)
    return ruling["parameters"] if ruling["version"] == 6 else None


def _readers_ruling(graph: EvidenceGraph) -> dict[str, Any]:
    ruling = _sources_ruling(graph)
    return ruling["parameters"]["readers"] if ruling["version"] in (5, 6) else ruling


def _sources_ruling(graph: EvidenceGraph) -> dict[str, Any]:
    ruling = graph["header"]["ruling"]
    return ruling["parameters"]["sources"] if ruling["version"] == 7 else ruling
