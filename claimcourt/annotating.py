"""The user's own spreadsheet, with the verdicts in five more columns."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from claimcourt.corpora import workbooks
from claimcourt.corpora.grids import NO_SEPARATOR, Grid, csv_grid
from claimcourt.corpora.packages import blaming
from claimcourt.corpora.textfiles import field_name, storable
from claimcourt.errors import InputError
from claimcourt.locations import replacing_path
from claimcourt.pipeline.inputs.claims import Origin
from claimcourt.pipeline.inputs.parsed import CHECKED_AGAINST, ParsedRows
from claimcourt.pipeline.inputs.tables import CLAIM_COLUMNS, RowFile, kind_of
from claimcourt.pipeline.results.verdicts import Verdict
from claimcourt.provenance.percentages import percent
from claimcourt.spreadsheets.cells import inert, typed_cell
from claimcourt.spreadsheets.extending import Added, Column, extend_workbook

COLUMNS = (
    Column("verdict", 20),
    Column("confidence", 12),
    Column("reason", 50),
    Column("quotation", 60),
    Column("place", 30),
)
SPREADSHEETS = (".csv", ".tsv", *workbooks.SUFFIXES)
NOT_CHECKED = "NOT CHECKED YET"

_KEPT_WHOLE = (".xlsx", ".xlsm")
_FIGURE = re.compile(r"[-+][\d\s.,%$€£]*")
_SEPARATED = (".csv", ".tsv", ".txt")


def can_annotate(file: RowFile) -> bool:
    return kind_of(file) in (".csv", *workbooks.SUFFIXES)


def annotated_name(file: RowFile) -> str:
    suffix = file.path.suffix if file.path.suffix.lower() in (*_KEPT_WHOLE, *_SEPARATED) else ".xlsx"
    return f"{file.path.stem}-checked{suffix}"


@contextmanager
def annotating(file: RowFile, rows: ParsedRows, path: Path) -> Iterator[Callable[[Verdict | None], None]]:
    """Give it a verdict for each row in turn, or None for one that is still to be checked."""
    kind, suffix = kind_of(file), path.suffix.lower()
    if not can_annotate(file):
        raise InputError(f"Only a spreadsheet can be annotated, and {file.path.name} is not one. Leave out --annotate.")
    allowed = (kind,) if kind in _KEPT_WHOLE else (*_SEPARATED, ".xlsx") if kind == ".csv" else (".xlsx",)
    if suffix not in allowed:
        raise InputError(f"The annotated copy of {file.path.name} needs a name that ends in {' or '.join(allowed)}.")
    added = {layout.sheet: Added(layout.header_row or 0, {}) for layout in rows.layouts}
    origins: Iterator[Origin] = (row.origin for row in rows)

    def note(verdict: Verdict | None) -> None:
        origin = next(origins)
        added[origin.layout.sheet].rows[origin.row] = _cells(verdict) if verdict else [NOT_CHECKED]

    # Read now, since a long run gives its owner time to change the file.
    if kind in _KEPT_WHOLE:
        original = file.path.read_bytes()
    elif kind == ".csv":
        grid = csv_grid(file.path, file.main(CLAIM_COLUMNS), file.encoding)
        written = list(grid.rows)
        original = _workbook_of([Grid(iter(written), "Claims")]) if suffix == ".xlsx" else b""
    else:
        original = _workbook_of(workbooks.workbook_grids(file.path))
    with replacing_path(path) as unfinished:
        yield note
        if suffix in _SEPARATED:
            separator = "\t" if suffix == ".tsv" else "," if grid.separator == NO_SEPARATOR else grid.separator
            _write_separated(unfinished, written, added[None], separator or ",")
            return
        with blaming(file.path, "workbook"):
            made = extend_workbook(original, COLUMNS, {sheet or "Claims": one for sheet, one in added.items()}, _names)
        unfinished.write_bytes(made)


def _cells(verdict: Verdict) -> list[str | float | None]:
    why, shown, reason = verdict.why, verdict.verdict, verdict.why.without_quote(verdict.reason)
    places = list(dict.fromkeys(", ".join(filter(None, (one.doc_id, one.place))) for one in why.passages))
    if against := verdict.columns.get(CHECKED_AGAINST):
        places = [f"Checked against {against}"]
    if human := verdict.human_ruling:
        ruled = f"{human.verdict} (by a reviewer; the court found {shown})"
        shown = f"{shown} (a reviewer ruled {human.verdict}, on earlier evidence)" if human.stale else ruled
        reason += f" {human.reviewer}: {human.reason}"
    if verdict.out_of_date:
        shown, reason = f"OUT OF DATE (was {shown})", f"A source has changed since, so check it again. {reason}"
    is_weighed = not verdict.error and verdict.standing == verdict.verdict
    quotation = "\n".join(one.shown for one in why.passages)
    return [shown, round(verdict.confidence, 4) if is_weighed else None, reason, quotation, "\n".join(places)]


def _names(header: Iterable[str]) -> list[str]:
    """Ours, told apart from any of the user's."""
    taken, names = set(map(field_name, header)), [column.name for column in COLUMNS]
    spelt, count = names, 1
    while taken.intersection(spelt):
        spelt, count = [f"{name} ({count + 1})" for name in names], count + 1
    return spelt


def _write_separated(path: Path, rows: Sequence[tuple[int, list[str]]], added: Added, separator: str) -> None:
    width, own = max(len(cells) for _, cells in rows), dict(rows)
    ours: Mapping[int, Sequence[str | float | None]] = {added.header_row: _names(own[added.header_row]), **added.rows}
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # the mark is how Excel knows that it is UTF-8
        writer = csv.writer(file, delimiter=separator)
        for number in range(1, max(own) + 1):
            cells = [one if _FIGURE.fullmatch(one) else inert(one) for one in own.get(number, ())]
            more = [percent(one) if isinstance(one, float) else storable(one or "") for one in ours.get(number, ())]
            writer.writerow([*cells, *[""] * (width - len(cells)), *map(inert, more)] if more else cells)


def _workbook_of(grids: Iterable[Grid]) -> bytes:
    """Of the values alone, each where it was."""
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for grid in grids:
        sheet = book.create_sheet(grid.sheet)
        sheet.sheet_state = "hidden" if grid.hidden else "visible"
        for number, cells in grid.rows:
            for column, text in enumerate(cells, 1):
                if text:
                    typed_cell(sheet.cell(number, column), text)
                    size = sheet.column_dimensions[sheet.cell(number, column).column_letter]
                    size.width = max(size.width, min(len(text) + 2, 60))
    book.save(made := io.BytesIO())
    return made.getvalue()
