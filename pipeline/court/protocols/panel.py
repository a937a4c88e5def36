"""Specialists analyse alone, cross-examine one another, and revise until the moderator finds them stable."""

from __future__ import annotations

from claimcourt.pipeline.court.floor import Floor
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.protocols.rounds import MOST_ROUNDS, answer_alone, ends_early, hold_round
from claimcourt.pipeline.court.sitting import Sitting

_ROLE = "specialist"


def hold(sitting: Sitting) -> None:
    floor, number = sitting.floor, 0
    if not answer_alone(sitting, _ROLE):
        return
    while (stop := _reason_to_stop(floor, number)) is None:
        if number:
            floor.rule(Turn(number, floor.chair, "moderator"), floor.finding(), None)
        number += 1
        hold_round(sitting, number, _ROLE, "cross_examine" if number == 1 else "revise")
    sitting.close(number, stop)


def _reason_to_stop(floor: Floor, number: int) -> str | None:
    if ends_early(floor):
        return "converged"
    if number and _is_stable(floor, number):
        return "stable"
    return "limit" if number + 1 >= MOST_ROUNDS else None


def _is_stable(floor: Floor, number: int) -> bool:
    """No answer changed in this round, and no seat has been told of an exhibit that it has yet to see."""
    before, now = floor.positions(number), floor.positions()
    moved = any(name not in before or before[name]["verdict"] != position["verdict"] for name, position in now.items())
    briefings = (floor.briefing(Turn(number, seat, _ROLE)) for seat in floor.seats if seat.name in now)
    return not moved and not any(map(floor.unseen, briefings))
