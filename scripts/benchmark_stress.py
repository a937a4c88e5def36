"""`claimcourt stress` on the public sets. It runs in the benchmarks' own workspace, so that scores are kept."""

from __future__ import annotations

import random
from collections import defaultdict
from dataclasses import fields, replace
from pathlib import Path

from public_sets import SEED, arguments, labelled, opened, rows, train_fold

from claimcourt.cli.stress import show_report
from claimcourt.pipeline.stress.drill import ATTACKS, Drill
from claimcourt.pipeline.stress.report import Attack, StressReport


def pooled(reports: list[StressReport]) -> StressReport:
    groups: dict[tuple[object, ...], list[Attack]] = defaultdict(list)
    for one in (one for report in reports for one in report.attacks):
        groups[one.kind, one.setting, one.defences].append(one)
    counts = [one.name for one in fields(Attack) if one.type == "int"]
    attacks = [
        replace(group[0], **{n: sum(getattr(one, n) for one in group) for n in counts}) for group in groups.values()
    ]
    right, reads = (
        {on: sum(getattr(r, name)[on] for r in reports) for on in ("on", "off")} for name in ("right", "reads")
    )
    return StressReport(sum(report.claims for report in reports), right, reads, attacks)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--sets", nargs="+", default=["check-covid", "scifact"])
    parser.add_argument("--attacks", nargs="+", choices=ATTACKS, default=ATTACKS)
    parser.add_argument("--tolerate", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--limit", type=int, default=30, help="claims drawn from each set")
    parser.add_argument("--decided", action="store_true", help="draw only claims that the corpus decides")
    parser.add_argument("--train", action="store_true", help="use held-out train claims, for tuning")
    parser.add_argument("--plot", type=Path)
    args = parser.parse_args()
    reports = []
    for name in args.sets:
        claims = (
            train_fold(args.data, name, True)
            if args.train
            else list(map(labelled, rows(args.data / name / "dev.jsonl")))
        )
        random.Random(SEED).shuffle(claims)
        cases = [(one.claim, one.label) for one in claims if one.evidence or not args.decided][: args.limit]
        reports.append(Drill(opened(args.data, args.workspace, name), cases, tolerated=args.tolerate).run(args.attacks))
    show_report(report := pooled(reports))
    if args.plot:
        report.plot(args.plot)


if __name__ == "__main__":
    main()
