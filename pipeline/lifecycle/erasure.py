"""Take a document's text out of every file of a workspace, and sign that into the log."""

from __future__ import annotations

import json
import shutil
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.corpora.locks import held
from claimcourt.corpora.snapshot import ERASED, unknown_document
from claimcourt.corpora.store import keep_text
from claimcourt.corpora.textfiles import storable
from claimcourt.corpora.web.cache import FOLDER as FETCHED_PAGES
from claimcourt.errors import InputError, StorageError
from claimcourt.pipeline.lifecycle.redacting import redacted
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.storage.folder import Append
from claimcourt.provenance import acts, contents, redactions
from claimcourt.provenance.checks import MALFORMED
from claimcourt.provenance.record import canonical, seal_over
from claimcourt.provenance.watermark.index import SentenceIndex

_AMONG = "IN (SELECT value FROM json_each(?))"
_CACHES = ("score_cache", "reply_cache")  # their keys are hashes, so there is no telling which rows came from it


@dataclass(frozen=True)
class Erasure:
    """`verdicts` had read it. `files` are what it was ingested from: they are yours, and have not been touched."""

    documents: list[str]
    versions: int
    verdicts: list[str]
    files: list[str]


def erase(resources: Resources, doc_ids: Sequence[str], progress: Callable[[], None]) -> Erasure:
    """One that has been erased can be erased again, which finishes a clean-up that was cut short."""
    doc_ids = list(dict.fromkeys(map(storable, doc_ids)))
    resources.require_writable()
    if not resources.exists:
        resources.corpus()  # which says that there is none
    with held(resources.folder / "ingest.lock", "erasing documents"):
        db = resources.db
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA foreign_keys = OFF")  # with it, each vector that goes costs a pass over all the passages
        try:
            with resources.appending() as append:
                done = _from_the_database(resources, doc_ids, append, progress)
        finally:
            db.execute("PRAGMA foreign_keys = ON")
        _from_the_files(resources)
    return done


def _from_the_database(
    resources: Resources, doc_ids: list[str], append: Append, progress: Callable[[], None]
) -> Erasure:
    db, digests = resources.db, _digests(resources, doc_ids)
    listed = (json.dumps(digests),)
    query = f"""SELECT name, doc_id, source, file, removed FROM documents JOIN corpora ON corpora.id = corpus
                WHERE sha256 {_AMONG}"""
    versions = db.execute(query, listed).fetchall()
    for twin in (one for one in versions if one["removed"] is None and one["doc_id"] not in doc_ids):
        raise InputError(
            f"Document {twin['doc_id']!r} of corpus {twin['name']!r} has the very same text, which would stay. "
            "Name it too, to erase both. Nothing was erased."
        )
    if not digests:
        return Erasure(doc_ids, 0, [], [])
    CurrentVerdicts(resources)  # which catches up, while the records are whole
    reading = [(position, name) for position, name, _ in _reading(resources, digests, progress)]
    append([acts.act(acts.ERASE, corpus=resources.corpus_name, documents=doc_ids, sha256=digests)])
    for position, name in reading:
        _redact(resources, position, name, digests, append)
    _forget_sentences(db, [position for position, _ in reading])
    _blank_versions(db, listed)
    _blank_contexts(db, digests)
    for cache in _CACHES:
        db.execute(f"DELETE FROM {cache}")
    CurrentVerdicts(resources)
    files = sorted({one["source"] for one in versions if one["file"] is not None})
    return Erasure(doc_ids, len(digests), [name for _, name in reading], files)


def _digests(resources: Resources, doc_ids: Sequence[str]) -> list[str]:
    """Of every text that those ids have had in the corpus, or else as pages from outside."""
    db, found = resources.db, dict[str, set[str]]()
    query = f"""SELECT doc_id, sha256, fingerprint FROM documents JOIN corpora ON corpora.id = corpus
                WHERE name = ? AND doc_id {_AMONG}"""
    for doc_id, digest, fingerprint in db.execute(query, (resources.corpus_name, json.dumps(doc_ids))).fetchall():
        found.setdefault(doc_id, set()).update([] if fingerprint == ERASED else [digest])
    if names := {one for one in doc_ids if "://" in one or one not in found}:
        for source in _from_outside(resources):
            for name in names & {source["doc_id"], source["doc_id"].rpartition("#")[0]}:  # a retriever gives parts
                found.setdefault(name, set()).update(contents.digests([source]))
    digests = sorted(set().union(*found.values()))
    query = f"SELECT 1 FROM documents WHERE doc_id = ? AND (fingerprint = '{ERASED}' OR sha256 {_AMONG})"
    for doc_id in (one for one in doc_ids if one not in found):
        if not db.execute(query, (doc_id, json.dumps(digests))).fetchone():  # nor is it a copy in another corpus
            raise unknown_document(doc_id, resources.corpus_name)
    return digests


def _from_outside(resources: Resources) -> Iterator[Any]:
    """The sources that a service gave or a draft's link led to. A page that was ingested belongs to its corpus."""
    db, ingested = resources.db, "SELECT 1 FROM documents WHERE doc_id = ? AND sha256 = ?"
    for _, _, entries in _records(resources, b'"service":', b'"fetched":'):
        for one in (one for one in entries if one["kind"] == "source"):
            is_linked = "fetched" in one and not db.execute(ingested, (one["doc_id"], one["sha256"])).fetchone()
            if "service" in one or is_linked:
                yield one


