"""The debate protocols. Each takes a premise that the first reading left unsettled to its last move, by its `Steps`."""

from __future__ import annotations

from collections.abc import Callable

from claimcourt.pipeline.court.protocols import free, panel, rotating, three_round
from claimcourt.pipeline.court.steps import Steps

PROTOCOLS: dict[str, Callable[[Steps], None]] = {
    "rotating": rotating.hold,
    "three-round": three_round.hold,
    "panel": panel.hold,
    "free": free.hold,
}
