"""Answer alone, attack the others' reasoning, then change only on new refuting evidence. A judge hears it all."""

from __future__ import annotations

from claimcourt.pipeline.court.protocols.rounds import answer_alone, ends_early, hold_round
from claimcourt.pipeline.court.sitting import Sitting

_ROLE = "debater"


def hold(sitting: Sitting) -> None:
    if answer_alone(sitting, _ROLE):
        sitting.close(*_debate(sitting))


def _debate(sitting: Sitting) -> tuple[int, str]:
    """Returns the last round, and why it was."""
    for number, task in enumerate(("cross_examine", "hold"), 1):
        if ends_early(sitting.floor):
            return number - 1, "converged"
        hold_round(sitting, number, _ROLE, task)
    return 2, "limit"