def _reading(
    resources: Resources, digests: Sequence[str], progress: Callable[[], None]
) -> Iterator[tuple[int, str, list[Any]]]:
    """Every record is looked at, since no table that is derived can be trusted with this."""
    for position, name, entries in _records(resources, *(one.encode() for one in digests), progress=progress):
        if set(contents.digests(entries)) & set(digests):
            yield position, name, entries


def _records(
    resources: Resources, *wanted: bytes, progress: Callable[[], None] = lambda: None
) -> Iterator[tuple[int, str, list[Any]]]:
    """Those with a source that has any of those bytes. A damaged entry is left out."""
    leaves = resources.log.leaves
    for position, name in resources.db.execute("SELECT position, id FROM log ORDER BY position").fetchall():
        bodies = leaves.read(position)[1]
        if any(one in body for body in bodies if b'"kind":"source"' in body for one in wanted):
            yield position, name, [entry for entry in map(_entry, bodies) if entry]
        progress()


def _entry(body: bytes) -> Any:
    with suppress(*MALFORMED):
        entry = json.loads(body)
        return entry if isinstance(entry["kind"], str) and isinstance(entry["id"], str) else None
    return None


def _redact(resources: Resources, position: int, name: str, digests: Sequence[str], append: Append) -> None:
    """A record that is not what was signed loses the text too, but what is left of it is not vouched for."""
    log = resources.log
    if (entries := log.intact_entries(name)) is None:
        bodies: list[bytes] = []
        with suppress(*MALFORMED):
            bodies = list(map(canonical, redacted(log.entries(name), digests)))
        log.leaves.rewrite(position, bodies)
    else:
        left = redacted(entries, digests)
        log.leaves.rewrite(position, list(map(canonical, left)))
        erased = dict.fromkeys(
            str(one["doc_id"]) for one in left if one["kind"] == "source" and redactions.ERASED in one
        )
        append([acts.act(acts.REDACT, of=name, documents=list(erased), root=seal_over(left)["root"])])
    resources.db.execute("DELETE FROM verdict_cache WHERE verdict_id = ?", (name,))


def _forget_sentences(db: sqlite3.Connection, positions: Sequence[int]) -> None:
    db.execute(f"DELETE FROM sentences WHERE position {_AMONG}", (json.dumps(positions),))
    for position in positions:
        SentenceIndex(db).add(position)


def _blank_versions(db: sqlite3.Connection, digests: tuple[str]) -> None:
    """Their rows stay, so that no number is used again while a running batch still has it in its index."""
    versions = f"SELECT id FROM documents WHERE sha256 {_AMONG}"
    moved = f"id IN (SELECT corpus FROM documents WHERE sha256 {_AMONG})"
    db.execute(f"UPDATE corpora SET generation = generation + 1 WHERE {moved}", digests)
    db.execute("INSERT OR IGNORE INTO vectors VALUES ('', x'')")
    db.execute(f"UPDATE passages SET start = 0, stop = 0, vector = '' WHERE document IN ({versions})", digests)
    db.execute("DELETE FROM vectors WHERE key NOT IN (SELECT vector FROM passages)")
    db.execute(
        f"""UPDATE documents SET title = '', source = '', metadata = '{{}}', places = '[]', tables = '[]', file = NULL,
            removed = COALESCE(removed, (SELECT generation FROM corpora WHERE id = corpus)),
            fingerprint = '{ERASED}', sha256 = ? WHERE sha256 {_AMONG}""",
        (keep_text(db, ""), *digests),
    )
    db.execute(f"DELETE FROM texts WHERE sha256 {_AMONG}", digests)


def _blank_contexts(db: sqlite3.Connection, digests: Sequence[str]) -> None:
    """A row of a batch may have been given the same text as its context, which its columns and file hold too."""
    query = "SELECT rowid, batch, given FROM batch_rows WHERE json_extract(given, '$.context') IS NOT NULL"
    for row, batch, stored in db.execute(query).fetchall():
        given = json.loads(stored)
        texts = [given["context"]] if isinstance(given["context"], str) else given["context"]
        kept = [text for text in texts if sha256(storable(str(text))) not in digests]
        if kept != texts:
            columns = {name: "" if value in (texts, *texts) else value for name, value in given["columns"].items()}
            blanked = json.dumps(given | {"context": kept, "columns": columns})
            db.execute("UPDATE batch_rows SET given = ? WHERE rowid = ?", (blanked, row))
            db.execute("DELETE FROM batch_files WHERE batch = ?", (batch,))


def _from_the_files(resources: Resources) -> None:
    """Indexes, fetched pages, what a killed cluster run left, and the database's free pages and write-ahead log."""
    folder, db = resources.folder, resources.db
    for (corpus,) in db.execute(f"SELECT DISTINCT corpus FROM documents WHERE fingerprint = '{ERASED}'").fetchall():
        if (indexes := folder / "indexes").is_dir():
            with held(indexes / f"{corpus}.lock", "erasing documents"):
                for home in indexes.glob(f"{corpus}-*"):
                    shutil.rmtree(home)
    for derived in filter(lambda path: path.is_dir(), (folder / FETCHED_PAGES, *folder.glob("pack-*"))):
        shutil.rmtree(derived)
    db.execute("VACUUM")
    if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise StorageError(
            "The erasure is signed, but another process is reading the workspace, so old text is still in its files. "
            "Stop that, and run the same command again."
        )
