"""A workspace as one ZIP file, taken at one moment, and a workspace filled from one."""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from claimcourt.errors import InputError, NewerFormatError, WorkspaceError
from claimcourt.locations import replacing_path
from claimcourt.pipeline.storage.folder import DATABASE, Storage
from claimcourt.provenance.durable import sync_folder, write_whole
from claimcourt.provenance.keys import Keyring

FORMAT, VERSION = "claimcourt-backup", 1
_MANIFEST, _KEYS = "backup.json", "keys"
_SIGNING_KEY = f"{_KEYS}/signing.key"
# Indexes and fetched pages are left out, since they are made again when they are needed.
_BESIDE_THE_DATABASE = ("checkpoint", "config.toml", f"{_KEYS}/*", "tunings/[0-9]*/**/*")
_TOP_LEVEL = (DATABASE, "checkpoint", "config.toml", _KEYS, "tunings")
_UNFINISHED = ".restoring"


@dataclass(frozen=True)
class Backup:
    """`leaves` is the size of its log. Whoever has one that `holds_key` can sign as the workspace."""

    created: str
    leaves: int
    holds_key: bool


def back_up(storage: Storage, path: Path) -> Backup:
    _ = storage.log
    if path.resolve().is_relative_to(storage.folder):
        raise InputError(f"{path} is inside the workspace, and would be lost with it. Choose another place.")
    with replacing_path(path, private=True) as unfinished, tempfile.TemporaryDirectory(prefix="claimcourt-") as scratch:
        with _at_one_moment(storage) as (db, files), closing(sqlite3.connect(Path(scratch, DATABASE))) as copy:
            db.backup(copy)
            leaves = copy.execute("SELECT COUNT(*) FROM log").fetchone()[0]
        made = Backup(datetime.now(UTC).isoformat(timespec="seconds"), leaves, _SIGNING_KEY in files)
        with ZipFile(unfinished, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_MANIFEST, json.dumps({"format": FORMAT, "version": VERSION, **vars(made)}))
            archive.write(Path(scratch, DATABASE), DATABASE)
            for name, content in files.items():
                archive.writestr(name, content)
    return made


def restore(folder: Path, path: Path) -> Backup:
    """The database takes its place last, so a restore that is cut short leaves no workspace, and can be run again."""
    with _opened(path) as (archive, made):
        staging = folder / _UNFINISHED
        if (folder / DATABASE).exists() or (folder.exists() and any(folder.iterdir()) and not staging.exists()):
            raise WorkspaceError(
                f"{folder} is not empty, and a restore overwrites nothing. Move it aside, or name another with "
                "--workspace. To put back only a lost key, add --keys."
            )
        shutil.rmtree(staging, ignore_errors=True)
        (staging / _KEYS).mkdir(mode=0o700, parents=True)
        try:
            for name in (one for one in archive.namelist() if one != _MANIFEST):
                _extract(archive, name, staging)
            Storage(staging).connect().close()  # which refuses a later release's, and migrates an earlier one's
        except BaseException:
            shutil.rmtree(staging, ignore_errors=True)
            raise
    for part in sorted(staging.iterdir(), key=lambda one: one.name == DATABASE):
        shutil.rmtree(folder / part.name, ignore_errors=True)
        part.replace(folder / part.name)
    staging.rmdir()
    sync_folder(folder)
    return made


def restore_keys(storage: Storage, path: Path) -> list[str]:
    """Put back the keys that a workspace has lost, and nothing else. Returns their files' names."""
    signer = storage.log.last_signer()
    storage.require_writable()
    with _opened(path) as (archive, _), tempfile.TemporaryDirectory(prefix="claimcourt-") as scratch:
        for name in (one for one in archive.namelist() if one.startswith(f"{_KEYS}/")):
            _extract(archive, name, Path(scratch))
        kept = Keyring(Path(scratch))
        if signer and signer not in kept.in_use_on_disk():
            raise InputError(f"{path} is of another workspace, or is from before this one's key was changed.")
        lost = [one for one in sorted(kept.folder.glob("*")) if _is_lost(storage.keyring.folder / one.name, one)]
        with storage.keyring.locked():
            for one in lost:
                write_whole(storage.keyring.folder / one.name, one.read_text("utf-8"), 0o600)
        sync_folder(storage.keyring.folder)
    return [one.name for one in lost]


def _is_lost(own: Path, kept: Path) -> bool:
    """Missing, emptied or cut short."""
    found = own.read_bytes().strip() if own.exists() else b""
    return found != kept.read_bytes().strip() and kept.read_bytes().startswith(found)


@contextmanager
def _at_one_moment(storage: Storage) -> Iterator[tuple[sqlite3.Connection, dict[str, bytes]]]:
    """Writers wait only while the small files are read, so that the keys and the checkpoint are those of the log."""
    with ExitStack() as reading:
        with ExitStack() as writers_wait:
            if not storage.is_read_only:
                writers_wait.enter_context(storage.writing())
                storage.finish_rotation()
            paths = (path for pattern in _BESIDE_THE_DATABASE for path in sorted(storage.folder.glob(pattern)))
            wanted = (path for path in paths if path.is_file() and not path.name.startswith("."))
            files = {path.relative_to(storage.folder).as_posix(): path.read_bytes() for path in wanted}
            db = reading.enter_context(storage.at_one_moment())
        yield db, files


@contextmanager
def _opened(path: Path) -> Iterator[tuple[ZipFile, Backup]]:
    try:
        with ZipFile(path) as archive:
            stated = json.loads(archive.read(_MANIFEST))
            if stated["format"] != FORMAT or DATABASE not in archive.namelist():
                raise ValueError("it has no workspace in it")
            if stated["version"] > VERSION:
                raise NewerFormatError(
                    f"{path} is a backup of version {stated['version']} and needs a newer claimcourt."
                )
            yield archive, Backup(str(stated["created"]), int(stated["leaves"]), _SIGNING_KEY in archive.namelist())
    except (FileNotFoundError, IsADirectoryError) as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from error
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError, RuntimeError, zlib.error) as error:
        raise InputError(
            f"{path} is damaged, or is not a file that `claimcourt backup` wrote ({error}). Nothing was restored."
        ) from error


def _extract(archive: ZipFile, name: str, folder: Path) -> None:
    parts = PurePosixPath(name).parts
    if not parts or parts[0] not in _TOP_LEVEL or ".." in parts or "\\" in name or ":" in name:
        raise ValueError(f"it holds {name!r}")
    if name.endswith("/"):
        return
    (target := folder.joinpath(*parts)).parent.mkdir(parents=True, exist_ok=True)
    target.touch(0o600 if parts[0] == _KEYS and target.suffix != ".pub" else 0o666)
    with archive.open(name) as packed, target.open("wb") as file:
        shutil.copyfileobj(packed, file)
        file.flush()
        os.fsync(file.fileno())
