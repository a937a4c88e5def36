"""The figures seat: on claims about tables, and on the claims of the public sets that it may have a say in."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from courts import add_model_arguments, audited, batch_for
from public_sets import DEV_SETS, TRAIN_SETS, Row, arguments, opened, rows

from claimcourt.pipeline.figures.quantities import quantities
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.setup import set_up_court
from claimcourt.provenance import rulings
from claimcourt.provenance.graph import EvidenceGraph

FIGURE_SET = Path(__file__).parent / "figure_set"
PUBLIC_DOCUMENTS = ("word_tables.docx", "wiki_duck.html")


def with_and_without(resources: Resources, args: argparse.Namespace, claims: Sequence[Row]) -> list[tuple[str, str]]:
    """Each verdict, and the readers' own from the same record."""
    found = []
    for row, verdict in zip(claims, batch_for(resources, args).run(Claim(row["claim"]) for row in claims), strict=True):
        graph = audited(resources, str(verdict.verdict_id))
        found.append((verdict.verdict, _by_readers(graph)))
        if args.errors and verdict.verdict != row["label"]:
            print(f"  {row['label']} {found[-1]} {row['claim']}\n      {verdict.reason}", flush=True)
    return found


def _by_readers(graph: EvidenceGraph) -> str:
    header = graph["header"]
    header["ruling"] = header["ruling"]["parameters"].get("readers", header["ruling"])
    return str(rulings.rule(graph)["verdict"])


def on_tables(args: argparse.Namespace) -> None:
    resources = Resources(args.workspace, "figures")
    resources.ingest([FIGURE_SET / "documents", *(args.data / "documents" / name for name in PUBLIC_DOCUMENTS)])
    claims = rows(FIGURE_SET / ("train.jsonl" if args.train else "held-out.jsonl"))[: args.limit]
    columns = zip(*with_and_without(resources, args, claims), strict=True)
    for name, verdicts in zip(("with the seat", "readers alone"), columns, strict=True):
        pairs = Counter(zip((row["label"] for row in claims), verdicts, strict=True))
        right = sum(count for (label, verdict), count in pairs.items() if label == verdict)
        print(f"{name}: {right} of {len(claims)} right; by label and verdict: {dict(sorted(pairs.items()))}")


def _has_a_say(resources: Resources, args: argparse.Namespace, row: Row) -> bool:
    """On the opening exhibits, which spares a debate on the others."""
    entries = Batch(resources, set_up_court(resources, args.effort, debate=False)).hear(Claim(row["claim"]))
    return any(entry["kind"] == "reckoning" for entry in entries)


def on_public_sets(args: argparse.Namespace) -> None:
    """They have no tables, so only a claim with a quantity can get another verdict."""
    for name in args.sets or (TRAIN_SETS if args.train else DEV_SETS):
        every = rows(args.data / name / ("train.jsonl" if args.train else "dev.jsonl"))
        claims = [row for row in every if quantities(row["claim"])][: args.limit]
        resources, count = opened(args.data, args.workspace, name), len(claims)
        claims = [row for row in claims if _has_a_say(resources, args, row)]
        found = with_and_without(resources, args, claims)
        changed = [(row["label"], *pair) for row, pair in zip(claims, found, strict=True) if len(set(pair)) > 1]
        gained, lost = (sum(one[0] == one[place] for one in changed) for place in (1, 2))
        counted = f"{count} of {len(every)} have a quantity, and {len(claims)} get a sum"
        print(f"{name}: {counted}; {len(changed)} change, +{gained} -{lost}", flush=True)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="+", choices=("tables", "public"))
    parser.add_argument("--sets", nargs="+", choices=DEV_SETS)
    parser.add_argument("--train", action="store_true", help="use the claims that are open to tuning")
    parser.add_argument("--errors", action="store_true", help="print each wrong verdict")
    add_model_arguments(parser)
    args = parser.parse_args()
    for part in args.parts:
        {"tables": on_tables, "public": on_public_sets}[part](args)


if __name__ == "__main__":
    main()
