"""The sheets of an XLSX, XLS or ODS workbook, as grids."""

from __future__ import annotations

import html
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import timedelta
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from claimcourt.corpora import limits, number_formats
from claimcourt.corpora.grids import Bold, Cell, Grid, Rows
from claimcourt.corpora.opendocument import ods_sheets
from claimcourt.corpora.pace import reported
from claimcourt.corpora.packages import blaming, opening_package, related
from claimcourt.corpora.table_layout import Merged
from claimcourt.corpora.typography import raised
from claimcourt.errors import InputError

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

Values = Iterable[tuple[int, list[tuple[Any, str]]]]  # rows by number, of each cell's value and number format

_MOST_TAGS_IN_A_CELL = 6
_ROWS_AT_ONCE = 2000
_MERGE = re.compile(rb'mergeCell\s+ref="([A-Z]+\d+:[A-Z]+\d+)"')
_LINK = re.compile(rb"hyperlink\s([^<>]*)>")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_UNSAVED_RESULT = re.compile(rb"</f>(?:<v\s*/>|<v></v>)?</c>")
_EMPTY = (None, "General")


class Area(NamedTuple):
    """Counted from 1, with both ends in it."""

    left: int
    top: int
    right: int
    bottom: int


def workbook_grids(path: Path, as_printed: bool = False) -> Iterator[Grid]:
    """A formula gives its last saved value. `as_printed`, merged cells are repeated and struck-out text is left out."""
    suffix = path.suffix.lower()
    if suffix == ".ods":
        for name, hidden, values, merges in ods_sheets(path, as_printed):
            yield Grid(_rows(path, values, [Area(*one) for one in merges if as_printed], {}), name, hidden=hidden)
    elif suffix == ".xls" and not zipfile.is_zipfile(path):
        yield from _old_grids(path, as_printed)
    else:
        yield from _grids(path, as_printed)


