"""Debate only when it pays (after iMAD): from the first reading, guess whether a debate would change the verdict."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.court.seats import Seat
from claimcourt.provenance.entries import Exhibit, Finding
from claimcourt.provenance.record import MILLION
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED

_SEATS_FROM = {0.0: 3, 0.4: 5, 0.6: 8}  # when the gate chooses: how many sit, from what chance of a change


def gate_features(finding: Finding, exhibits: Sequence[Exhibit]) -> dict[str, float]:
    chances = {verdict: score / MILLION for verdict, score in finding["probabilities"].items()}
    sides = sorted(chance for verdict, chance in chances.items() if verdict not in (NOT_ENOUGH_INFO, DISPUTED))
    return {
        "bias": 1.0,
        "doubt": math.log(1.01 - chances[finding["verdict"]]),
        "other_side": sides[-2],
        "undecided": finding["verdict"] == NOT_ENOUGH_INFO,
        "refuted": finding["verdict"] == REFUTED,
        "relevance": max((exhibit["signals"]["relevance"] for exhibit in exhibits), default=-MILLION) / MILLION,
    }


def chance_of_change(features: Mapping[str, float], weights: Mapping[str, int]) -> float:
    return 1 / (1 + math.exp(-sum(value * weights.get(name, 0) for name, value in features.items()) / MILLION))


def allowance(chance: float, rules: Rules) -> tuple[int, tuple[Seat, ...]]:
    """The most rounds, and the seats: no debate, one round with a second opinion, or the whole court."""
    if not rules.rounds or (rules.gate and chance < rules.debate_from):
        return 0, rules.seats[:1]
    if rules.gate and chance < rules.full_debate_from and not rules.tolerate:
        return 1, rules.seats[:2]
    chosen = max(size for least, size in _SEATS_FROM.items() if chance >= least)
    return rules.rounds, rules.seats[:chosen] if rules.gate_chooses_seats else rules.seats
