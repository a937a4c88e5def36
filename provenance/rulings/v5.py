"""Ruling version 5, for a claim with figures: where the figures seat has done a premise's sums, they decide it.

The sums are done again here, from the cells that the record quotes. Any other premise goes by the readers' ruling.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from decimal import Decimal, localcontext
from typing import Any

from claimcourt.provenance.entries import Finding, Premise, Reckoning, Ruled, WorkedSum
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings import v1, v2
from claimcourt.provenance.rulings.v2 import ARITHMETIC, MILLION
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED, VERDICTS, Parameters

_OPERATIONS: dict[str, Callable[[Decimal, Sequence[Decimal]], Decimal]] = {
    "value": lambda first, rest: first,
    "sum": lambda first, rest: sum(rest, first),
    "mean": lambda first, rest: sum(rest, first) / (len(rest) + 1),
    "difference": lambda first, rest: first - rest[0],
    "gap": lambda first, rest: abs(first - rest[0]),
    "growth": lambda first, rest: (first - rest[0]) * 100 / rest[0],
    "ratio": lambda first, rest: first / rest[0],
    "share": lambda first, rest: first * 100 / sum(rest),
    "lead": lambda first, rest: first - max(rest),
    "lag": lambda first, rest: min(rest) - first,
    # Only records under ruling 7 have these.
    "share_change": lambda first, rest: first * 100 / rest[0] - rest[1] * 100 / rest[2],
    "sum_growth": lambda first, rest: (first + rest[0] - rest[1] - rest[2]) * 100 / (rest[1] + rest[2]),
    "count": lambda first, rest: sum(rest, first),
    "kinds": lambda first, rest: Decimal(len({first, *rest})),
}
_TESTS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def rule(graph: EvidenceGraph, parameters: Parameters) -> Ruled:
    findings = [rule_premise(graph, premise, parameters) for premise in graph.all("premise")]
    order = (REFUTED, DISPUTED, NOT_ENOUGH_INFO, SUPPORTED)

    def weakness(finding: Finding) -> tuple[int, int]:
        return order.index(finding["verdict"]), finding["probabilities"][SUPPORTED] - finding["probabilities"][REFUTED]

    deciding = min(findings, key=weakness)
    verdict, probabilities = deciding["verdict"], deciding["probabilities"]
    return {"verdict": verdict, "probabilities": probabilities, "deciding": deciding["premise"], "premises": findings}


def rule_premise(graph: EvidenceGraph, premise: Premise, parameters: Parameters) -> Finding:
    reckonings = [one for one in graph.all("reckoning") if one["premise"] == premise["id"]]
    sides = [(one, side(one, graph)) for one in reckonings if one["sums"]]
    if not sides:
        return _by_readers(graph, premise, parameters["readers"], {name for one in reckonings for name in one["bars"]})
    verdict = DISPUTED if len({taken for _, taken in sides}) > 1 else sides[0][1]
    sure = min(one["confidence"] for one, _ in sides)
    rest = (MILLION - sure) // (len(VERDICTS) - 1)
    cited = {
        (cell["exhibit"], taken): one["confidence"]
        for one, taken in sorted(sides, key=lambda pair: pair[1] != SUPPORTED)
        for done in one["sums"]
        for cell in done["cells"]
    }
    return {
        "premise": premise["id"],
        "verdict": verdict,
        "probabilities": dict.fromkeys(VERDICTS, rest) | {verdict: sure},
        "evidence": [{"exhibit": name, "stance": taken, "score": score} for (name, taken), score in cited.items()],
    }


def side(reckoning: Reckoning, graph: EvidenceGraph) -> str:
    held = [holds(done, graph) for done in reckoning["sums"]]
    return SUPPORTED if all(held) else REFUTED


def holds(done: WorkedSum, graph: EvidenceGraph) -> bool:
    """Raises ValueError if a cell is not in its exhibit, or the recorded result is not what the cells give."""
    for cell in done["cells"]:
        within = (one for one in graph[cell["exhibit"]]["quotes"] if one["start"] <= cell["start"])
        if not any(one["text"].startswith(cell["text"], cell["start"] - one["start"]) for one in within):
            raise ValueError(f"the cell {cell['text']!r} is not in exhibit {cell['exhibit']}")
    result = worked_out(done["operation"], [Decimal(cell["value"]) for cell in done["cells"]])
    if result != Decimal(done["result"]):
        raise ValueError(f"the cells give {result}, and not {done['result']}")
    return bool(done["same_unit"]) and is_within(done["sign"] * result, done["bounds"])


def worked_out(operation: str, values: Sequence[Decimal]) -> Decimal:
    with localcontext(ARITHMETIC):
        return _OPERATIONS[operation](values[0], values[1:])


def is_within(value: Decimal, bounds: Sequence[Sequence[Any]]) -> bool:
    return all(_TESTS[test](value, Decimal(bound)) for test, bound in bounds)


def _by_readers(graph: EvidenceGraph, premise: Premise, ruling: Parameters, barred: set[str]) -> Finding:
    left, parameters = EvidenceGraph(), ruling["parameters"]
    left.network = graph.network.subgraph(graph.network.nodes - barred)
    if ruling["version"] not in (1, 2):
        raise ValueError("the readers' ruling is of neither version 1 nor version 2")
    return v1.rule_premise(left if ruling["version"] == 1 else v2.Pooled(left, parameters), premise, parameters)
