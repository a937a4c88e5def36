"""A workspace's own calibrations, as a stack of numbered folders. The highest of a profile is in force."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from claimcourt.errors import WorkspaceError


class Tunings:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def current(self) -> Path | None:
        return next(iter(self.all()), None)

    def all(self) -> list[Path]:
        """The newest first."""
        return sorted(self._folder.glob("[0-9]*"), key=lambda path: -int(path.name))

    @contextmanager
    def candidate(self, start_from: Path | None) -> Iterator[Path]:
        """A folder that starts as a copy of a tuning, and vanishes unless it is adopted."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="candidate-", dir=self._folder) as scratch:
            candidate = Path(scratch, "tuning")
            if start_from:
                shutil.copytree(start_from, candidate)
            candidate.mkdir(exist_ok=True)
            yield candidate

    def put_adapter(self, candidate: Path, reader: str, adapter: Path) -> None:
        shutil.copytree(adapter, candidate / reader, dirs_exist_ok=True)

    def adopt(self, candidate: Path) -> None:
        current = self.current()
        candidate.rename(self._folder / str(int(current.name) + 1 if current else 1))

    def undo(self) -> None:
        current = self.current()
        if current is None:
            raise WorkspaceError("This workspace has not been tuned, so there is nothing to undo.")
        with tempfile.TemporaryDirectory(prefix="undone-", dir=self._folder) as scratch:
            current.rename(Path(scratch, "tuning"))  # one step, so that no half-deleted tuning is ever in force
