"""Specialists analyse alone, cross-examine one another, and revise until the moderator finds them stable."""

from __future__ import annotations

from claimcourt.pipeline.court.debate import Debate
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.protocols.rounds import MOST_ROUNDS, answer_alone, ends_early, hold_round
from claimcourt.pipeline.court.steps import Steps


def hold(steps: Steps) -> None:
    debate, number = steps.debate, 0
    answer_alone(steps)
    while (stop := _reason_to_stop(debate, number)) is None:
        if number:
            debate.rule(Turn(number, debate.chair, "moderator"), debate.finding(), None)
        number += 1
        hold_round(steps, number, "cross_examine" if number == 1 else "revise")
    steps.close(number, stop)


def _reason_to_stop(debate: Debate, number: int) -> str | None:
    if ends_early(debate):
        return "converged"
    if number and _is_stable(debate, number):
        return "stable"
    return "limit" if number + 1 >= MOST_ROUNDS else None


def _is_stable(debate: Debate, number: int) -> bool:
    """No answer changed in this round, and no seat has been told of an exhibit that it has yet to see."""
    before, now = debate.positions(number), debate.positions()
    moved = any(name not in before or before[name]["verdict"] != position["verdict"] for name, position in now.items())
    briefings = (debate.briefing(Turn(number, seat, "")) for seat in debate.seats if seat.name in now)
    return not moved and not any(map(debate.unseen, briefings))
