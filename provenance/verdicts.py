"""The names and types that every ruling, and all that reads one, has in common. Records hold these names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from claimcourt.provenance.record import Entry

SUPPORTED, REFUTED, NOT_ENOUGH_INFO, DISPUTED = VERDICTS = ("SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO", "DISPUTED")
SIDES = (SUPPORTED, REFUTED)
STANCES = (*SIDES, NOT_ENOUGH_INFO)

Scores = dict[str, int]
Parameters = Mapping[str, Any]


@dataclass(frozen=True)
class Weighed:
    exhibit: Entry
    origin: str
    scores: Scores
