"""An OpenDocument file's content as it is shown, and the cells of a spreadsheet's."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from itertools import takewhile
from operator import is_not
from pathlib import Path
from typing import Any

from claimcourt.corpora.grids import Cell
from claimcourt.corpora.number_formats import plain
from claimcourt.corpora.packages import blaming, opening_package, repacked, xml_of
from claimcourt.corpora.typography import raised
from claimcourt.errors import InputError

Merge = tuple[int, int, int, int]  # left, top, right and bottom, from 1

TEXT, TABLE, STYLE, OFFICE, DRAW = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("text", "table", "style", "office", "drawing")
)
_LIST = f"{TEXT}list"
_SPACES = (f"{TEXT}s", f"{TEXT}tab", f"{TEXT}line-break")
_MOST_ROWS, _MOST_COLUMNS = 2**20, 2**14


def content(path: Path, kind: str, keep_struck: bool = False) -> Any:
    """Its XML, with raised figures as such, and without comments or what is hidden or struck out."""
    with opening_package(path, kind), zipfile.ZipFile(path) as package:
        names = package.namelist()
        if "META-INF/manifest.xml" in names and b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise InputError(f"{path} is encrypted. Save it again without a password.")
        root = xml_of(package.read("content.xml"))
        looks = _looks([*([xml_of(package.read("styles.xml"))] if "styles.xml" in names else []), root])
    for element in list(root.iter(f"{TEXT}span", f"{TEXT}p", f"{TEXT}h", f"{TABLE}table-cell", f"{OFFICE}annotation")):
        look = looks.get(element.get(f"{TEXT}style-name") or element.get(f"{TABLE}style-name"), {})
        is_struck = look.get("text-line-through-style", "none") != "none" and not keep_struck
        if is_struck or look.get("display") == "none" or element.tag == f"{OFFICE}annotation":
            element.text, element[:] = None, []
        elif element.text and _is_raised(look.get("text-position", "")):
            element.text = raised(element.text)
    for table in root.iter(f"{TABLE}table"):
        table.set("display", looks.get(table.get(f"{TABLE}style-name"), {}).get("display", "true"))
    return root


def as_shown(path: Path, kind: str, page_mark: str = "") -> bytes:
    """The whole file, with that content. Each slide opens with a paragraph of the `page_mark`."""
    root = content(path, kind)
    for page in root.iter(f"{DRAW}page") if page_mark else ():
        holder = page
        for tag in (f"{DRAW}frame", f"{DRAW}text-box", f"{TEXT}p"):
            holder.insert(0, holder := page.makeelement(tag))
        holder.text = page_mark
    _rejoin_lists(root)
    for field in root.iter(f"{TEXT}page-number"):
        field.text = None
    with blaming(path, kind), zipfile.ZipFile(path) as package:
        return repacked(package, {"content.xml": root})


def _rejoin_lists(root: Any) -> None:
    """One that goes on at an inner level opens with empty outer items, which anydoc would number as new clauses."""
    last: dict[tuple[Any, str], Any] = {}
    for listed in [one for one in root.iter(_LIST) if one.get(f"{TEXT}style-name")]:
        before = last.get(key := (listed.getparent(), listed.get(f"{TEXT}style-name")))
        goes_on = listed.get(f"{TEXT}continue-numbering") == "true" or listed.get(f"{TEXT}continue-list")
        if goes_on and before is not None and len(before) and _opens_inside(listed):
            end = before[-1]
            while len(end) and end[-1].tag == _LIST and len(end[-1]):
                end = end[-1][-1]
            between = list(takewhile(partial(is_not, listed), before.itersiblings()))
            _go_on(before[-1], listed[0])
            end.extend(between)
        last[key] = listed if len(listed) or before is None else before


def _opens_inside(listed: Any) -> bool:
    return bool(len(listed) and len(listed[0]) and listed[0][0].tag == _LIST)


def _go_on(item: Any, rest: Any) -> None:
    if len(item) and item[-1].tag == _LIST and len(item[-1]):
        if _opens_inside(inner := rest[0]):
            _go_on(item[-1][-1], inner[0])
        item[-1].extend(inner)
        rest.remove(inner)
    item.extend(rest)
    rest.getparent().remove(rest)


def _looks(roots: list[Any]) -> dict[str, dict[str, str]]:
    """Each style's properties, with those of its parent."""
    looks: dict[str, dict[str, str]] = {}
    for style in (one for root in roots for one in root.iter(f"{STYLE}style")):
        own = {name.rpartition("}")[2]: value for part in style for name, value in part.items()}
        looks[style.get(f"{STYLE}name")] = looks.get(style.get(f"{STYLE}parent-style-name"), {}) | own
    return looks


def _is_raised(position: str) -> bool:
    return position.startswith(("super", *"123456789"))


def ods_sheets(path: Path, as_printed: bool) -> Iterator[tuple[str, bool, Iterator[Any], list[Merge]]]:
    """Each one's name, whether it is hidden, its rows by number and its merged cells."""
    for table in content(path, "workbook", keep_struck=not as_printed).iter(f"{TABLE}table"):
        with blaming(path, "workbook"):
            filled, merges = _filled_rows(table)
        rows = ((number, cells) for numbers, cells in filled for number in numbers)
        yield table.get(f"{TABLE}name"), table.get("display") == "false", rows, merges


def _filled_rows(table: Any) -> tuple[list[tuple[range, list[tuple[Any, str]]]], list[Merge]]:
    """A row or a cell may stand for many, and the last for all the empty ones to the sheet's edge."""
    filled, merges, number = [], [], 1
    for row in table.iter(f"{TABLE}table-row"):
        cells: list[tuple[Any, str]] = []
        column = 1
        for cell in row:
            count = int(cell.get(f"{TABLE}number-columns-repeated", 1))
            if cell.tag == f"{TABLE}table-cell" and (text := _text(cell)) and column <= _MOST_COLUMNS:
                cells += [(None, "")] * (column - 1 - len(cells)) + [(text, "")] * min(count, _MOST_COLUMNS)
                across, down = (int(cell.get(f"{TABLE}number-{way}-spanned", 1)) for way in ("columns", "rows"))
                merges += [(column, number, column + across - 1, number + down - 1)] if across * down > 1 else []
            column += count
        count = int(row.get(f"{TABLE}number-rows-repeated", 1))
        filled += [(range(number, min(number + count, _MOST_ROWS + 1)), cells)] if cells else []
        number += count
    return filled, merges


def _text(cell: Any) -> str:
    """The file holds it as it is shown."""
    for space in cell.iter(*_SPACES):
        space.text = " "
    text = "\n".join("".join(paragraph.itertext()) for paragraph in cell.iterchildren(f"{TEXT}p"))
    if text and (day := cell.get(f"{OFFICE}date-value")):
        with suppress(ValueError):
            return Cell.of(plain(moment := datetime.fromisoformat(day)), moment, "yyyy-mm-dd")
    if text and cell.get(f"{OFFICE}value-type") == "float" and text.replace(",", "") == cell.get(f"{OFFICE}value"):
        return Cell.of(text, float(cell.get(f"{OFFICE}value")), "General")
    return text
