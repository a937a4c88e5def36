"""Ruling version 4, for a premise in a language that the court can't read: no answer is likelier than another."""

from __future__ import annotations

from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import Entry
from claimcourt.provenance.rulings.v2 import MILLION
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, VERDICTS, Parameters


def rule(graph: EvidenceGraph, parameters: Parameters) -> Entry:
    [premise] = graph.all("premise")
    answers = [*premise["options"], NOT_ENOUGH_INFO] if "options" in premise else VERDICTS
    found = {"verdict": NOT_ENOUGH_INFO, "probabilities": dict.fromkeys(answers, MILLION // len(answers))}
    return {**found, "deciding": premise["id"], "premises": [{"premise": premise["id"], **found, "evidence": []}]}
