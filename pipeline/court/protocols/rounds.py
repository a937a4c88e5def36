"""Rounds in which seats speak at once: all of them, or in a sparse debate the three with most to add."""

from __future__ import annotations

from claimcourt.pipeline.court.debate import Debate
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.court.speakers import SPARSE_SPEAKERS, has_converged, most_to_add
from claimcourt.pipeline.court.steps import Steps
from claimcourt.retrievers.queries import Side

MOST_ROUNDS = 5
_SIDES: tuple[Side, Side] = ("pro", "contra")


def answer_alone(steps: Steps) -> None:
    """The rest of round 0, which the first seat opened."""
    debate = steps.debate
    others = [seat for seat in _speakers(debate, 0) if not debate.last_turn(seat)]
    seated = others[: SPARSE_SPEAKERS - 1] if debate.rules.sparse else others
    steps.speak([Turn(0, seat, steps.role) for seat in seated], "answer")


def hold_round(steps: Steps, number: int, task: str) -> None:
    """To cross-examine, one speaker searches the shared corpus for each side, and any with its own searches that."""
    turns = [Turn(number, seat, steps.role) for seat in _speakers(steps.debate, number)]
    if task == "cross_examine":
        sharing = [turn for turn in turns if not turn.seat.corpus]
        for turn, side in zip(sharing * 2, _SIDES, strict=False):
            steps.search(turn, side)
        for turn in (turn for turn in turns if turn.seat.corpus):
            steps.search(turn, "contra")
    steps.speak(turns, task)


def ends_early(debate: Debate) -> bool:
    return debate.rules.sparse and has_converged(debate)


def _speakers(debate: Debate, number: int) -> list[Seat]:
    if not debate.rules.sparse:
        return debate.seats
    chosen = [seat for seat, bid in most_to_add(debate, number)[:SPARSE_SPEAKERS] if bid]
    return [seat for seat in debate.seats if seat in chosen]
