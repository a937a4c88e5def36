"""Add columns to a workbook by editing its XML. A library would lose its charts, pivot tables and formulas' results."""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from claimcourt.corpora.packages import related, xml_of
from claimcourt.errors import InputError
from claimcourt.spreadsheets.cells import fitted

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_PERCENT = "9"  # a built-in number format
_LAST_COLUMN = 2**14


class Column(NamedTuple):
    name: str
    width: int


class Added(NamedTuple):
    """For one sheet: its header's row, and new cells by row. A number is a share."""

    header_row: int
    rows: dict[int, Sequence[str | float | None]]


def extend_workbook(
    data: bytes, columns: Sequence[Column], sheets: Mapping[str, Added], name: Callable[[Iterable[str]], list[str]]
) -> bytes:
    """`name` gives the new headers from those that are there. Every other part is copied byte for byte."""
    from lxml import etree

    with zipfile.ZipFile(io.BytesIO(data)) as package:
        book = next(part for kind, part in related(package, "").values() if kind == "officeDocument")
        parts, changed = related(package, book), dict[str, Any]()
        by_kind = dict(parts.values())
        strings = xml_of(package.read(by_kind["sharedStrings"])) if "sharedStrings" in by_kind else []
        styles = _Styles(None)
        if "styles" in by_kind:
            styles = _Styles(changed.setdefault(by_kind["styles"], xml_of(package.read(by_kind["styles"]))))
        for listed in (one for one in xml_of(package.read(book)).iter("{*}sheet") if one.get("name") in sheets):
            part = parts[next(value for key, value in listed.items() if key.endswith("}id"))][1]
            added, sheet = sheets[listed.get("name")], _Sheet(changed.setdefault(part, xml_of(package.read(part))))
            names = name(sheet.texts(added.header_row, strings))
            sheet.extend(columns, names, added, styles)
            for table in (table for kind, table in related(package, part).values() if kind == "table"):
                sheet.extend_table(changed.setdefault(table, xml_of(package.read(table))), names, added.header_row)
        with zipfile.ZipFile(made := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as copy:
            for member in package.namelist():
                root = changed.get(posixpath.normpath(member))
                xml = root is not None and etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)
                copy.writestr(member, xml or package.read(member))
    return made.getvalue()


class _Styles:
    """Two more: text that wraps, and a percentage."""

    def __init__(self, root: Any) -> None:
        self.text = self.share = "0"
        if root is None or (styles := root.find("{*}cellXfs")) is None:
            return
        self.text, self.share = str(len(styles)), str(len(styles) + 1)
        for form in ("0", _PERCENT):
            plain = dict.fromkeys(("fontId", "fillId", "borderId"), "0")
            style = _child(styles, "xf", numFmtId=form, **plain, applyNumberFormat="1", applyAlignment="1")
            _child(style, "alignment", vertical="top", wrapText="1")
        styles.set("count", str(len(styles)))


