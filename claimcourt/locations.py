"""Where the workspace is, and writing an output file safely."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from claimcourt.errors import InputError

PathLike = str | os.PathLike[str]


def workspace_folder(given: PathLike | None) -> Path:
    return Path(given or os.environ.get("CLAIMCOURT_WORKSPACE") or ".claimcourt").expanduser()


def is_path(target: PathLike) -> bool:
    """Rather than a verdict's id."""
    return not isinstance(target, str) or os.path.isfile(target) or any(mark in target for mark in "./\\")  # noqa: PTH113


@contextmanager
def replacing(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    with replacing_path(path) as unfinished, unfinished.open("w", encoding=encoding, newline="") as file:
        yield file


@contextmanager
def replacing_path(path: Path) -> Iterator[Path]:
    """Write beside the file and rename at the end, so that a failed run leaves the old file whole."""
    if path.is_symlink() or (path.exists() and not path.is_file()):  # renaming would replace /dev/stdout itself
        yield path
        return
    unfinished = path.with_name(f"{path.name}.partial")
    try:
        unfinished.touch()
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Choose another place.") from error
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
