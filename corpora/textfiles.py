"""Reading text and JSON Lines, for documents and claim files alike."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from claimcourt.errors import InputError

Row = dict[str, Any]


def lines(path: Path, newline: str | None = None) -> Iterator[str]:
    try:
        with path.open(encoding="utf-8-sig", newline=newline) as file:
            yield from file
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.") from error
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path and its permissions.") from error


def json_rows(path: Path) -> Iterator[tuple[int, Row | InputError]]:
    """Each non-empty line's number, with its object or what is wrong with it."""
    for number, line in enumerate(lines(path), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
            problem = "" if isinstance(row, dict) else "is not a JSON object"
        except json.JSONDecodeError as error:
            problem = f"is not valid JSON ({error.msg.removesuffix(' at')} at column {error.pos + 1})"
        except (RecursionError, ValueError):
            problem = "is nested too deeply, or holds a number too long to read"
        if problem:
            yield number, InputError(f"{path.name} line {number} {problem}. Put one whole object on each line.")
        else:
            yield number, row


def field_name(name: str) -> str:
    """Headers and keys match whatever their case and padding."""
    return name.strip().casefold()


def storable(text: str) -> str:
    """Replace lone surrogates and NUL, which UTF-8 and SQLite can't carry, and keep every offset."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")
