"""Charts and equations that a file holds as another program's objects, which are not read."""

from __future__ import annotations

import re
import zipfile
from contextlib import suppress
from pathlib import Path

_IN_PACKAGES = {
    ("odt", "odp"): re.compile(r"Object \d+(?:/content\.xml)?"),
    ("docx", "docm", "dotx", "pptx", "pptm"): re.compile(r".*/embeddings/oleObject\d+\.bin"),
}
_MARKS = {"rtf": "{\\object", "doc": "\x13 EMBED "}


def unread_objects(path: Path) -> list[str]:
    """A warning, if it has any."""
    suffix, found = path.suffix.lower().lstrip("."), False
    if suffix in _MARKS:
        data = path.read_bytes()
        found = any(_MARKS[suffix].encode(encoding) in data for encoding in ("ascii", "utf-16-le"))
    for suffixes, name in _IN_PACKAGES.items():
        if suffix in suffixes:
            with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as package:
                found = any(map(name.fullmatch, package.namelist()))
    return [f"{path} holds a chart, an equation or another object that is not read. The rest went in."] * found
