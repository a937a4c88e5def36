"""Word and PowerPoint files from before 2007. office-oxide keeps their raised figures and leaves out deletions."""

from __future__ import annotations

from pathlib import Path

from claimcourt.corpora import limits
from claimcourt.errors import InputError


def legacy_markup(path: Path, kind: str) -> str:
    from office_oxide import Document, OfficeOxideError

    limits.require_within(str(path), path.stat().st_size, limits.FILE_BYTES)
    try:
        return str(Document.from_bytes(path.read_bytes(), kind).to_html())
    except OfficeOxideError as error:
        if "encrypt" in str(error).lower() or "password" in str(error).lower():
            raise InputError(f"{path} is encrypted. Save it again without a password.") from error
        raise
