"""A table whose first row is data like the rest, and so must not name their columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import zip_longest

from claimcourt.corpora.formats.extracted import ExtractedText
from claimcourt.corpora.formats.tables import add_table

NO_VALUE = re.compile(r"n/?a|nil|none|unknown|tb[acd]|not \w+|closed|pending|\W*", re.I)

_MONTH = "(?:{})\\.?".format(
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|"
    "nov(?:ember)?|dec(?:ember)?"
)
_KINDS = {
    "year": re.compile(r"(?:19|20)\d\d\W{0,3}"),
    "time": re.compile(r"\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]m)?(?: ?[-–] ?\d{1,2}:\d\d(?: ?[ap]m)?)?", re.I),
    "date": re.compile(
        rf"\d{{1,4}}[-/]\d{{1,2}}(?:[-/]\d{{1,4}})?|\d\d?\.\d\d?\.\d{{4}}|"
        rf"(?:\d\d?\w{{0,2}} )?{_MONTH}(?: \d\d?,?)?(?: \d{{4}})?",
        re.I,
    ),
    "weekday": re.compile(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?", re.I),
    "address": re.compile(r"\S+@\S+|https?://\S+"),
    "whole": re.compile(r"\d+"),
    "amount": re.compile(r"[^\w]{0,3}\d[\d.,]*(?: ?[^\W\d]{1,3})?[^\w+]{0,2}"),
}
_LOOKED_AT = 20  # rows


def add_grid(
    extracted: ExtractedText, grid: Sequence[Sequence[str]], headed: bool = False, likely: bool = False
) -> None:
    """A `headed` one is marked as having a header. A `likely` one has one unless its cells say otherwise."""
    headless = not headed and is_headless(grid)
    add_table(extracted, enumerate(grid), headed=headed or likely or _names_its_figures(grid), headless=headless)


def is_headless(grid: Sequence[Sequence[str]]) -> bool:
    """Every column of figures has one of its own kind at the top, and those are no series such as 10, 20, 30."""
    if not grid or not all(map(str.strip, grid[0])):
        return False
    grid = [list(map(str.strip, row)) for row in grid[:_LOOKED_AT]]
    if _are_labels_and_values(grid):
        return True
    if not (columns := _columns_of_figures(grid)):
        return _top_recurs(grid)
    alike = {"whole": "amount"}
    for _, top, below in columns:
        if below != {"year"} if top == "year" else alike.get(top, top) not in {alike.get(one, one) for one in below}:
            return False
    series = [int(cell) for cell, top, _ in columns if top in ("whole", "year") and cell.isdecimal() and len(cell) < 9]
    return not (len(series) == len(columns) > 1 and series == sorted(set(series)))


def _are_labels_and_values(grid: Sequence[Sequence[str]]) -> bool:
    """What one header names is all of a kind, and these are a name, a date and a sum."""
    if len(grid) < 3 or any(len(row) != 2 for row in grid) or any(_kind(label) for label, _ in grid):
        return False
    kinds = [_kind(value) for _, value in grid[1:] if not NO_VALUE.fullmatch(value.strip())]
    words = sum(
        not _kind(value) and not re.match(r"\W*\d", value) and not NO_VALUE.fullmatch(value) for _, value in grid[1:]
    )
    return len(kinds) / 3 <= words < len(kinds) and any(kinds)


def _top_recurs(grid: Sequence[Sequence[str]]) -> bool:
    """A header is none of its column's values, unless the whole row comes again or it is merged over two."""
    top = grid[0]
    if len(set(top)) < len(top) or any(_kind(cell) for row in grid for cell in row):
        return False
    rest = [row for row in grid[2:] if row[:1] != top[:1]]
    return any(cell == other for row in rest for cell, other in zip(top, row, strict=False))


def continues(before: Sequence[Sequence[str]], grid: Sequence[Sequence[str]]) -> list[list[str]]:
    """The header of the table `before`, if the grid is more of that and has none of its own."""
    if len(grid[0]) != len(before[0]) or grid[0] == before[0] or is_headless(before):
        return []
    first, last = (list(map(_is_value, row)) for row in (grid[0], before[-1]))
    if any(last):
        start = next(place for place, row in enumerate(before) if any(map(_is_value, row)))
        return list(map(list, before[: min(start, 3) or 1])) if any(first) else []
    return [] if _names_its_figures(grid) or any(first) else [list(before[0])]


def _is_value(cell: str) -> bool:
    """A year or a month may head a column."""
    return _kind(cell) not in ("", "year", "weekday") and not re.fullmatch(rf"{_MONTH}(?: \d{{4}})?", cell, re.I)


def _names_its_figures(grid: Sequence[Sequence[str]]) -> bool:
    """Two columns may be labels and values, but not with a word over two or more figures of one kind."""
    return len(grid) > 2 and any(not top and cell and len(below) == 1 for cell, top, below in _columns_of_figures(grid))


def _columns_of_figures(grid: Sequence[Sequence[str]]) -> list[tuple[str, str, set[str]]]:
    """The top cell of each, its kind, and the kinds below it."""
    found = []
    for top, *rest in zip_longest(*grid[:_LOOKED_AT], fillvalue=""):
        if (below := {_kind(cell) for cell in rest if not NO_VALUE.fullmatch(cell.strip())}) and "" not in below:
            found.append((top.strip(), _kind(top), below))
    return found


def _kind(cell: str) -> str:
    return next((name for name, form in _KINDS.items() if form.fullmatch(cell.strip())), "")
