"""Whether a verdict's sources are still in their corpora as they were when it was heard."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator, Sequence

from claimcourt.corpora.documents import sha256
from claimcourt.provenance.checks import Check
from claimcourt.provenance.entries import Entry, Source, header_of

_LIVE = """SELECT sha256, title, trust FROM documents JOIN corpora ON corpora.id = corpus
           WHERE name = ? AND doc_id = ? AND removed IS NULL"""


def corpus_sources(entries: Sequence[Entry]) -> Iterator[tuple[str, Source]]:
    """Each that came from a corpus, and not from a claim's context or from outside, with that corpus's name."""
    shared = header_of(entries).get("corpus") or {}
    for source in (entry for entry in entries if entry["kind"] == "source" and "service" not in entry):
        if corpus := source.get("corpus", shared.get("name")):
            yield corpus, source


def states_read(entries: Sequence[Entry]) -> list[tuple[str, str, int]]:
    return [(corpus, source["doc_id"], _state_of(source)) for corpus, source in corpus_sources(entries)]


def live_state(db: sqlite3.Connection, corpus: str, doc_id: str) -> int | None:
    live = db.execute(_LIVE, (corpus, doc_id)).fetchone()
    return _state(*live) if live else None


def changed_sources(db: sqlite3.Connection, entries: Sequence[Entry]) -> list[tuple[Source, str]]:
    """Each with what became of it: changed or removed."""
    states = ((source, live_state(db, corpus, source["doc_id"])) for corpus, source in corpus_sources(entries))
    return [(one, "removed" if live is None else "changed") for one, live in states if live != _state_of(one)]


def sources_check(db: sqlite3.Connection, entries: Sequence[Entry]) -> list[Check]:
    """None for a verdict that drew on no corpus."""
    if not header_of(entries).get("corpus") and not header_of(entries).get("own_corpora"):
        return []
    fates = {"changed": "has changed", "removed": "has gone"}
    if stale := [f"{one['id']} ({one['doc_id']}) {fates[fate]}" for one, fate in changed_sources(db, entries)]:
        return [Check("sources", "noted", f"since this verdict, source {', '.join(stale)}. Verify the claim again")]
    return [Check("sources", "passed", "each is still in the corpus, unchanged")]


def _state_of(source: Source) -> int:
    return _state(source["sha256"], source["title"], source.get("trust", "normal"))


def _state(digest: str, title: str, trust: str) -> int:
    return int(sha256(json.dumps([digest, title, trust]))[:15], 16)
