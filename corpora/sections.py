"""The numbered section, line or paragraph that a stretch of text is in, which its file's reader can't tell."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from claimcourt.corpora.documents import Document
from claimcourt.corpora.places import place_at

_NUMBERED = re.compile(
    r"^[ \t]{0,8}(?:#{1,6} +)?[*_]{0,2}(?:(?P<word>(?i:section|clause|article)|§) ?)?"
    r"(?P<number>\d{1,3}(?:\.\d{1,3}){0,4})(?P<stop>[.):]?)[*_]{0,2}[ \t]+(?=[*_\"“(]{0,3}(?P<first>[^\W\d_]))",
    re.M,
)
_IN_CAPITALS = re.compile(r"[^a-z\n]{4,100}$", re.M)
_OPENS_AN_ITEM = re.compile(r"(?:[:;–—-]|; (?:and|or|and/or))\s*\Z")
_LETTERED = re.compile(r"[ \t]{0,12}(\((?:[a-z]|[ivx]{1,4})\))\s")
_PARAGRAPH_BREAK = re.compile(r"\n[ \t\r]*\n")
# Their text is stored a paragraph at a time, so its lines are not the file's.
_WITHOUT_LINES = re.compile(r"\.(?:docx?|odt|rtf|x?html?|epub|eml|msg)$|^https?://", re.I)
_STEPS_OF_A_FILE = {"page", "slide", "row"}


class _Section(NamedTuple):
    start: int
    number: tuple[int, ...]


def findable_place(document: Document, offset: int) -> dict[str, Any]:
    """As a record holds it. It is never empty."""
    place = place_at(document.places, offset)
    if "row" not in place and (section := _section(document, offset)):
        place = {name: value for name, value in place.items() if name != "heading"} | {"section": section}
    if place.keys() & _STEPS_OF_A_FILE or "section" in place or place.get("heading", document.title) != document.title:
        return place
    if _WITHOUT_LINES.search(str(document.source)):
        return place | {"paragraph": len(_PARAGRAPH_BREAK.findall(document.text, 0, offset)) + 1}
    return place | {"line": document.text.count("\n", 0, offset) + 1}


def _section(document: Document, offset: int) -> str | None:
    text, sections = document.text, _sections(document.text)
    before = bisect_right(sections, offset, key=lambda one: one.start)
    if not before:
        return None
    section = sections[before - 1]
    if place_at(document.places, section.start).get("heading") != place_at(document.places, offset).get("heading"):
        return None
    is_continued = any(_follows(one.number, section.number) for one in sections[before : before + 1])
    is_heading = bool(re.match(r"\W*\d", place_at(document.places, offset).get("heading", "")))
    if not is_continued and not is_heading and _PARAGRAPH_BREAK.search(text, section.start, offset):
        return None  # what comes after the last item of a list is seldom part of it
    item = _LETTERED.match(text, text.rfind("\n", 0, offset) + 1)
    return ".".join(map(str, section.number)) + (item[1] if item else "")


@lru_cache(maxsize=32)
def _sections(text: str) -> list[_Section]:
    """A line may open with a figure such as "4.2 Million", so a number counts only as one of a series."""
    found = list(_numbered(text))
    return [
        one
        for place, one in enumerate(found)
        if any(_follows(one.number, earlier.number) for earlier in found[max(place - 2, 0) : place])
        or any(_follows(later.number, one.number) for later in found[place + 1 : place + 3])
    ]


def _numbered(text: str) -> Iterator[_Section]:
    for line in _NUMBERED.finditer(text):
        is_marked = line["word"] or line["stop"] or "." in line["number"] or "#" in line[0]
        # A line that a wrap has left opening with "4.2 million" comes after no colon or semicolon.
        is_start = not line["first"].islower() or _OPENS_AN_ITEM.search(text, max(line.start() - 20, 0), line.start())
        if is_start and (is_marked or _IN_CAPITALS.match(text, line.end())):
            yield _Section(line.start(), tuple(map(int, line["number"].split("."))))


def _follows(number: tuple[int, ...], earlier: tuple[int, ...]) -> bool:
    """4.2 is followed by 4.2.1, 4.3, 5 or 5.1."""
    nexts = [(*earlier[:depth], earlier[depth] + 1) for depth in range(len(earlier))]
    return number in (*nexts, *((*one, 1) for one in (*nexts, earlier)))
