"""A table whose first row is data like the rest, and so must not name their columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import zip_longest

from claimcourt.corpora.formats.extracted import ExtractedText
from claimcourt.corpora.formats.tables import add_table

_KINDS = {
    "year": re.compile(r"(?:19|20)\d\d\W{0,3}"),
    "time": re.compile(r"\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]m)?(?: ?[-–] ?\d{1,2}:\d\d(?: ?[ap]m)?)?", re.I),
    "date": re.compile(r"\d{1,4}[-/]\d{1,2}(?:[-/]\d{1,4})?"),
    "whole": re.compile(r"\d+"),
    "amount": re.compile(r"[^\w]{0,3}\d[\d.,]*(?: ?[^\W\d]{1,3})?[^\w+]{0,2}"),
}
_LOOKED_AT = 20  # rows


def add_grid(extracted: ExtractedText, grid: Sequence[Sequence[str]], headed: bool = False) -> None:
    """A `headed` one is marked as having a header."""
    if not headed and len(grid[0] if grid else ()) > 2 and is_headless(grid):
        for row in grid:
            add_table(extracted, [(0, row)])
    else:
        add_table(extracted, enumerate(grid), headed=headed or _names_its_figures(grid))


def is_headless(grid: Sequence[Sequence[str]]) -> bool:
    """Every column of figures has one of its own kind at the top, and those are no series such as 10, 20, 30."""
    columns = _columns_of_figures(grid)
    if not columns or not all(map(str.strip, grid[0])):
        return False
    alike = {"whole": "amount"}
    if any(alike.get(top, top) not in {alike.get(kind, kind) for kind in below} for _, top, below in columns):
        return False
    series = [int(cell) for cell, top, _ in columns if top in ("whole", "year") and cell.isdecimal() and len(cell) < 9]
    return not (len(series) == len(columns) > 1 and series == sorted(set(series)))


def continues(before: Sequence[Sequence[str]], grid: Sequence[Sequence[str]]) -> list[list[str]]:
    """The header of the table `before`, if the grid is more of that and has none of its own."""
    if len(grid[0]) != len(before[0]) or grid[0] == before[0] or is_headless(before):
        return []
    first, last = ([_kind(cell) not in ("", "year") for cell in row] for row in (grid[0], before[-1]))
    if any(last):
        start = next(place for place, row in enumerate(before) if any(_kind(cell) not in ("", "year") for cell in row))
        return list(map(list, before[: min(start, 3) or 1])) if any(first) else []
    return [] if _names_its_figures(grid) or any(first) else [list(before[0])]


def _names_its_figures(grid: Sequence[Sequence[str]]) -> bool:
    """Two columns may be labels and values, but not with a word over two or more figures of one kind."""
    return len(grid) > 2 and any(not top and cell and len(below) == 1 for cell, top, below in _columns_of_figures(grid))


def _columns_of_figures(grid: Sequence[Sequence[str]]) -> list[tuple[str, str, set[str]]]:
    """The top cell of each, its kind, and the kinds below it."""
    found = []
    for top, *rest in zip_longest(*grid[:_LOOKED_AT], fillvalue=""):
        if (below := {_kind(cell) for cell in rest if cell.strip()}) and "" not in below:
            found.append((top.strip(), _kind(top), below))
    return found


def _kind(cell: str) -> str:
    return next((name for name, form in _KINDS.items() if form.fullmatch(cell.strip())), "")
