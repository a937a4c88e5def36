"""Fit the chooser of programs from verdicts alone: no example says which program its claim means."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, sparse, special

from claimcourt.pipeline.figures.chooser import Option, log_odds
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, REFUTED, SIDES, SUPPORTED

# What leaving a claim to the readers earns, where a right verdict earns 1. Programs must do better to be chosen.
_ABSTAINING = 0.55
_CREDIT = {
    SUPPORTED: (1.0, 0.0, _ABSTAINING),
    REFUTED: (0.0, 1.0, _ABSTAINING),
    NOT_ENOUGH_INFO: (0.0, 0.1, 1.0),
    "UNSUPPORTED": (0.0, 0.6, 1.0),
}
_FLOOR = 0.01  # some labels are wrong


@dataclass(frozen=True)
class Case:
    parts: Sequence[Sequence[Option[Any]]]
    label: str
    weight: float = 1.0


class Cases:
    """As one sparse matrix of options by features. A feature is kept if enough claims have it."""

    def __init__(self, cases: Sequence[Case], fewest: int = 3) -> None:
        counts = Counter(
            name for case in cases for name in {n for part in case.parts for one in part for n in one.features}
        )
        self.names = sorted(name for name, count in counts.items() if count >= fewest)
        places = {name: place for place, name in enumerate(self.names)}
        options = [option for case in cases for part in case.parts for option in part]
        kept = [[name for name in option.features if name in places] for option in options]
        sizes = np.fromiter(
            (one.features[name] for one, own in zip(options, kept, strict=True) for name in own), np.float32
        )
        columns = np.fromiter((places[name] for own in kept for name in own), np.int32)
        self._matrix = sparse.csr_matrix((sizes, columns, np.cumsum([0, *map(len, kept)])), (len(options), len(places)))
        self._sides = np.array([[option.outcome == side for option in options] for side in SIDES], np.float32)
        self._per_part = np.array([len(part) for case in cases for part in case.parts])
        self._per_case = np.array([len(case.parts) for case in cases])
        self._credit = np.array([_CREDIT[case.label] for case in cases]).T
        self.weights = np.array([case.weight for case in cases])

    def chances(self, weights: np.ndarray) -> np.ndarray:
        """Of SUPPORTED and of REFUTED, for each case."""
        return self._forward(weights)[2]

    def fitted(
        self, stiffness: Callable[[str], float], taken: np.ndarray | None = None, steps: int = 220
    ) -> np.ndarray:
        """On the cases that are `taken`. `stiffness` holds each feature's weight towards zero."""
        counted = self.weights * (1 if taken is None else taken)
        scale = np.array([stiffness(name) for name in self.names]) ** -0.5

        def loss(scaled: np.ndarray, credit: np.ndarray) -> tuple[float, np.ndarray]:
            value, slope = self._loss(scaled * scale, counted, credit)
            return value + scaled @ scaled / 2, slope * scale + scaled

        # Abstaining earns nothing at first, or the fit may settle on always doing so.
        daring, found = np.where(self._credit == _ABSTAINING, 0.0, self._credit), np.zeros(len(scale))
        for credit, most in ((daring, steps // 5), (self._credit, steps)):
            found = optimize.minimize(loss, found, (credit,), "L-BFGS-B", jac=True, options={"maxiter": most}).x
        return np.asarray(found * scale)

    def _forward(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        parts, cases = (np.cumsum(sizes) - sizes for sizes in (self._per_part, self._per_case))
        scores = (self._matrix @ weights.astype(np.float32)).astype(np.float64)
        powers = np.exp(scores - np.maximum.reduceat(scores, parts).repeat(self._per_part))
        options = powers / np.add.reduceat(powers, parts).repeat(self._per_part)
        by_part = np.add.reduceat(self._sides * options, parts, axis=1).clip(1e-9, 1 - 1e-9)
        holds, stands = np.multiply.reduceat(by_part[0], cases), np.multiply.reduceat(1 - by_part[1], cases)
        return options, by_part, np.stack([holds, 1 - stands])

    def _loss(self, weights: np.ndarray, counted: np.ndarray, credit: np.ndarray) -> tuple[float, np.ndarray]:
        options, by_part, by_case = self._forward(weights)
        gains = credit[:2] - credit[2]
        earned = (gains * by_case).sum(0) + credit[2] + _FLOOR
        to_case = -counted / earned * gains * np.stack([by_case[0], 1 - by_case[1]])
        to_part = to_case.repeat(self._per_case, axis=1) / np.stack([by_part[0], 1 - by_part[1]])
        spread = self._sides - by_part.repeat(self._per_part, axis=1)
        to_score = options * (to_part.repeat(self._per_part, axis=1) * spread).sum(0)
        return float(-counted @ np.log(earned)), self._matrix.T @ to_score.astype(np.float32)


def sureness(chances: Sequence[float], have_units: Sequence[bool], right: Sequence[bool]) -> list[float]:
    """The slope, the bias, and the further bias for units, from held-out chances to the log-odds of being right."""
    inputs = np.array([[log_odds(chance), 1.0, units] for chance, units in zip(chances, have_units, strict=True)])
    signs = 2 * np.array(right, float) - 1

    def loss(line: np.ndarray) -> float:
        return float(-special.log_expit(signs * (inputs @ line)).sum() + line @ line / 2)

    return [round(float(one), 3) for one in optimize.minimize(loss, np.zeros(3)).x]
