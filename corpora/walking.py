"""The files under the paths that a user gave, and the name that each is stored by."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from claimcourt.corpora.textfiles import storable

_LITTER = ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(frozen=True)
class Failure:
    """A file or row that could not be read. The others still go in."""

    message: str


@dataclass(frozen=True)
class Skipped:
    warning: str | None = None


def files(path: Path, workspace: Path) -> Iterator[Path | Failure | Skipped]:
    if not path.is_dir():
        yield path
        return
    if path.resolve().is_relative_to(workspace):
        yield Skipped()
        return
    errors: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=errors.append):
        for name in sorted(subfolders):
            if skipped := _skipped(Path(folder, name), workspace):
                subfolders.remove(name)
                yield skipped
        subfolders.sort()
        yield from (_skipped(file, workspace) or file for file in map(Path(folder).joinpath, sorted(names)))
    yield from (Failure(f"Can't list {error.filename}: {error.strerror}.") for error in errors)


def source_name(path: Path, workspace: Path) -> str:
    """From beside the workspace, so that an id doesn't depend on the current folder and survives a move."""
    place = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    return storable(
        (place.relative_to(workspace.parent) if place.is_relative_to(workspace.parent) else place).as_posix()
    )


def named_files(path: Path, workspace: Path) -> Iterator[tuple[Path, str] | Failure | Skipped]:
    """Each with its source name. A folder's is worked out once, since that takes longer than to read a small file."""
    folders: dict[Path, str] = {}
    for found in files(path, workspace):
        if not isinstance(found, Path):
            yield found
            continue
        if (parent := found.parent) not in folders:
            folders[parent] = source_name(parent, workspace)
        folder = folders[parent]
        yield found, storable(found.name if folder == "." else posixpath.join(folder, found.name))


def _skipped(path: Path, workspace: Path) -> Skipped | None:
    name = path.name.lower()
    is_lock = name.startswith("~$") or name.endswith((".lock", ".lck")) or (name[0] == "~" and name.endswith(".tmp"))
    if is_lock or name.startswith(".") or name in _LITTER:
        return Skipped()
    if path.is_symlink() and not path.is_file():  # following one could go round for ever, or far outside the folder
        leads = "to a folder. Name that folder to ingest it" if path.is_dir() else "nowhere"
        return Skipped(f"{path} is a link that leads {leads}.")
    return Skipped() if path.is_dir() and path.resolve() == workspace else None
