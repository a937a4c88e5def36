"""A value as a cell: text stays text, and what came from a workbook keeps its type."""

from __future__ import annotations

import logging
import re
from typing import Any

from claimcourt.corpora.grids import Cell
from claimcourt.corpora.textfiles import NOT_XML, storable

log = logging.getLogger(__name__)

MOST_CHARS = 32_767

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@](?!(?<=-)\d+(?:[.,]\d+)?\Z)")
_CUT = " … [cut from {:,} characters, which is more than a cell holds]"


def inert(cell: object) -> object:
    """For CSV. A negative number is no formula."""
    is_number = (
        isinstance(cell, Cell) and isinstance(cell.value, int | float) and not re.search(r"[^\d\s.,%$€£-]", cell)
    )
    return f"'{cell}" if isinstance(cell, str) and not is_number and _FORMULA.match(cell) else cell


def fitted(text: str) -> str:
    """With control codes spelt out, and cut to what a cell holds. Excel counts an emoji as two characters."""
    fit = NOT_XML.sub(lambda match: match[0].encode("unicode_escape").decode(), storable(text[: MOST_CHARS + 1]))
    if len(units := fit.encode("utf-16-le")) <= 2 * MOST_CHARS:
        return fit
    log.warning("Warning: a cell of %s characters was cut to the %s that a workbook holds.", f"{len(text):,}", "32,767")
    note = _CUT.format(len(text))
    return units[: 2 * (MOST_CHARS - len(note))].decode("utf-16-le", "ignore") + note


def typed_cell(cell: Any, value: object) -> Any:
    """Fills one of openpyxl's."""
    if isinstance(value, Cell):
        cell.hyperlink = value.link
        if not isinstance(value.value, str):
            cell.value, cell.number_format = value.value, value.number_format
            return cell
    cell.value = fitted(value) if isinstance(value, str) else value
    if isinstance(value, str):
        cell.data_type, cell.number_format = "s", "@"  # or "=1+1" would be stored as a formula
    return cell
