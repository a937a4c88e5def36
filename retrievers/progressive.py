"""Progressive retrieval: each round asks about what is still open, and admits only what is new."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from claimcourt.corpora.documents import Document, Passage
from claimcourt.corpora.embedding import Embedder
from claimcourt.corpora.index import Searchable
from claimcourt.corpora.lexical import terms
from claimcourt.corpora.splitting import Span
from claimcourt.retrievers.hybrid import Match, hybrid_search
from claimcourt.retrievers.naming import siblings_of_the_named
from claimcourt.retrievers.queries import Side, coverage, side_queries, uncovered_words
from claimcourt.retrievers.sentences import Ranker, SentenceSelector, covering, reading_text
from claimcourt.retrievers.vocabulary import names
from claimcourt.retrievers.windows import NARROW, WIDE, window

OPENING_SHORTLISTS = (20, 6, 4, 3)  # sentences reranked in each of the best documents
_LATER_SHORTLIST = 3
_SECOND_LOOK_SHORTLIST = 12
_SECOND_LOOK_MARGIN = 3.0  # in the ranker's log-odds
_SWEEP_SHORTLIST = 8
_LATER_CANDIDATES = 2
_DEPTH = 6
_DEEPEST = 100
_MOST_OF_AN_ORIGIN = 2
_RELATED = 0.2  # the cosine below which a passage that shares no word with the claim is about something else
_MOST_HOPS = 5
_RELEVANCE_WEIGHT = 0.06
_LINK_BONUS = 0.5
_MARGIN = 0.55
_RELEVANT_ALONE = -1.0  # however far behind: a source that repeats the claim must not hide one that denies it


@dataclass(frozen=True)
class Excerpt:
    """Sentences of one document, best first, and how they were found."""

    claim: str
    match: Match
    spans: tuple[Span, ...]
    relevance: float
    query: str
    side: Side
    priority: float
    lead: float = 0.0  # its priority less that of the first excerpt admitted, down to the margin

    @property
    def document(self) -> Document:
        return self.match.document

    @property
    def passage(self) -> Passage:
        """The best sentence."""
        return Passage(self.document, *self.spans[0])

    @property
    def text(self) -> str:
        return reading_text(self.document, self.spans)

    @cached_property
    def window(self) -> list[Span]:
        return window(self.claim, self.document, self.spans, WIDE)

    @cached_property
    def narrow_window(self) -> list[Span]:
        return window(self.claim, self.document, self.spans, NARROW)


class Inquiry:
    """The search for evidence on one claim.

    What counts as new is judged by the words quoted, never by similarity: a passage that differs from an exhibit
    by one "not" is nearly the same vector, and is the very thing to find.
    """

    def __init__(
        self,
        claim: str,
        index: Searchable,
        embedder: Embedder,
        ranker: Ranker,
        shortlists: Sequence[int] = OPENING_SHORTLISTS,
        whole_claim: str | None = None,
    ) -> None:
        """`claim` may be one part of a `whole_claim`, which is what names a document."""
        self.claim = claim
        self._shortlists = shortlists
        self.admitted: list[Excerpt] = []
        self._hybrid = partial(hybrid_search, index, embedder)
        self._whole_claim = whole_claim or claim
        self._siblings: set[str] = set()
        self._seen: dict[str, Document] = {}
        self._selector = SentenceSelector(claim, ranker)
        self._asked: dict[str, list[Match]] = {}
        self._reprints: set[str] = set()

    @property
    def documents(self) -> set[str]:
        return {excerpt.document.id for excerpt in self.admitted}

    def open(self, side: Side, limit: int) -> list[Excerpt]:
        """The first round: the side's own questions, looking hardest at the best documents."""
        found = self._unseen(side_queries(self.claim, side), max(limit, len(self._shortlists)))
        shortlists = (*self._shortlists, *[_LATER_SHORTLIST] * limit)
        return self._admit(
            [self._excerpt(*one, side, size) for one, size in zip(found, shortlists, strict=False)], limit
        )

    def extend(self, side: Side, limit: int, doubts: Sequence[str] = ()) -> list[Excerpt]:
        """A later round. `doubts` are details that a sustained challenge left open. Empty when nothing is new."""
        missing = " ".join(uncovered_words(self.claim, (excerpt.text for excerpt in self.admitted[:1])))
        queries = [*side_queries(self.claim, side), *(f"{doubt} {self.claim}" for doubt in doubts)]
        if side == "pro" and missing:
            queries += [missing, *(f"{name} {missing}" for name in self._new_names())]
        return self.ask(queries, side, limit)

    def ask(self, queries: Sequence[str], side: Side, limit: int) -> list[Excerpt]:
        """A later round with the asker's own queries."""
        found = self._unseen(queries, max(limit, _LATER_CANDIDATES))
        excerpts = [self._excerpt(*one, side, _LATER_SHORTLIST) for one in found]
        return self._admit([*excerpts, self._second_look(side)], limit)

    def _second_look(self, side: Side) -> Excerpt | None:
        """At the best document, if its windows left most of it out. Reading the same again only adds chances to err."""
        if not self.admitted:
            return None
        best = self.admitted[0]
        if 2 * sum(end - start for start, end in self._shown(best.document)) > len(best.document.text):
            return None
        more = self._excerpt(best.match, best.query, best.match.score, side, _SECOND_LOOK_SHORTLIST)
        return more if more and more.relevance >= best.relevance - _SECOND_LOOK_MARGIN else None

    def _shown(self, document: Document) -> set[Span]:
        return {span for old in self.admitted if old.document.id == document.id for span in old.window}

    def beyond(self) -> Iterator[Excerpt]:
        """The claim's best documents that are not yet admitted, however far behind, each admitted as it is taken.

        Copies are passed over, and so is an origin that has had its say.
        """
        for match in self._search(self.claim, _DEEPEST):
            document, words = match.document, terms(match.passages[0].text)
            origins = [old for old in self.admitted if document.origin and old.document.origin == document.origin]
            copied = any(terms(old.match.passages[0].text) == words for old in self.admitted)
            if document.id in self.documents | self._reprints or copied or len(origins) >= _MOST_OF_AN_ORIGIN:
                continue
            if excerpt := self._excerpt(match, self.claim, match.score, "contra", _SWEEP_SHORTLIST):
                self.admitted.append(excerpt)
                yield excerpt

    def within_reach(self, asked: Sequence[str]) -> list[Match]:
        """What either side's questions find, or those that were `asked` before."""
        queries = dict.fromkeys([self.claim, *side_queries(self.claim, "contra"), *asked])
        return [
            match
            for query in queries
            for match in self._search(query, 2 * _DEPTH)
            if coverage(self.claim, match.passages[0].titled_text) or (query == self.claim and match.cosine >= _RELATED)
        ]

    def with_tables(self, limit: int) -> list[Match]:
        """Of that many of the best documents, those that have any. It looks so far only if one is near the top."""
        if not any(match.document.all_tables for match in self._ask(self.claim)):
            return []
        return [match for match in self._search(self.claim, limit) if match.document.all_tables]

    def _search(self, query: str, limit: int) -> list[Match]:
        """Less the siblings of any document that the claim names."""
        found = self._hybrid(query, limit + len(self._siblings))
        new = {match.document.id: match.document for match in found if match.document.id not in self._seen}
        self._siblings |= siblings_of_the_named(self._whole_claim, [*self._seen.values()][:_DEPTH], list(new.values()))
        self._seen |= new
        return [match for match in found if match.document.id not in self._siblings][:limit]

    def _ask(self, query: str) -> list[Match]:
        if query not in self._asked:
            self._asked[query] = self._search(query, _DEPTH + len(self.admitted) + len(self._reprints))
        return self._asked[query]

    def _unseen(self, queries: Sequence[str], limit: int) -> list[tuple[Match, str, float]]:
        """Documents not yet admitted, each with the query that found it and its promise, best first."""
        seen = self.documents | self._reprints
        for_claim = {match.document.id: match.score for match in self._ask(self.claim)}
        found: dict[str, tuple[Match, str, float]] = {}
        for query in queries:
            for match in self._ask(query):
                name = match.document.id
                if self._is_reprint(match.document, [(one.start, one.end) for one in match.passages]):
                    continue
                promise = (match.score + for_claim.get(name, 0.0)) / 2 + _LINK_BONUS * self._linked(match.document)
                if name not in seen and (name not in found or promise > found[name][2]):
                    found[name] = match, query, promise
        return sorted(found.values(), key=lambda one: -one[2])[:limit]

    def _is_reprint(self, document: Document, spans: Sequence[Span]) -> bool:
        """Whether another document of the same title, already admitted, has all of this text."""
        return any(
            old.document.id != document.id
            and old.document.title.casefold() == document.title.casefold()
            and all(document.text[start:end] in old.document.text for start, end in spans)
            for old in self.admitted
        )

    def _linked(self, document: Document) -> bool:
        """Whether the claim or an exhibit mentions the document by its title."""
        title = " ".join(terms(re.sub(r"\(.*\)", "", document.title)))
        mentions = (self.claim, *(excerpt.match.passages[0].text for excerpt in self.admitted[:2]))
        return bool(self.admitted and title) and any(f" {title} " in f" {' '.join(terms(m))} " for m in mentions)

    def _new_names(self) -> Iterator[str]:
        texts = (excerpt.document.text[start:end] for excerpt in self.admitted[:2] for start, end in excerpt.spans)
        new = [name for text in texts for name in names(text) if uncovered_words(name, [self.claim])]
        return iter(list(dict.fromkeys(new))[:_MOST_HOPS])

    def _excerpt(self, match: Match, query: str, promise: float, side: Side, shortlist: int) -> Excerpt | None:
        ranked = self._selector.ranked(match, shortlist, self._shown(match.document))
        if not ranked:
            return None
        relevance = max(score for _, score in ranked)
        spans = tuple(covering(self.claim, match.document, [span for span, _ in ranked]))
        return Excerpt(self.claim, match, spans, relevance, query, side, promise + _RELEVANCE_WEIGHT * relevance)

    def _admit(self, candidates: Sequence[Excerpt | None], limit: int) -> list[Excerpt]:
        ranked = sorted(filter(None, candidates), key=lambda excerpt: -excerpt.priority)
        before = len(self.admitted)
        for excerpt in ranked:
            lead = excerpt.priority - (self.admitted or ranked)[0].priority
            promising = lead >= -_MARGIN or excerpt.relevance >= _RELEVANT_ALONE
            if self._is_reprint(excerpt.document, excerpt.spans):
                self._reprints.add(excerpt.document.id)
            elif promising and len(self.admitted) < before + limit:
                self.admitted.append(replace(excerpt, lead=max(lead, -_MARGIN)))
        return self.admitted[before:]
