"""What the retrievers find for a query, one hit a document."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from claimcourt.corpora.documents import Passage
from claimcourt.corpora.places import described, place_at
from claimcourt.errors import InputError
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.run.resources import Resources
from claimcourt.retrievers.strategies import STRATEGIES, Finder, Found


@dataclass(frozen=True)
class Hit:
    """`text` is the part of the document, from `start` to `end`, that matched best."""

    doc_id: str
    score: float
    title: str
    source: str
    text: str
    start: int
    end: int
    place: str | None = None


def strategy(resources: Resources, retriever: str, k: int) -> Callable[[str], Found]:
    """A search function over the corpus as it is now."""
    if retriever not in STRATEGIES:
        raise InputError(f"There is no retriever {retriever!r}. Choose one of: {', '.join(STRATEGIES)}.")
    if k < 1:
        raise InputError("k should be 1 or more.")
    index, runtime = resources.index(), resources.runtime()
    finder = Finder(index, runtime, runtime)
    return lambda query: STRATEGIES[retriever](finder, Claim(query).statement("query"), k)


def hits(found: Found) -> list[Hit]:
    return [_hit(passage, score) for passage, score in found]


def _hit(passage: Passage, score: float) -> Hit:
    document, span = passage.document, (passage.text, passage.start, passage.end)
    place = described(place_at(document.places, passage.start)) or None
    return Hit(document.id, round(score, 6), document.title, document.source, *span, place)
