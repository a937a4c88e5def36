"""The trained choice among programs: a softmax over their features, with one more option for "none of these"."""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Generic, NamedTuple, TypeVar

from claimcourt.pipeline.models.calibration import SHIPPED
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, REFUTED, SUPPORTED

Features = dict[str, float]
T = TypeVar("T")

WEIGHTS = SHIPPED / "programs" / "weights.json"
FORMAT = 1


@dataclass(frozen=True)
class Option(Generic[T]):
    """`outcome` is the verdict if the claim means this program. "None of these" has no `program`."""

    features: Features
    outcome: str = NOT_ENOUGH_INFO
    program: T | None = None


@dataclass(frozen=True)
class Choice(Generic[T]):
    """For each part of a claim, its options with their chances, the likeliest first."""

    parts: Sequence[Sequence[tuple[float, Option[T]]]]

    def chance(self, verdict: str) -> float:
        """Every part must hold, and any may fail. Programs that agree add up, so cells that agree are one fact."""
        own = [sum(chance for chance, option in part if option.outcome == verdict) for part in self.parts]
        if not own:
            return 0.0
        return math.prod(own) if verdict == SUPPORTED else 1 - math.prod(1 - chance for chance in own)

    @property
    def side(self) -> str:
        return max((SUPPORTED, REFUTED), key=self.chance)

    def programs(self, verdict: str) -> list[T]:
        """The likeliest with that outcome: of each part, or of the part that most surely fails."""
        best = [
            next((one for one in part if one[1].outcome == verdict and one[1].program), None) for part in self.parts
        ]
        found = [one for one in best if one]
        found = found if verdict == SUPPORTED else sorted(found, key=lambda one: -one[0])[:1]
        return [option.program for _, option in found if option.program]


class Chooser(NamedTuple):
    """`sureness` has, for each side, the weights from its chance to how often it proves right, in log-odds."""

    weights: Mapping[str, float]
    sureness: Mapping[str, Sequence[float]]

    def choose(self, parts: Sequence[Sequence[Option[T]]]) -> Choice[T]:
        return Choice([sorted(zip(self._chances(part), part, strict=True), key=lambda one: -one[0]) for part in parts])

    def confidence(self, choice: Choice[T], side: str, has_units: bool = False) -> float:
        """A figure with a unit is less often matched by chance than a bare number is."""
        slope, bias, for_units = self.sureness[side]
        return 1 / (1 + math.exp(-slope * log_odds(choice.chance(side)) - bias - for_units * has_units))

    def _chances(self, options: Sequence[Option[T]]) -> list[float]:
        scores = [sum(self.weights.get(name, 0) * size for name, size in one.features.items()) for one in options]
        top = max(scores)
        powers = [math.exp(score - top) for score in scores]
        total = sum(powers)
        return [power / total for power in powers]


def opposite(side: str) -> str:
    return REFUTED if side == SUPPORTED else SUPPORTED


def log_odds(chance: float) -> float:
    """Kept within bounds, so that nothing is ever certain."""
    return math.log((chance + 0.002) / (1.002 - chance))


@cache
def shipped(family: str) -> Chooser:
    """For "figures" or for "rows"."""
    return Chooser(**json.loads(WEIGHTS.read_text("utf-8"))[family])


@cache
def digest() -> str:
    return hashlib.sha256(WEIGHTS.read_bytes()).hexdigest()[:16]
