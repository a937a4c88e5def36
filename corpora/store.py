"""A named corpus in SQLite. Every change makes a new generation, and earlier ones stay readable."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from claimcourt.corpora.documents import Document, Passage, sha256
from claimcourt.corpora.embedding import Embedder, Vectors
from claimcourt.corpora.places import Place
from claimcourt.corpora.splitting import passages
from claimcourt.corpora.tables import Table
from claimcourt.errors import InputError, WorkspaceError

_LIVE = "corpus = :corpus AND added <= :generation AND (removed IS NULL OR removed > :generation)"
_PASSAGES_PER_STEP = 512
_DOCUMENTS_PER_STEP = 100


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

    def current(self, doc_id: str) -> tuple[str, str, str | None] | None:
        """The fingerprint, source and file digest of the live version, if there is one."""
        query = "SELECT fingerprint, source, file FROM documents WHERE corpus = ? AND doc_id = ? AND removed IS NULL"
        row = self._db.execute(query, (self._id, doc_id)).fetchone()
        return (row["fingerprint"], row["source"], row["file"]) if row else None

    def date(self, doc_id: str) -> str | None:
        query = "SELECT metadata FROM documents WHERE corpus = ? AND doc_id = ? AND removed IS NULL"
        row = self._db.execute(query, (self._id, doc_id)).fetchone()
        return json.loads(row[0]).get("date") if row else None

    def has_file(self, source: str, digest: str) -> bool:
        return (self.current(source) or ())[1:] == (source, digest)

    def note_digest(self, doc_id: str, digest: str | None) -> None:
        with self._db:
            query = "UPDATE documents SET file = ? WHERE corpus = ? AND doc_id = ? AND removed IS NULL"
            self._db.execute(query, (digest, self._id, doc_id))

    def from_files(self) -> list[tuple[str, str]]:
        """The id and source of each live document that was read from a file."""
        query = "SELECT doc_id, source FROM documents WHERE corpus = ? AND removed IS NULL AND file IS NOT NULL"
        return sorted((row["doc_id"], row["source"]) for row in self._db.execute(query, (self._id,)))

    def put(self, documents: Sequence[tuple[Document, str | None]], embedder: Embedder) -> None:
        """Add or replace documents, each with its file's digest if it has a file, in one transaction."""
        cut = [passages(document) for document, _ in documents]
        self._embed([passage for group in cut for passage in group], embedder)
        with self._db:
            generation = self._advance()
            for (document, digest), group in zip(documents, cut, strict=True):
                self._retire(document.id, generation)
                self._insert(document, digest, group, generation)

    def change_embedder(self, name: str, embedder: Embedder, progress: Callable[[], None]) -> None:
        """The corpus is as it was until every passage has its new vector. An interrupted change keeps those made."""
        snapshot, self.embedder_name = self.snapshot(), name
        ids = [label.id for _, label in snapshot.labels()]
        for start in range(0, len(ids), _DOCUMENTS_PER_STEP):
            some = [snapshot.document(doc_id) for doc_id in ids[start : start + _DOCUMENTS_PER_STEP]]
            self._embed([passage for document in some for passage in passages(document)], embedder)
            for _ in some:
                progress()
        with self._db:
            generation = self._advance()
            self._db.execute("UPDATE corpora SET embedder = ? WHERE id = ?", (name, self._id))
            for doc_id in ids:
                document, current = snapshot.document(doc_id), self.current(doc_id)
                if current and self._retire(doc_id, generation):
                    self._insert(document, current[2], passages(document), generation)

    def remove(self, doc_ids: Iterable[str]) -> None:
        with self._db:
            generation = self._advance()
            for doc_id in dict.fromkeys(doc_ids):
                if not self._retire(doc_id, generation):
                    raise unknown_document(doc_id, self.name)

    def _embed(self, wanted: Sequence[Passage], embedder: Embedder) -> None:
        """Only those never seen, a step at a time, so that an interruption in a long document loses little."""
        texts = {self._vector_key(passage): passage.titled_text for passage in wanted}
        new = [key for key in texts if not self._db.execute("SELECT 1 FROM vectors WHERE key = ?", (key,)).fetchone()]
        for keys in (new[start : start + _PASSAGES_PER_STEP] for start in range(0, len(new), _PASSAGES_PER_STEP)):
            vectors = [row.astype("<f4").tobytes() for row in embedder.embed([texts[key] for key in keys])]
            with self._db:
                self._db.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", zip(keys, vectors, strict=True))

    def _vector_key(self, passage: Passage) -> str:
        return sha256(f"{self.embedder_name}\n{passage.titled_text}")

    def _advance(self) -> int:
        query = "UPDATE corpora SET generation = generation + 1 WHERE id = ? RETURNING generation"
        return int(self._db.execute(query, (self._id,)).fetchall()[0][0])

    def _retire(self, doc_id: str, generation: int) -> bool:
        query = "UPDATE documents SET removed = ? WHERE corpus = ? AND doc_id = ? AND removed IS NULL"
        return self._db.execute(query, (generation, self._id, doc_id)).rowcount > 0

    def _insert(self, document: Document, file: str | None, group: Sequence[Passage], generation: int) -> None:
        metadata, digest = json.dumps(document.metadata, default=str), keep_text(self._db, document.text)
        places = json.dumps([{"start": place.start, **place.stated()} for place in document.places])
        tables = json.dumps(list(map(Table.stored, document.tables)))
        named = document.id, document.title, document.source
        row = self._db.execute(
            "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?)",
            (self._id, *named, metadata, digest, document.fingerprint, generation, file, places, tables),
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
        query = f"""SELECT id, doc_id, title, source, metadata, '' AS text, '[]' AS places, '[]' AS tables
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
    places = tuple(Place(**stated) for stated in json.loads(row["places"]))
    named = row["doc_id"], row["text"], row["title"], row["source"]
    return Document(*named, json.loads(row["metadata"]), places, tuple(map(Table.of, json.loads(row["tables"]))))
