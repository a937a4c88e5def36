"""Rows of named fields from a JSONL, CSV or plain text file, however it was saved."""

from __future__ import annotations

import csv
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from claimcourt.corpora.textfiles import Row, field_name, json_rows, lines
from claimcourt.errors import InputError

_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30
_LARGEST_CELL = 2**24
_UNSUPPORTED = {".xlsx", ".xls", ".ods", ".docx", ".doc", ".pdf", ".json", ".html"}

Numbered = tuple[int, Row | InputError]


def table_rows(path: Path, main: Sequence[str]) -> Iterator[Numbered]:
    """Each row with its line number. `main` names the column that must be there; a line of plain text fills it."""
    suffix = path.suffix.lower()
    if suffix in _UNSUPPORTED:
        raise InputError(f"Can't read rows from a {suffix} file. Save {path.name} as CSV, JSONL or one claim a line.")
    if suffix in (".csv", ".tsv"):
        return _csv_rows(path, main)
    if suffix in (".jsonl", ".ndjson"):
        return ((number, _with_plain_names(row)) for number, row in json_rows(path))
    return ((number, {main[0]: line.strip()}) for number, line in enumerate(lines(path), 1) if line.strip())


def _with_plain_names(row: Row | InputError) -> Row | InputError:
    return row if isinstance(row, InputError) else {field_name(name): value for name, value in row.items()}


def _csv_rows(path: Path, main: Sequence[str]) -> Iterator[Numbered]:
    csv.field_size_limit(_LARGEST_CELL)
    above, separator, header = _header(path, main)
    reader = csv.reader(islice(lines(path, newline=""), above, None), delimiter=separator, strict=True)
    number = above + 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield number, _csv_row(cells, header, separator, f"{path.name} line {number}")
            number = above + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path.name} line {number} is not valid CSV ({error}). Check its quotation marks.") from error


def _csv_row(cells: list[str], header: list[str], separator: str, where: str) -> Row | InputError:
    if len(header) == 1:  # one column needs no separator, so these were typed as text
        cells = [separator.join(cells)]
    if any(cell.strip() for cell in cells[len(header) :]):
        return InputError(
            f'{where} has more cells than the header. Put text that holds "{separator}" in double quotes.'
        )
    named = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell.strip()}
    return dict.fromkeys(filter(None, header)) | named


def _header(path: Path, main: Sequence[str]) -> tuple[int, str, list[str]]:
    """The first line that names the main column under some separator. Whatever is above it is a title."""
    top = list(islice(lines(path, newline=""), _HEADER_WITHIN))
    for number, line in enumerate(top, 1):
        for separator in _SEPARATORS:
            with suppress(csv.Error):
                header = [field_name(cell) for cell in next(csv.reader([line], delimiter=separator), [])]
                if repeated := [name for name in main if header.count(name) > 1]:
                    raise InputError(f"{path.name} has two columns headed {repeated[0]!r}. Rename one.")
                if set(header) & set(main):
                    return number, separator, header
    first = next((line.strip()[:120] for line in top if line.strip()), "")
    raise InputError(f"{path.name} has no column headed {main[0]!r}. Add that header. The file begins: {first!r}")
