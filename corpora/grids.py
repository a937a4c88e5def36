"""The cells of a CSV file or a workbook, as the text that a person sees in them."""

from __future__ import annotations

import csv
import re
import warnings
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits
from claimcourt.corpora.packages import opening_package
from claimcourt.corpora.textfiles import field_name, lines
from claimcourt.errors import InputError

HEADER_WITHIN = 30  # rows
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_SAMPLE_CHARS = 20_000
_CURRENCY = re.compile(r"[€£¥]|(?<!\[)\$")


@dataclass(frozen=True)
class Grid:
    """`rows` leaves out empty ones, and numbers the rest as a spreadsheet does. It can be read once."""

    rows: Iterator[tuple[int, list[str]]]
    sheet: str | None = None
    separator: str | None = None


def csv_grid(path: Path, headers: Collection[str] = (), encoding: str | None = None) -> Grid:
    """`headers` are names that a column may have. A separator that reveals one is preferred."""
    csv.field_size_limit(limits.TEXT_BYTES)
    separator = _separator(list(islice(lines(path, "", encoding), HEADER_WITHIN)), headers)

    def rows() -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(lines(path, "", encoding), delimiter=separator, strict=True, skipinitialspace=True)
        number = 0
        try:
            for number, cells in enumerate(reader, 1):
                if any(cell.strip() for cell in cells):
                    yield number, cells
        except csv.Error as error:
            problem = f"{path.name} row {number + 1} is not valid CSV ({error})"
            raise InputError(f"{problem}. Check its quotation marks.") from error

    return Grid(rows(), separator=separator)


def _separator(top: list[str], headers: Collection[str]) -> str:
    from clevercsv import Detector

    def reveals_header(separator: str, line: str) -> bool:
        with suppress(csv.Error):
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            return len(cells) > 1 and any(field_name(cell) in headers for cell in cells)
        return False

    possible = [one for one in _SEPARATORS if any(reveals_header(one, line) for line in top)]
    if not possible and any(field_name(line.strip().strip('"')) in headers for line in top):
        return _NO_SEPARATOR  # in one column, a comma is part of the text
    possible = possible or list(_SEPARATORS)
    if len(possible) == 1:
        return possible[0]
    dialect = Detector().detect("".join(top)[:_SAMPLE_CHARS].replace("\0", " "), delimiters=possible)
    return str(dialect.delimiter) if dialect and dialect.delimiter in possible else possible[0]


def workbook_grids(path: Path) -> Iterator[Grid]:
    """A grid for each visible sheet. A formula gives its last saved value."""
    from openpyxl import load_workbook

    def rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
        sheet.reset_dimensions()  # some writers state them wrongly
        seen = 0
        with opening_package(path, "workbook"):
            for number, row in enumerate(sheet.iter_rows(), 1):
                if (seen := seen + len(row) + 1) > limits.TABLE_CELLS:
                    raise InputError(f"{path} has a sheet over the limit of {limits.TABLE_CELLS:,} cells. Split it.")
                cells = list(map(_shown, row))
                if any(map(str.strip, cells)):
                    yield number, cells

    with opening_package(path, "workbook"), warnings.catch_warnings(action="ignore"):
        file = path.open("rb")  # by name, openpyxl would go by the extension
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with file, closing(book):
        yield from (Grid(rows(sheet), sheet.title) for sheet in book.worksheets if sheet.sheet_state == "visible")


def _shown(cell: Any) -> str:
    value, form = cell.value, (cell.number_format or "").partition(";")[0]
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    if "%" in re.sub(r'"[^"]*"|\\.', "", form):
        return f"{value * 100:.12g}%"
    if isinstance(value, int) or value.is_integer():
        number = str(int(value)).zfill(len(form) if re.fullmatch("0+", form) else 0)
    else:
        number = f"{value:.15g}"
    return f"{symbol[0]}{number}" if (symbol := _CURRENCY.search(form)) else number
