"""The evidence on one claim as it gathers. Whatever is fetched or read goes into the record as it happens."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from claimcourt.corpora.documents import Document, sha256
from claimcourt.corpora.lexical import terms
from claimcourt.corpora.splitting import Span
from claimcourt.pipeline.court.seats import VIEWS, Seat
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import Entry, Record, millionths
from claimcourt.provenance.rulings.v1 import STANCES
from claimcourt.retrievers.progressive import Excerpt
from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.sentences import reading_text

_RELEVANCE_RANGE = 10  # the reranker's log-odds run to about this, either way


class Reader(Protocol):
    def read(self, reader: str, adapted: bool, claim: str, passages: Sequence[str]) -> list[list[float]]: ...


@dataclass(frozen=True)
class Turn:
    round: int
    seat: Seat
    role: str

    def fields(self) -> dict[str, Any]:
        return {"round": self.round, "seat": self.seat.name, "role": self.role}


class Hearing:
    def __init__(self, record: Record, reader: Reader) -> None:
        self.record = record
        self.graph = EvidenceGraph(record.entries)
        self.excerpts: dict[str, Excerpt] = {}
        self._reader = reader
        self._sources: dict[str, Entry] = {}
        self._origins: dict[tuple[str, ...], str] = {}

    def add(self, kind: str, **fields: Any) -> Entry:
        entry = self.record.add(kind, **fields)
        self.graph.add(entry)
        return entry

    def admit(self, premise: Entry, excerpt: Excerpt, turn: Turn) -> Entry:
        signals = {
            "relevance": excerpt.relevance / _RELEVANCE_RANGE,
            "similarity": excerpt.match.cosine,
            "coverage": coverage(premise["text"], excerpt.text),
            "lead": excerpt.lead,
        }
        exhibit = self.add(
            "exhibit",
            premise=premise["id"],
            source=self._source(excerpt)["id"],
            quotes=_quotes(excerpt.document, excerpt.spans),
            query=excerpt.query,
            retriever=excerpt.side,
            signals={name: millionths(value) for name, value in signals.items()},
            **turn.fields(),
        )
        self.excerpts[exhibit["id"]] = excerpt
        return exhibit

    def fresh_view(self, exhibit: Entry, seat: Seat) -> str | None:
        """The seat's next view that shows it words it has not read in this exhibit, if it has one."""
        excerpt = self.excerpts[exhibit["id"]]
        seen = {reading["text"] for reading in self.graph.readings(exhibit) if reading["seat"] == seat.name}
        return next((v for v in seat.views if reading_text(excerpt.document, VIEWS[v](excerpt)) not in seen), None)

    def read(self, exhibit: Entry, turn: Turn, view: str) -> Entry:
        """Each exhibit is read alone, so that one passage can't steer the reading of another."""
        excerpt = self.excerpts[exhibit["id"]]
        spans = VIEWS[view](excerpt)
        text = reading_text(excerpt.document, spans)
        [chances] = self._reader.read(
            turn.seat.reader, turn.seat.adapted, self.graph[exhibit["premise"]]["text"], [text]
        )
        scores = dict(zip(STANCES, map(millionths, chances), strict=True))
        quotes = _quotes(excerpt.document, spans)
        return self.add(
            "reading", exhibit=exhibit["id"], view=view, quotes=quotes, text=text, scores=scores, **turn.fields()
        )

    def _source(self, excerpt: Excerpt) -> Entry:
        document = excerpt.document
        if document.id not in self._sources:
            # A source whose best sentence repeats an earlier source's is a copy of it, not a second witness.
            words = tuple(terms(excerpt.passage.text))
            origin = self._origins.setdefault(words, str(document.metadata.get("origin") or document.id))
            self._sources[document.id] = self.add(
                "source",
                doc_id=document.id,
                title=document.title,
                source=document.source,
                sha256=sha256(document.text),
                origin=origin,
            )
        return self._sources[document.id]


def _quotes(document: Document, spans: Sequence[Span]) -> list[dict[str, Any]]:
    return [{"text": document.text[start:end], "start": start, "end": end} for start, end in spans]
