"""The workspace's SQLite file and its ordered migrations."""

from __future__ import annotations

import sqlite3
from importlib.resources import files
from pathlib import Path

from claimcourt.errors import NewerFormatError, WorkspaceError

LOCK_WAIT_SECONDS = 60


def open_database(path: Path) -> sqlite3.Connection:
    """Open or create the database, and bring it up to this release's schema."""
    try:
        # IMMEDIATE makes a second writer wait its turn rather than fail halfway through.
        db = sqlite3.connect(path, timeout=LOCK_WAIT_SECONDS, isolation_level="IMMEDIATE", check_same_thread=False)
        db.row_factory = sqlite3.Row
        try:
            _migrate(db, path)
        except BaseException:
            db.close()
            raise
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA synchronous = NORMAL")
    except sqlite3.Error as error:
        raise WorkspaceError(f"Can't open {path}: {error}. Check disk space and permissions, or restore it.") from error
    return db


def _migrate(db: sqlite3.Connection, path: Path) -> None:
    migrations = sorted((files(__package__) / "migrations").iterdir(), key=lambda file: file.name)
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
