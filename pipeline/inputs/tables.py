"""The rows of a file of claims, however it was saved."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from claimcourt.corpora.grids import Grid, csv_grid, workbook_grids
from claimcourt.corpora.records import Record, Table, json_records, jsonl_records, listed
from claimcourt.corpora.textfiles import field_name, lines
from claimcourt.errors import InputError

_UNSUPPORTED = {".xls", ".ods", ".numbers", ".docx", ".doc", ".pdf", ".html", ".pptx"}
_JSON_LIST = re.compile(r'\s*(?:\[\s*(?:[{"\]]|$)|\{\s*$)')
_LOOKED_AT = 10  # lines


def table_records(path: Path, main: Sequence[str], flag: str | None, encoding: str | None = None) -> Iterator[Record]:
    """`main` has names for the column that must be there, and `flag` lets a user name another. Plain lines fill it."""
    kind = path.suffix.lower()
    if kind in _UNSUPPORTED:
        raise InputError(
            f"Can't read rows from a {kind} file. Save {path.name} as XLSX, CSV, JSONL or one claim a line."
        )
    if kind not in (".csv", ".tsv", ".xlsx", ".xlsm", ".json", ".jsonl", ".ndjson"):
        kind = _kind_of_text(path, main, encoding)
    if kind in (".csv", ".tsv"):
        return _tabled(iter([csv_grid(path, main, encoding)]), path, main, flag)
    if kind in (".xlsx", ".xlsm"):
        return _tabled(workbook_grids(path), path, main, flag)
    if kind == ".json":
        return json_records(path, main, encoding)
    if kind in (".jsonl", ".ndjson"):
        return jsonl_records(path, main, encoding)
    numbered = enumerate(lines(path, encoding=encoding), 1)
    return (Record(number, f"{path.name} line {number}", {main[0]: line}) for number, line in numbered if line.strip())


def _kind_of_text(path: Path, main: Sequence[str], encoding: str | None) -> str:
    """Standard input has no name to go by, and a spreadsheet saves tabs as .txt."""
    top = list(islice(filter(str.strip, lines(path, encoding=encoding)), _LOOKED_AT))
    if any("\0" in line for line in top) and sum(line.count("\0") for line in top) > sum(map(len, top)) / 10:
        raise InputError(f"{path.name} is not text. If it is UTF-16, pass --encoding utf-16-le.")
    if top and (_JSON_LIST.match(top[0]) or re.match(r'\s*\{\s*"', top[0])):
        return ".json" if _JSON_LIST.match(top[0]) else ".jsonl"
    cells = (field_name(cell.strip(' "\n')) for line in top for cell in re.split(r"[,;\t|]", line))
    return ".csv" if any(cell in main for cell in cells) else ".txt"


def _tabled(grids: Iterator[Grid], path: Path, main: Sequence[str], flag: str | None) -> Iterator[Record]:
    """From every sheet that has the column."""
    found, others = False, []
    for grid in grids:
        table = Table(grid, path.name, main)
        others += table.likely_header
        if table.column:
            found = True
            yield from table.records()
    if not found and others:
        remedy = f"Name the right one with {flag}, or add that header." if flag else "Add that header."
        raise InputError(f"{path.name} has no column headed {main[0]!r}. Its columns are: {listed(others)}. {remedy}")
