"""Office files are zip archives. Check one before a library unpacks it, and name what is wrong with it."""

from __future__ import annotations

import io
import logging
import posixpath
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits
from claimcourt.errors import InputError

log = logging.getLogger(__name__)

_MARKUP = (".xml", ".rels", ".xhtml", ".html", ".htm", ".opf", ".css")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # what Office wraps an encrypted file in, and its formats before 2007


@contextmanager
def opening_package(path: Path, kind: str) -> Iterator[None]:
    with blaming(path, kind):
        limits.require_within(str(path), path.stat().st_size, limits.FILE_BYTES)
        with path.open("rb") as file:
            if file.read(len(_COMPOUND_FILE)) == _COMPOUND_FILE:
                raise InputError(f"{path} is encrypted, or in an old format. Save it again without a password.")
            _require_within_limits(zipfile.ZipFile(file), path)
        yield


def _require_within_limits(package: zipfile.ZipFile, path: Path) -> None:
    """zipfile stops at the size that a member declares, so these can't understate."""
    members = package.infolist()
    markup = [one for one in members if one.filename.lower().endswith(_MARKUP)]
    limits.require_within(f"Unpacked, the text of {path}", sum(one.file_size for one in markup), limits.UNPACKED_BYTES)
    limits.require_within(f"Unpacked, {path}", sum(one.file_size for one in members), 2 * limits.FILE_BYTES)
    if any(one.flag_bits & 1 for one in markup):
        raise InputError(f"{path} is encrypted. Save it again without a password.")
    tags = 0
    for member in (one for one in markup if "worksheets/" not in one.filename):  # a sheet's limit is in cells
        with package.open(member) as file:
            while chunk := file.read(1 << 20):
                limits.require_few_tags(str(path), tags := tags + chunk.count(b"<"))


def repacked(package: zipfile.ZipFile, roots: Mapping[str, Any]) -> bytes:
    """With those parts' XML changed, and without its pictures and films, which aren't read."""
    from lxml import etree

    with zipfile.ZipFile(made := io.BytesIO(), "w") as copy:
        for name in dict.fromkeys(package.namelist()):
            is_read = name.lower().endswith(_MARKUP) or name == "mimetype"
            copy.writestr(
                name, etree.tostring(roots[name]) if name in roots else package.read(name) if is_read else b""
            )
    return made.getvalue()


def xml_of(data: bytes) -> Any:
    """Nothing outside it is read."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    return etree.fromstring(data, parser)


def related(package: zipfile.ZipFile, part: str) -> dict[str, tuple[str, str]]:
    """By id, the kind and the name of each part that this one refers to, or the address of what is outside."""
    folder, name = posixpath.split(part)
    try:
        listed = xml_of(package.read(posixpath.join(folder, "_rels", f"{name}.rels")))
    except KeyError:
        return {}
    found = {}
    for one in listed:
        target, is_outside = one.get("Target", ""), one.get("TargetMode") == "External"
        inside = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
        found[one.get("Id")] = one.get("Type", "").rpartition("/")[2], target if is_outside else inside
    return found


@contextmanager
def blaming(path: Path, kind: str) -> Iterator[None]:
    """A parser meets a damaged file with any error at all."""
    try:
        yield
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path and its permissions.") from error
    except Exception as error:
        log.debug("Reading %s failed", path, exc_info=True)
        raise InputError(
            f"{path} is damaged, or is not {'an' if kind[0] in 'AEIOU' else 'a'} {kind}. Open it and save it again."
        ) from error
