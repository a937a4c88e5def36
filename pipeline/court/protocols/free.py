"""No fixed turns or sides. The seat with most to add speaks, and its role follows from what it finds."""

from __future__ import annotations

from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.protocols.rounds import MOST_ROUNDS
from claimcourt.pipeline.court.speakers import SPARSE_SPEAKERS, has_converged, most_to_add
from claimcourt.pipeline.court.steps import Steps
from claimcourt.pipeline.court.turns import UNCAST
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, REFUTED


def hold(steps: Steps) -> None:
    steps.close(*_rounds(steps))


def _rounds(steps: Steps) -> tuple[int, str]:
    """Each turn is a round of its own. Returns the last, and why it was."""
    debate = steps.debate
    most = SPARSE_SPEAKERS * MOST_ROUNDS if debate.rules.sparse else debate.rules.most_turns
    for number in range(1, most - 1):  # the last turn is the judge's
        (seat, bid), *_ = most_to_add(debate, number)
        if not bid:
            return number - 1, "exhausted"
        if debate.rules.sparse and number >= SPARSE_SPEAKERS and has_converged(debate):
            return number - 1, "converged"
        turn = Turn(number, seat, UNCAST)
        if number <= debate.rounds:  # the first speakers look for what would overturn the last thing that they heard
            moves = (debate.graph[name] for name in debate.briefing(turn).heard)
            heard = [move["verdict"] for move in moves if "verdict" in move]
            steps.search(turn, "pro" if not heard or heard[-1] in (REFUTED, NOT_ENOUGH_INFO) else "contra")
        steps.speak([turn], "cross_examine")
    return most - 2, "limit"
