"""Fit a workspace to its user's own labelled claims, and keep the result only if unseen claims improve."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from claimcourt.corpora.documents import sha256
from claimcourt.errors import InputError
from claimcourt.pipeline.court.rules import rules_for
from claimcourt.pipeline.inputs.claims import LabelledClaim
from claimcourt.pipeline.models.calibration import Calibration
from claimcourt.pipeline.results.measures import figures
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.setup import court_of
from claimcourt.pipeline.training.examples import make_examples
from claimcourt.pipeline.training.judge import Heard
from claimcourt.pipeline.training.lora import RECIPES, train_adapter
from claimcourt.pipeline.training.recalibration import cross_validated, recalibrated

FEWEST_LABELS = 40
FEWEST_OF_A_SECOND_LABEL = 5
LABELS_FOR_AN_ADAPTER = 200
_HELD_OUT_FROM_ADAPTER = 1 / 3
_ADAPTER_PACE = 0.5  # of the first training's learning rate, because it starts from a trained adapter


@dataclass(frozen=True)
class TuningReport:
    """`before` and `after` are measured on `held_out` claims, each judged by weights that never saw its label."""

    kept: bool
    method: str
    labels: int
    held_out: int
    before: dict[str, float]
    after: dict[str, float]


def tune(resources: Resources, rows: Sequence[LabelledClaim], progress: Callable[[], None]) -> TuningReport:
    rows = _usable(rows)
    if resources.config.readers == "published":
        raise InputError('config.toml has readers = "published", under which a tuning is not used. Remove that line.')
    teaching, held_out = _split(rows)
    current = resources.calibration()
    _usual_court(resources, current).require_evidence_for(row.claim for row in rows)
    with resources.tunings.candidate(resources.tuning()) as candidate:
        heard = _hear(resources, current, held_out, progress)
        before = figures([one.outcome(current.ruling["parameters"]) for one in heard])
        method, after = "recalibration", figures(cross_validated(heard, current.ruling["parameters"]))
        if teaching:
            adapted = _with_new_adapter(resources, current, teaching, candidate.with_name("adapter"))
            reheard = _hear(resources, adapted, held_out, progress)
            with_adapter = figures(cross_validated(reheard, current.ruling["parameters"]))
            if with_adapter["brier"] < after["brier"]:
                method, after, heard = "adapter", with_adapter, reheard
                resources.tunings.put_adapter(candidate, "base", adapted.adapters["base"])
        kept = after["brier"] < before["brier"] and after["accuracy"] >= before["accuracy"]
        if kept:
            ruling = {**current.ruling, "parameters": recalibrated(heard, current.ruling["parameters"])}
            replace(current, ruling=ruling).save(candidate)
            resources.tunings.adopt(candidate)
    return TuningReport(kept, method, len(rows), len(held_out), before, after)


def _usable(rows: Sequence[LabelledClaim]) -> list[LabelledClaim]:
    """Without repeats, which would be learned from and tested on at once, and in an order of their own."""
    distinct: dict[str, LabelledClaim] = {}
    for row in rows:
        try:
            key = sha256(repr((row.claim.statement(), row.claim.context, row.claim.filters())))
        except InputError as error:
            raise InputError(f"Claim {row.claim.id}: {error}") from error
        if (first := distinct.setdefault(key, row)).label != row.label:
            raise InputError(f"Claims {first.claim.id} and {row.claim.id} are the same but differ in label. Keep one.")
    if len(distinct) < FEWEST_LABELS:
        raise InputError(
            f"Tuning needs {FEWEST_LABELS} different claims or more, and there are {len(distinct)}. Add some."
        )
    counts = Counter(row.label for row in distinct.values()).most_common()
    if len(counts) < 2 or counts[1][1] < FEWEST_OF_A_SECOND_LABEL:
        raise InputError(
            f"{counts[0][1]} of the {len(distinct)} claims are labelled {counts[0][0]}, and one class teaches nothing. "
            f"Tuning needs {FEWEST_OF_A_SECOND_LABEL} or more with a second label."
        )
    return [distinct[key] for key in sorted(distinct)]


def _split(rows: Sequence[LabelledClaim]) -> tuple[list[LabelledClaim], list[LabelledClaim]]:
    """Claims to train an adapter on, and the rest. Those that one document decides stay together."""
    groups: dict[object, list[LabelledClaim]] = {}
    for number, row in enumerate(rows):
        groups.setdefault(row.evidence[0].doc_id if row.evidence else number, []).append(row)
    teaching: list[LabelledClaim] = []
    held_out: list[LabelledClaim] = []
    for group in groups.values():
        enough = len(rows) >= LABELS_FOR_AN_ADAPTER and len(held_out) >= _HELD_OUT_FROM_ADAPTER * len(rows)
        (teaching if enough else held_out).extend(group)
    return teaching, held_out


def _usual_court(resources: Resources, calibration: Calibration) -> Batch:
    """Whoever `config.toml` seats, it is the usual court's weights that every ruling builds on."""
    return Batch(resources, court_of(resources, rules_for(resources.config.effort), calibration))


def _hear(
    resources: Resources, calibration: Calibration, rows: Sequence[LabelledClaim], progress: Callable[[], None]
) -> list[Heard]:
    batch = _usual_court(resources, calibration)
    heard = []
    for row in rows:
        heard.append(Heard(row, batch.hear(row.claim)))
        progress()
    return heard


def _with_new_adapter(
    resources: Resources, current: Calibration, rows: Sequence[LabelledClaim], out: Path
) -> Calibration:
    rng = random.Random(0)
    scope = _usual_court(resources, current).scope
    examples = make_examples(rows, lambda claim: scope.indexes(claim)[None], resources.runtime(), rng)
    rng.shuffle(examples)
    first = RECIPES["base" if current.profile == "english" else current.profile]
    recipe = replace(first, learning_rate=_ADAPTER_PACE * first.learning_rate)
    train_adapter(recipe, examples, out, seed=0, start_from=current.adapters["base"])
    return replace(current, adapters={**current.adapters, "base": out})
