"""A corpus's live documents as a list to look through, without loading their texts."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass

_LIVE = "corpus = (SELECT id FROM corpora WHERE name = :corpus) AND removed IS NULL"
_HAS_THE_WORDS = """(instr(casefold(doc_id || ' ' || title || ' ' || source), :words)
                     OR (SELECT instr(casefold(text), :words) FROM texts WHERE texts.sha256 = documents.sha256))"""


@dataclass(frozen=True)
class ListedDocument:
    """`source` is the file or address that it came from, which several may share."""

    id: str
    title: str
    source: str
    trust: str
    characters: int


class Catalogue:
    def __init__(self, db: sqlite3.Connection, corpus: str) -> None:
        self._db, self._corpus = db, corpus
        db.create_function("casefold", 1, str.casefold, deterministic=True)

    def ids(self, words: str = "", source: str | None = None) -> list[str]:
        """In order. `words` may stand in a document's id, title, source or text, in either case."""
        words = words.strip().casefold()
        tests = [_LIVE, *["source = :source"] * (source is not None), *[_HAS_THE_WORDS] * bool(words)]
        query = f"SELECT doc_id FROM documents WHERE {' AND '.join(tests)} ORDER BY doc_id"
        return [row[0] for row in self._db.execute(query, {"corpus": self._corpus, "words": words, "source": source})]

    def listed(self, ids: Sequence[str]) -> list[ListedDocument]:
        """Any that is not live is left out."""
        query = f"""SELECT doc_id, title, source, trust, length(text) FROM documents JOIN texts USING (sha256)
                    WHERE {_LIVE} AND doc_id IN (SELECT value FROM json_each(:ids)) ORDER BY doc_id"""
        rows = self._db.execute(query, {"corpus": self._corpus, "ids": json.dumps(list(ids))})
        return [ListedDocument(*row) for row in rows]
