"""Ruling version 1: a pure function of the evidence graph and of parameters in the record.

Three steps: a weighted vote gives each exhibit a stance, the strongest independent sources decide each premise,
and the weakest premise decides the claim. Decimal arithmetic gives the same digits on every machine.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_EVEN, Context, Decimal, localcontext

from claimcourt.provenance.entries import Exhibit, Finding, Premise, Ruled, Scores
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.verdicts import (
    DISPUTED,
    NOT_ENOUGH_INFO,
    REFUTED,
    SIDES,
    STANCES,
    SUPPORTED,
    VERDICTS,
    Parameters,
    Weighed,
)

Features = dict[str, Decimal]

_MILLION = 1_000_000
_ARITHMETIC = Context(prec=20, rounding=ROUND_HALF_EVEN)
_FLOOR = 500  # millionths; past this, a reader's certainty means nothing
_ONE = Decimal(1)


def rule(graph: EvidenceGraph, parameters: Parameters) -> Ruled:
    findings = [rule_premise(graph, premise, parameters) for premise in graph.all("premise")]
    order = (REFUTED, DISPUTED, NOT_ENOUGH_INFO, SUPPORTED)
    deciding = min(findings, key=lambda f: (order.index(f["verdict"]), _support_over_refutation(f)))
    return {
        "verdict": deciding["verdict"],
        "probabilities": deciding["probabilities"],
        "deciding": deciding["premise"],
        "premises": findings,
    }


def rule_premise(graph: EvidenceGraph, premise: Premise, parameters: Parameters) -> Finding:
    table = parameters[table_name(graph, premise)]
    weighed = weigh_exhibits(graph, premise, table)
    possible = possible_verdicts(weighed, table)
    probabilities = dict.fromkeys(VERDICTS, 0) | _softmax(premise_features(weighed), table["premise"], possible)
    verdict = max(possible, key=probabilities.__getitem__)

    cited: list[tuple[Weighed, str]] = []
    if verdict in SIDES:
        best, *others = _strongest(weighed, verdict)
        cited = [(one, verdict) for one in (best, *(o for o in others if o.scores[verdict] >= table["cite"]))]
    elif verdict == DISPUTED and (conflict := _conflict(weighed)):
        cited = [(conflict[1], SUPPORTED), (conflict[2], REFUTED)]
    return {
        "premise": premise["id"],
        "verdict": verdict,
        "probabilities": probabilities,
        "evidence": [{"exhibit": one.exhibit["id"], "stance": side, "score": one.scores[side]} for one, side in cited],
    }


def possible_verdicts(weighed: Sequence[Weighed], table: Parameters) -> list[str]:
    """No side wins without an exhibit, and nothing is DISPUTED without a credible source on each side."""
    conflict = _conflict(weighed)
    disputed = conflict is not None and conflict[0] >= table["credible"]
    return [NOT_ENOUGH_INFO, *(SIDES if weighed else ()), *((DISPUTED,) if disputed else ())]


def table_name(graph: EvidenceGraph, premise: Premise) -> str:
    """A premise that was read once and one that was debated are calibrated apart."""
    return "debated" if any(gate["rounds"] for gate in graph.gates(premise)) else "undebated"


def weigh_exhibits(graph: EvidenceGraph, premise: Premise, table: Parameters) -> list[Weighed]:
    return [
        Weighed(
            exhibit,
            graph[exhibit["source"]]["origin"],
            _softmax(exhibit_features(graph, exhibit), table["exhibit"], STANCES),
        )
        for exhibit in graph.exhibits(premise)
        if graph.readings(exhibit)
    ]


def exhibit_features(graph: EvidenceGraph, exhibit: Exhibit) -> Features:
    """A later reading counts by how far it departs from the first, so a seat that never read changes nothing."""
    first, *later = readings = graph.readings(exhibit)
    with localcontext(_ARITHMETIC):
        features = {"bias": _ONE} | {name: Decimal(value) / _MILLION for name, value in exhibit["signals"].items()}
        features |= {f"{reading['seat']}/{reading['view']}": _ONE for reading in later}
        for side in SIDES:
            features[f"first:{side}"] = _log_odds(first["scores"], side)
            for reading in later:
                departure = _log_odds(reading["scores"], side) - features[f"first:{side}"]
                features[f"{reading['seat']}/{reading['view']}:{side}"] = departure
    for move in graph.moves(exhibit):
        if move["move"] == "challenge":
            features[f"{move['ground']}:{move['against']}"] = _ONE
            if move["sustained"]:
                features[f"sustained:{move['against']}"] = _ONE
    stances: dict[str, dict[str, str]] = defaultdict(dict)
    for reading in readings:
        stances[reading["seat"]].setdefault(reading["role"], stance(reading["scores"]))
    for earlier, *after_rotation in (list(by_role.values()) for by_role in stances.values()):
        for now in after_rotation:
            features[f"{'held' if now == earlier else 'lost'}:{earlier}"] = _ONE
    return features


def premise_features(weighed: Sequence[Weighed]) -> Features:
    features = {"bias": _ONE}
    with localcontext(_ARITHMETIC):
        for side in SIDES:
            best, second = [*(one.scores[side] for one in _strongest(weighed, side)), 0, 0][:2]
            features[f"best:{side}"] = Decimal(best) / _MILLION
            features[f"odds:{side}"] = (Decimal(best + _FLOOR) / (_MILLION - best + _FLOOR)).ln()
            features[f"second:{side}"] = Decimal(second) / _MILLION
        conflict = _conflict(weighed)
        features["conflict"] = Decimal(conflict[0] if conflict else 0) / _MILLION
    return features


def stance(scores: Scores) -> str:
    return max(STANCES, key=scores.__getitem__)


def _strongest(weighed: Sequence[Weighed], side: str) -> list[Weighed]:
    """One exhibit from each origin, so that copies and passages of one source count once."""
    best: dict[str, Weighed] = {}
    for one in sorted(weighed, key=lambda one: -one.scores[side]):
        best.setdefault(one.origin, one)
    return list(best.values())


def _conflict(weighed: Sequence[Weighed]) -> tuple[int, Weighed, Weighed] | None:
    """The best pair of different sources on opposite sides, with the score of the weaker."""
    pairs = [
        (min(pro.scores[SUPPORTED], contra.scores[REFUTED]), pro, contra)
        for pro in weighed
        for contra in weighed
        if pro.exhibit["source"] != contra.exhibit["source"]
    ]
    return max(pairs, key=lambda pair: pair[0], default=None)


def _support_over_refutation(finding: Finding) -> int:
    return int(finding["probabilities"][SUPPORTED] - finding["probabilities"][REFUTED])


def _log_odds(scores: Scores, side: str) -> Decimal:
    return (Decimal(scores[side] + _FLOOR) / (scores[NOT_ENOUGH_INFO] + _FLOOR)).ln()


def _softmax(features: Features, weights: Mapping[str, Mapping[str, int]], outcomes: Sequence[str]) -> Scores:
    """A feature or outcome without a weight counts as zero."""
    with localcontext(_ARITHMETIC):
        logits = {
            outcome: sum((features[n] * weights.get(n, {}).get(outcome, 0) for n in sorted(features)), Decimal(0))
            for outcome in outcomes
        }
        odds = {outcome: ((logit - max(logits.values())) / _MILLION).exp() for outcome, logit in logits.items()}
        total = sum(odds.values())
        return {outcome: int((value * _MILLION / total).to_integral_value()) for outcome, value in odds.items()}
