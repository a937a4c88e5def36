"""The `mark` that a move records, and checking it against the move's author."""

from __future__ import annotations

from typing import Any, Literal

from claimcourt.provenance.entries import Move
from claimcourt.provenance.record import millionths
from claimcourt.provenance.watermark.detector import Signal
from claimcourt.provenance.watermark.words import distinct_pairs

Scope = Literal["text", "argument", "frame"]  # all of the move, a language model's own words, or all but those

_ROUNDING = 10  # millionths


def signal(text: str, argument: str, scope: Scope, key: bytes) -> Signal:
    before, _, after = text.rpartition(argument) if scope == "frame" else (text, "", "")
    parts = (argument,) if scope == "argument" else (before, after)
    return Signal.over(set().union(*map(distinct_pairs, parts)), key)


def recorded(found: Signal, scope: Scope, attempts: int) -> dict[str, Any]:
    return {"status": found.status, "z": millionths(found.z), "pairs": found.pairs, "of": scope, "attempts": attempts}


def is_as_recorded(move: Move, key: bytes) -> bool:
    mark, argument = move["mark"], move.get("argument", "")
    found = signal(move["text"], argument, mark["of"], key)
    same = (found.status, found.pairs) == (mark["status"], mark["pairs"])
    return same and argument in move["text"] and abs(millionths(found.z) - mark["z"]) <= _ROUNDING
