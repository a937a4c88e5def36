"""The figures seat: on the project's own claims about tables, and on plain look-ups in a long filing."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from courts import add_model_arguments, audited, batch_for
from public_sets import Row, arguments, rows
from rebuilt_filing import rebuilt

from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.run.resources import Resources

FIGURE_SET = Path(__file__).parent / "figure_set"
PUBLIC_DOCUMENTS = ("word_tables.docx", "wiki_duck.html")
LOOK_UPS = 60


def measure(resources: Resources, args: argparse.Namespace, claims: Sequence[Row]) -> None:
    pairs = Counter[tuple[str, str]]()
    for row, verdict in zip(claims, batch_for(resources, args).run(Claim(row["claim"]) for row in claims), strict=True):
        audited(resources, str(verdict.verdict_id))
        pairs[row["label"], verdict.verdict] += 1
        if args.errors and verdict.verdict != row["label"]:
            print(f"  {row['label']} {verdict.verdict} {row['claim']}\n      {verdict.reason}", flush=True)
    right = sum(count for (label, verdict), count in pairs.items() if label == verdict)
    print(f"{right} of {len(claims)} right; by label and verdict: {dict(sorted(pairs.items()))}", flush=True)


def on_tables(args: argparse.Namespace) -> None:
    resources = Resources(args.workspace, "figures")
    resources.ingest([FIGURE_SET / "documents", *(args.data / "documents" / name for name in PUBLIC_DOCUMENTS)])
    measure(resources, args, rows(FIGURE_SET / ("train.jsonl" if args.train else "held-out.jsonl"))[: args.limit])


def on_a_filing(args: argparse.Namespace) -> None:
    page, claims = rebuilt(rows(args.data / "findver" / "dev.jsonl"), args.limit or LOOK_UPS)
    resources = Resources(args.workspace, "filing")
    (path := args.workspace / "filing.html").write_text(page, "utf-8")
    resources.ingest([path])
    measure(resources, args, claims)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="+", choices=("tables", "filing"))
    parser.add_argument("--train", action="store_true", help="use the claims that are open to tuning")
    parser.add_argument("--errors", action="store_true", help="print each wrong verdict")
    add_model_arguments(parser)
    args = parser.parse_args()
    for part in args.parts:
        {"tables": on_tables, "filing": on_a_filing}[part](args)


if __name__ == "__main__":
    main()
