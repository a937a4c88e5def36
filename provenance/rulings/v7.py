"""Ruling version 7: an earlier ruling on the sources one by one, held to a higher bar.

A verified objection can't be outvoted, a side must be likely enough to be called, and what no source settles alone
may be settled by several read together. Outside sources settle only what the user's own documents leave open.
"""

from __future__ import annotations

from collections.abc import Collection
from decimal import Decimal, localcontext

from claimcourt.provenance.entries import Finding, Joint, Objection, Premise, Ruled, Scores
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings import counts, v1, v2, v3, v5, v6
from claimcourt.provenance.rulings.v2 import ARITHMETIC, MILLION, softmax
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SIDES, SUPPORTED, Parameters

_EARLIER = {1: v1.rule, 2: v2.rule, 3: v3.rule, 5: v5.rule, 6: v6.rule}
_FLOOR = 500


def rule(graph: EvidenceGraph, parameters: Parameters) -> Ruled:
    for done in (done for reckoning in graph.all("reckoning") for done in reckoning["sums"]):
        counts.check(done)
    heard = [amended(graph, found, parameters) for found in _alone(graph, parameters)]
    again = {graph[one["premise"]]["reopens"]: one for one in heard if "reopens" in graph[one["premise"]]}
    own = (one for one in heard if "reopens" not in graph[one["premise"]])
    findings = [_standing(graph, one, again.get(one["premise"]), parameters) for one in own]

    def weakness(finding: Finding) -> tuple[int, int]:
        place = (REFUTED, DISPUTED, NOT_ENOUGH_INFO, SUPPORTED).index(finding["verdict"])
        return place, finding["probabilities"][SUPPORTED] - finding["probabilities"][REFUTED]

    deciding = min(findings, key=weakness) if findings[1:] else findings[0]
    verdict, probabilities = deciding["verdict"], deciding["probabilities"]
    return {"verdict": verdict, "probabilities": probabilities, "deciding": deciding["premise"], "premises": findings}


def is_verified(graph: EvidenceGraph, objection: Objection, parameters: Parameters) -> bool:
    """Whether the same reader, on the same words, finds a rival claim about as well supported. Some need no test."""
    if "scores" not in objection:
        return True
    rival, claimed = objection["scores"][SUPPORTED], graph[objection["reading"]]["scores"][SUPPORTED]
    return bool(rival >= parameters["rival"] and rival * MILLION >= parameters["rivalry"] * claimed)


def _standing(graph: EvidenceGraph, own: Finding, outside: Finding | None, parameters: Parameters) -> Finding:
    """Outside sources never prevail over the user's own, even where those only lean the other way."""
    if outside is None or own["verdict"] != NOT_ENOUGH_INFO:
        return own
    if (verdict := outside["verdict"]) == NOT_ENOUGH_INFO:
        return min(own, outside, key=lambda one: one["probabilities"][NOT_ENOUGH_INFO])
    against = sum(chance for answer, chance in own["probabilities"].items() if answer not in (verdict, NOT_ENOUGH_INFO))
    has_rival = verdict == SUPPORTED and any(
        one["premise"] == own["premise"] and one.get("in_source") and is_verified(graph, one, parameters)
        for one in graph.standing("objection")
    )
    return own if verdict != DISPUTED and (has_rival or against >= parameters["against"]) else outside


def _alone(graph: EvidenceGraph, parameters: Parameters, without: Collection[str] = ()) -> list[Finding]:
    left, earlier = EvidenceGraph(), parameters["sources"]
    left.network = graph.network.subgraph(graph.network.nodes - without) if without else graph.network
    return _EARLIER[earlier["version"]](left, earlier["parameters"])["premises"]


