"""Lexical and dense search, fused by rescaled score."""

from __future__ import annotations

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from claimcourt.corpora.documents import Document, Passage
from claimcourt.corpora.embedding import Embedder
from claimcourt.corpora.index import Searchable
from claimcourt.retrievers.vocabulary import NEGATION

_DEPTH = 100
_LEXICAL_SHARE = 0.5


@dataclass(frozen=True)
class Match:
    """A document that a query found, with its matching passages, best first."""

    document: Document
    passages: tuple[Passage, ...]
    score: float  # from 0 to 1, and only comparable within one search
    cosine: float  # of the best passage; comparable between searches


def hybrid_search(index: Searchable, embedder: Embedder, query: str, limit: int) -> list[Match]:
    vector = embedder.embed([query])[0]
    depth = max(_DEPTH, limit)
    while True:
        with ThreadPoolExecutor(1) as beside:  # tantivy and faiss both let other threads run
            lexical = beside.submit(_by_words, index, query, depth)
            meaning, words = index.by_meaning(vector, depth), lexical.result()
        owners = index.owners(words.keys() | meaning.keys())
        # One long document can fill the list alone, so look further until there are enough others.
        if len(meaning) < depth or len(set(owners.values())) >= limit:
            break
        depth *= 4
    if not owners:
        return []
    cosines = dict(zip(owners, (index.vectors(list(owners)) * vector).sum(1).tolist(), strict=True))
    by_words, by_meaning = _rescaled(words, words, depth), _rescaled(cosines, meaning, depth)
    fused = {n: _LEXICAL_SHARE * by_words.get(n, 0.0) + (1 - _LEXICAL_SHARE) * by_meaning[n] for n in owners}

    # Only the best documents are loaded, with any that tie with the last of them.
    best_of = {owners[number]: round(fused[number], 6) for number in sorted(fused, key=fused.__getitem__)}
    least = sorted(best_of.values())[-limit:][0]
    passages = {number: index.passage(number) for number in fused if best_of[owners[number]] >= least}
    by_document: dict[str, list[int]] = defaultdict(list)
    for number in sorted(passages, key=lambda n: (-round(fused[n], 6), passages[n].tiebreak)):
        by_document[passages[number].document.id].append(number)
    return [
        Match(passages[best].document, tuple(passages[n] for n in (best, *rest)), fused[best], cosines[best])
        for best, *rest in list(by_document.values())[:limit]
    ]


def _by_words(index: Searchable, query: str, depth: int) -> dict[int, float]:
    """A shared "not" sharpens a match but doesn't make one: alone, it would be rescaled to the best score."""
    if NEGATION.search(query) and not index.by_words(NEGATION.sub(" ", query), 1):
        return {}
    return index.by_words(query, depth)


def _rescaled(scores: dict[int, float], top: dict[int, float], depth: int) -> dict[int, float]:
    """Map the best of `top` to 1 and its last to 0. A list that ran out early has nothing below it but 0."""
    ceiling = max(top.values(), default=0.0)
    floor = min(top.values()) if len(top) >= depth else min([0.0, *top.values()])
    return {number: max(score - floor, 0.0) / (ceiling - floor + 1e-9) for number, score in scores.items()}
