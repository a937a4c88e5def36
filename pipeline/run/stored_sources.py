"""Hold what a record says of its sources against the documents that the workspace stored. A bundle can't show this."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from claimcourt.corpora.dates import date_of
from claimcourt.corpora.documents import Document
from claimcourt.corpora.places import Place, place_at
from claimcourt.pipeline.run.staleness import corpus_sources
from claimcourt.provenance.checks import Check, Outcome, checked
from claimcourt.provenance.entries import Entry, Source
from claimcourt.provenance.redactions import ERASED

_VERSIONS = """SELECT title, source, trust, metadata, places
               FROM corpora CROSS JOIN documents INDEXED BY documents_by_id ON corpus = corpora.id
               WHERE doc_id = ? AND sha256 = ? ORDER BY documents.id DESC"""
_FROM_THE_FILE = ("page", "slide", "sheet", "row")  # the rest of a place is worked out from the text


def documents_check(db: sqlite3.Connection, entries: Sequence[Entry]) -> list[Check]:
    """None for a verdict that read nothing from a corpus."""
    sources = [source for _, source in corpus_sources(entries) if ERASED not in source]
    return [checked("documents", lambda: _documents(db, sources, entries))] if sources else []


def _documents(db: sqlite3.Connection, sources: Sequence[Source], entries: Sequence[Entry]) -> Outcome:
    for source in sources:
        versions = db.execute(_VERSIONS, (source["doc_id"], source["sha256"]))
        wrong: str | None = "text"
        for version in versions.fetchall():
            if (wrong := next(_differences(source, version, entries), None)) is None:
                break
        if wrong:
            return "failed", f"the {wrong} of source {source['id']} ({source['doc_id']}) is not a stored document's"
    return "passed", "each source's title, path, trust, date and pages are as they were stored"


def _differences(source: Source, stored: sqlite3.Row, entries: Sequence[Any]) -> Iterator[str]:
    stated = {"title": source["title"], "path": source["source"], "trust": source.get("trust", stored["trust"])}
    yield from (name for name, value in zip(stated, stored, strict=False) if stated[name] != value)
    if "date" in source and source["date"] != date_of(Document("", "", metadata=json.loads(stored["metadata"]))):
        yield "date"
    places = [Place(**one) for one in json.loads(stored["places"])]
    exhibits = {one["id"] for one in entries if one["kind"] == "exhibit" and one["source"] == source["id"]}
    for entry in (one for one in entries if one.get("exhibit", one["id"]) in exhibits):
        for quote in entry.get("quotes", ()):
            said, found = quote.get("place", {}), place_at(places, quote["start"])
            yield from (name for name in _FROM_THE_FILE if name in said and said[name] != found.get(name))
