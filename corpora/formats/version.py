"""What tells this release's parsers from another's, so that `ingest` reads a stored file again when they change."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

_BESIDE = (
    "opendocument",
    "packages",
    "workbooks",
    "legibility",
    "table_layout",
    "tables",
    "textfiles",
    "typography",
    "number_formats",
)
_LIBRARIES = (
    "pypdfium2",
    "firecrawl-anydoc",
    "office-oxide",
    "python-pptx",
    "lxml",
    "docutils",
    "pylatexenc",
    "pysubs2",
    "rapidocr",
)


@cache
def parsers_version() -> str:
    """Of their code and libraries, so that nobody has to raise it. Text that comes out the same isn't embedded."""
    from importlib.metadata import PackageNotFoundError, version

    folder, digest = Path(__file__).parent, hashlib.sha256()
    for path in (*sorted(folder.rglob("*.py")), *(folder.parent / f"{name}.py" for name in _BESIDE)):
        digest.update(path.read_bytes())
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            digest.update(version(library).encode())
    return digest.hexdigest()[:16]
