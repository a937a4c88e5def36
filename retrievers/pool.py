"""Search over a handful of texts in memory: a claim's own context, or the sentences of a passage."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from rank_bm25 import BM25Plus

from claimcourt.corpora.documents import Document, Passage
from claimcourt.corpora.embedding import Embedder, Vectors
from claimcourt.corpora.lexical import terms
from claimcourt.corpora.splitting import passages
from claimcourt.errors import InputError


class SmallBM25:
    def __init__(self, texts: Sequence[str]) -> None:
        # BM25Okapi gives a common term zero or negative weight on a small pool; this variant's IDF stays positive.
        self._model = BM25Plus([terms(text) or [""] for text in texts], delta=0)

    def scores(self, query: str) -> list[float]:
        return [float(score) for score in self._model.get_scores(list(dict.fromkeys(terms(query))))]


class Pool:
    """Documents that are searched like a corpus without being ingested."""

    def __init__(self, documents: Sequence[Document], embedder: Embedder) -> None:
        self._embedder = embedder
        self._passages = [passage for document in documents for passage in passages(document)]
        texts = [passage.titled_text for passage in self._passages]
        self._lexical = SmallBM25(texts)
        self._vectors = embedder.embed(texts)

    def by_words(self, text: str, limit: int) -> dict[int, float]:
        return {number: score for number, score in _best(self._lexical.scores(text), limit).items() if score > 0}

    def by_meaning(self, vector: Vectors, limit: int) -> dict[int, float]:
        return _best((self._vectors @ vector).tolist(), limit)

    def vectors(self, passage_ids: Sequence[int]) -> Vectors:
        return np.asarray(self._vectors[list(passage_ids)])

    def owners(self, passage_ids: Iterable[int]) -> dict[int, str]:
        return {number: self._passages[number].document.id for number in passage_ids}

    def trusted(self, levels: Collection[str]) -> Pool | None:
        part = list(dict.fromkeys(one.document for one in self._passages if one.document.trust in levels))
        if all(one.document.trust in levels for one in self._passages):
            return self
        return Pool(part, self._embedder) if part else None

    def passage(self, passage_id: int) -> Passage:
        return self._passages[passage_id]

    def document(self, doc_id: str) -> Document:
        for passage in self._passages:
            if passage.document.id == doc_id:
                return passage.document
        raise InputError(
            f"The claim's `context` has no document {doc_id!r}. Its texts are context-1, context-2 and so on."
        )


def _best(scores: Sequence[float], limit: int) -> dict[int, float]:
    return dict(sorted(enumerate(scores), key=lambda pair: -pair[1])[:limit])
