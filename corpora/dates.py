"""The date of a document, and the day as of which a claim is checked."""

from __future__ import annotations

import re
from datetime import date, datetime
from functools import lru_cache

from claimcourt.corpora.documents import Document
from claimcourt.corpora.textfiles import storable
from claimcourt.errors import InputError

Day = str | date

_EXAMPLE = "Write it as 2024-03-31, 2024-03 or 2024."
_LONGEST = 60


@lru_cache(maxsize=4096)
def days(text: str) -> tuple[date, date]:
    """The first and last that it may mean: a year or a month has many."""
    from dateutil import parser

    readings = set()
    try:
        if len(text) > _LONGEST or not re.search(r"\d{4}", text):
            raise ValueError
        for day_first in {False, not re.match(r"\s*\d{4}", text)}:
            first, last = (
                parser.parse(text, default=datetime(2000, *default), dayfirst=day_first, ignoretz=True).date()
                for default in ((1, 1), (12, 31))
            )
            readings.add((first, last))
    except (ValueError, OverflowError):
        raise InputError(f"{text[:_LONGEST]!r} is not a date. {_EXAMPLE}") from None
    if len(readings) > 1:
        raise InputError(f"The date {text!r} could have the day or the month first. {_EXAMPLE}")
    return readings.pop()


def date_of(document: Document) -> str | None:
    """Its `date`, as it was written."""
    stated = next((value for name, value in document.metadata.items() if str(name).casefold() == "date"), None)
    return storable(str(stated or "")).strip()[: 2 * _LONGEST] or None


def is_later(document: Document, day: date) -> bool:
    """An undated document is never later."""
    try:
        return (stated := date_of(document)) is not None and days(stated)[0] > day
    except InputError as error:
        raise InputError(f"Can't tell whether {document.id!r} is later than {day}: {error}") from None
