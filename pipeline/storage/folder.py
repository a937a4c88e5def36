"""A workspace's database and keys: all that it takes to read its verdicts, with no index or model."""

from __future__ import annotations

import sqlite3
from functools import cached_property
from pathlib import Path

from claimcourt.errors import RecordError, WorkspaceError
from claimcourt.pipeline.storage.database import open_database
from claimcourt.provenance.keys import Keyring
from claimcourt.provenance.log import Log
from claimcourt.provenance.witness import Witness


class Storage:
    """Nothing is created until something is stored."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.keyring = Keyring(self.folder)
        self.witness = Witness(self.folder / "checkpoint")
        self.database = self.folder / "claimcourt.sqlite3"

    @property
    def exists(self) -> bool:
        return self.database.exists()

    @cached_property
    def db(self) -> sqlite3.Connection:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WorkspaceError(
                f"Can't use {self.folder} as a workspace: {error.strerror}. Choose another."
            ) from error
        return open_database(self.database)

    @property
    def log(self) -> Log:
        if not self.exists:
            raise WorkspaceError(
                f"There is no workspace at {self.folder}, so no verdict. Point --workspace at the one that verified it."
            )
        return Log(self.db)

    def checkpoint(self) -> str:
        if not self.witness.agrees_with(self.log):
            raise RecordError("The log has lost verdicts, or has been rewritten. `claimcourt audit --all` says more.")
        return self.log.checkpoint()

    def connect(self) -> sqlite3.Connection:
        """Another connection, for another thread."""
        return open_database(self.database)

    def close(self) -> None:
        if db := self.__dict__.pop("db", None):
            db.close()
