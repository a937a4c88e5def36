"""Ruling version 4, for a premise in a language that the court can't read: no answer is likelier than another."""

from __future__ import annotations

from claimcourt.provenance.entries import Finding, Ruled
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings.v2 import MILLION
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, VERDICTS, Parameters


def rule(graph: EvidenceGraph, parameters: Parameters) -> Ruled:
    [premise] = graph.all("premise")
    answers = [*premise["options"], NOT_ENOUGH_INFO] if "options" in premise else VERDICTS
    even = dict.fromkeys(answers, MILLION // len(answers))
    finding = Finding(premise=premise["id"], verdict=NOT_ENOUGH_INFO, probabilities=even, evidence=[])
    return {"verdict": NOT_ENOUGH_INFO, "probabilities": even, "deciding": premise["id"], "premises": [finding]}
