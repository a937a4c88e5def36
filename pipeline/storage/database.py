"""The workspace's SQLite file and its ordered migrations."""

from __future__ import annotations

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from importlib.resources.abc import Traversable
from itertools import product
from pathlib import Path
from typing import Any

from claimcourt.errors import NewerFormatError, WorkspaceError

LOCK_WAIT_SECONDS = 60


def open_database(path: Path) -> sqlite3.Connection:
    """Open or create the database, and bring it up to this release's schema."""
    with _opening(path):
        db = _connected(path)
        try:
            _migrate(db, path)
        except BaseException:
            db.close()
            raise
        db.execute("PRAGMA foreign_keys = ON")
    return db


def read_database(path: Path) -> sqlite3.Connection | None:
    """One that can't be written, as it lies. None if it would have to be changed before it could be read."""
    # With no write-ahead log nobody has it open, and SQLite would need to make one just to look.
    way = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    with _opening(path):
        db = _connected(f"{path.as_uri()}?{way}", writable=False)
        with suppress(sqlite3.OperationalError):
            if _version(db) == len(_migrations()):
                db.execute("CREATE TEMP TABLE score_cache (key BLOB PRIMARY KEY, scores BLOB NOT NULL)")
                return db
        db.close()
    return None


def copied_database(path: Path, folder: Path) -> sqlite3.Connection:
    """A copy in which what is derived can catch up. It refuses anything that would be lost with it."""
    for name in (path.name, f"{path.name}-wal"):
        with suppress(FileNotFoundError):
            shutil.copyfile(path.with_name(name), folder / name)
    db = open_database(folder / path.name)
    for table, change in product(("log", "corpora", "documents", "batches"), ("INSERT", "UPDATE")):
        refusal = "SELECT RAISE(ABORT, 'the workspace is read-only')"
        db.execute(f"CREATE TEMP TRIGGER no_{change}_{table} BEFORE {change} ON {table} BEGIN {refusal}; END")
    return db


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise WorkspaceError(f"Can't open {path}: {error}. Check disk space and permissions, or restore it.") from error


def _connected(name: Path | str, writable: bool = True) -> sqlite3.Connection:
    # IMMEDIATE makes a second writer wait its turn rather than fail halfway through.
    settings: dict[str, Any] = {"timeout": LOCK_WAIT_SECONDS, "check_same_thread": False, "uri": isinstance(name, str)}
    db: sqlite3.Connection = sqlite3.connect(name, isolation_level="IMMEDIATE" if writable else "DEFERRED", **settings)
    db.row_factory = sqlite3.Row
    if writable:
        db.execute("PRAGMA synchronous = FULL")  # what has been reported as done survives a power cut
        db.execute("PRAGMA fullfsync = ON")  # on macOS too
    return db


def _migrations() -> list[Traversable]:
    return sorted((files(__package__) / "migrations").iterdir(), key=lambda file: file.name)


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    migrations = _migrations()
    if _version(db) > len(migrations):
        raise NewerFormatError(f"{path} was written by a later release and needs a newer claimcourt.")
    for number, migration in enumerate(migrations, 1):
        if _version(db) >= number:
            continue
        db.execute("PRAGMA journal_mode = WAL")
        try:
            db.executescript(f"BEGIN IMMEDIATE; {migration.read_text('utf-8')}; PRAGMA user_version = {number}; COMMIT")
        except sqlite3.OperationalError:
            db.rollback()
            if _version(db) < number:  # otherwise another process got there first
                raise


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
