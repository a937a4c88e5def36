"""What a worker needs of a workspace: the pinned corpora, their indexes and the adapters. No key, log or old text."""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path

from claimcourt.corpora.indexing import copy_index
from claimcourt.corpora.snapshot import Snapshot
from claimcourt.pipeline.run.resources import Resources

ADAPTERS = "adapters"

_COPIES = (
    """INSERT INTO corpora SELECT id, name, embedder, :generation, :version, :generation
       FROM live.corpora WHERE id = :id""",
    """INSERT INTO documents SELECT * FROM live.documents
       WHERE corpus = :id AND added <= :generation AND (removed IS NULL OR removed > :generation)""",
    "INSERT INTO passages SELECT p.* FROM documents d JOIN live.passages p ON document = d.id WHERE corpus = :id",
    "INSERT OR IGNORE INTO texts SELECT * FROM live.texts WHERE sha256 IN (SELECT sha256 FROM documents)",
    "INSERT OR IGNORE INTO vectors SELECT * FROM live.vectors WHERE key IN (SELECT vector FROM passages)",
)


def write_pack(resources: Resources, snapshots: Iterable[Snapshot], adapters: Mapping[str, Path], folder: Path) -> None:
    """Its database has no write-ahead log and is never written again, so it can be read from anywhere."""
    with closing(resources.beside(folder)) as pack:
        pack.db.executescript("PRAGMA journal_mode = DELETE; PRAGMA foreign_keys = OFF")
        for snapshot in snapshots:
            resources.index(snapshot)
            pack.db.execute("ATTACH ? AS live", (str(resources.database),))
            pinned = {"id": snapshot.corpus_id, "generation": snapshot.generation, "version": snapshot.version}
            with pack.db:
                pack.db.execute("BEGIN")  # not IMMEDIATE, which would lock the workspace too
                for statement in _COPIES:
                    pack.db.execute(statement, pinned)
            pack.db.execute("DETACH live")
            with suppress(OSError):  # an ingest may have replaced it, and then it is built again
                copy_index(snapshot, resources.folder / "indexes", folder / "indexes")
            pack.index(pack.corpus(snapshot.name).snapshot())
    for name, adapter in adapters.items():
        shutil.copytree(adapter, folder / ADAPTERS / name)
