"""A document that anydoc has read, as an HTML page. Only its local reader is called, which sends nothing anywhere."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claimcourt.corpora.formats.html import LIKELY_HEADED
from claimcourt.corpora.formats.latex import formula
from claimcourt.corpora.textfiles import for_xml
from claimcourt.corpora.typography import TICKED, UNTICKED, raised
from claimcourt.errors import InputError

if TYPE_CHECKING:
    import anydoc

_MARKERS = {"decimal": "1", "lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def converted_page(
    data: bytes, kind: anydoc.Format, path: Path, italic_is_raised: bool = False, keep_struck: bool = False
) -> Any:
    """Struck-out text is left out, or else kept as such. Notes come last, and are linked to."""
    import anydoc
    from lxml import html

    try:
        document = anydoc.to_document(data, kind)
    except anydoc.EncryptedError as error:
        raise InputError(f"{path} is encrypted. Save it again without a password.") from error
    except anydoc.ResourceLimitError as error:
        raise InputError(f"{path} is too large or too deeply nested to read ({error}). Split it.") from error
    page, writer = html.Element("html"), _Writer(italic_is_raised, keep_struck)
    writer.blocks(body := _child(page, "body"), document.blocks)
    for note in document.notes:
        writer.blocks(_child(body, "li", id=f"note-{note.id}"), note.blocks)
    return page


class _Writer:
    def __init__(self, italic_is_raised: bool, keep_struck: bool) -> None:
        self._italic_is_raised, self._keep_struck = italic_is_raised, keep_struck

    def blocks(self, parent: Any, blocks: Iterable[anydoc.Block]) -> None:
        for block in blocks:
            if block.table:
                self._table(_child(parent, "table"), block.table)
            elif block.list:
                self._list(parent, block.list)
            elif block.blocks:
                self.blocks(_child(parent, "blockquote"), block.blocks)
            elif block.text:
                _child(parent, "p").text = for_xml(formula(block.text) if block.kind == "math" else block.text)
            elif content := block.content:
                self._inlines(_child(parent, f"h{block.level}" if block.kind == "heading" else "p"), content)

    def _list(self, parent: Any, listed: anydoc.List) -> None:
        marker = _MARKERS.get(listed.marker)
        made = _child(parent, "ol", type=marker, start=str(listed.start)) if marker else _child(parent, "ul")
        for item in listed.items:
            self.blocks(_child(made, "li", **{"data-label": item.marker_label or ""}), item.blocks)

    def _table(self, made: Any, table: anydoc.Table) -> None:
        if table.kind == "layout":
            made.set("role", "presentation")
        if table.header_rows == 1:  # which anydoc may only have guessed
            made.set(LIKELY_HEADED, "")
        for number, slots in enumerate(table.grid):
            row, tag = _child(made, "tr"), "th" if number < table.header_rows > 1 else "td"
            for cell in filter(None, (slot.cell for slot in slots)):
                self.blocks(_child(row, tag, colspan=str(cell.col_span), rowspan=str(cell.row_span)), cell.blocks)

    def _inlines(self, parent: Any, inlines: Iterable[anydoc.Inline]) -> None:
        for one in inlines:
            if one.kind == "text" and (style := one.style) and (self._keep_struck or not style.strike):
                text = raised(one.text or "") if style.italic and self._italic_is_raised else one.text or ""
                _child(parent, "s" if style.strike else "strong" if style.bold else "span").text = for_xml(text)
            elif one.kind == "link" and (target := one.target):
                address = target.value if target.kind != "anchor" else "#"
                self._inlines(_child(parent, "a", href=address), one.content or ())
            elif one.kind == "note_ref":
                _child(_child(parent, "sup"), "a", href=f"#note-{one.note_id}")
            elif one.kind == "line_break":
                _child(parent, "br")
            elif one.kind == "math":
                _child(parent, "span").text = for_xml(formula(one.text or ""))
            elif one.kind == "checkbox":
                _child(parent, "span").text = f"{TICKED if one.checked else UNTICKED} "


def _child(parent: Any, tag: str, **attributes: str) -> Any:
    parent.append(child := parent.makeelement(tag, {name: for_xml(value) for name, value in attributes.items()}))
    return child
