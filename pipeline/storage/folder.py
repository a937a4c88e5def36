"""A workspace's database and keys: all that it takes to read its verdicts, with no index or model."""

from __future__ import annotations

import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from claimcourt.errors import RecordError, StorageError, WorkspaceError
from claimcourt.pipeline.storage.database import copied_database, open_database, read_database
from claimcourt.provenance.acts import Act
from claimcourt.provenance.entries import Entry
from claimcourt.provenance.keys import Keyring
from claimcourt.provenance.log import Log
from claimcourt.provenance.notes import PublicKey, SigningKey
from claimcourt.provenance.witness import Witness

DATABASE = "claimcourt.sqlite3"

Append = Callable[[Sequence[Entry | Act]], str]


class Storage:
    """Nothing is created until something is stored, and a workspace that is read-only is never touched."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.keyring = Keyring(self.folder)
        self.witness = Witness(self.folder / "checkpoint", self.keyring)
        self.database = self.folder / DATABASE
        self._opened = ExitStack()

    @property
    def exists(self) -> bool:
        return self.database.exists()

    @property
    def is_read_only(self) -> bool:
        return self.exists and not all(map(_is_writable, (self.folder, self.database)))

    def require_writable(self) -> None:
        if self.is_read_only:
            raise StorageError(f"The workspace {self.folder} is read-only. Check its permissions, or use a copy.")

    @cached_property
    def db(self) -> sqlite3.Connection:
        if self.is_read_only:
            db = read_database(self.database)
            return self._opened.enter_context(closing(db)) if db else self._copy
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WorkspaceError(
                f"Can't use {self.folder} as a workspace: {error.strerror}. Choose another."
            ) from error
        return self._opened.enter_context(closing(open_database(self.database)))

    @property
    def derived(self) -> sqlite3.Connection:
        """Where what is derived from the log can catch up with it: the database, or a copy if that is read-only."""
        return self._copy if self.is_read_only else self.db

    @cached_property
    def scratch(self) -> Path:
        """For what a read-only workspace can't hold. It lasts until `close`."""
        return Path(self._opened.enter_context(tempfile.TemporaryDirectory(prefix="claimcourt-")))

    @cached_property
    def _copy(self) -> sqlite3.Connection:
        return self._opened.enter_context(closing(copied_database(self.database, self.scratch)))

    @property
    def log(self) -> Log:
        if not self.exists:
            raise WorkspaceError(
                f"There is no workspace at {self.folder}, so no verdict. Point --workspace at the one that verified it."
            )
        return Log(self.db, self.keyring)

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, in which nobody else writes between a look and the write that depends on it."""
        self.require_writable()
        if self.db.in_transaction:
            yield self.db
            return
        with self.db as db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def appending(self) -> Iterator[Append]:
        """The same, with a way to sign leaves into the log."""
        with self.writing():
            key, log = self.signing_key(), self.log
            yield lambda entries: log.append(entries, key)
        if len(log):
            self.witness.follow(log)

    def signing_key(self) -> SigningKey:
        if self.exists and self.keyring.waiting() and not self.is_read_only:
            self.finish_rotation()
        return self.keyring.signing_key(lambda: self.exists and len(self.log) > 0)

    def finish_rotation(self) -> None:
        """The log names a new key before the folder does, so a crash between the two is made good here."""
        with self.writing():
            waiting, handovers = self.keyring.waiting(), self.log.handovers()
            if waiting and handovers and handovers[-1]["new"] == str(waiting.public):
                self.keyring.promote(PublicKey.parse(handovers[-1]["old"]))

    def watermark_secret(self) -> bytes:
        return self.keyring.watermark_secret(self.has_marks)

    def has_marks(self) -> bool:
        from claimcourt.provenance import contents

        names = self.db.execute("SELECT id FROM log ORDER BY position DESC").fetchall() if self.exists else []
        return any(contents.is_marked(self.log.entries(name)) for (name,) in names)

    def checkpoint(self) -> str:
        if not self.witness.agrees_with(self.log):
            raise RecordError("The log has lost verdicts, or has been rewritten. `claimcourt audit --all` says more.")
        return self.log.checkpoint()

    def connect(self) -> sqlite3.Connection:
        """Another connection, for another thread."""
        self.require_writable()
        return open_database(self.database)

    @contextmanager
    def at_one_moment(self) -> Iterator[sqlite3.Connection]:
        """The database as it is now, whatever is written meanwhile."""
        if self.is_read_only:
            self.db.execute("BEGIN")
            try:
                yield self.db
            finally:
                self.db.rollback()
        else:
            with closing(self.connect()) as db:
                db.execute("BEGIN")
                db.execute("SELECT 1 FROM log").fetchone()
                yield db

    def close(self) -> None:
        for name in ("db", "_copy", "scratch"):
            self.__dict__.pop(name, None)
        self._opened.close()


def _is_writable(path: Path) -> bool:
    with suppress(NotImplementedError):
        return os.access(path, os.W_OK, effective_ids=True)
    return os.access(path, os.W_OK)
