"""Where the workspace is, and writing an output file safely."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
def replacing_path(path: Path, private: bool = False) -> Iterator[Path]:
    """Write beside the file and rename at the end, so that a failed run leaves the old file whole."""
    if path.is_symlink() or (path.exists() and not path.is_file()):  # renaming would replace /dev/stdout itself
        yield path
        return
    unfinished = path.with_name(f"{path.name}.partial")
    with _alone(path):
        try:
            unfinished.unlink(missing_ok=True)
            unfinished.touch(0o600 if private else 0o666)
            yield unfinished
            with unfinished.open("rb+") as file:
                os.fsync(file.fileno())
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Two runs that wrote one file would mix their rows."""
    from filelock import FileLock, Timeout

    lock = FileLock(marker := path.with_name(f"{path.name}.partial.lock"), timeout=0)
    try:
        marker.touch()  # the lock alone would make a folder that is missing
        lock.acquire()
    except Timeout:
        raise InputError(f"Another run is writing {path}. Wait for it to end, or choose another name.") from None
    except OSError as error:
        raise InputError(f"Can't write {path}: {error.strerror}. Choose another place.") from error
    try:
        yield
    finally:
        with suppress(OSError):
            marker.unlink()
        lock.release()
