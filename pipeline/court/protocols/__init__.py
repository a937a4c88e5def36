"""The debate protocols. Each takes a premise that the first reading left unsettled to its last move, by its `Steps`."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable

from claimcourt.errors import InputError, ModelError, PluginError, RecordError, WorkspaceError
from claimcourt.pipeline.court.protocols import free, panel, rotating, three_round
from claimcourt.pipeline.court.steps import NoQuorumError, Steps
from claimcourt.pipeline.llm.exchange import TokenCapError
from claimcourt.registry import Registry

DebateProtocol = Callable[[Steps], None]

PROTOCOLS: Registry[DebateProtocol] = Registry(
    "protocol", {"rotating": rotating.hold, "three-round": three_round.hold, "panel": panel.hold, "free": free.hold}
)
# What the steps themselves raise, which is no fault of the protocol's.
_PASSED_ON = (ModelError, NoQuorumError, PluginError, RecordError, TokenCapError, WorkspaceError, sqlite3.Error)


def hold_debate(steps: Steps) -> None:
    protocol, graph = PROTOCOLS[steps.debate.rules.protocol], steps.debate.graph
    before = len(graph.all("move"))
    with protocol.blamed("in a debate", unless=_PASSED_ON):
        protocol.value(steps)
        if protocol.package and not any(move.get("stop") for move in graph.all("move")[before:]):
            raise InputError("it should end with `steps.close`")
