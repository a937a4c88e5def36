"""The names and types that every ruling, and all that reads one, has in common. Records hold these names."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from claimcourt.provenance.entries import Exhibit, Scores

SUPPORTED, REFUTED, NOT_ENOUGH_INFO, DISPUTED = VERDICTS = ("SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO", "DISPUTED")
SIDES = (SUPPORTED, REFUTED)
STANCES = (*SIDES, NOT_ENOUGH_INFO)

Parameters = Mapping[str, Any]


@dataclass(frozen=True)
class Weighed:
    exhibit: Exhibit
    origin: str
    scores: Scores
