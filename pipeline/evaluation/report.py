"""Verify labelled claims, and report how the verdicts compare with the labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from claimcourt.pipeline.inputs.claims import LabelledClaim
from claimcourt.pipeline.results.measures import MEASURES, Outcome, figures, interval
from claimcourt.pipeline.results.verdicts import ERROR
from claimcourt.pipeline.run.batch import Batch
from claimcourt.provenance.verdicts import SIDES, VERDICTS

_WORST = 10


@dataclass(frozen=True)
class Estimate:
    """A measure with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Mistake:
    id: str
    claim: str
    label: str
    verdict: str
    confidence: float
    reason: str
    verdict_id: str | None


@dataclass(frozen=True)
class Evaluation:
    """`confusion[label][verdict]` counts claims. `worst` puts wrong decisive verdicts first, the surest on top."""

    claims: int
    measures: dict[str, Estimate]
    confusion: dict[str, dict[str, int]]
    worst: list[Mistake]
    failures: list[str]
    _outcomes: Sequence[Outcome] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "claims": self.claims,
            "measures": {name: asdict(estimate) for name, estimate in self.measures.items()},
            "confusion": self.confusion,
            "worst": [asdict(mistake) for mistake in self.worst],
            "failures": self.failures,
        }

    def plot(self, folder: str | Path) -> list[Path]:
        """Write reliability.png and precision-coverage.png, and return their paths."""
        from claimcourt.pipeline.evaluation.plots import write_plots

        return write_plots(self._outcomes, Path(folder))


def evaluate(batch: Batch, rows: Sequence[LabelledClaim], progress: Callable[[], None]) -> Evaluation:
    outcomes = []
    for row, verdict in zip(rows, batch.run(row.claim for row in rows), strict=True):
        outcomes.append(Outcome(row, verdict))
        progress()
    return summarise(outcomes)


def summarise(outcomes: Sequence[Outcome]) -> Evaluation:
    measures = {name: Estimate(value, *interval(MEASURES[name], outcomes)) for name, value in figures(outcomes).items()}
    failures = [f"Claim {one.got.id}: {one.got.error}" for one in outcomes if one.got.error]
    counts = Counter((one.wanted.label, one.got.verdict) for one in outcomes)
    columns = (*VERDICTS, ERROR) if failures else VERDICTS
    labels = [label for label in VERDICTS if any(one.wanted.label == label for one in outcomes)]
    confusion = {label: {verdict: counts[label, verdict] for verdict in columns} for label in labels}
    wrong = sorted((o for o in outcomes if not o.right), key=lambda o: (o.got.verdict not in SIDES, -o.got.confidence))
    return Evaluation(len(outcomes), measures, confusion, [_mistake(one) for one in wrong[:_WORST]], failures, outcomes)


def _mistake(outcome: Outcome) -> Mistake:
    got = outcome.got
    return Mistake(got.id, got.claim, outcome.wanted.label, got.verdict, got.confidence, got.reason, got.verdict_id)
