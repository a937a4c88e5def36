"""How good a set of verdicts is, given the right answers."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from claimcourt.pipeline.inputs.claims import LabelledClaim
from claimcourt.pipeline.results.verdicts import ERROR, Verdict
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SIDES, SUPPORTED, VERDICTS

BINS = 10
_RESAMPLES = 500


@dataclass(frozen=True)
class Outcome:
    wanted: LabelledClaim
    got: Verdict

    @property
    def right(self) -> bool:
        return self.wanted.label == self.got.verdict

    @property
    def confidence(self) -> float:
        """A failed row counts as a sure miss."""
        return 1.0 if self.got.verdict == ERROR else self.got.confidence

    @property
    def leans_right(self) -> bool:
        other = REFUTED if self.wanted.label == SUPPORTED else SUPPORTED
        return self.got.probabilities[self.wanted.label] > self.got.probabilities[other]

    @cached_property
    def documents(self) -> tuple[int, int]:
        """Twice the (document, stance) pairs both cited and labelled, and the pairs cited plus those labelled."""
        cited = {(one.doc_id, one.stance) for one in self.got.evidence}
        labelled = {(one.doc_id, one.label) for one in self.wanted.evidence}
        return 2 * len(cited & labelled), len(cited) + len(labelled)


Measure = Callable[[Sequence[Outcome]], float | None]
"""None where the labels can't tell, such as precision when nothing was called."""


def accuracy(outcomes: Sequence[Outcome]) -> float | None:
    return _mean([one.right for one in outcomes])


def macro_f1(outcomes: Sequence[Outcome]) -> float | None:
    def f1(label: str) -> float:
        found = sum(one.right for one in outcomes if one.wanted.label == label)
        return 2 * found / sum((one.wanted.label == label) + (one.got.verdict == label) for one in outcomes)

    return _mean([f1(label) for label in sorted({one.wanted.label for one in outcomes})])


def lean(outcomes: Sequence[Outcome]) -> float | None:
    return _mean([one.leans_right for one in outcomes if one.wanted.label in SIDES])


def coverage(outcomes: Sequence[Outcome]) -> float | None:
    return _mean([one.got.verdict in SIDES for one in outcomes])


def precision(outcomes: Sequence[Outcome]) -> float | None:
    return _mean([one.right for one in outcomes if one.got.verdict in SIDES])


def ece(outcomes: Sequence[Outcome]) -> float | None:
    return calibration_error(judged_for_calibration(outcomes))


def document_f1(outcomes: Sequence[Outcome]) -> float | None:
    if not any(one.wanted.evidence for one in outcomes):
        return None
    return sum(one.documents[0] for one in outcomes) / sum(one.documents[1] for one in outcomes)


def brier(outcomes: Sequence[Outcome]) -> float | None:
    """Squared error of the four probabilities. Unlike accuracy, it moves with every claim."""
    return _mean([sum((o.got.probabilities[v] - (o.wanted.label == v)) ** 2 for v in VERDICTS) for o in outcomes])


MEASURES: dict[str, Measure] = {
    measure.__name__: measure for measure in (accuracy, macro_f1, lean, coverage, precision, ece, document_f1, brier)
}


def figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    return {name: value for name, measure in MEASURES.items() if (value := measure(outcomes)) is not None}


def interval(measure: Measure, outcomes: Sequence[Outcome]) -> tuple[float, float]:
    """A seeded 95% bootstrap interval."""
    rng = random.Random(0)
    resampled = (measure(rng.choices(outcomes, k=len(outcomes))) for _ in range(_RESAMPLES))
    values = sorted(value for value in resampled if value is not None)
    return values[len(values) // 40], values[-1 - len(values) // 40]


def judged_for_calibration(outcomes: Sequence[Outcome]) -> Sequence[Outcome]:
    """Where every label is SUPPORTED or REFUTED, an abstention could never be right, so it is left out."""
    if any(one.wanted.label not in SIDES for one in outcomes):
        return outcomes
    return [one for one in outcomes if one.got.verdict not in (NOT_ENOUGH_INFO, DISPUTED)]


def calibration_error(judged: Collection[Outcome]) -> float | None:
    gaps = [abs(sum(one.confidence - one.right for one in group)) for group in by_confidence(judged)]
    return sum(gaps) / len(judged) if judged else None


def by_confidence(outcomes: Iterable[Outcome]) -> list[list[Outcome]]:
    groups = defaultdict(list)
    for one in outcomes:
        groups[min(int(one.confidence * BINS), BINS - 1)].append(one)
    return [groups[number] for number in sorted(groups)]


def _mean(values: Sequence[float]) -> float | None:
    return sum(values) / len(values) if values else None
