"""A corpus as it stood at one generation, whatever is ingested meanwhile."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from claimcourt.corpora.documents import HIGH, LOW, Document, Passage
from claimcourt.corpora.embedding import Vectors
from claimcourt.corpora.places import Place
from claimcourt.corpora.tables import Table
from claimcourt.errors import InputError, WorkspaceError

ERASED = "erased"  # the fingerprint of a version whose text is gone

_LIVE = "corpus = :corpus AND added <= :generation AND (removed IS NULL OR removed > :generation)"


@dataclass(frozen=True)
class CorpusInfo:
    name: str
    documents: int
    passages: int
    version: str


class Snapshot:
    def __init__(self, db: sqlite3.Connection, name: str, corpus_id: int, generation: int) -> None:
        self._db = db
        self._pin = {"corpus": corpus_id, "generation": generation}
        self._document = lru_cache(maxsize=256)(self._load_document)
        self.name = name
        self.corpus_id = corpus_id
        self.generation = generation

    @cached_property
    def version(self) -> str:
        """A hash of the live content: equal for equal corpora, however they were built."""
        query = "SELECT version FROM corpora WHERE id = :corpus AND versioned = :generation"
        if noted := self._db.execute(query, self._pin).fetchone():
            return str(noted[0])
        digest = hashlib.sha256()
        for row in self._db.execute(f"SELECT fingerprint FROM documents WHERE {_LIVE} ORDER BY fingerprint", self._pin):
            digest.update(row[0].encode())
        return digest.hexdigest()

    def info(self) -> CorpusInfo:
        query = f"SELECT COUNT(DISTINCT d.id), COUNT(*) FROM documents d JOIN passages ON document = d.id WHERE {_LIVE}"
        documents, passage_count = self._db.execute(query, self._pin).fetchone()
        return CorpusInfo(self.name, documents, passage_count, self.version)

    def require_documents(self) -> None:
        if not self._db.execute(f"SELECT 1 FROM documents WHERE {_LIVE}", self._pin).fetchone():
            raise WorkspaceError(f"Corpus {self.name!r} is empty. Add documents with `claimcourt ingest PATH`.")

    def labels(self) -> Iterator[tuple[int, Document]]:
        """Each live document's row and everything but its text."""
        query = f"""SELECT id, doc_id, title, source, metadata, trust, '' AS text, '[]' AS places, '[]' AS tables
                    FROM documents WHERE {_LIVE} ORDER BY doc_id"""
        return ((row["id"], _document(row)) for row in self._db.execute(query, self._pin))

    def document(self, doc_id: str) -> Document:
        query = f"SELECT id FROM documents WHERE {_LIVE} AND doc_id = :doc_id"
        if row := self._db.execute(query, {**self._pin, "doc_id": doc_id}).fetchone():
            return self._document(row["id"])
        raise unknown_document(doc_id, self.name)

    def passage(self, passage_id: int) -> Passage:
        row = self._db.execute("SELECT * FROM passages WHERE id = ?", (passage_id,)).fetchone()
        return Passage(self._document(row["document"]), row["start"], row["stop"])

    def passage_ids(self, document_rows: Iterable[int]) -> list[int]:
        query = "SELECT id FROM passages WHERE document = ?"
        return [row["id"] for document in document_rows for row in self._db.execute(query, (document,))]

    def added(self, doc_id: str) -> int:
        """The generation at which a document became what it is, or 0 if it is not live."""
        query = f"SELECT COALESCE(MAX(added), 0) FROM documents WHERE {_LIVE} AND doc_id = :doc_id"
        return int(self._db.execute(query, {**self._pin, "doc_id": doc_id}).fetchone()[0])

    def last_addition(self) -> int:
        """The latest generation at which any live document became what it is."""
        query = (
            f"SELECT added FROM documents INDEXED BY documents_by_addition WHERE {_LIVE} ORDER BY added DESC LIMIT 1"
        )
        return int((self._db.execute(query, self._pin).fetchone() or [0])[0])

    def passages_of(self, doc_ids: Iterable[str]) -> list[int]:
        query = f"SELECT p.id FROM documents d JOIN passages p ON document = d.id WHERE {_LIVE} AND doc_id = :doc_id"
        return [row[0] for doc_id in doc_ids for row in self._db.execute(query, {**self._pin, "doc_id": doc_id})]

    def owners(self, passage_ids: Iterable[int]) -> dict[int, int]:
        """The row of each one's document."""
        query = "SELECT p.id, document FROM json_each(?) JOIN passages p ON p.id = value"
        return dict(self._db.execute(query, (json.dumps(list(passage_ids)),)).fetchall())

    def vectors(self, passage_ids: Sequence[int]) -> Vectors:
        query = """SELECT p.id, v.vector FROM json_each(?) JOIN passages p ON p.id = value
                   JOIN vectors v ON v.key = p.vector"""
        found = dict(self._db.execute(query, (json.dumps(list(passage_ids)),)).fetchall())
        return np.frombuffer(b"".join(map(found.__getitem__, passage_ids)), "<f4").reshape(len(passage_ids), -1)

    @cached_property
    def passages_by_trust(self) -> dict[str, frozenset[int]]:
        """For the levels other than normal."""
        query = f"""SELECT trust, p.id FROM documents d INDEXED BY documents_by_trust
                    JOIN passages p ON document = d.id WHERE {_LIVE} AND trust != 'normal'"""
        rows = self._db.execute(query, self._pin).fetchall()
        return {level: frozenset(row[1] for row in rows if row[0] == level) for level in (HIGH, LOW)}

    def added_since(self, generation: int) -> list[int]:
        """The passages that are live now, and were not then."""
        query = f"SELECT p.id FROM documents d JOIN passages p ON document = d.id WHERE {_LIVE} AND added > :since"
        return sorted(row[0] for row in self._db.execute(query, {**self._pin, "since": generation}))

    def removed_since(self, generation: int) -> list[int]:
        """The passages that were live then, and are not now."""
        query = """SELECT p.id FROM documents d INDEXED BY documents_by_removal JOIN passages p ON document = d.id
                   WHERE corpus = :corpus AND added <= :since AND removed > :since AND removed <= :generation"""
        return [row[0] for row in self._db.execute(query, {**self._pin, "since": generation})]

    def _load_document(self, row_id: int) -> Document:
        query = "SELECT * FROM documents JOIN texts USING (sha256) WHERE id = ?"
        if (row := self._db.execute(query, (row_id,)).fetchone())["fingerprint"] == ERASED:
            raise WorkspaceError(f"Document {row['doc_id']!r} was erased while this ran. Run it again.")
        return _document(row)


def unknown_document(doc_id: str, corpus: str) -> InputError:
    return InputError(f"Corpus {corpus!r} has no document {doc_id!r}. `claimcourt corpus show` lists the ids.")


def _document(row: Mapping[str, str]) -> Document:
    places = tuple(Place(**stated) for stated in json.loads(row["places"]))
    named = row["doc_id"], row["text"], row["title"], row["source"]
    tables = tuple(map(Table.of, json.loads(row["tables"])))
    return Document(*named, json.loads(row["metadata"]), places, tables, row["trust"])
