"""A named corpus in SQLite. Every change makes a new generation, and earlier ones stay readable."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import islice

from claimcourt.corpora.documents import Document, Passage, sha256
from claimcourt.corpora.embedding import Embedder
from claimcourt.corpora.pace import reported
from claimcourt.corpora.snapshot import Snapshot, unknown_document
from claimcourt.corpora.splitting import passages
from claimcourt.corpora.tables import Table
from claimcourt.errors import WorkspaceError

_MANY = 1000  # passages, which is more than ordinary documents come to between commits
_PASSAGES_PER_STEP = 512
_DOCUMENTS_PER_STEP = 100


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

    def trust(self, doc_id: str) -> str | None:
        query = "SELECT trust FROM documents WHERE corpus = ? AND doc_id = ? AND removed IS NULL"
        row = self._db.execute(query, (self._id, doc_id)).fetchone()
        return str(row[0]) if row else None

    def low_sources(self) -> set[str]:
        """The files that have a low document."""
        query = """SELECT DISTINCT source FROM documents INDEXED BY documents_by_trust
                   WHERE corpus = ? AND trust != 'normal' AND trust = 'low' AND removed IS NULL AND source != '' """
        return {row[0] for row in self._db.execute(query, (self._id,))}

    def is_mostly_low(self, source: str) -> bool:
        query = "SELECT AVG(trust = 'low') >= 0.5 FROM documents WHERE corpus = ? AND source = ? AND removed IS NULL"
        return bool(self._db.execute(query, (self._id, source)).fetchone()[0])

    def ids_in(self, source: str) -> list[str]:
        """Of those that were given under that name, and not read from a file that stays."""
        query = "SELECT doc_id FROM documents WHERE corpus = ? AND source = ? AND removed IS NULL AND file IS NULL"
        return sorted(row[0] for row in self._db.execute(query, (self._id, source)))

    def note_version(self) -> None:
        """It takes seconds to work out for a large corpus, so a writer leaves it for the readers."""
        snapshot = self.snapshot()
        noted = snapshot.version, snapshot.generation, self._id, snapshot.generation
        with self._db:
            self._db.execute("UPDATE corpora SET version = ?, versioned = ? WHERE id = ? AND generation = ?", noted)

    def set_trust(self, doc_ids: Iterable[str], level: str) -> int:
        """Returns how many documents that changed."""
        snapshot = self.snapshot()
        if changing := [doc_id for doc_id in doc_ids if self.trust(doc_id) != level]:
            with self._db:
                self._renew((replace(snapshot.document(doc_id), trust=level) for doc_id in changing), self._advance())
        return len(changing)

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
            self._renew(map(snapshot.document, ids), generation)

    def remove(self, doc_ids: Iterable[str]) -> None:
        with self._db:
            generation = self._advance()
            for doc_id in dict.fromkeys(doc_ids):
                if not self._retire(doc_id, generation):
                    raise unknown_document(doc_id, self.name)

    def _renew(self, documents: Iterable[Document], generation: int) -> None:
        """New versions of live documents, whose vectors are already stored."""
        for document in documents:
            current = self.current(document.id)
            if current and self._retire(document.id, generation):
                self._insert(document, current[2], passages(document), generation)

    def _embed(self, wanted: Sequence[Passage], embedder: Embedder) -> None:
        """Only those never seen, a step at a time, so that an interruption in a long document loses little."""
        texts = {self._vector_key(passage): passage.titled_text for passage in wanted}
        new = [key for key in texts if not self._db.execute("SELECT 1 FROM vectors WHERE key = ?", (key,)).fetchone()]
        waiting = reported(new, "A long document", f"of {len(new):,} passages") if len(new) > _MANY else iter(new)
        while keys := list(islice(waiting, _PASSAGES_PER_STEP)):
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
            "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?, ?, ?, ?)",
            (
                self._id,
                *named,
                metadata,
                digest,
                document.fingerprint,
                generation,
                file,
                places,
                tables,
                document.trust,
            ),
        ).lastrowid
        self._db.executemany(
            "INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)",
            [(row, passage.start, passage.end, self._vector_key(passage)) for passage in group],
        )


def no_corpus(name: str, others: Sequence[str]) -> WorkspaceError:
    hint = f" Or choose one with --corpus: {', '.join(others)}." if others else ""
    return WorkspaceError(f"There is no corpus {name!r} yet. Add documents with `claimcourt ingest PATH`.{hint}")
