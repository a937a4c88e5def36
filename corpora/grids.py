"""A grid of cells, each as the text that a person sees in it, and how a CSV file becomes one."""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits
from claimcourt.corpora.pace import reported
from claimcourt.corpora.textfiles import FENCE, field_name, lines
from claimcourt.errors import InputError

Rows = Iterator[tuple[int, list[str]]]

HEADER_WITHIN = 30  # rows
NO_SEPARATOR = "\x1f"
_SEPARATORS = ",;\t|"
_SAMPLE_CHARS = 20_000
_STATED_SEPARATOR = re.compile(r'"?sep=([,;\t|])"?\s*', re.I)  # a first line that Excel obeys, and doesn't show


class Cell(str):
    """A workbook's cell that is more than text, which a spreadsheet of results gives back as it was."""

    value: Any
    number_format: str
    link: str | None

    @classmethod
    def of(cls, text: str, value: Any, number_format: str, link: str | None = None) -> Cell:
        cell = cls(text)
        cell.value, cell.number_format, cell.link = value, number_format, link
        return cell


class Bold(str):
    """A workbook's text in bold, as a header may be."""


@dataclass(frozen=True)
class Grid:
    """`rows` leaves out empty ones, and numbers the rest as a spreadsheet does. It can be read once."""

    rows: Rows
    sheet: str | None = None
    separator: str | None = None
    hidden: bool = False
    warnings: list[str] = field(default_factory=list)  # complete once the rows have been read


def csv_grid(path: Path, headers: Collection[str] = (), encoding: str | None = None) -> Grid:
    """`headers` are names that a column may have. A separator that reveals one is preferred."""
    csv.field_size_limit(limits.TEXT_BYTES)
    top = [line[:_SAMPLE_CHARS] for line in islice(lines(path, "", encoding), HEADER_WITHIN)]
    stated = _STATED_SEPARATOR.fullmatch(top[0]) if top else None
    separator = stated[1] if stated else _separator(top, headers)

    def rows() -> Rows:
        number = 0
        try:
            for number, cells in enumerate(
                _records(islice(lines(path, "", encoding), bool(stated), None), separator), 1
            ):
                if any(map(str.strip, cells)) and (cells[1:] or not FENCE.fullmatch(cells[0])):
                    yield number, cells
        except csv.Error as error:
            problem = f"{path.name} row {number + 1} is not valid CSV ({error})"
            raise InputError(f"{problem}. Check its quotation marks.") from error

    return Grid(reported(rows(), path.name, "rows read", streamed=True), separator=separator)


def _records(source: Iterator[str], separator: str) -> Iterator[list[str]]:
    """A cell that only opens with a quotation, as one typed by hand may, keeps its marks."""
    taken: list[str] = []
    again: deque[str] = deque()

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, ""):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                taken.clear()
                yield cells
            return
        except csv.Error:
            # Programs that write commas also quote cells over several lines, so there an open mark is a doubt.
            if len(taken[0]) > _SAMPLE_CHARS or (separator in ",;" and taken[0].count('"') % 2):
                raise
        again.extendleft(reversed(taken[1:]))
        cells = _as_typed(taken[0].rstrip("\r\n"), separator)
        taken.clear()
        yield cells


def _as_typed(line: str, separator: str) -> list[str]:
    mark = re.escape(separator)
    cells = re.findall(rf' *(?:"((?:[^"]|"")*)" *|((?:"[^"]*")?[^{mark}]*)){mark}', line + separator)
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]


def _separator(top: Sequence[str], headers: Collection[str]) -> str:
    from clevercsv import Detector

    def reveals_header(cells: Sequence[str]) -> bool:
        return len(cells) > 1 and any(field_name(cell) in headers for cell in cells)

    possible = [one for one in _SEPARATORS if any(map(reveals_header, _split(top, one)))]
    alone = next((place for place, line in enumerate(top) if field_name(line.strip().strip('"')) in headers), None)
    if not possible and alone is not None:
        below = [line for line in top[alone + 1 :] if line.strip()]
        # In one column, a comma is part of the text. But that name may be a title, over another header.
        return next((one for one in _SEPARATORS if _has_own_header(_split(below, one))), NO_SEPARATOR)
    possible = possible or list(_SEPARATORS)
    if len(possible) == 1:
        return possible[0]
    dialect = Detector().detect("".join(top)[:_SAMPLE_CHARS].replace("\0", " "), delimiters=possible)
    return str(dialect.delimiter) if dialect and dialect.delimiter in possible else possible[0]


def _split(top: Iterable[str], separator: str) -> list[list[str]]:
    rows = []
    for line in top:
        with suppress(csv.Error):
            rows.append(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
    return rows


def _has_own_header(rows: Sequence[Sequence[str]]) -> bool:
    widths = set(map(len, rows))
    is_even = len(rows) > 1 and len(widths) == 1 and widths != {1}
    return is_even and all(len(cell.split()) <= 3 and not cell.endswith((".", "!", "?")) for cell in rows[0])
