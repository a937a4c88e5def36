"""Verdicts and decisions as JSONL, CSV or a workbook."""

from __future__ import annotations

import csv
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from claimcourt.corpora.grids import Cell
from claimcourt.corpora.textfiles import storable
from claimcourt.errors import InputError
from claimcourt.locations import replacing, replacing_path
from claimcourt.pipeline.results.decisions import Decision
from claimcourt.pipeline.results.verdicts import Verdict, beside
from claimcourt.provenance.reasons import readable
from claimcourt.spreadsheets.cells import inert, typed_cell

Result = Verdict | Decision

_EVIDENCE_COLUMNS = ("quotation", "doc_id", "title", "source", "verdict_id", "error", "flags", "place", "source_trust")
_HUMAN_COLUMNS = ("human_verdict", "human_reviewer", "human_reason")
VERDICT_COLUMNS = ("id", "claim", "verdict", "confidence", "reason", *_EVIDENCE_COLUMNS, *_HUMAN_COLUMNS)
DECISION_COLUMNS = (
    *("id", "question", "final_choice_index", "final_choice_text", "confidence", "reasoning"),
    *_EVIDENCE_COLUMNS,
)
_WIDE = {"claim": 50, "question": 50, "reason": 50, "reasoning": 50, "quotation": 70, "verdict": 20}
_WIDTH = 16


def json_line(result: Result) -> str:
    # ASCII, because tools that split on every Unicode line end would otherwise break a row in two.
    return json.dumps(result.to_dict(), default=str) + "\n"


def write_rows(path: Path, rows: Sequence[dict[str, Any]]) -> int:
    if path.suffix.lower() not in (".jsonl", ".ndjson"):
        raise InputError(f"Labels are written as JSONL. End the name {path.name} in .jsonl.")
    with replacing(path) as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return len(rows)


@contextmanager
def result_writer(path: Path, columns: Sequence[str], own: Sequence[str] = ()) -> Iterator[Callable[[Result], object]]:
    """The file's extension chooses the format. `own` names the user's other columns."""
    suffix, headers = path.suffix.lower(), [*columns, *beside(dict.fromkeys(own), columns)]

    def cells(result: Result) -> list[object]:
        ours = _ours(result)
        return [_cell(value) for value in (*map(ours.get, columns), *map(result.columns.get, own))]

    if suffix in (".jsonl", ".ndjson"):
        with replacing(path) as file:
            yield lambda result: file.write(json_line(result))
    elif suffix in (".csv", ".tsv"):
        with replacing(path, "utf-8-sig") as file:  # the mark is how Excel knows that it is UTF-8
            writer = csv.writer(file, "excel" if suffix == ".csv" else "excel-tab")
            writer.writerow(inert(_cell(header)) for header in headers)
            yield lambda result: writer.writerow(map(inert, cells(result)))
    elif suffix == ".xlsx":
        with _workbook(path, headers) as add_row:
            yield lambda result: add_row(cells(result))
    else:
        raise InputError(f"Can't tell what to write in {path.name}. End the name in .jsonl, .csv or .xlsx.")


def _ours(result: Result) -> dict[str, Any]:
    is_old = isinstance(result, Verdict) and result.out_of_date
    row = vars(result) | {"flags": " ".join([*result.flags, *["out_of_date"] * is_old])}
    passages = result.why.passages if isinstance(result, Verdict) else []
    own = [one for one in passages if one.doc_id == passages[0].doc_id]
    for best in [one for one in result.evidence if not own or one.doc_id == own[0].doc_id][:1]:
        quotation = " … ".join(readable(quote.text) for quote in best.quotes)
        row |= vars(best) | {"flags": row["flags"], "source_trust": best.trust, "quotation": quotation}
    if own:
        row |= {"doc_id": own[0].doc_id, "title": row.get("title", own[0].title)}
        row["quotation"] = " … ".join(one.shown for one in own)
        row["place"] = "; ".join(dict.fromkeys(filter(None, (one.place for one in own)))) or None
    if isinstance(result, Verdict) and (human := result.human_ruling):
        reason = f"(On earlier evidence.) {human.reason}" if human.stale else human.reason
        row |= dict(zip(_HUMAN_COLUMNS, (human.verdict, human.reviewer, reason), strict=True))
    return row


def _cell(value: object) -> object:
    if isinstance(value, dict | list):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return storable(value) if isinstance(value, str) and not isinstance(value, Cell) else value


@contextmanager
def _workbook(path: Path, headers: Sequence[str]) -> Iterator[Callable[[Sequence[object]], None]]:
    from lxml.etree import SerialisationError
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook(write_only=True)
    sheet, wrapped = book.create_sheet("Results"), Alignment(wrap_text=True, vertical="top")
    sheet.freeze_panes = "A2"
    for place, header in enumerate(headers, 1):
        sheet.column_dimensions[get_column_letter(place)].width = _WIDE.get(header, _WIDTH)

    def made(value: object, bold: bool = False) -> Any:
        cell = typed_cell(WriteOnlyCell(sheet), value)
        cell.alignment = wrapped
        if bold:
            cell.font = Font(bold=True)
        return cell

    with replacing_path(path) as unfinished, unfinished.open("wb") as file:
        try:
            sheet.append([made(_cell(header), bold=True) for header in headers])
            yield lambda cells: sheet.append(list(map(made, cells)))
            # Not `book.save`, which leaves its archive open after a fault, to fail again when it is collected.
            with ZipFile(file, "w", ZIP_DEFLATED) as archive:
                ExcelWriter(book, archive).write_data()
        except SerialisationError as error:  # lxml's word for a write that failed
            raise OSError(f"Can't write {path} ({error})") from error
        finally:
            _discard(sheet)


def _discard(sheet: Any) -> None:
    """Close its streams now, or each would print its own failure at exit, and remove its temporary file."""
    for finish in (sheet._rows and sheet._rows.close, sheet._writer and sheet._writer.close):
        with suppress(Exception):
            finish()
    with suppress(Exception):
        sheet._writer.cleanup()
