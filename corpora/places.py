"""Where in its file a person would look for a stretch of a document's text."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Place:
    """It holds from `start`, an offset in the text, until the next place."""

    start: int = 0
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None
    row: int | None = None
    heading: str | None = None
    ocr: bool = False

    def stated(self) -> dict[str, Any]:
        """The fields that are set, as a record holds them."""
        return {name: value for name, value in asdict(self).items() if value and name != "start"}


def place_at(places: Sequence[Place], offset: int) -> dict[str, Any]:
    before = bisect_right(places, offset, key=lambda place: place.start)
    return places[before - 1].stated() if before else {}


def described(place: Mapping[str, Any]) -> str:
    forms = {"page": "page {}", "slide": "slide {}", "sheet": 'sheet "{}"', "row": "row {}", "section": "section {}"}
    forms |= {"heading": 'under "{}"', "paragraph": "paragraph {}", "line": "line {}"}
    parts = [form.format(place[name]) for name, form in forms.items() if name in place]
    return ", ".join([*parts, *(["read by OCR"] if place.get("ocr") else [])])
