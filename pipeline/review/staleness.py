"""Whether a verdict's sources are still in their corpora as they were when it was heard."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence

from claimcourt.provenance.checks import Check
from claimcourt.provenance.entries import Entry, Source, header_of

_LIVE = """SELECT sha256, title, trust FROM documents JOIN corpora ON corpora.id = corpus
           WHERE name = ? AND doc_id = ? AND removed IS NULL"""


def changed_sources(db: sqlite3.Connection, entries: Sequence[Entry]) -> list[tuple[Source, str]]:
    """Each with what became of it: changed or removed."""
    shared, found = header_of(entries).get("corpus") or {}, []
    for source in (entry for entry in entries if entry["kind"] == "source"):
        if corpus := source.get("corpus", shared.get("name")):
            live = db.execute(_LIVE, (corpus, source["doc_id"])).fetchone()
            if live is None or tuple(live) != (source["sha256"], source["title"], source.get("trust", "normal")):
                found.append((source, "changed" if live else "removed"))
    return found


def sources_check(db: sqlite3.Connection, entries: Sequence[Entry]) -> list[Check]:
    """None for a verdict that drew on no corpus."""
    if not header_of(entries).get("corpus") and not header_of(entries).get("own_corpora"):
        return []
    fates = {"changed": "has changed", "removed": "has gone"}
    if stale := [f"{one['id']} ({one['doc_id']}) {fates[fate]}" for one, fate in changed_sources(db, entries)]:
        return [Check("sources", "noted", f"since this verdict, source {', '.join(stale)}. Verify the claim again")]
    return [Check("sources", "passed", "each is still in the corpus, unchanged")]
