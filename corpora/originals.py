"""What is known of the file that a stored text was read from."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from claimcourt.corpora.places import Place


@dataclass(frozen=True)
class Original:
    places: tuple[Place, ...] = ()
    pdf: bytes | None = None


def keep_original(db: sqlite3.Connection, corpus: str, doc_id: str, path: Path) -> None:
    """For an upload that has just been ingested, and whose file won't last. Only a PDF's is of use."""
    if path.suffix.lower() == ".pdf":
        query = """INSERT OR REPLACE INTO originals SELECT sha256, ? FROM documents
                   WHERE corpus = (SELECT id FROM corpora WHERE name = ?) AND doc_id = ? AND removed IS NULL"""
        with db:
            db.execute(query, (path.read_bytes(), corpus, doc_id))


def original(db: sqlite3.Connection, workspace: Path, doc_id: str, digest: str) -> Original:
    """Of the version of a document whose text has that digest. A PDF that has changed since is not it."""
    query = "SELECT places, source, file FROM documents WHERE doc_id = ? AND sha256 = ? ORDER BY id DESC LIMIT 1"
    if not (row := db.execute(query, (str(doc_id), digest)).fetchone()):
        return Original()
    places, path = tuple(Place(**stated) for stated in json.loads(row["places"])), workspace.parent / row["source"]
    if kept := db.execute("SELECT content FROM originals WHERE sha256 = ?", (digest,)).fetchone():
        return Original(places, kept[0])
    with suppress(OSError):
        if row["file"] and path.suffix.lower() == ".pdf" and path.is_file():
            pdf = path.read_bytes()
            return Original(places, pdf if hashlib.sha256(pdf).hexdigest() in row["file"] else None)
    return Original(places)