def amended(graph: EvidenceGraph, found: Finding, parameters: Parameters) -> Finding:
    premise = graph[found["premise"]]
    reckonings = [one for one in graph.all("reckoning") if one["premise"] == premise["id"]]
    if any(one["sums"] for one in reckonings):
        return found
    verified = [
        one
        for one in graph.standing("objection")
        if one["premise"] == premise["id"] and is_verified(graph, one, parameters)
    ]
    found = _despite(graph, found, {name for one in verified for name in one["exhibits"]}, parameters)
    if found["verdict"] in SIDES and found["probabilities"][found["verdict"]] < parameters["enough"][found["verdict"]]:
        found = {**found, "verdict": NOT_ENOUGH_INFO, "evidence": []}
    if _lacks_votes(graph, premise, found["verdict"], parameters):
        found = _withdrawn(found, parameters)
    barred = {name for one in reckonings for name in one["bars"]}
    for joint in graph.standing("joint"):
        stands = barred.isdisjoint(joint["exhibits"]) and joint["id"] not in {str(one["reading"]) for one in verified}
        if (
            joint["premise"] == premise["id"]
            and found["verdict"] == NOT_ENOUGH_INFO
            and stands
            and not _is_contradicted(graph, premise)
        ):
            found = _jointly(premise, joint, found, parameters)
    for chances in (one["chances"] for one in reckonings if "chances" in one and found["verdict"] == NOT_ENOUGH_INFO):
        rest = {NOT_ENOUGH_INFO: MILLION - sum(chances.values())}
        found = {**found, "probabilities": dict.fromkeys(found["probabilities"], 0) | chances | rest}
    return found


def _despite(graph: EvidenceGraph, found: Finding, objected: set[str], parameters: Parameters) -> Finding:
    """Support must stand without the exhibits that were objected to."""
    if found["verdict"] != SUPPORTED or objected.isdisjoint(one["exhibit"] for one in found["evidence"]):
        return found
    [rest] = (one for one in _alone(graph, parameters, objected) if one["premise"] == found["premise"])
    return rest if rest["verdict"] == SUPPORTED else _withdrawn(found, parameters)


def _lacks_votes(graph: EvidenceGraph, premise: Premise, verdict: str, parameters: Parameters) -> bool:
    """Where f seats may be bad, it takes f + 1 who reach an answer for themselves to be sure of one honest."""
    if "votes" not in parameters or verdict in (NOT_ENOUGH_INFO, DISPUTED):
        return False
    own = (v6.by_trust(graph, premise, parameters["sources"]["parameters"], seat) for seat in v6.voters(graph, premise))
    return bool(sum(one["verdict"] == verdict for one in own) < parameters["votes"])


def _withdrawn(found: Finding, parameters: Parameters) -> Finding:
    verdict, chances = found["verdict"], found["probabilities"]
    lost = max(chances[verdict] - parameters["objected"], 0)
    moved = {verdict: chances[verdict] - lost, NOT_ENOUGH_INFO: chances[NOT_ENOUGH_INFO] + lost}
    return {**found, "verdict": NOT_ENOUGH_INFO, "probabilities": chances | moved, "evidence": []}


def _is_contradicted(graph: EvidenceGraph, premise: Premise) -> bool:
    """Whether there is an exhibit that every seat to have read it takes for a refutation."""
    stances = (
        {
            max(one["scores"], key=lambda name: (one["scores"][name], name == REFUTED))
            for one in v6.last_readings(graph, exhibit).values()
        }
        for exhibit in graph.exhibits(premise)
    )
    return {REFUTED} in stances


def _jointly(premise: Premise, joint: Joint, found: Finding, parameters: Parameters) -> Finding:
    """It never refutes, and never outweighs sources that point another way alone."""
    answers = sorted(premise["options"]) if "options" in premise else [SUPPORTED]
    chances = _calibrated(joint["scores"], answers, parameters["joint"])
    best = max(answers, key=chances.__getitem__)
    against = sum(chance for answer, chance in found["probabilities"].items() if answer not in (best, NOT_ENOUGH_INFO))
    if against >= parameters["against"] or chances[best] < parameters["enough"].get(best, MILLION // 2):
        return found
    return {
        "premise": premise["id"],
        "verdict": best,
        "probabilities": dict.fromkeys(found["probabilities"], 0) | chances,
        "evidence": [{"exhibit": name, "stance": best, "score": chances[best]} for name in joint["exhibits"]],
    }


def _calibrated(scores: Scores, answers: list[str], weights: Parameters) -> Scores:
    rest = sum(score for answer, score in scores.items() if answer not in answers)
    with localcontext(ARITHMETIC):
        logits = {
            answer: ((Decimal(scores[answer] + _FLOOR) / (rest + _FLOOR)).ln() * weights["slope"] + weights["bias"])
            / MILLION
            for answer in answers
        }
    return softmax(logits | {NOT_ENOUGH_INFO: Decimal(0)})
