"""Ruling version 3, for a question: choose one of its options, or decline with NOT_ENOUGH_INFO."""

from __future__ import annotations

from decimal import Decimal, localcontext

from claimcourt.provenance.entries import Finding, Premise, Ruled, Scores
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings.v2 import ARITHMETIC, MILLION, Pooled, log_odds, shares, softmax
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, Parameters, Weighed


def rule(graph: EvidenceGraph, parameters: Parameters) -> Ruled:
    [question] = graph.all("premise")
    finding = rule_question(Pooled(graph, parameters), question, parameters)
    return {
        "verdict": finding["verdict"],
        "probabilities": finding["probabilities"],
        "deciding": question["id"],
        "premises": [finding],
    }


def rule_question(graph: Pooled, question: Premise, parameters: Parameters) -> Finding:
    """The likeliest option wins if it is `margin` clear of the next. An option that no exhibit backs can't."""
    weighed = weigh_exhibits(graph, question)
    if question["on_evidence"]:
        probabilities = _by_exhibits(weighed, question, parameters)
    else:
        probabilities = _by_votes(graph, question, parameters)
    best, second, *_ = sorted(sorted(probabilities), key=lambda answer: -probabilities[answer])
    verdict = best if probabilities[best] - probabilities[second] >= parameters["margin"] else NOT_ENOUGH_INFO
    backing = [] if verdict == NOT_ENOUGH_INFO else sorted(weighed, key=lambda one: -one.scores[verdict])
    cited = [one for one in backing if one is backing[0] or one.scores[verdict] >= parameters["cite"]]
    return {
        "premise": question["id"],
        "verdict": verdict,
        "probabilities": probabilities,
        "evidence": [{"exhibit": one.exhibit["id"], "stance": verdict, "score": one.scores[verdict]} for one in cited],
    }


def weigh_exhibits(graph: Pooled, question: Premise) -> list[Weighed]:
    return [
        Weighed(exhibit, graph[exhibit["source"]]["origin"], reading["scores"])
        for exhibit in graph.exhibits(question)
        for reading in graph.readings(exhibit)
    ]


def _by_exhibits(weighed: list[Weighed], question: Premise, parameters: Parameters) -> Scores:
    """Each option is as strong as its best exhibit."""
    if not weighed:
        return dict.fromkeys(question["options"], 0) | {NOT_ENOUGH_INFO: MILLION}
    with localcontext(ARITHMETIC):
        strengths = {
            option: max(log_odds(one.scores, option, parameters["floor"]) for one in weighed)
            for option in question["options"]
        }
        return softmax(strengths | {NOT_ENOUGH_INFO: Decimal(parameters["decline"]) / MILLION})


def _by_votes(graph: Pooled, question: Premise, parameters: Parameters) -> Scores:
    """Each seat's last answer is a vote, however sure it sounded. The judge's counts as a share of all of those."""
    stated = [move for move in graph.all("move") if move["move"] == "argue" and move["seat"] in graph.weights]
    last = {move["seat"]: move["verdict"] for move in stated if move["role"] != "judge"}
    answers = [*question["options"], NOT_ENOUGH_INFO]
    with localcontext(ARITHMETIC):
        votes = dict.fromkeys(answers, Decimal(parameters["smoothing"]) / len(answers))
        for seat, answer in last.items():
            votes[answer] += graph.weights[seat]
        for move in [move for move in stated if move["role"] == "judge"][-1:]:
            cast = sum(graph.weights[seat] for seat in last) or graph.weights[move["seat"]]
            votes[move["verdict"]] += Decimal(cast) * parameters["judge"] / MILLION
        return shares(votes)
