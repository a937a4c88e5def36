"""The evidence on one claim as it gathers. Whatever is fetched or read goes into the record as it happens."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from claimcourt.corpora.dates import date_of
from claimcourt.corpora.documents import FORMAT_PLUGIN, Document, sha256
from claimcourt.corpora.languages import other_language
from claimcourt.corpora.lexical import terms
from claimcourt.corpora.sections import findable_place
from claimcourt.corpora.splitting import Span
from claimcourt.corpora.web.proof import SERVICE, proof_of
from claimcourt.pipeline.court import suspicion
from claimcourt.pipeline.court.seats import VIEWS, Seat
from claimcourt.pipeline.court.stances import by_stance, scored
from claimcourt.pipeline.court.transcript.marking import Marker
from claimcourt.provenance.entries import Exhibit, Premise, Quotation, Reading, Scores, Source
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import Record, millionths
from claimcourt.retrievers.progressive import Excerpt
from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.sentences import reading_text

_RELEVANCE_RANGE = 10  # the reranker's log-odds run to about this, either way


class Scorer(Protocol):
    def read(self, reader: str, adapted: bool, claim: str, passages: Sequence[str]) -> list[list[float]]: ...


@dataclass(frozen=True)
class Turn:
    round: int
    seat: Seat
    role: str

    def fields(self) -> dict[str, Any]:
        return {"round": self.round, "seat": self.seat.name, "role": self.role}


class Hearing:
    def __init__(self, record: Record, scorer: Scorer, marker: Marker, only_english: bool) -> None:
        self.record = record
        self.marker = marker
        self.graph = EvidenceGraph(record.entries)
        self.excerpts: dict[str, Excerpt] = {}
        self.failures: dict[str, str] = {}  # by seat
        self.reads = 0
        self._scorer = scorer
        self._only_english = only_english
        self._sources: dict[tuple[str | None, str, bool], Source] = {}
        self._origins: dict[frozenset[str], str] = {}  # by the words of each source's best sentence

    def add(self, kind: str, **fields: Any) -> Any:
        entry = self.record.add(kind, **fields)
        self.graph.add(entry)
        return entry

    def fail(self, turn: Turn, cause: str) -> None:
        """The seat takes no further part, and nothing that it has read counts."""
        self.failures[turn.seat.name] = cause
        self.add("failure", cause=cause, **turn.fields())

    def admit(self, premise: Premise, found: Iterable[Excerpt], turn: Turn, corpus: str | None = None) -> list[Exhibit]:
        """`corpus` is the seat's own, if they are from there."""
        return [self.exhibit(premise, excerpt, turn, corpus) for excerpt in found if self._is_legible(excerpt)]

    def _is_legible(self, excerpt: Excerpt) -> bool:
        """An English reader gives confident scores to other languages, so those are passed over, on the record."""
        language = self._only_english and other_language(excerpt.match.passages[0].text)
        if not language or not other_language(
            " ".join(excerpt.document.text[start:end] for start, end in excerpt.spans)
        ):
            return True
        if all(one["doc_id"] != excerpt.document.id for one in self.graph.all("unread")):
            self.add("unread", doc_id=excerpt.document.id, language=language)
        return False

    def exhibit(self, premise: Premise, excerpt: Excerpt, turn: Turn, corpus: str | None) -> Exhibit:
        """The same words make one."""
        source = self._source(excerpt, corpus, "outside" in premise)["id"]
        quotes = quoted(excerpt.document, excerpt.spans)
        for exhibit in self.graph.exhibits(premise):
            if (exhibit["source"], exhibit["quotes"]) == (source, quotes):
                return exhibit
        signals = {
            "relevance": excerpt.relevance / _RELEVANCE_RANGE,
            "similarity": excerpt.match.cosine,
            "coverage": coverage(premise["text"], excerpt.text),
            "lead": excerpt.lead,
        }
        raised = suspicion.flags(premise["text"], excerpt.text, excerpt.match.passages[0].text)
        new: Exhibit = self.add(
            "exhibit",
            premise=premise["id"],
            source=source,
            quotes=quotes,
            query=excerpt.query,
            retriever=excerpt.side,
            signals={name: millionths(value) for name, value in signals.items()},
            **({"flags": raised} if raised else {}),
            **turn.fields(),
        )
        self.excerpts[new["id"]] = excerpt
        return new

    def fresh_view(self, exhibit: Exhibit, seat: Seat) -> str | None:
        """The seat's next view that shows it words it has not read in this exhibit, if it has one."""
        seen = {reading["text"] for reading in self.graph.readings(exhibit) if reading["seat"] == seat.name}
        return next((view for view in seat.local.views if self.text(exhibit, view) not in seen), None)

    def text(self, exhibit: Exhibit, view: str) -> str:
        excerpt = self.excerpts[exhibit["id"]]
        return reading_text(excerpt.document, VIEWS[view](excerpt))

    def chances(self, seat: Seat, text: str, statement: str) -> list[float]:
        self.reads += 1
        return self._scorer.read(seat.local.model, seat.local.adapted, statement, [text])[0]

    def read(self, exhibit: Exhibit, turn: Turn, view: str | None = None) -> Reading:
        """A local seat reads each exhibit alone, so that one passage can't steer the reading of another."""
        view = view or turn.seat.local.views[0]
        scores = scored(self.graph[exhibit["premise"]], partial(self.chances, turn.seat, self.text(exhibit, view)))
        return self.note_reading(exhibit, turn, scores, view, reads=0)

    def read_each(self, exhibits: Sequence[Exhibit], turn: Turn) -> list[Reading]:
        """Still each alone, but in one batch."""
        if len(exhibits) < 2 or "options" in (premise := self.graph[exhibits[0]["premise"]]):
            return [self.read(exhibit, turn) for exhibit in exhibits]
        reader, view = turn.seat.local, turn.seat.local.views[0]
        texts = [self.text(exhibit, view) for exhibit in exhibits]
        rows = self._scorer.read(reader.model, reader.adapted, premise["text"], texts)
        return [self.note_reading(one, turn, by_stance(row), view) for one, row in zip(exhibits, rows, strict=True)]

    def entailment(self, text: str, statement: str) -> float:
        """By the base reader as published. It is no evidence, so it isn't recorded."""
        return self._scorer.read("base", False, statement, [text])[0][0]

    def note_reading(
        self, exhibit: Exhibit, turn: Turn, scores: Scores, view: str = "excerpt", reads: int = 1
    ) -> Reading:
        excerpt = self.excerpts[exhibit["id"]]
        spans = VIEWS[view](excerpt)
        seen = {"quotes": quoted(excerpt.document, spans), "text": reading_text(excerpt.document, spans)}
        self.reads += reads
        reading: Reading = self.add("reading", exhibit=exhibit["id"], view=view, **seen, scores=scores, **turn.fields())
        return reading

    def _source(self, excerpt: Excerpt, corpus: str | None, is_outside: bool) -> Source:
        document = excerpt.document
        if (key := (corpus, document.id, is_outside)) not in self._sources:
            self._sources[key] = self.add(
                "source",
                doc_id=document.id,
                title=document.title,
                source=document.source,
                sha256=sha256(document.text),
                origin=self._origin(excerpt, f"{corpus}/{document.id}" if corpus else document.id),
                trust=document.trust,
                **({"corpus": corpus} if corpus else {}),
                **({"date": dated} if (dated := date_of(document)) else {}),
                **({"plugin": str(plugin)} if (plugin := document.metadata.get(FORMAT_PLUGIN)) else {}),
                **({"service": document.metadata[SERVICE]} if is_outside else {}),
                **({"fetched": proof} if (proof := proof_of(document)) else {}),
            )
        return self._sources[key]

    def _origin(self, excerpt: Excerpt, name: str) -> str:
        """A source whose best sentence all but repeats an earlier source's is a copy of it, not a second witness."""
        words, named = frozenset(terms(excerpt.passage.text)), str(excerpt.document.origin or name)
        copied = (origin for earlier, origin in self._origins.items() if suspicion.is_near_copy(words, earlier))
        return self._origins.setdefault(words, named if named in self._origins.values() else next(copied, named))


def quoted(document: Document, spans: Sequence[Span]) -> list[Quotation]:
    return [
        {"text": document.text[start:end], "start": start, "end": end, "place": findable_place(document, start)}
        for start, end in spans
    ]
