"""Each retriever as a ranked list of documents, for people and programs that search without verifying."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from claimcourt.corpora.documents import Passage
from claimcourt.corpora.embedding import Embedder
from claimcourt.corpora.index import Searchable
from claimcourt.retrievers.hybrid import hybrid_search
from claimcourt.retrievers.progressive import Inquiry
from claimcourt.retrievers.queries import side_queries
from claimcourt.retrievers.sentences import Ranker

Found = list[tuple[Passage, float]]

_RERANK_DEPTH = 10
_RERANK_WEIGHT = 0.03


@dataclass(frozen=True)
class Finder:
    index: Searchable
    embedder: Embedder
    ranker: Ranker

    def hybrid(self, query: str, k: int) -> Found:
        return [(match.passages[0], match.score) for match in hybrid_search(self.index, self.embedder, query, k)]

    def pro(self, claim: str, k: int) -> Found:
        """The claim as stated, with the reranker's second opinion on the best few."""
        found = self.hybrid(claim, max(k, _RERANK_DEPTH))
        head, tail = found[:_RERANK_DEPTH], found[_RERANK_DEPTH:]
        odds = self.ranker.rank(claim, [passage.titled_text for passage, _ in head])
        # Measured up from the worst, so that no reranked document falls behind those that weren't.
        head = [(p, score + _RERANK_WEIGHT * (o - min(odds))) for (p, score), o in zip(head, odds, strict=True)]
        return _best_per_document(head + tail, k)

    def contra(self, claim: str, k: int) -> Found:
        return _best_per_document([one for query in side_queries(claim, "contra") for one in self.hybrid(query, k)], k)

    def progressive(self, claim: str, k: int) -> Found:
        """Scores fall with the order of admission."""
        inquiry = Inquiry(claim, self.index, self.embedder, self.ranker)
        inquiry.open("pro", max(k // 2, 1))
        while len(inquiry.documents) < k and (inquiry.extend("pro", 1) or inquiry.extend("contra", 1)):
            pass
        ranked = [(excerpt.passage, 1 / place) for place, excerpt in enumerate(inquiry.admitted, 1)]
        return _best_per_document(ranked, k)


def _best_per_document(found: Found, k: int) -> Found:
    best: dict[str, tuple[Passage, float]] = {}
    for passage, score in sorted(found, key=lambda one: -one[1]):
        best.setdefault(passage.document.id, (passage, score))
    return list(best.values())[:k]


STRATEGIES: dict[str, Callable[[Finder, str, int], Found]] = {
    "hybrid": Finder.hybrid,
    "pro": Finder.pro,
    "contra": Finder.contra,
    "progressive": Finder.progressive,
}
