"""Reading text and JSON, for documents and claim files alike."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits
from claimcourt.errors import InputError

Row = dict[str, Any]

_LONGEST_NAME = 1000
ENCODING_REMEDY = "Save it as UTF-8, or name its encoding with --encoding, such as windows-1251 or gb18030."
FENCE = re.compile(r"^```\w{0,10}[ \t\r]*$\n?", re.M)  # around rows that were copied from a chat
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def lines(path: Path, newline: str | None = None, encoding: str | None = None) -> Iterator[str]:
    """A file that is too large to hold is in the `encoding` given, or else UTF-8."""
    with _reading(path, encoding):
        is_large = path.stat().st_size > limits.TEXT_BYTES
        found = codec(encoding if is_large else _decoding(path.read_bytes(), encoding).original_encoding)
        with path.open(encoding=found, newline=newline) as file:
            for number, line in enumerate(iter(lambda: file.readline(limits.TEXT_BYTES + 1), "")):
                if len(line) > limits.TEXT_BYTES:
                    limits.require_within(f"A line of {path}", len(line), limits.TEXT_BYTES)
                yield line if number else line.removeprefix("\ufeff")


def whole_text(path: Path, encoding: str | None = None, is_markup: bool = False) -> str:
    with _reading(path, encoding):
        limits.require_within(str(path), path.stat().st_size, limits.TEXT_BYTES)
        return decoded(path.read_bytes(), encoding, is_markup)


def decoded(data: bytes, encoding: str | None = None, is_markup: bool = False) -> str:
    return re.sub("\r\n?", "\n", _decoding(data, encoding, is_markup).unicode_markup or "") if data else ""


def _decoding(data: bytes, encoding: str | None, is_markup: bool = False) -> Any:
    """By its byte order mark, or else the first that fits: UTF-8, the one that is named or stated, Windows-1252."""
    from bs4 import UnicodeDammit

    likely = ["utf-8", *([codec(encoding)] if encoding else [] if is_markup else ["windows-1252"])]
    # These can't come second, since their bytes may be valid UTF-8 too.
    likely = likely[1:] if likely[-1].startswith(("utf-16", "utf-32", "utf-7", "iso2022")) else likely
    return UnicodeDammit(data or b"\n", user_encodings=likely, is_html=is_markup)


def codec(encoding: str | None) -> str:
    try:
        name = codecs.lookup(encoding or "utf-8").name
        "a".encode(name)
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {encoding!r}. Try windows-1252, utf-16 or gb18030.") from None
    return "utf-8-sig" if name == "utf-8" else name


@contextmanager
def _reading(name: object, encoding: str | None) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{name} is not {encoding or 'UTF-8'} text. {ENCODING_REMEDY}") from error
    except OSError as error:
        raise InputError(f"Can't read {name}: {error.strerror}. Check the path and its permissions.") from error


def json_value(text: str) -> Any:
    """Raises ValueError, with words that follow the name of the file or line."""
    too_deep = ValueError(f"is nested too deeply (the limit is {limits.JSON_DEPTH} levels)")
    try:
        value = json.loads(text, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text.strip() else ""
        raise ValueError(f"is not valid JSON ({error.msg.removesuffix(' at')} at {line}column {error.colno})") from None
    except RecursionError:
        raise too_deep from None
    except ValueError:
        raise ValueError("holds a number too long to read") from None
    level = [value]
    for _ in range(limits.JSON_DEPTH + 1):
        holders = [one.values() if isinstance(one, dict) else one for one in level if isinstance(one, dict | list)]
        if not holders:
            return value
        level = [child for holder in holders for child in holder]
    raise too_deep


def field_name(name: str) -> str:
    """Headers and keys match whatever their case and padding."""
    return " ".join(name[:_LONGEST_NAME].replace("\ufeff", "").split()).casefold()


def storable(text: str) -> str:
    """Replace lone surrogates and NUL, which UTF-8 and SQLite can't carry, and keep every offset."""
    if text.isascii():
        return text.replace("\0", "\ufffd")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\0", "\ufffd")


def for_xml(text: str) -> str:
    return NOT_XML.sub("\ufffd", text)
