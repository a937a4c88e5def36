"""The most that is read. Each is well above real use, and docs/files.md states it."""

from __future__ import annotations

from claimcourt.errors import InputError

FILE_BYTES = 500_000_000  # a PDF or Office file, which is mostly pictures
TEXT_BYTES = 50_000_000  # what is parsed whole: text, HTML, JSON, an email, or one line of JSONL
UNPACKED_BYTES = 200_000_000  # the XML inside an Office file
SOURCE_BYTES = 2_000_000  # LaTeX or reStructuredText, whose parsers are slow
TAGS = 4_000_000  # in an Office file, apart from its sheets
PAGE_TAGS = 2_000_000  # in HTML or XML
PIXELS = 100_000_000
PAGES = 10_000
TABLE_CELLS = 5_000_000
TABLE_ROWS = 200_000  # of a table that is one document
WIDEST_SPAN = 100  # columns that a merged cell is repeated over
JSON_DEPTH = 100
HTML_DEPTH = 250
MAIL_DEPTH = 10
MAIL_HEADER_CHARS = 10_000


def require_within(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{what} is over the limit of {limit // 10**6} MB. Split it.")


def require_few_tags(what: str, count: int, limit: int | None = None) -> None:
    if count > (limit := limit or TAGS):
        raise InputError(f"{what} is over the limit of {limit:,} tags of markup. Split it.")
