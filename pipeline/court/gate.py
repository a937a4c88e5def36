"""Debate only when it pays (after iMAD): from the first reading, guess whether a debate would change the verdict."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.court.seats import Seat
from claimcourt.provenance.record import MILLION, Entry
from claimcourt.provenance.rulings.v1 import NOT_ENOUGH_INFO, REFUTED, SIDES


def gate_features(finding: Entry, exhibits: Sequence[Entry]) -> dict[str, float]:
    chances = {verdict: score / MILLION for verdict, score in finding["probabilities"].items()}
    return {
        "bias": 1.0,
        "doubt": math.log(1.01 - chances[finding["verdict"]]),
        "other_side": min(chances[side] for side in SIDES),
        "undecided": finding["verdict"] == NOT_ENOUGH_INFO,
        "refuted": finding["verdict"] == REFUTED,
        "relevance": max((exhibit["signals"]["relevance"] for exhibit in exhibits), default=-MILLION) / MILLION,
    }


def chance_of_change(features: Mapping[str, float], weights: Mapping[str, int]) -> float:
    return 1 / (1 + math.exp(-sum(value * weights.get(name, 0) for name, value in features.items()) / MILLION))


def allowance(chance: float, rules: Rules) -> tuple[int, tuple[Seat, ...]]:
    """The most rounds, and the seats: no debate, one round with a second opinion, or the whole court."""
    if chance < rules.debate_from or not rules.rounds:
        return 0, rules.seats[:1]
    return (rules.rounds, rules.seats) if chance >= rules.full_debate_from else (1, rules.seats[:2])
