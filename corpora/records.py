"""Rows of named fields from JSON, JSONL or a grid, for a corpus or a file of claims."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

from claimcourt.corpora.grids import HEADER_WITHIN, Cell, Grid
from claimcourt.corpora.number_formats import plain
from claimcourt.corpora.pace import reported
from claimcourt.corpora.textfiles import FENCE, Row, field_name, json_value, lines, whole_text
from claimcourt.errors import InputError

_STOPS = (".", "!", "?", "。")
_BARE_NUMBER = re.compile(r"(?!0\d)(?:-?[\d,]*\.?\d+(?:E[-+]\d+)?|\([\d,.]+\)|-)")


class Heading(NamedTuple):
    """A cell that may head a grid's main column. `place` counts only the rows that aren't empty."""

    name: str
    place: int
    column: int


Fit = Callable[["Table", Heading], float]


@dataclass(frozen=True)
class Record:
    """`fields` has the names as they were written. A row that couldn't be read has a `problem`."""

    number: int
    where: str
    fields: Row = field(default_factory=dict)
    problem: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    column: str | None = None  # the main one, in a grid


def jsonl_records(path: Path, main: Sequence[str], encoding: str | None = None) -> Iterator[Record]:
    """From a file that should have an object on each line, but may have been saved as one list."""
    first = next(filter(str.strip, lines(path, encoding=encoding)), "")
    is_list = re.match(r"\s*\[\s*(?:\{|$)", first)
    return json_records(path, main, encoding) if is_list else _line_records(path, encoding)


def _line_records(path: Path, encoding: str | None) -> Iterator[Record]:
    for number, line in enumerate(reported(lines(path, encoding=encoding), path.name, "lines read", streamed=True), 1):
        if line.strip() and not FENCE.fullmatch(line):
            where = f"{path.name} line {number}"
            try:
                yield _record(number, where, json_value(line))
            except ValueError as error:
                yield Record(number, where, problem=f"{where} {error}. Put one whole object on each line.")


def json_records(path: Path, main: Sequence[str], encoding: str | None = None) -> Iterator[Record]:
    """From a list, an object that holds one, or one object. A bare text fills the first of the `main` fields."""
    text = FENCE.sub("\n", whole_text(path, encoding))
    try:
        value = json_value(text) if text.strip() else []
    except ValueError as error:
        if "Extra data" not in str(error):
            raise InputError(f"{path} {error}.") from None
        return _line_records(path, encoding)
    if isinstance(value, dict):
        lists = [one for one in value.values() if isinstance(one, list)]
        is_row = any(field_name(name) in main and not isinstance(one, list) for name, one in value.items())
        value = lists[0] if len(lists) == 1 and not is_row else [value]
    items = ({main[0]: one} if isinstance(one, str) else one for one in (value if isinstance(value, list) else [value]))
    return (_record(number, f"{path.name} item {number}", item) for number, item in enumerate(items, 1))


def _record(number: int, where: str, value: object) -> Record:
    if isinstance(value, dict):
        return Record(number, where, value)
    return Record(number, where, problem=f"{where} is not a JSON object. Write it as one, with named fields.")