def _grids(path: Path, as_printed: bool) -> Iterator[Grid]:
    from openpyxl import load_workbook

    def rows(sheet: Any, problems: list[str]) -> Rows:
        with blaming(path, "workbook"), zipfile.ZipFile(path) as package:
            # Read a row at a time, openpyxl passes over what follows the cells.
            xml = package.read(part := sheet._worksheet_path)
            _require_few(path, max(xml.count(b"<c ") + xml.count(b"<row"), xml.count(b"<") // _MOST_TAGS_IN_A_CELL))
            merges = [_area(found.decode()) for found in _MERGE.findall(xml)] if as_printed else []
            links = {} if as_printed else _links(package, part, xml)
            if _UNSAVED_RESULT.search(xml) and b't="str"' not in xml:
                unsaved = (
                    f'{path.name} sheet "{sheet.title}" has formulas with no saved result, which are read as empty'
                )
                problems.append(f"{unsaved}. Open it in a spreadsheet program, and save it.")
            yield from _rows(path, _values(sheet, xml, as_printed), merges, links)

    with opening_package(path, "workbook"), warnings.catch_warnings(action="ignore"):
        file = path.open("rb")  # by name, openpyxl would go by the extension
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)
    with file, closing(book):
        for sheet in book.worksheets:
            problems: list[str] = []
            yield Grid(rows(sheet, problems), sheet.title, hidden=sheet.sheet_state != "visible", warnings=problems)


def _values(sheet: Any, xml: bytes, as_printed: bool) -> Values:
    """From openpyxl's parser, since its read-only sheet drops the fonts within a cell."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import WorkSheetParser

    @cache
    def style(number: int) -> tuple[Any, str]:
        cell = ReadOnlyCell(sheet, 1, 1, None, style_id=number or 0)
        return cell.font, cell.number_format or "General"

    def shown(value: Any, own: Any, form: str) -> tuple[Any, str]:
        if not isinstance(value, list):
            is_bold = as_printed and own.b and isinstance(value, str)
            return _EMPTY if as_printed and own.strike else (Bold(value) if is_bold else value, form)
        runs = ((str(run), getattr(run, "font", own)) for run in value)
        kept = ((text, font) for text, font in runs if not (as_printed and font.strike))
        return "".join(raised(text) if font.vertAlign == "superscript" else text for text, font in kept), form

    book = sheet.parent
    dates = book.epoch, book._date_formats, book._timedelta_formats
    for number, cells in WorkSheetParser(io.BytesIO(xml), sheet._shared_strings, True, *dates, rich_text=True).parse():
        filled = {
            one["column"]: shown(one["value"], *style(one["style_id"])) for one in cells if one["value"] is not None
        }
        yield number, [filled.get(column, _EMPTY) for column in range(1, max(filled, default=0) + 1)]


def _area(reference: str) -> Area:
    from openpyxl.utils import range_boundaries

    return Area(*range_boundaries(reference))


def _links(package: zipfile.ZipFile, part: str, xml: bytes) -> dict[tuple[int, int], str]:
    """By row and column. Those within the workbook would lead nowhere in another."""
    targets, links = {name: target for name, (_, target) in related(package, part).items()}, {}
    for found in _LINK.findall(xml) if targets else ():
        stated = dict(_ATTRIBUTE.findall(found.decode()))
        if target := targets.get(stated.get("id", "")):
            area, within = _area(stated["ref"]), html.unescape(stated.get("location", ""))
            links[area.top, area.left] = f"{target}#{within}" if within else target
    return links


def _old_grids(path: Path, as_printed: bool) -> Iterator[Grid]:
    import xlrd

    def value(cell: Any) -> tuple[Any, str]:
        style = book.xf_list[cell.xf_index]
        form = getattr(book.format_map.get(style.format_key), "format_str", None) or "General"
        if as_printed and book.font_list[style.font_index].struck_out:
            return _EMPTY
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return timedelta(cell.value) if "[h" in form.lower() else moment.time() if cell.value < 1 else moment, form
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value], form
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value, form

    def rows(sheet: Any) -> Rows:
        merges = [Area(left + 1, top + 1, right, bottom) for top, bottom, left, right in sheet.merged_cells]
        links = {(one.frowx + 1, one.fcolx + 1): one.url_or_path for one in sheet.hyperlink_list if one.type == "url"}
        with blaming(path, "workbook"):
            values = enumerate((list(map(value, row)) for row in sheet.get_rows()), 1)
            yield from _rows(path, values, merges if as_printed else [], links)

    with blaming(path, "workbook"):
        limits.require_within(str(path), path.stat().st_size, limits.TEXT_BYTES)
        try:
            book = xlrd.open_workbook(path, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
        except xlrd.XLRDError as error:
            if "encrypted" in str(error):
                raise InputError(f"{path} is encrypted. Save it again without a password.") from error
            raise
    yield from (Grid(rows(sheet), sheet.name, hidden=bool(sheet.visibility)) for sheet in book.sheets())


def _rows(path: Path, values: Values, merges: Sequence[Area], links: dict[tuple[int, int], str]) -> Rows:
    rows = _repeated(_texts(_counted(path, values), links), merges) if merges else _texts(_counted(path, values), links)
    return reported(
        ((number, cells) for number, cells in rows if any(map(str.strip, cells))), path.name, "rows read", streamed=True
    )


def _counted(path: Path, values: Values) -> Values:
    seen = 0
    for number, row in values:
        _require_few(path, seen := seen + len(row) + 1)
        yield number, row


def _require_few(path: Path, cells: int) -> None:
    if cells > limits.TABLE_CELLS:
        raise InputError(f"{path} has a sheet over the limit of {limits.TABLE_CELLS:,} cells. Split it.")


def _texts(values: Values, links: dict[tuple[int, int], str]) -> Rows:
    def text(value: Any, form: str, link: str | None) -> str:
        if value is None or (isinstance(value, str) and not link):
            return value or ""
        is_formatted = number_formats.is_formatted(value, form)
        return Cell.of(shown[value, form] if is_formatted else number_formats.plain(value, form), value, form, link)

    waiting = iter(values)
    while some := list(islice(waiting, _ROWS_AT_ONCE)):
        shown = number_formats.shown({cell for _, row in some for cell in row if number_formats.is_formatted(*cell)})
        for number, row in some:
            yield number, [text(*cell, links.get((number, column))) for column, cell in enumerate(row, 1)]


def _repeated(rows: Rows, merges: Sequence[Area]) -> Rows:
    """A merged cell fills its area, in the rows that have something of their own."""
    starting: dict[int, list[Area]] = {}
    for area in merges:
        starting.setdefault(area.top, []).append(area)
    spread: list[tuple[Area, str]] = []
    for number, cells in rows:
        spread = [one for one in spread if one[0].bottom >= number]
        spread += [(area, cells[area.left - 1]) for area in starting.get(number, ()) if area.left <= len(cells)]
        for area, text in spread if any(cells) else ():
            right = min(area.right, area.left + limits.WIDEST_SPAN - 1)
            cells += [""] * (right - len(cells))
            cells[area.left - 1 : right] = [text, *[Merged(text)] * (right - area.left)]
        yield number, cells
