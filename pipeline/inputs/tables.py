"""The rows of a file of claims, however it was saved, and which of its columns holds them."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from claimcourt.corpora import workbooks
from claimcourt.corpora.grids import Grid, csv_grid
from claimcourt.corpora.pace import reported
from claimcourt.corpora.records import Heading, Record, Table, json_records, jsonl_records, listed
from claimcourt.corpora.textfiles import field_name, lines
from claimcourt.errors import InputError

log = logging.getLogger(__name__)

CLAIM_COLUMNS = ("claim", "claim text", "claim_text", "claims", "statement", "statements")
NO_COLUMN = "none"

_UNSUPPORTED = {".numbers", ".docx", ".doc", ".odt", ".rtf", ".pdf", ".html", ".pptx"}
_JSON_LIST = re.compile(r'\s*(?:\[\s*(?:[{"\]]|$)|\{\s*$)')
_LOOKED_AT = 10  # lines
_START = 200  # characters of a cell or a line, which are enough to tell what it is
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]{2}")


@dataclass(frozen=True)
class RowFile:
    """A file of rows, with the user's names for columns where they are not the usual ones, or `none`."""

    path: Path
    column: str | None = None
    encoding: str | None = None
    context_column: str | None = None
    sources_column: str | None = None
    warn: Callable[[str], None] = field(default=log.warning, compare=False)

    def main(self, usual: Sequence[str]) -> Sequence[str]:
        return (field_name(self.column),) if self.column else usual


def table_records(file: RowFile, usual: Sequence[str]) -> Iterator[Record]:
    """`usual` has names for the column that must be there. Plain lines fill it."""
    path, main, kind = file.path, file.main(usual), kind_of(file, usual)
    if kind == ".csv":
        return _tabled([csv_grid(path, main, file.encoding)], file, usual)
    if kind in workbooks.SUFFIXES:
        return _tabled(workbooks.workbook_grids(path), file, usual)
    if kind == ".json":
        return json_records(path, main, file.encoding)
    if kind == ".jsonl":
        return jsonl_records(path, main, file.encoding)
    numbered = enumerate(reported(lines(path, encoding=file.encoding), path.name, "lines read", streamed=True), 1)
    return (Record(number, f"{path.name} line {number}", {main[0]: line}) for number, line in numbered if line.strip())


def kind_of(file: RowFile, usual: Sequence[str] = CLAIM_COLUMNS) -> str:
    """As a suffix. Standard input has no name to go by, and a spreadsheet saves tabs as .txt."""
    path, suffix = file.path, file.path.suffix.lower()
    if suffix in _UNSUPPORTED:
        raise InputError(
            f"Can't read rows from a {suffix} file. Save {path.name} as XLSX, CSV, JSONL or one claim a line."
        )
    if suffix in (*workbooks.SUFFIXES, ".csv", ".tsv", ".json", ".jsonl", ".ndjson"):
        return {".tsv": ".csv", ".ndjson": ".jsonl"}.get(suffix, suffix)
    top = [line[: 10 * _START] for line in islice(filter(str.strip, lines(path, encoding=file.encoding)), _LOOKED_AT)]
    if sum(line.count("\0") for line in top) > sum(map(len, top)) / 10:
        raise InputError(f"{path.name} is not text. If it is UTF-16, pass --encoding utf-16-le.")
    if top and (_JSON_LIST.match(top[0]) or re.match(r'\s*\{\s*"', top[0])):
        return ".json" if _JSON_LIST.match(top[0]) else ".jsonl"
    unfinished = (line for line in top if not line.rstrip().endswith("."))  # a sentence may list the word
    cells = (field_name(cell.strip(' "\n')) for line in unfinished for cell in re.split(r"[,;\t|]", line))
    return ".csv" if any(cell in file.main(usual) for cell in cells) else ".txt"


def wordiness(cell: str) -> float:
    """1 for what reads as a sentence, half for two words, and 0 for a code or a name such as C-001 or "owner"."""
    start = cell[:_START].strip()
    words = sum(any(map(str.isalpha, word)) for word in start.split()) + len(_UNSPACED.findall(start))
    is_sentence = words > 2 or (words and (start.endswith((".", "!", "?", "。")) or len(start.split()) > 2))
    return 1 if is_sentence else 0.5 if words == 2 else 0


def _holds_claims(table: Table, heading: Heading) -> float:
    cells = sorted(map(wordiness, under := table.under(heading)))
    if not cells:
        return 0.1
    return 0 if table.is_title(heading) and wordiness(under[0]) < 1 else cells[len(cells) // 2]


def _tabled(grids: Iterable[Grid], file: RowFile, usual: Sequence[str]) -> Iterator[Record]:
    """From every visible sheet that has the column. The others are named."""
    main, name = file.main(usual), file.path.name
    found, skipped, headers, doubts = False, list[str](), list[str](), list[str]()
    for grid in grids:
        table = Table(grid, name, main, _holds_claims if main == CLAIM_COLUMNS else None)
        if grid.hidden:
            skipped += [f"{table.name} is hidden, and was skipped."] if table.column else []
            continue
        headers += table.likely_header
        if table.column:
            found = True
            yield from table.records()
        elif table.named:
            under = listed([cell[:40] for cell in table.under(table.named[0])[:3]])
            doubts.append(f"In {table.name}, what is under {table.named[0].name!r} doesn't read as claims: {under}.")
            skipped.append(f"{doubts[-1]} That sheet was skipped.")
        elif table.likely_header:
            skipped.append(f"{table.name} has no column headed {main[0]!r}, and was skipped.")
        skipped += grid.warnings
    if not found and headers:
        problem = " ".join(doubts) or f"{name} has no column headed {main[0]!r}."
        remedy = "Name the right one with --claim-column, or add" if usual == CLAIM_COLUMNS else "Add"
        raise InputError(f"{problem} Its columns are: {listed(headers)}. {remedy} that header.")
    for warning in skipped:
        file.warn(f"Warning: {warning}")
