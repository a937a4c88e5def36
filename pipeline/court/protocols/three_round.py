"""Answer alone, attack the others' reasoning, then change only on new refuting evidence. A judge hears it all."""

from __future__ import annotations

from claimcourt.pipeline.court.protocols.rounds import answer_alone, ends_early, hold_round
from claimcourt.pipeline.court.steps import Steps


def hold(steps: Steps) -> None:
    answer_alone(steps)
    steps.close(*_rounds(steps))


def _rounds(steps: Steps) -> tuple[int, str]:
    """Returns the last round, and why it was."""
    for number, task in enumerate(("cross_examine", "hold"), 1):
        if ends_early(steps.debate):
            return number - 1, "converged"
        hold_round(steps, number, task)
    return 2, "limit"