class _Sheet:
    def __init__(self, root: Any) -> None:
        self._root, self._rows, self._last = root, dict[int, Any](), 0
        number = 0
        for row in root.find("{*}sheetData"):
            self._rows[number := int(row.get("r", number + 1))], column = row, 0
            for cell in row.iterchildren("{*}c"):
                column = _column(cell.get("r")) if cell.get("r") else column + 1
                cell.set("r", f"{_letters(column)}{number}")
                self._last = max(self._last, column if len(cell) else 0)  # one with only a style holds nothing
        for merged in root.iter("{*}mergeCell"):
            self._last = max(self._last, _column(merged.get("ref").rpartition(":")[2]))

    def texts(self, number: int, strings: Sequence[Any]) -> list[str]:
        cells = [one for one in self._rows[number] if len(one)]
        return ["".join((strings[int(one[-1].text)] if one.get("t") == "s" else one).itertext()) for one in cells]

    def extend(self, columns: Sequence[Column], names: Sequence[str], added: Added, styles: _Styles) -> None:
        first, last = self._last + 1, self._last + len(columns)
        if last > _LAST_COLUMN:
            raise InputError("The sheet is full to its last column, so there is no room to annotate it. Use -o alone.")
        heading = next(one.get("s", "0") for one in reversed(self._rows[added.header_row]) if len(one))
        self._put(added.header_row, [(one, heading) for one in names])
        for number, cells in added.rows.items():
            self._put(number, [(one, styles.text if isinstance(one, str) else styles.share) for one in cells])
        self._set_widths(columns, first, last)
        for stated in self._root.iterchildren("{*}dimension"):
            right, bottom = max(last, _column(stated.get("ref").rpartition(":")[2])), max(self._rows)
            stated.set("ref", f"{stated.get('ref').partition(':')[0]}:{_letters(right)}{bottom}")
        # Or sorting by the filter would leave the new cells behind, beside other rows.
        for sieve in self._root.iterchildren("{*}autoFilter"):
            self._widen(sieve, last)

    def extend_table(self, table: Any, names: Sequence[str], header_row: int) -> None:
        start, _, end = table.get("ref").partition(":")
        if _column(end) != self._last or not re.fullmatch(rf"[A-Z]+{header_row}", start) or table.get("tableType"):
            return
        for ranged in (table, *table.iterchildren("{*}autoFilter")):
            self._widen(ranged, self._last + len(names))
        columns = table.find("{*}tableColumns")
        for name in names:
            _child(columns, "tableColumn", id=str(max(int(one.get("id")) for one in columns) + 1), name=name)
        columns.set("count", str(len(columns)))

    def _widen(self, ranged: Any, last: int) -> None:
        start, _, end = ranged.get("ref", "").partition(":")
        if end and _column(end) < last:
            ranged.set("ref", f"{start}:{re.sub('[A-Z]+', _letters(last), end)}")

    def _put(self, number: int, cells: Sequence[tuple[str | float | None, str]]) -> None:
        row = self._rows[number]
        row.attrib.pop("spans", None)
        by_column = {_column(one.get("r")): one for one in row.iterchildren("{*}c")}
        others = [one for one in row if not one.tag.endswith("}c")]
        for column, (value, style) in enumerate(cells, self._last + 1):
            cell = by_column[column] = _child(row, "c", r=f"{_letters(column)}{number}", s=style)
            if isinstance(value, str) and value:
                cell.set("t", "inlineStr")
                # A spreadsheet reads _x0041_ as "A", unless its first mark is itself spelt that way.
                _child(_child(cell, "is"), "t", **{_SPACE: "preserve"}).text = fitted(
                    re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", value)
                )
            elif isinstance(value, float):
                _child(cell, "v").text = repr(value)
        row[:] = [*(by_column[column] for column in sorted(by_column)), *others]

    def _set_widths(self, columns: Sequence[Column], first: int, last: int) -> None:
        """One entry may cover many columns, such as all the unused ones, hidden. No two may overlap."""
        if (sizes := self._root.find("{*}cols")) is None:
            self._root.find("{*}sheetData").addprevious(sizes := _child(self._root, "cols"))
        kept = []
        for size in sizes:
            low, high = int(size.get("min")), int(size.get("max"))
            for start, end in ((low, min(high, first - 1)), (max(low, last + 1), high)):
                if start <= end:
                    kept.append(deepcopy(size))
                    kept[-1].attrib.update({"min": str(start), "max": str(end)})
        for place, column in enumerate(columns, first):
            kept.append(_child(sizes, "col", min=str(place), max=str(place), width=str(column.width), customWidth="1"))
        sizes[:] = sorted(kept, key=lambda size: int(size.get("min")))


def _child(parent: Any, tag: str, **attributes: str) -> Any:
    parent.append(child := parent.makeelement(f"{parent.tag.rpartition('}')[0]}}}{tag}", attributes))
    return child


def _column(reference: str) -> int:
    from openpyxl.utils import column_index_from_string

    return int(column_index_from_string(reference.rstrip("0123456789").strip("$")))


def _letters(column: int) -> str:
    from openpyxl.utils import get_column_letter

    return str(get_column_letter(column))
