"""Uploaded files on their way in, and those that wait to be told whether they replace a document, or how to be read."""

from __future__ import annotations

import re
import secrets
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fastapi import UploadFile

from claimcourt.corpora.textfiles import storable
from claimcourt.errors import InputError

_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"|?*]')
_LONGEST_NAME = 200  # bytes
_MOST_HELD = 8


@contextmanager
def saved(files: Sequence[UploadFile]) -> Iterator[list[Path]]:
    """Under the last part of the names that they came with, each in a folder of its own."""
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for number, file in enumerate(files):
            name = _NOT_IN_A_NAME.sub("_", re.split(r"[/\\]", storable(file.filename or ""))[-1]).strip()
            if not name.strip("."):
                raise InputError("A file came without a name. Choose one to upload.")
            paths.append(Path(folder, str(number), name.encode()[-_LONGEST_NAME:].decode(errors="ignore")))
            paths[-1].parent.mkdir()
            with paths[-1].open("wb") as kept:
                shutil.copyfileobj(file.file, kept)
        yield paths


@dataclass(frozen=True)
class Held:
    folder: tempfile.TemporaryDirectory[str]
    paths: list[Path]
    trust: str | None


class HeldUploads:
    """Each can be taken once, so an answer that is sent again can't undo a later replacement."""

    def __init__(self) -> None:
        self._held: dict[str, Held] = {}
        self._lock = threading.Lock()

    def hold(self, paths: Sequence[Path], trust: str | None) -> str:
        """The files are moved, each with its own folder."""
        folder = tempfile.TemporaryDirectory(prefix="claimcourt-")
        moved = [Path(shutil.move(path.parent, folder.name), path.name) for path in paths]
        with self._lock:
            self._held[name := secrets.token_hex(8)] = Held(folder, moved, trust)
            for old in list(self._held)[:-_MOST_HELD]:
                self._held.pop(old).folder.cleanup()
        return name

    def paths(self, name: str | None) -> list[Path]:
        held = self._held.get(name or "")
        return held.paths if held else []

    def names(self, name: str | None) -> list[str]:
        return [path.name for path in self.paths(name)]

    def take(self, name: str) -> Held | None:
        """The caller cleans its folder up."""
        with self._lock:
            return self._held.pop(name, None)

    def clear(self) -> None:
        for held in filter(None, map(self.take, list(self._held))):
            held.folder.cleanup()
