"""Fit the shipped judge and gate on the quarter of each train split that the adapters never saw."""

from __future__ import annotations

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from built_cases import Case, judge_cases
from public_sets import TRAIN_SETS, arguments, opened

from claimcourt.pipeline.court.gate import chance_of_change, gate_features
from claimcourt.pipeline.court.rules import Rules, rules_for, undebated
from claimcourt.pipeline.models.calibration import SHIPPED, Calibration
from claimcourt.pipeline.models.hub import READERS
from claimcourt.pipeline.results.measures import Outcome, figures
from claimcourt.pipeline.run.setup import court_of
from claimcourt.pipeline.training.judge import Heard, fit_exhibit_weights, fit_premise_weights, premise_samples
from claimcourt.pipeline.training.regression import Sample, fit
from claimcourt.provenance.record import millionths
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import DISPUTED, SIDES, Parameters

log = logging.getLogger("claimcourt.fit")

# Built cases count for less: what is left after a removal often still decides the claim.
CASE_WEIGHTS = {"labelled": 1.0, "removed": 0.4, "silenced": 0.4, "conflict": 0.75}
EXHIBIT_STIFFNESS = 15.0
PREMISE_STIFFNESS = 8.0
STANDARD = rules_for("standard")
UNGATED = replace(STANDARD, debate_from=0.0, full_debate_from=0.0)


def starting_table() -> dict[str, Any]:
    """Trust the readers, the large one most, and let the strongest exhibit decide. Fitting is pulled towards this."""
    exhibit: dict[str, dict[str, float]] = {"bias": dict.fromkeys(SIDES, -0.5)}
    premise: dict[str, dict[str, float]] = {"bias": {DISPUTED: -3.0}, "conflict": {DISPUTED: 6.0}}
    shares = {"first": 0.8, "scholar/excerpt": 0.45, "scholar/context": 0.1, "sceptic/context": 0.05}
    for side in SIDES:
        exhibit |= {f"{reading}:{side}": {side: share} for reading, share in shares.items()}
        premise[f"odds:{side}"] = {side: 1.0, DISPUTED: 0.5}

    def stored(weights: dict[str, dict[str, float]]) -> dict[str, dict[str, int]]:
        return {name: {outcome: millionths(value) for outcome, value in row.items()} for name, row in weights.items()}

    return {
        "exhibit": stored(exhibit),
        "premise": stored(premise),
        "cite": millionths(0.6),
        "credible": millionths(0.3),
    }


@dataclass(frozen=True)
class Tried:
    """One case, heard both ways."""

    case: Case
    undebated: Heard
    debated: Heard


def hear(cases: Sequence[Case], calibration: Calibration, rules: Rules) -> list[Heard]:
    courts = {resources: court_of(resources, rules, calibration) for resources in {case.resources for case in cases}}
    heard = []
    for case in cases:
        heard.append(replace(case.hear(courts[case.resources]), weight=CASE_WEIGHTS[case.kind]))
        if len(heard) % 100 == 0:
            log.info("Heard %d of %d", len(heard), len(cases))
    return heard


def try_both_ways(cases: Sequence[Case], calibration: Calibration) -> list[Tried]:
    debated = hear(cases, calibration, UNGATED)
    return list(map(Tried, cases, hear(cases, calibration, undebated(STANDARD)), debated))


def fit_table(heard: Sequence[Heard]) -> dict[str, Any]:
    table = starting_table()
    table["exhibit"] = fit_exhibit_weights(heard, table["exhibit"], EXHIBIT_STIFFNESS)
    return fit_premise_weights(list(premise_samples(heard, table)), table, PREMISE_STIFFNESS)


def fit_parameters(tried: Sequence[Tried]) -> Parameters:
    return {
        "undebated": fit_table([one.undebated for one in tried]),
        "debated": fit_table([one.debated for one in tried]),
    }


def opening_features(heard: Heard, parameters: Parameters) -> dict[str, float]:
    premise = heard.graph.all("premise")[0]
    return gate_features(current.rule_premise(heard.graph, premise, parameters), heard.graph.exhibits(premise))


def fit_gate(tried: Sequence[Tried], parameters: Parameters) -> dict[str, int]:
    samples = []
    for one in tried:
        if len(one.debated.graph.all("premise")) == 1:
            changed = one.debated.outcome(parameters).got.verdict != one.undebated.outcome(parameters).got.verdict
            target = {"changes" if changed else "stays": 1.0}
            samples.append(Sample(opening_features(one.undebated, parameters), target, ("changes", "stays")))
    weights = fit(samples, ("changes", "stays"), {}, 1.0)
    return {name: row["changes"] - row["stays"] for name, row in weights.items()}


def gated(one: Tried, parameters: Parameters, gate: dict[str, int], threshold: float) -> Outcome:
    debate = chance_of_change(opening_features(one.undebated, parameters), gate) >= threshold
    return (one.debated if debate else one.undebated).outcome(parameters)


def leave_each_domain_out(tried: Sequence[Tried]) -> None:
    for name in TRAIN_SETS:
        others = [one for one in tried if one.case.resources.corpus_name != name]
        parameters = fit_parameters(others)
        gate = fit_gate(others, parameters)
        for kind in CASE_WEIGHTS:
            own = [one for one in tried if (one.case.resources.corpus_name, one.case.kind) == (name, kind)]
            for way, threshold in (("no debate", math.inf), ("gated", STANDARD.debate_from), ("ungated", 0.0)):
                found = figures([gated(one, parameters, gate, threshold) for one in own])
                shown = {
                    m: round(v, 3) for m, v in found.items() if kind == "labelled" or m in ("accuracy", "coverage")
                }
                print(f"{name} {kind} ({len(own)}), {way}: {shown}")


def starting_calibration() -> Calibration:
    parameters = {"undebated": starting_table(), "debated": starting_table()}
    return Calibration({"version": 1, "parameters": parameters}, {}, {name: SHIPPED / name for name in READERS})


def all_cases(data: Path, workspace: Path) -> list[Case]:
    return [case for name in TRAIN_SETS for case in judge_cases(data, opened(data, workspace, name))]


def main() -> None:
    args = arguments(__doc__).parse_args()
    calibration = starting_calibration()
    tried = try_both_ways(all_cases(args.data, args.workspace), calibration)
    parameters = fit_parameters(tried)
    replace(calibration, ruling={"version": 1, "parameters": parameters}, gate=fit_gate(tried, parameters)).save(
        SHIPPED
    )
    leave_each_domain_out(tried)


if __name__ == "__main__":
    main()
