"""Ruling version 2, for any court: pool each exhibit's readings by the seats' weights, then rule as version 1 does."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from decimal import ROUND_HALF_EVEN, Context, Decimal, localcontext
from typing import cast

from claimcourt.provenance.entries import Exhibit, Gate, Move, Premise, Reading, Ruled, Scores
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings import v1
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, Parameters

ARITHMETIC = Context(prec=20, rounding=ROUND_HALF_EVEN)
MILLION = 1_000_000


class Pooled(EvidenceGraph):
    """The same graph with one reading an exhibit: the whole court's, or with `seat`, that seat's alone."""

    def __init__(self, graph: EvidenceGraph, parameters: Parameters, seat: str | None = None) -> None:
        self.network = graph.network
        self._parameters = parameters
        failed = {failure["seat"] for failure in graph.all("failure")}
        self.weights = {
            name: weight for name, weight in parameters["seats"].items() if name not in failed and seat in (None, name)
        }
        self._enough = parameters["enough"] if seat is None else 0

    def readings(self, exhibit: Exhibit) -> list[Reading]:
        """A seat's last reading of each view stands, and its views share its weight."""
        standing = {(r["seat"], r["view"]): r for r in super().readings(exhibit) if r["seat"] in self.weights}
        if not standing:
            return []
        views = Counter(seat for seat, _ in standing)
        with localcontext(ARITHMETIC):
            votes = [(Decimal(self.weights[seat]) / views[seat], r["scores"]) for (seat, _), r in standing.items()]
            return [cast(Reading, {"seat": "", "role": "", "view": "", "scores": self._pool(votes)})]

    def moves(self, exhibit: Exhibit) -> list[Move]:
        return []

    def gates(self, premise: Premise) -> list[Gate]:
        """None, so that version 1 takes its undebated weights, which were fitted on one reading an exhibit."""
        return []

    def _pool(self, votes: Sequence[tuple[Decimal, Scores]]) -> Scores:
        """The weighted mean of log-odds. Weight short of `enough` is made up by doubt, so one weak seat can't rule."""
        floor, cast = self._parameters["floor"], sum(weight for weight, _ in votes)
        lacking = max(self._enough - cast, Decimal(0))
        logits = {NOT_ENOUGH_INFO: Decimal(0)}
        for answer in sorted(votes[0][1].keys() - {NOT_ENOUGH_INFO}):
            total = sum(weight * log_odds(scores, answer, floor) for weight, scores in votes)
            logits[answer] = (total + lacking * self._parameters["doubt"] / MILLION) / (cast + lacking)
        return softmax(logits)


def rule(graph: EvidenceGraph, parameters: Parameters) -> Ruled:
    return v1.rule(Pooled(graph, parameters), parameters)


def log_odds(scores: Scores, answer: str, floor: int) -> Decimal:
    with localcontext(ARITHMETIC):
        return (Decimal(scores[answer] + floor) / (scores[NOT_ENOUGH_INFO] + floor)).ln()


def softmax(logits: Mapping[str, Decimal]) -> Scores:
    with localcontext(ARITHMETIC):
        return shares({answer: (logit - max(logits.values())).exp() for answer, logit in logits.items()})


def shares(amounts: Mapping[str, Decimal]) -> Scores:
    with localcontext(ARITHMETIC):
        total = sum(amounts[answer] for answer in sorted(amounts))
        return {answer: int((amount * MILLION / total).to_integral_value()) for answer, amount in amounts.items()}
