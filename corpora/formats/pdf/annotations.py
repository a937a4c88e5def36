"""What was added to a page: its form's values, typed notes, and lines struck through it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

from claimcourt.corpora.formats.pdf.marks import Marks, Word, page_box
from claimcourt.corpora.formats.reading_order import Box
from claimcourt.corpora.typography import TICKED, UNTICKED


def add_annotations(marks: Marks, page: Any, has_form: bool) -> None:
    from pypdfium2 import raw

    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        kind = raw.FPDFAnnot_GetSubtype(note := raw.FPDFPage_GetAnnot(page, index))
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            for place in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, place, q := raw.FS_QUADPOINTSF())
                middle = (q.y1 + q.y2 + q.y3 + q.y4) / 4
                marks.rules.append(page_box((min(q.x1, q.x3), middle, max(q.x2, q.x4), middle)))
        elif kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
            raw.FPDFAnnot_GetRect(note, edges := raw.FS_RECTF())
            if kind == raw.FPDF_ANNOT_WIDGET:
                value = _value(page.formenv if has_form else None, note)
            else:
                value = _string(partial(raw.FPDFAnnot_GetStringValue, note, b"Contents"))
            if value and not raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN:
                box = page_box((edges.left, edges.bottom, edges.right, edges.top))
                marks.words.append(_filled_in(value, box, marks.words))
        raw.FPDFPage_CloseAnnot(note)


def _value(form: Any, widget: Any) -> str:
    from pypdfium2 import raw

    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else raw.FPDF_FORMFIELD_UNKNOWN
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if raw.FPDFAnnot_IsChecked(form, widget) else UNTICKED
    if kind not in (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        return ""
    return _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, widget))


def _string(fetch: Callable[[Any, int], int]) -> str:
    from pypdfium2 import raw

    held = ctypes.create_string_buffer(size := fetch(None, 0))
    fetch(ctypes.cast(held, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(held.raw[:-2].decode("utf-16-le", "replace").split())


def _filled_in(value: str, box: Box, words: list[Word]) -> Word:
    """On the line of the nearest word that is level with its field, or else after the label above it."""
    printed = [one for one in words if not one.angle and not one.is_filled_in]
    level = (one for one in printed if box.top < one.base - 0.3 * one.size < box.bottom)
    near = min(level, key=lambda one: min(abs(box.left - one.right), abs(one.left - box.right)), default=None)
    if near is None and (label := _label_above(box, printed)):
        label.text += "" if label.text.endswith((":", "?")) else ":"
        return Word(value, label.right, label.right + 1, label.base, label.size, label.bold, is_filled_in=True)
    base, size = (near.base, near.size) if near else (box.bottom, min(box.bottom - box.top, 10))
    right = min(box.right, box.left + len(value) * size / 2)
    return Word(value, box.left, right, base, size, bool(near and near.bold), is_filled_in=True)


def _label_above(box: Box, words: list[Word]) -> Word | None:
    """Its last word."""
    over = [one for one in words if 0 <= box.top - one.base < 1.5 * one.size and one.right > box.left]
    last = max((one for one in over if one.left < box.right), key=lambda one: (one.base, -one.left), default=None)
    for one in sorted(over, key=lambda one: one.left):
        if last and abs(one.base - last.base) < 1 and -1 < one.left - last.right < one.size:
            last = one
    return last
