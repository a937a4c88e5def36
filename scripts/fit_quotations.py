"""Fit the `MERITS` by which a verdict's quotation is chosen, on the labelled sentences of held-out train rows."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from benchmark_why import QUOTED_SETS, documents_of, labelled_quotes, overlaps, quoted_rows
from public_sets import TRAIN_SETS, arguments, without_corpus
from scipy.optimize import minimize
from scipy.special import logsumexp

from claimcourt.corpora.documents import Document
from claimcourt.pipeline.court.extracts import MERITS, MOST_READ_ALONE, by_promise, merits
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.provenance.verdicts import SIDES
from claimcourt.retrievers.pool import Pool
from claimcourt.retrievers.progressive import Inquiry
from claimcourt.retrievers.sentences import reading_text

Choice = tuple[np.ndarray, np.ndarray]  # each sentence's merits, and whether it was labelled
_STIFFNESS = 0.3


def choices(data: Path, name: str, limit: int, runtime: Runtime) -> Iterator[Choice]:
    """Among the sentences of the labelled document that the court would read alone."""
    documents = documents_of(data, name) if name in TRAIN_SETS else {}
    for row in quoted_rows(data, name, "train")[:limit]:
        document = documents[row["evidence"][0]["doc_id"]] if documents else Document("context", row["context"])
        for excerpt in Inquiry(row["claim"], Pool([document], runtime), runtime, runtime).open("pro", 1):
            spans = by_promise(row["claim"], excerpt, [*excerpt.spans, *excerpt.narrow_window])[:MOST_READ_ALONE]
            read = runtime.read("base", True, row["claim"], [reading_text(document, [one]) for one in spans])
            chances = [one[SIDES.index(row["label"])] for one in read]
            found = merits(row["claim"], excerpt, spans, chances, runtime)
            texts = (document.text[slice(*one)] for one in spans)
            right = [any(overlaps(text, quote, document.text) for quote in labelled_quotes(row)) for text in texts]
            yield np.array([[one[merit] for merit in MERITS] for one in found]), np.array(right)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--limit", type=int, default=34, help="rows of each set")
    args = parser.parse_args()
    runtime = without_corpus(args.workspace).runtime()
    by_set = {name: list(choices(args.data, name, args.limit, runtime)) for name in QUOTED_SETS}
    usable = [(features, right) for own in by_set.values() for features, right in own if right.any()]

    def loss(weights: np.ndarray) -> float:
        misfit = sum(logsumexp(one @ weights) - logsumexp(one[right] @ weights) for one, right in usable)
        return float(misfit + _STIFFNESS * weights @ weights / 2)

    fitted = minimize(loss, np.zeros(len(MERITS))).x
    print("MERITS =", {name: round(float(weight), 2) for name, weight in zip(MERITS, fitted, strict=True)})
    for name, own in by_set.items():
        now, then = (sum(right[(one @ w).argmax()] for one, right in own) for w in (list(MERITS.values()), fitted))
        print(f"{name}: of {len(own)}, {sum(right.any() for _, right in own)} in reach, {now} now, {then} refitted")


if __name__ == "__main__":
    main()
