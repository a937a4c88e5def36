"""No fixed turns or sides. The seat with most to add speaks, and its role follows from what it finds."""

from __future__ import annotations

from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.protocols.rounds import MOST_ROUNDS
from claimcourt.pipeline.court.sitting import Sitting
from claimcourt.pipeline.court.speakers import SPARSE_SPEAKERS, has_converged, most_to_add
from claimcourt.pipeline.court.speaking import UNCAST
from claimcourt.provenance.rulings.v1 import NOT_ENOUGH_INFO, REFUTED


def hold(sitting: Sitting) -> None:
    sitting.open(0, UNCAST)
    sitting.speak_first(0, UNCAST)
    sitting.pass_gate()
    if sitting.floor.rounds:
        sitting.close(*_debate(sitting))


def _debate(sitting: Sitting) -> tuple[int, str]:
    """Each turn is a round of its own. Returns the last, and why it was."""
    floor = sitting.floor
    most = SPARSE_SPEAKERS * MOST_ROUNDS if floor.rules.sparse else floor.rules.most_turns
    for number in range(1, most - 1):  # the last turn is the judge's
        (seat, bid), *_ = most_to_add(floor, number)
        if not bid:
            return number - 1, "exhausted"
        if floor.rules.sparse and number >= SPARSE_SPEAKERS and has_converged(floor):
            return number - 1, "converged"
        turn = Turn(number, seat, UNCAST)
        if number <= floor.rounds:  # the first speakers look for what would overturn the last thing that they heard
            moves = map(floor.graph.__getitem__, floor.briefing(turn).heard)
            heard = [move["verdict"] for move in moves if "verdict" in move]
            sitting.search(turn, "pro" if not heard or heard[-1] in (REFUTED, NOT_ENOUGH_INFO) else "contra")
        sitting.speak([turn], "cross_examine")
    return most - 2, "limit"
