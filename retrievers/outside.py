"""Progressive retrieval from outside sources: send few queries, and take more pages only while none is relevant."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from claimcourt.corpora.documents import Document
from claimcourt.corpora.embedding import Embedder, Vectors
from claimcourt.corpora.splitting import passages
from claimcourt.retrievers.pool import Pool, SmallBM25
from claimcourt.retrievers.progressive import Excerpt, Inquiry
from claimcourt.retrievers.queries import Side, side_queries
from claimcourt.retrievers.sentences import Ranker
from claimcourt.retrievers.vocabulary import names

_MOST_PASSAGES = 48  # of one page. Embedding all of a long one would take most of a claim's time.
_MOST_TAKES = 3  # from the claim's own query
_MOST_QUERIES = 3  # for a premise: its own, one against it, and one that the debate raises
_RELEVANT = 0.0  # the ranker's log-odds


class Outside(Protocol):
    @property
    def documents(self) -> Sequence[Document]:
        """All that have been taken for the claim."""

    def ask(self, query: str, side: Side, follows_up: bool) -> Callable[[], bool]:
        """Each call of the result takes a few more documents, and says whether there may be yet more."""


class GrowingPool(Pool):
    def __init__(self, claim: str, embedder: Embedder) -> None:
        self._claim, self._embedder, self._passages = claim, embedder, []

    def hold(self, documents: Sequence[Document]) -> bool:
        """Returns whether any was new."""
        held, new = {passage.document.id for passage in self._passages}, []
        for cut in (passages(document) for document in documents if document.id not in held):
            scores = (
                SmallBM25([one.text for one in cut]).scores(self._claim) if cut[_MOST_PASSAGES:] else [0] * len(cut)
            )
            best = sorted(range(len(cut)), key=lambda number: (number > 0, -scores[number]))[:_MOST_PASSAGES]
            new += [cut[number] for number in sorted(best)]
        if new:
            vectors = self._embedder.embed([passage.titled_text for passage in new])
            self._vectors = np.concatenate([self._vectors, vectors]) if self._passages else vectors
            self._passages += new
            self._lexical = SmallBM25([passage.titled_text for passage in self._passages])
        return bool(new)

    def by_words(self, text: str, limit: int) -> dict[int, float]:
        return super().by_words(text, limit) if self._passages else {}

    def by_meaning(self, vector: Vectors, limit: int) -> dict[int, float]:
        return super().by_meaning(vector, limit) if self._passages else {}


class OutsideInquiry(Inquiry):
    def __init__(
        self,
        claim: str,
        outside: Outside,
        embedder: Embedder,
        ranker: Ranker,
        shortlists: Sequence[int],
        whole_claim: str,
        contra: bool,
    ) -> None:
        self._outside, self._contra, self._pool = outside, contra, GrowingPool(claim, embedder)
        self._sent: list[str] = []
        super().__init__(claim, self._pool, embedder, ranker, shortlists, whole_claim)

    def open(self, side: Side, limit: int) -> list[Excerpt]:
        """The other side is asked at once, since a few pages that agree would close the gate on it."""
        self._catch_up()
        if not self._has_relevant():  # another part of the claim may have brought the page
            take = self._send(self.claim, "pro")
            for _ in range(_MOST_TAKES):
                has_more = take()
                self._catch_up()
                if not has_more or self._has_relevant():
                    break
        if self._contra:
            self._follow_up(side_queries(self.claim, "contra")[0], "contra")
        return super().open(side, limit)

    def ask(self, queries: Sequence[str], side: Side, limit: int) -> list[Excerpt]:
        """Only a query that names something new goes out. The pages in hand answer the rest."""
        known = " ".join([self.claim, *self._sent]).casefold()
        leads = (query for query in queries if any(name.casefold() not in known for name in names(f"of {query}")))
        if len(self._sent) < _MOST_QUERIES and (lead := next(leads, None)):
            self._follow_up(lead, side)
        return super().ask(queries, side, limit)

    def _follow_up(self, query: str, side: Side) -> None:
        self._send(query, side)()
        self._catch_up()

    def _send(self, query: str, side: Side) -> Callable[[], bool]:
        self._sent.append(query)
        return self._outside.ask(query, side, follows_up=query != self.claim)

    def _catch_up(self) -> None:
        if self._pool.hold(self._outside.documents):
            self._asked.clear()

    def _has_relevant(self) -> bool:
        best = zip(self._ask(self.claim), self._shortlists, strict=False)
        excerpts = (self._excerpt(match, self.claim, match.score, "pro", size) for match, size in best)
        return any(one and one.relevance >= _RELEVANT for one in excerpts)
