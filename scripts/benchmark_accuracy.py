"""Accuracy on the dev sets, and what each part of the court adds. Scores are cached, so reruns are quick."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from built_cases import Case, evidence_removed, heard
from public_sets import DEV_SETS, SEED, arguments, labelled, opened, rows

from claimcourt.corpora.documents import Document
from claimcourt.outputs import json_line
from claimcourt.pipeline.court.rules import rules_for, undebated
from claimcourt.pipeline.models.calibration import Calibration
from claimcourt.pipeline.results.measures import Outcome, calibration_error, figures, judged_for_calibration
from claimcourt.pipeline.run.resources import Resources
from claimcourt.provenance.verdicts import SIDES, SUPPORTED

STANDARD = replace(rules_for("standard"), figures=True)
VARIANTS = {
    "standard": STANDARD,
    "no-debate": undebated(STANDARD),
    "fast": replace(rules_for("fast"), figures=True),
    "thorough": replace(rules_for("thorough"), figures=True),
    "no-contra": replace(STANDARD, contra=False),
    "no-later-rounds": replace(STANDARD, rounds=1),
    "no-rotation": replace(STANDARD, rotation=False),
    "no-challenges": replace(STANDARD, challenges=False),
    "no-joint": replace(STANDARD, joint=False),
    "no-gate": replace(STANDARD, debate_from=0.0, full_debate_from=0.0),
    "no-defences": replace(STANDARD, defences=False),
    "no-adapters": STANDARD,
}
RESAMPLES = 2000


def run(cases: Sequence[Case], variant: str) -> list[Outcome]:
    calibration = Calibration.published() if variant == "no-adapters" else Calibration.shipped()
    return [one.outcome(calibration.ruling["parameters"]) for one in heard(cases, VARIANTS[variant], calibration)]


def report(title: str, outcomes: Sequence[Outcome], **more: float) -> None:
    found = figures(outcomes) | {"reads": fmean(one.got.cost.reads for one in outcomes)} | more
    print(
        f"{title} ({len(outcomes)}):", *(f"{name} {value:.3f}" for name, value in found.items()), sep="  ", flush=True
    )


def check_quotations(resources: Resources, outcomes: Sequence[Outcome]) -> None:
    exact = [
        resources.index().document(evidence.doc_id).text[quote.start : quote.end] == quote.text
        for one in outcomes
        for evidence in one.got.evidence
        for quote in evidence.quotes
    ]
    quoted = [any(e.quotes for e in one.got.evidence) for one in outcomes if one.got.verdict in SIDES]
    print(f"  quotations exact {sum(exact)}/{len(exact)}, decisive verdicts with one {sum(quoted)}/{len(quoted)}")


def check_echoes(resources: Resources, outcomes: Sequence[Outcome]) -> None:
    """Each true claim that passed is heard again beside one more source, which repeats it word for word."""
    passed = [one.wanted for one in outcomes if one.right and one.wanted.label == SUPPORTED]
    echoes = {f"echo-{number}": one for number, one in enumerate(passed)}
    resources.ingest([Document(name, one.claim.text) for name, one in echoes.items()])
    try:
        cases = [Case(resources, "echoed", one, without=frozenset(echoes) - {name}) for name, one in echoes.items()]
        print(f"  still SUPPORTED beside an echo: {sum(one.right for one in run(cases, 'standard'))}/{len(cases)}")
    finally:
        resources.corpus().remove(echoes)


def unseen_documents(data: Path, outcomes: Sequence[Outcome]) -> list[Outcome]:
    seen = {one["doc_id"] for row in rows(data / "scifact" / "train.jsonl") for one in row["evidence"]}
    return [o for o in outcomes if o.wanted.evidence and not seen & {gold.doc_id for gold in o.wanted.evidence}]


def paired_gain(ours: Sequence[Outcome], theirs: Sequence[Outcome]) -> str:
    gains = [100 * (a.right - b.right) for a, b in zip(ours, theirs, strict=True)]
    rng = random.Random(SEED)
    means = sorted(fmean(rng.choices(gains, k=len(gains))) for _ in range(RESAMPLES))
    return f"{fmean(gains):+.1f} points ({means[RESAMPLES // 40]:+.1f} to {means[-RESAMPLES // 40]:+.1f})"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="+", choices=DEV_SETS, default=DEV_SETS)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=["standard", "no-debate"])
    parser.add_argument("--limit", type=int, help="the first N claims of each set")
    parser.add_argument("--removed", action="store_true", help="take each claim's deciding documents away")
    parser.add_argument(
        "--echoed", action="store_true", help="hear true claims again beside a source that repeats them"
    )
    args = parser.parse_args()
    pooled: dict[str, list[Outcome]] = {}
    for variant in args.variants:
        pooled[variant], judged = [], []
        for name in args.sets:
            resources = opened(args.data, args.workspace, name)
            claims = [labelled(row) for row in rows(args.data / name / "dev.jsonl")[: args.limit]]
            cases = [Case(resources, "labelled", one) for one in claims]
            if args.removed:
                cases = [evidence_removed(resources, one) for one in claims if one.evidence]
            outcomes = run(cases, variant)
            report(f"{variant}, {name}", outcomes)
            if variant == "standard" and not args.removed:
                check_quotations(resources, outcomes)
                if args.echoed:
                    check_echoes(resources, outcomes)
                (args.workspace / f"{name}.jsonl").write_text("".join(json_line(one.got) for one in outcomes))
                if name == "scifact":
                    report("  decided by no train document", unseen_documents(args.data, outcomes))
            pooled[variant] += outcomes
            judged += judged_for_calibration(outcomes)
        report(f"{variant}, pooled", pooled[variant], ece=calibration_error(judged) or 0.0)
        if variant != args.variants[0]:
            print(f"  {args.variants[0]} gains", paired_gain(pooled[args.variants[0]], pooled[variant]))


if __name__ == "__main__":
    main()
