"""The debate protocols. Each takes one premise from its opening to its last move, by the steps of a `Sitting`."""

from __future__ import annotations

from collections.abc import Callable

from claimcourt.pipeline.court.protocols import free, panel, rotating, three_round
from claimcourt.pipeline.court.sitting import Sitting

PROTOCOLS: dict[str, Callable[[Sitting], None]] = {
    "rotating": rotating.hold,
    "three-round": three_round.hold,
    "panel": panel.hold,
    "free": free.hold,
}
