"""Rounds in which seats speak at once: all of them, or in a sparse debate the three with most to add."""

from __future__ import annotations

from claimcourt.pipeline.court.floor import Floor
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.court.sitting import Sitting
from claimcourt.pipeline.court.speakers import SPARSE_SPEAKERS, has_converged, most_to_add
from claimcourt.retrievers.queries import Side

MOST_ROUNDS = 5
_SIDES: tuple[Side, Side] = ("pro", "contra")


def answer_alone(sitting: Sitting, role: str) -> bool:
    """Round 0. Returns whether the gate allows a debate."""
    floor = sitting.floor
    sitting.open(0, role)
    sitting.speak_first(0, role)
    sitting.pass_gate()
    if floor.rounds:
        others = [seat for seat in _speakers(floor, 0) if not floor.last_turn(seat)]
        seated = others[: SPARSE_SPEAKERS - 1] if floor.rules.sparse else others
        sitting.speak([Turn(0, seat, role) for seat in seated], "answer")
    return bool(floor.rounds)


def hold_round(sitting: Sitting, number: int, role: str, task: str) -> None:
    """To cross-examine, one speaker searches the shared corpus for each side, and any with its own searches that."""
    turns = [Turn(number, seat, role) for seat in _speakers(sitting.floor, number)]
    if task == "cross_examine":
        sharing = [turn for turn in turns if not turn.seat.corpus]
        for turn, side in zip(sharing * 2, _SIDES, strict=False):
            sitting.search(turn, side)
        for turn in (turn for turn in turns if turn.seat.corpus):
            sitting.search(turn, "contra")
    sitting.speak(turns, task)


def ends_early(floor: Floor) -> bool:
    return floor.rules.sparse and has_converged(floor)


def _speakers(floor: Floor, number: int) -> list[Seat]:
    if not floor.rules.sparse:
        return floor.seats
    chosen = [seat for seat, bid in most_to_add(floor, number)[:SPARSE_SPEAKERS] if bid]
    return [seat for seat in floor.seats if seat in chosen]
