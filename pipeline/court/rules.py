"""How much work a claim may get."""

from __future__ import annotations

from dataclasses import dataclass, replace

from claimcourt.errors import InputError
from claimcourt.pipeline.court.seats import SCEPTIC, SCHOLAR, SCOUT, Seat


@dataclass(frozen=True)
class Rules:
    effort: str
    seats: tuple[Seat, ...]  # the first one reads every exhibit
    opening: int  # sources read before any debate
    contested: int  # exhibits that an advocate may read afresh in one turn
    worth_contesting: float  # beyond the first, the least chance that an exhibit takes a side
    rounds: int
    debate_from: float  # the gate's chance that debate changes the verdict, from which there is one round
    full_debate_from: float  # and from which every seat sits, for up to all the rounds
    settled_at: float = 0.85
    stop_when_stable: bool = True
    most_turns: int = 20
    contra: bool = True
    rotation: bool = True
    challenges: bool = True


_BY_EFFORT = {
    "fast": Rules("fast", (SCOUT, SCHOLAR), 2, 1, 1.0, 1, 0.4, 1.0),
    "standard": Rules("standard", (SCOUT, SCHOLAR, SCEPTIC), 3, 2, 0.3, 2, 0.08, 0.2),
    "thorough": Rules(
        "thorough", (SCOUT, SCHOLAR, SCEPTIC), 4, 2, 0.1, 6, 0.0, 0.0, settled_at=0.95, stop_when_stable=False
    ),
}


def rules_for(effort: str) -> Rules:
    if effort not in _BY_EFFORT:
        raise InputError(f"There is no effort {effort!r}. Choose one of: {', '.join(_BY_EFFORT)}.")
    return _BY_EFFORT[effort]


def undebated(rules: Rules) -> Rules:
    """The same retrieval and first reading, and nothing after them."""
    return replace(rules, rounds=0, seats=rules.seats[:1])
