"""A named corpus in SQLite. Every change makes a new generation, and earlier ones stay readable."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from claimcourt.corpora.documents import Document, Passage, sha256
from claimcourt.corpora.embedding import Embedder, Vectors
from claimcourt.corpora.splitting import passages
from claimcourt.errors import InputError, WorkspaceError

_LIVE = "corpus = :corpus AND added <= :generation AND (removed IS NULL OR removed > :generation)"


@dataclass(frozen=True)
class CorpusInfo:
    name: str
    documents: int
    passages: int
    version: str


def corpus_names(db: sqlite3.Connection) -> list[str]:
    return [row["name"] for row in db.execute("SELECT name FROM corpora ORDER BY name")]


def keep_text(db: sqlite3.Connection, text: str) -> str:
    digest = sha256(text)
    db.execute("INSERT OR IGNORE INTO texts VALUES (?, ?)", (digest, text))
    return digest


def stored_text(db: sqlite3.Connection, digest: str) -> str | None:
    row = db.execute("SELECT text FROM texts WHERE sha256 = ?", (digest,)).fetchone()
    return row["text"] if row else None


class Corpus:
    """The writable side of a corpus."""

    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        row = db.execute("SELECT id, embedder FROM corpora WHERE name = ?", (name,)).fetchone()
        if row is None:
            raise no_corpus(name, corpus_names(db))
        self._db = db
        self._id: int = row["id"]
        self.name = name
        self.embedder_name: str = row["embedder"]

    @classmethod
    def create(cls, db: sqlite3.Connection, name: str, embedder_name: str) -> Corpus:
        if name not in corpus_names(db):
            with db:
                db.execute("INSERT OR IGNORE INTO corpora (name, embedder) VALUES (?, ?)", (name, embedder_name))
        return cls(db, name)

    def snapshot(self) -> Snapshot:
        generation = self._db.execute("SELECT generation FROM corpora WHERE id = ?", (self._id,)).fetchone()[0]
        return Snapshot(self._db, self.name, self._id, generation)

    def current(self, doc_id: str) -> tuple[str, str] | None:
        """The fingerprint and source of the live version, if there is one."""
        row = self._db.execute(
            "SELECT fingerprint, source FROM documents WHERE corpus = ? AND doc_id = ? AND removed IS NULL",
            (self._id, doc_id),
        ).fetchone()
        return (row["fingerprint"], row["source"]) if row else None

    def put(self, documents: Sequence[Document], embedder: Embedder) -> None:
        """Add or replace documents in one transaction. Only passages never seen before are embedded."""
        cut = [passages(document) for document in documents]
        texts = {self._vector_key(passage): passage.titled_text for group in cut for passage in group}
        new = [key for key in texts if not self._db.execute("SELECT 1 FROM vectors WHERE key = ?", (key,)).fetchone()]
        vectors = [row.astype("<f4").tobytes() for row in embedder.embed([texts[key] for key in new])] if new else []
        with self._db:
            generation = self._advance()
            self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", zip(new, vectors, strict=True))
            for document, group in zip(documents, cut, strict=True):
                self._retire(document.id, generation)
                self._insert(document, group, generation)

    def remove(self, doc_ids: Iterable[str]) -> None:
        with self._db:
            generation = self._advance()
            for doc_id in dict.fromkeys(doc_ids):
                if not self._retire(doc_id, generation):
                    raise unknown_document(doc_id, self.name)

    def _vector_key(self, passage: Passage) -> str:
        return sha256(f"{self.embedder_name}\n{passage.titled_text}")

    def _advance(self) -> int:
        query = "UPDATE corpora SET generation = generation + 1 WHERE id = ? RETURNING generation"
        return int(self._db.execute(query, (self._id,)).fetchall()[0][0])

    def _retire(self, doc_id: str, generation: int) -> bool:
        query = "UPDATE documents SET removed = ? WHERE corpus = ? AND doc_id = ? AND removed IS NULL"
        return self._db.execute(query, (generation, self._id, doc_id)).rowcount > 0

    def _insert(self, document: Document, group: Sequence[Passage], generation: int) -> None:
        metadata, digest = json.dumps(document.metadata, default=str), keep_text(self._db, document.text)
        row = self._db.execute(
            "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, NULL)",
            (
                self._id,
                document.id,
                document.title,
                document.source,
                metadata,
                digest,
                document.fingerprint,
                generation,
            ),
        ).lastrowid
        self._db.executemany(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)",
            [(row, passage.start, passage.end, self._vector_key(passage)) for passage in group],
        )


class Snapshot:
    """A corpus as it stood at one generation, whatever is ingested meanwhile."""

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
        rows = self._db.execute(f"SELECT fingerprint FROM documents WHERE {_LIVE} ORDER BY fingerprint", self._pin)
        return sha256("".join(row[0] for row in rows))

    def info(self) -> CorpusInfo:
        query = f"SELECT COUNT(DISTINCT d.id), COUNT(*) FROM documents d JOIN passages ON document = d.id WHERE {_LIVE}"
        documents, passage_count = self._db.execute(query, self._pin).fetchone()
        return CorpusInfo(self.name, documents, passage_count, self.version)

    def require_documents(self) -> None:
        if not self._db.execute(f"SELECT 1 FROM documents WHERE {_LIVE}", self._pin).fetchone():
            raise WorkspaceError(f"Corpus {self.name!r} is empty. Add documents with `claimcourt ingest PATH`.")

    def labels(self) -> Iterator[tuple[int, Document]]:
        """Each live document's row and everything but its text."""
        query = f"SELECT *, '' AS text FROM documents WHERE {_LIVE} ORDER BY doc_id"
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

    def added_since(self, generation: int) -> Iterator[tuple[int, Passage, Vectors]]:
        query = f"""SELECT p.*, v.vector AS bytes FROM documents d JOIN passages p ON p.document = d.id
                    JOIN vectors v ON v.key = p.vector WHERE {_LIVE} AND added > :since"""
        for row in self._db.execute(query, {**self._pin, "since": generation}):
            passage = Passage(self._document(row["document"]), row["start"], row["stop"])
            yield row["id"], passage, np.frombuffer(row["bytes"], "<f4")

    def lost_documents_since(self, generation: int) -> bool:
        query = """SELECT 1 FROM documents WHERE corpus = :corpus
                   AND added <= :since AND removed > :since AND removed <= :generation"""
        return self._db.execute(query, {**self._pin, "since": generation}).fetchone() is not None

    def _load_document(self, row_id: int) -> Document:
        query = "SELECT * FROM documents JOIN texts USING (sha256) WHERE id = ?"
        return _document(self._db.execute(query, (row_id,)).fetchone())


def no_corpus(name: str, others: Sequence[str]) -> WorkspaceError:
    hint = f" Or choose one with --corpus: {', '.join(others)}." if others else ""
    return WorkspaceError(f"There is no corpus {name!r} yet. Add documents with `claimcourt ingest PATH`.{hint}")


def unknown_document(doc_id: str, corpus: str) -> InputError:
    return InputError(f"Corpus {corpus!r} has no document {doc_id!r}. `claimcourt corpus show` lists the ids.")


def _document(row: Mapping[str, str]) -> Document:
    return Document(row["doc_id"], row["text"], row["title"], row["source"], json.loads(row["metadata"]))
