"""Move the judge's last step a little towards a small set of labels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from claimcourt.pipeline.results.measures import Outcome
from claimcourt.pipeline.training.judge import Heard, fit_premise_weights, premise_sample
from claimcourt.pipeline.training.regression import Sample
from claimcourt.provenance.record import MILLION
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, Parameters

_FOLDS = 5
_STIFFNESS = 5.0
_BESIDE_THE_POINT = 0.95 * MILLION
_REMINDER_WEIGHT = 0.3


def recalibrated(heard: Sequence[Heard], parameters: Parameters) -> Parameters:
    return {
        name: fit_premise_weights(list(_samples(heard, name, table)), table, _STIFFNESS)
        for name, table in parameters.items()
    }


def cross_validated(heard: Sequence[Heard], parameters: Parameters) -> list[Outcome]:
    """Each claim's verdict under a recalibration made without it."""
    outcomes: list[Outcome] = []
    for fold in range(_FOLDS):
        fitted = recalibrated([one for number, one in enumerate(heard) if number % _FOLDS != fold], parameters)
        outcomes += [one.outcome(fitted) for one in heard[fold::_FOLDS]]
    return outcomes


def _samples(heard: Sequence[Heard], name: str, table: Parameters) -> Iterator[Sample]:
    for one in heard:
        for premise in one.labelled_premises:
            if current.table_name(one.graph, premise) != name:
                continue
            weighed = current.weigh_exhibits(one.graph, premise, table)
            yield premise_sample(weighed, table, one.wanted.label, 1.0)
            # Labels that are all decisive must not teach the court to decide without evidence.
            if idle := [exhibit for exhibit in weighed if exhibit.scores[NOT_ENOUGH_INFO] >= _BESIDE_THE_POINT]:
                yield premise_sample(idle, table, NOT_ENOUGH_INFO, _REMINDER_WEIGHT)
