"""Fit the shipped judge and gate on the quarter of each train split that the adapters never saw."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from built_cases import Case, context_cases, heard, in_two_sources, judge_cases
from public_sets import CONTEXT_SETS, TRAIN_SETS, arguments, opened, support_figures, without_corpus

from claimcourt.pipeline.court.gate import chance_of_change, gate_features
from claimcourt.pipeline.court.rules import Rules, rules_for, undebated
from claimcourt.pipeline.models.calibration import SHIPPED, Calibration, newest_edition, shipped_adapters
from claimcourt.pipeline.models.hub import PROFILES
from claimcourt.pipeline.results.measures import Outcome, figures
from claimcourt.pipeline.training.judge import Heard, fit_exhibit_weights, fit_premise_weights, premise_samples
from claimcourt.pipeline.training.regression import Sample, fit
from claimcourt.provenance.record import MILLION, millionths
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import DISPUTED, REFUTED, SIDES, SUPPORTED, Parameters

# Built cases count for less: what is left after a removal often still decides the claim.
CASE_WEIGHTS = {"labelled": 1.0, "removed": 0.4, "silenced": 0.4, "conflict": 1.0, "halved": 0.3}
EXHIBIT_STIFFNESS = 200.0  # looser, it fits the quirks of each set, and does no better on held-out folds
PREMISE_STIFFNESS = 8.0
JOINT, JOINT_STIFFNESS = {"slope": millionths(0.8), "bias": millionths(-0.5)}, 40.0
# On held-out folds, a lower bar passes more false claims, and a higher one costs accuracy on corpora.
ENOUGH = {SUPPORTED: millionths(0.6), REFUTED: millionths(0.5)}
STANDARD = rules_for("standard")
UNGATED = replace(STANDARD, debate_from=0.0, full_debate_from=0.0)


def starting_table() -> dict[str, Any]:
    """Trust the readers, the large one most, and let the strongest exhibit decide. Fitting is pulled towards this."""
    exhibit: dict[str, dict[str, float]] = {"bias": dict.fromkeys(SIDES, -0.5)}
    premise: dict[str, dict[str, float]] = {"bias": {DISPUTED: -3.0}, "conflict": {DISPUTED: 6.0}}
    shares = {"first": 1.0, "scholar/window": 0.7, "scholar/context": 0.1, "sceptic/context": 0.05}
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


def try_both_ways(cases: Sequence[Case], calibration: Calibration) -> list[Tried]:
    def weighted(rules: Rules) -> list[Heard]:
        pairs = zip(cases, heard(cases, rules, calibration), strict=True)
        return [replace(one, weight=CASE_WEIGHTS[case.kind]) for case, one in pairs]

    debated = weighted(UNGATED)
    return list(map(Tried, cases, weighted(undebated(STANDARD)), debated))


def fit_table(hearings: Sequence[Heard]) -> dict[str, Any]:
    table = starting_table()
    table["exhibit"] = fit_exhibit_weights(hearings, table["exhibit"], EXHIBIT_STIFFNESS)
    return fit_premise_weights(list(premise_samples(hearings, table)), table, PREMISE_STIFFNESS)


def fit_parameters(tried: Sequence[Tried]) -> Parameters:
    return {
        "undebated": fit_table([one.undebated for one in tried]),
        "debated": fit_table([one.debated for one in tried]),
    }


def opening_features(one: Heard, parameters: Parameters) -> dict[str, float]:
    premise = one.graph.all("premise")[0]
    return gate_features(current.rule_premise(one.graph, premise, parameters), one.graph.exhibits(premise))


def fit_gate(tried: Sequence[Tried], parameters: Parameters) -> dict[str, int]:
    samples = []
    for one in tried:
        if len(one.debated.graph.all("premise")) == 1:
            changed = one.debated.outcome(parameters).got.verdict != one.undebated.outcome(parameters).got.verdict
            target = {"changes" if changed else "stays": 1.0}
            samples.append(Sample(opening_features(one.undebated, parameters), target, ("changes", "stays")))
    weights = fit(samples, ("changes", "stays"), {}, 1.0)
    return {name: row["changes"] - row["stays"] for name, row in weights.items()}


def fit_joint(tried: Sequence[Tried]) -> dict[str, int]:
    samples = [
        Sample(
            {
                "bias": 1.0,
                "slope": math.log((joint["scores"][SUPPORTED] + 500) / (MILLION - joint["scores"][SUPPORTED] + 500)),
            },
            {"holds" if one.debated.wanted.label == SUPPORTED else "fails": 1.0},
            ("holds", "fails"),
        )
        for one in tried
        if one.debated.labelled_premises and one.case.kind != "removed"
        for joint in one.debated.graph.standing("joint")
    ]
    weights = fit(
        samples, ("holds", "fails"), {name: {"holds": value} for name, value in JOINT.items()}, JOINT_STIFFNESS
    )
    return {name: row["holds"] - row.get("fails", 0) for name, row in weights.items()}


def fitted(tried: Sequence[Tried], start: Calibration) -> Calibration:
    parameters = fit_parameters(tried)
    ruling, bar = {"version": 1, "parameters": parameters}, {**start.bar, "joint": fit_joint(tried)}
    return replace(start, ruling=ruling, gate=fit_gate(tried, parameters), bar=bar)


def gated(one: Tried, calibration: Calibration, threshold: float) -> Outcome:
    parameters = calibration.ruling["parameters"]
    debate = chance_of_change(opening_features(one.undebated, parameters), calibration.gate) >= threshold
    return (one.debated if debate else one.undebated).outcome(parameters, calibration.bar)


def leave_each_domain_out(tried: Sequence[Tried], start: Calibration) -> None:
    names = dict.fromkeys(one.case.set_name for one in tried)
    for name in names if len(names) > 1 else ():
        calibration = fitted([one for one in tried if one.case.set_name != name], start)
        for kind in CASE_WEIGHTS:
            own = [one for one in tried if (one.case.set_name, one.case.kind) == (name, kind)]
            for way, threshold in (("no debate", math.inf), ("gated", STANDARD.debate_from)) if own else ():
                outcomes = [gated(one, calibration, threshold) for one in own]
                found = (
                    support_figures([(o.wanted.label, o.got.verdict) for o in outcomes])
                    if own[0].case.domain
                    else figures(outcomes)
                )
                print(f"{name} {kind} ({len(own)}), {way}:", *(f"{m} {value:.3f}" for m, value in found.items()))


def starting_calibration(profile: str) -> Calibration:
    ruling, edition = (
        {"version": 1, "parameters": {"undebated": starting_table(), "debated": starting_table()}},
        newest_edition(profile),
    )
    return Calibration(ruling, {}, shipped_adapters(edition), {"enough": ENOUGH, "joint": JOINT}, edition)


def all_cases(data: Path, workspace: Path, profile: str) -> list[Case]:
    bare = without_corpus(workspace, profile)
    if profile == "multilingual":
        return context_cases(data, bare, "citecheck", 160)
    return [
        *(case for name in CONTEXT_SETS for case in context_cases(data, bare, name, 90)),
        *map(in_two_sources, context_cases(data, bare, "cg2c", 40)),
        *(case for name in TRAIN_SETS for case in judge_cases(data, opened(data, workspace, name))),
    ]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--profile", choices=PROFILES, default="english")
    args = parser.parse_args()
    start = starting_calibration(args.profile)
    tried = try_both_ways(all_cases(args.data, args.workspace, args.profile), start)
    fitted(tried, start).save(SHIPPED / start.edition)
    leave_each_domain_out(tried, start)


if __name__ == "__main__":
    main()
