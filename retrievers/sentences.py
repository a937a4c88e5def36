"""Choose the few sentences of a document that bear on a claim."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import chain, repeat
from operator import attrgetter
from typing import Protocol

from claimcourt.corpora import json_text
from claimcourt.corpora.documents import Document
from claimcourt.corpora.lexical import terms
from claimcourt.corpora.places import place_at
from claimcourt.corpora.splitting import PASSAGE_CHARS, Span, sentence_spans
from claimcourt.corpora.tables import named_cells
from claimcourt.retrievers.hybrid import Match
from claimcourt.retrievers.pool import SmallBM25
from claimcourt.retrievers.queries import uncovered_words

_MOST_SENTENCES = 3
_THIRD_SENTENCE_CHARS = 620  # a third sentence must fit in this, because reading time grows with length
_MOST_PASSAGES = 12
_LEXICAL_WEIGHT = 0.1
_SUBJECT_WORDS = 8


class Ranker(Protocol):
    def rank(self, query: str, texts: Sequence[str]) -> list[float]:
        """Log-odds that each text bears on the query."""


class SentenceSelector:
    """BM25 makes a shortlist and the reranker orders it. One selector serves one claim, and scores nothing twice."""

    def __init__(self, claim: str, ranker: Ranker) -> None:
        self._claim = claim
        self._ranker = ranker
        self._relevance: dict[str, float] = {}

    def ranked(self, match: Match, shortlist: int, skip: Collection[Span] = ()) -> list[tuple[Span, float]]:
        """The best sentences of the match with their relevance, best first."""
        document = match.document
        lexical = lexical_scores(self._claim, document, [span for span in _candidates(match) if span not in skip])
        spans = list(lexical)[:shortlist]
        prefix = f"{subject}: " if (subject := _subject(document)) else ""
        sentences = {span: prefix + as_read(document, span) for span in spans}
        if new := list(dict.fromkeys(sentences[span] for span in spans if sentences[span] not in self._relevance)):
            self._relevance.update(zip(new, self._ranker.rank(self._claim, new), strict=True))
        scored = [(span, self._relevance[sentences[span]]) for span in spans]
        return sorted(scored, key=lambda pair: -pair[1] - _LEXICAL_WEIGHT * lexical[pair[0]])


def lexical_scores(claim: str, document: Document, spans: Sequence[Span]) -> dict[Span, float]:
    """BM25 for each sentence, best first, on the words of the claim that the document's subject doesn't supply."""
    if not spans:
        return {}
    query = " ".join(uncovered_words(claim, [_subject(document)])) or claim
    scores = SmallBM25([as_read(document, span) for span in spans]).scores(query)
    return dict(sorted(zip(spans, scores, strict=True), key=lambda pair: -pair[1]))


def leading(ranked: Sequence[Span]) -> list[Span]:
    """The best two sentences, and a third if it is short enough."""
    chosen = list(ranked[:_MOST_SENTENCES])
    return chosen if sum(end - start for start, end in chosen) <= _THIRD_SENTENCE_CHARS else chosen[:2]


def covering(claim: str, document: Document, ranked: Sequence[Span]) -> list[Span]:
    """The leading sentences, then any that bring words of the claim still missing: its parts may lie far apart."""
    words = {span: set(terms(document.text[slice(*span)])) for span in ranked}
    chosen = leading(ranked)
    missing = set(terms(claim)).difference(terms(document.title), *(words[span] for span in chosen))
    while len(chosen) <= _MOST_SENTENCES:
        best = max(ranked, key=lambda span: len(missing & words[span]))
        if not missing & words[best]:
            break
        chosen.append(best)
        missing -= words[best]
    return chosen


def with_neighbours(document: Document, span: Span) -> list[Span]:
    before = sentence_spans(document.text, max(span[0] - PASSAGE_CHARS, 0), span[0])[-1:]
    after = sentence_spans(document.text, span[1], span[1] + PASSAGE_CHARS)[:1]
    return [*before, span, *after]


def reading_text(document: Document, spans: Sequence[Span]) -> str:
    """What a reader is shown: the title, which says what "it" is, then the sentences in the order written."""
    title = document.title.strip()
    sentences = [as_read(document, span) for span in sorted(spans)]
    heading = [title if title[-1] in ".!?" else f"{title}."] if title else []
    return " ".join([*heading, *(sentence for sentence in sentences if sentence and sentence != title)])


def as_read(document: Document, span: Span) -> str:
    """A sentence without its markup. A table's row has each cell under its header, and the header row is left out."""
    text, (start, end) = document.text, span
    if json_text.members(text):
        return json_text.in_words(text[start:end])
    for table in document.all_tables if "|" in text[start:end] else ():
        if table.span[0] <= start < table.span[1]:
            rows = table.rows[bisect_right(table.rows, start, key=attrgetter("end")) :][:1]
            cells = (zip(chain(table.columns, repeat("")), row.cells, strict=False) for row in rows if row.start < end)
            # A long cell is several sentences, and a reader is shown only the one that is quoted.
            within = ((name, (max(a, start), min(b, end))) for row in cells for name, (a, b) in row)
            shown = [(name, (a, b)) for name, (a, b) in within if a < b]
            return f"{named_cells(text, shown).removesuffix('.')}." if shown else ""
    words = " ".join(text[start:end].split())
    return f"{words}." if is_heading(document, span) and words[-1:].isalnum() else words


def is_heading(document: Document, span: Span) -> bool:
    text, (start, end) = document.text, span
    marked = text.endswith("# ", 0, start) and text.startswith("#", text.rfind("\n", 0, start) + 1)
    return marked or text[start:end] == place_at(document.places, start).get("heading")


def _subject(document: Document) -> str:
    """A short title names what every sentence is about. Without it, sentences that repeat the name always win."""
    return document.title if len(document.title.split()) <= _SUBJECT_WORDS else ""


def _candidates(match: Match) -> list[Span]:
    """All of a short document; of a long one, the passages that the search found."""
    text = match.document.text
    if len(text) <= _MOST_PASSAGES * PASSAGE_CHARS:
        return sentence_spans(text)
    return [span for found in match.passages[:_MOST_PASSAGES] for span in sentence_spans(text, found.start, found.end)]