class Table:
    """A grid, whose header is a row near the top that has one of the `main` columns. What is above that is a title."""

    def __init__(self, grid: Grid, name: str, main: Sequence[str], fit: Fit | None = None) -> None:
        """`fit` rates a column by its first cells, from 0 to 1. The best is taken, and none that is rated 0."""
        self.grid = grid
        self.name = f'{name} sheet "{grid.sheet}"' if grid.sheet else name
        self._top = list(islice(grid.rows, 2 * HEADER_WITHIN))
        self._widths = [len(set(filter(None, map(str.strip, cells)))) for _, cells in self._top]
        names = [list(map(field_name, cells)) for _, cells in self._top[:HEADER_WITHIN]]
        self.named = [
            Heading(column, place, row.index(column))
            for column in main
            for place, row in enumerate(names)
            if column in row
        ]
        # A title may be the column's name too.
        rated = {one: (fit(self, one) if fit else 1, self._widths[one.place] > 1) for one in self.named}
        self._heading = max((one for one in rated if rated[one][0]), key=lambda one: rated[one][::-1], default=None)
        self.column = self._heading.name if self._heading else None

    @property
    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """All of them, with any title."""
        return chain(self._top, self.grid.rows)

    @property
    def likely_header(self) -> list[str]:
        """For a message, when no column was found."""
        filled = ([cell.strip()[:40] for cell in cells if cell.strip()] for _, cells in self._top[:HEADER_WITHIN])
        return max(filled, key=len, default=[])

    def under(self, heading: Heading) -> list[str]:
        """The first cells of its column that hold anything."""
        below = (cells[heading.column : heading.column + 1] for _, cells in self._top[heading.place + 1 :])
        return [cell.strip() for cells in below for cell in cells if cell.strip()]

    def is_title(self, heading: Heading) -> bool:
        """Alone in its row, over rows that all have more."""
        return self._widths[heading.place] == 1 and min(self._widths[heading.place + 1 :], default=1) > 1

    def is_value(self, heading: Heading) -> bool:
        """Under a row that is as full as its own, and is no line such as "Prepared by, Finance"."""
        above, width = self._widths[: heading.place], self._widths[heading.place]
        names = set(map(field_name, self._top[heading.place][1]))
        return max(above, default=0) >= max(width, 2) and not names & {"id", "title"}

    def records(self) -> Iterator[Record]:
        assert self._heading
        (header_row, header), separator = self._top[self._heading.place], self.grid.separator
        # A merged header is repeated over the columns that it covers.
        runs = [name for name, _ in groupby(map(field_name, header))] if self.grid.sheet else map(field_name, header)
        if sum(name == self.column for name in runs) > 1:
            raise InputError(f"{self.name} has two columns headed {self.column!r}. Rename one.")
        names = _distinct(header)
        blank = dict.fromkeys(name for name, cell in zip(names, header, strict=True) if cell.strip())
        for number, cells in islice(self.rows, self._heading.place + 1, None):
            where, problem = f"{self.name} row {number}", None
            if separator and len(cells) > len(header) and (whole := _rejoined(cells, header, self._heading, separator)):
                problem = f'{where} has more cells than the header. Put text that holds "{separator}" in double quotes.'
                cells = whole
            names += (f"column {place}" for place in range(len(names) + 1, len(cells) + 1))
            filled = {name: _unrounded(cell) for name, cell in zip(names, cells, strict=False) if cell.strip()}
            yield Record(number, where, blank | filled, problem, self.grid.sheet, header_row, self.column)


def _rejoined(cells: list[str], header: Sequence[str], main: Heading, separator: str) -> list[str] | None:
    """If the separator cut its main text, a row's other cells are still known, from each end."""
    extra, start = len(cells) - len(header), main.column
    pieces = cells[start : start + extra + 1]
    is_cut = not pieces[0].endswith(_STOPS) and pieces[-1].endswith(_STOPS) and not pieces[1][:1].isupper()
    if not is_cut and not any(map(str.strip, cells[len(header) :])):
        return None
    return [*cells[:start], f"{separator} ".join(filter(None, pieces)), *cells[start + extra + 1 :]]


def _unrounded(cell: str) -> str:
    """A field is for programs too, so a number whose format adds no unit or leading zero comes in full."""
    if isinstance(cell, Cell) and isinstance(cell.value, int | float) and _BARE_NUMBER.fullmatch(cell):
        return Cell.of(plain(cell.value), cell.value, cell.number_format, cell.link)
    return cell


def _distinct(header: Sequence[str]) -> list[str]:
    names: dict[str, str] = {}
    for place, cell in enumerate(header, 1):
        name = " ".join(cell.replace("\ufeff", "").split()) or f"column {place}"
        while field_name(name) in names:
            name = f"{name} ({place})"
        names[field_name(name)] = name
    return list(names.values())


def listed(names: Collection[str]) -> str:
    return ", ".join(islice(names, 30)) or "none"
