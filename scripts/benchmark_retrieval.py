"""SciFact nDCG@10 for the ranked retrievers, and two-hop recall on HotpotQA."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from statistics import fmean

from public_sets import arguments, opened, rows

from claimcourt import Workspace


def ndcg(found: Sequence[str], relevant: Collection[str]) -> float:
    gain = sum(1 / math.log2(place + 2) for place, doc_id in enumerate(found) if doc_id in relevant)
    return gain / sum(1 / math.log2(place + 2) for place in range(min(len(relevant), 10)))


def main() -> None:
    args = arguments(__doc__).parse_args()

    def search(corpus: str, query: str, k: int, retriever: str) -> list[str]:
        return [hit.doc_id for hit in workspaces[corpus].search(query, k, retriever=retriever)]

    workspaces = {}
    for name in ("scifact", "hotpotqa"):
        opened(args.data, args.workspace, name).close()
        workspaces[name] = Workspace(args.workspace, corpus=name)

    claims = rows(args.data / "scifact" / "dev.jsonl")
    for retriever in ("hybrid", "pro"):
        score = fmean(ndcg(search("scifact", row["claim"], 10, retriever), row["relevant"]) for row in claims)
        print(f"SciFact nDCG@10, {retriever}: {score:.3f}", flush=True)

    questions = rows(args.data / "hotpotqa" / "questions.jsonl")
    for most in (2, 3, 4):
        loops = [search("hotpotqa", row["question"], most, "progressive") for row in questions]
        once = [search("hotpotqa", q["question"], len(f), "hybrid") for q, f in zip(questions, loops, strict=True)]
        both = [
            fmean(set(q["relevant"]) <= set(f) for q, f in zip(questions, way, strict=True)) for way in (loops, once)
        ]
        print(
            f"HotpotQA, both pages in {fmean(map(len, loops)):.1f}: progressive {both[0]:.2f}, one search {both[1]:.2f}"
        )


if __name__ == "__main__":
    main()
