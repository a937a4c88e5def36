"""Values as a spreadsheet shows them. anydoc applies the number formats."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Collection
from datetime import date, datetime, time, timedelta
from typing import Any
from xml.sax.saxutils import quoteattr

Formatted = tuple[float, str]  # a number, and its format

_LITERAL = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].')
_FIRST_CUSTOM_FORMAT = 164
_NAMESPACE = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
_RELATED = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def plain(value: Any, form: str = "General") -> str:
    """A number in full, and a date with its year first, since 1/5/24 means two things."""
    if isinstance(value, datetime) and value.time() != time():
        return value.isoformat(" ", "seconds")
    if isinstance(value, date):
        codes = _LITERAL.sub("", form).lower()
        return f"{value:%B} {value.year}" if "y" in codes and "m" in codes and "d" not in codes else str(value)[:10]
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    return "" if value is None else str(value)


def is_formatted(value: Any, form: str) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and form.lower() not in ("general", "@", "")


def shown(numbers: Collection[Formatted]) -> dict[Formatted, str]:
    """anydoc formats only what it finds in a workbook, so they go through it as one."""
    import anydoc

    if not numbers:
        return {}
    [block] = anydoc.to_document(_workbook_of(numbers), "xlsx").blocks
    assert block.table is not None
    found = {}
    for (value, form), row in zip(numbers, block.table.grid, strict=True):
        paragraphs = (part.content or () for slot in row[1:] if slot.cell for part in slot.cell.blocks)
        text = " ".join("".join(one.text or "" for inlines in paragraphs for one in inlines).split())
        only_red = value < 0 and "[red]" in form.lower() and re.search("[1-9]", text) and not re.search("[-−(]", text)
        found[value, form] = f"-{text}" if only_red else text
    return found


def _workbook_of(numbers: Collection[Formatted]) -> bytes:
    """Each has a 1 before it, so that no row is dropped as empty."""
    styles = {form: place for place, form in enumerate(dict.fromkeys(form for _, form in numbers))}
    ids = {form: _FIRST_CUSTOM_FORMAT + place for form, place in styles.items()}
    formats = "".join(f'<numFmt numFmtId="{number}" formatCode={quoteattr(form)}/>' for form, number in ids.items())
    uses = "".join(f'<xf numFmtId="{number}"/>' for number in (0, *ids.values()))
    rows = "".join(
        f'<row r="{row}"><c r="A{row}"><v>1</v></c><c r="B{row}" s="{styles[form] + 1}"><v>{value!r}</v></c></row>'
        for row, (value, form) in enumerate(numbers, 1)
    )
    sheets = f'<sheets><sheet name="A" sheetId="1" xmlns:r="{_RELATED}" r:id="worksheet"/></sheets>'
    parts = {
        "_rels/.rels": _relationships(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": _relationships(worksheet="sheet.xml", styles="styles.xml"),
        "xl/workbook.xml": f"<workbook {_NAMESPACE}>{sheets}</workbook>",
        "xl/styles.xml": f"<styleSheet {_NAMESPACE}><numFmts>{formats}</numFmts><cellXfs>{uses}</cellXfs></styleSheet>",
        "xl/sheet.xml": f"<worksheet {_NAMESPACE}><sheetData>{rows}</sheetData></worksheet>",
    }
    with zipfile.ZipFile(made := io.BytesIO(), "w") as package:
        for name, xml in parts.items():
            package.writestr(name, xml)
    return made.getvalue()


def _relationships(**targets: str) -> str:
    each = (f'<Relationship Id="{kind}" Type="{_RELATED}/{kind}" Target="{to}"/>' for kind, to in targets.items())
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{"".join(each)}</Relationships>'
