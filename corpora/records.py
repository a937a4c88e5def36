"""Rows of named fields from JSON, JSONL or a grid, for a corpus or a file of claims."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from pathlib import Path

from claimcourt.corpora.grids import HEADER_WITHIN, Grid
from claimcourt.corpora.textfiles import Row, field_name, json_value, lines, whole_text
from claimcourt.errors import InputError


@dataclass(frozen=True)
class Record:
    """`fields` has the names as they were written. A row that couldn't be read has a `problem` instead."""

    number: int
    where: str
    fields: Row = field(default_factory=dict)
    problem: str | None = None
    sheet: str | None = None


def jsonl_records(path: Path, main: Sequence[str], encoding: str | None = None) -> Iterator[Record]:
    """From a file that should have an object on each line, but may have been saved as one list."""
    first = next(filter(str.strip, lines(path, encoding=encoding)), "")
    is_list = re.match(r"\s*\[\s*(?:\{|$)", first)
    return json_records(path, main, encoding) if is_list else _line_records(path, encoding)


def _line_records(path: Path, encoding: str | None) -> Iterator[Record]:
    for number, line in enumerate(lines(path, encoding=encoding), 1):
        if line.strip():
            where = f"{path.name} line {number}"
            try:
                yield _record(number, where, json_value(line))
            except ValueError as error:
                yield Record(number, where, problem=f"{where} {error}. Put one whole object on each line.")


def json_records(path: Path, main: Sequence[str], encoding: str | None = None) -> Iterator[Record]:
    """From a list, an object that holds one, or one object. A bare text fills the first of the `main` fields."""
    text = whole_text(path, encoding)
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
    """A grid, whose header is the first row that has one of the `main` columns. Whatever is above that is a title."""

    def __init__(self, grid: Grid, name: str, main: Sequence[str], certain: bool = True) -> None:
        """Unless the column is `certain` to be there, its name under a row as full as its own is only a value."""
        self._grid = grid
        self._name = f'{name} sheet "{grid.sheet}"' if grid.sheet else name
        self._top = list(islice(grid.rows, HEADER_WITHIN))
        widths = [sum(bool(cell.strip()) for cell in cells) for _, cells in self._top]
        found = [
            (place, column)
            for column in main
            for place, (_, cells) in enumerate(self._top)
            if _has(cells, column) and (certain or max(widths[:place], default=0) < max(widths[place], 2))
        ]
        # A title may be the column's name too.
        found = [one for one in found if widths[one[0]] > 1] or found
        self._place = found[0][0] if found else 0
        self.column = found[0][1] if found else None

    @property
    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """All of them, with any title."""
        return chain(self._top, self._grid.rows)

    @property
    def likely_header(self) -> list[str]:
        """For a message, when no column was found."""
        filled = ([cell.strip()[:40] for cell in cells if cell.strip()] for _, cells in self._top)
        return max(filled, key=len, default=[])

    def records(self) -> Iterator[Record]:
        header = self._top[self._place][1]
        if sum(field_name(cell) == self.column for cell in header) > 1:
            raise InputError(f"{self._name} has two columns headed {self.column!r}. Rename one.")
        names, separator = _distinct(header), self._grid.separator
        named = [name for name, cell in zip(names, header, strict=True) if cell.strip()]
        for number, cells in islice(self.rows, self._place + 1, None):
            where = f"{self._name} row {number}"
            if separator and any(cell.strip() for cell in cells[len(header) :]):
                problem = f'{where} has more cells than the header. Put text that holds "{separator}" in double quotes.'
                yield Record(number, where, problem=problem)
                continue
            beyond = (f"column {place}" for place in count(len(names) + 1))
            filled = {name: cell for name, cell in zip(chain(names, beyond), cells, strict=False) if cell.strip()}
            yield Record(number, where, dict.fromkeys(named) | filled, sheet=self._grid.sheet)


def _has(cells: Iterable[str], column: str) -> bool:
    return any(field_name(cell) == column for cell in cells)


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
