"""What a page draws, from pdfium: words, straight lines, pictures, and what is filled into its form."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from claimcourt.corpora.formats.reading_order import Box
from claimcourt.corpora.typography import TICKED, UNTICKED, symbol

UNKNOWN = "\ufffd"

_THIN = 2.5  # points
_MOST_OBJECTS = 20_000  # with more, the page is a drawing
_LINE_END_HYPHENS = (2, 0xAD, 0xFFFE)
_FAINT = 170  # of 255


@dataclass(slots=True)
class Word:
    """It lies as if the page were turned for reading it: `base` is down the page, and `angle` is that turn."""

    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool = False
    angle: int = 0
    spaced: bool = True  # a space was written before it
    middles: list[float] = field(default_factory=list)  # of its letters
    is_filled_in: bool = False


class Style(NamedTuple):
    size: float
    bold: bool
    angle: int
    font: str
    is_faint: bool


@dataclass
class Marks:
    """Boxes are in the page's own frame, with the top negative."""

    frame: Box
    words: list[Word]
    rules: list[Box] = field(default_factory=list)
    pictured: float = 0  # the share of the page
    objects: int = 0


def marks_of(page: Any, has_form: bool) -> Marks:
    left, bottom, right, top = page.get_bbox()
    text = page.get_textpage()
    try:
        marks = Marks(Box(left, -top, right, -bottom), _without_watermarks(*_words(text.raw)))
    finally:
        text.close()
    _add_drawing(marks, page)
    _add_annotations(marks, page, has_form)
    return marks


def turned(box: Box, angle: int) -> Box:
    """By a right angle or several."""
    for _ in range(angle // 90 % 4):
        box = Box(-box.bottom, box.left, -box.top, box.right)
    return box


def _words(text: Any) -> tuple[list[Word], list[Word]]:
    """All of them, and those that are faint. This loop is most of the time that a PDF takes."""
    from pypdfium2 import raw

    code_at, owner_at, box_at, origin_at = (
        raw.FPDFText_GetUnicode,
        ctypes.CFUNCTYPE(ctypes.c_void_p, *raw.FPDFText_GetTextObject.argtypes)(_address(raw.FPDFText_GetTextObject)),
        raw.FPDFText_GetLooseCharBox,
        raw.FPDFText_GetCharOrigin,
    )
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    into_box, into_x, into_y = map(ctypes.byref, (box, x, y))
    words: list[Word] = []
    faint: list[Word] = []
    word, owner, spaced, style = None, None, True, Style(0, False, 0, "", False)
    for index in range(raw.FPDFText_CountChars(text)):
        letter = chr(code) if 32 <= (code := code_at(text, index)) < 0x7F else _letter(code)
        if letter.isspace():
            word, spaced = None, spaced or letter not in "\r\n"
            continue
        if (own := owner_at(text, index)) != owner:
            word, owner, style = None, own, _style(text, index)
            is_symbols, size, angle = bool(style.font), style.size, style.angle
        if not own or size <= 0:
            continue
        box_at(text, index, into_box)
        left, right = (
            (box.left, box.right) if not angle else turned(Box(box.left, -box.top, box.right, -box.bottom), angle)[::2]
        )
        if code >= 0x7F or is_symbols or code < 32:
            letter = _drawn(letter, style.font, code < 0x100 and raw.FPDFText_HasUnicodeMapError(text, index))
        middle = (left + right) / 2
        if word and left - word.right < 0.5 * size > word.left - right:
            # Bold is sometimes made by printing each letter twice.
            if letter != word.text[-1] or not 0 < abs(middle - word.middles[-1]) < 0.3 * (right - left):
                word.text += letter
                word.middles += [middle] * len(letter)
                word.left, word.right = (
                    (left if left < word.left else word.left),
                    (right if right > word.right else word.right),
                )
            continue
        origin_at(text, index, into_x, into_y)
        base = turned(Box(x.value, -y.value, x.value, -y.value), angle).top if angle else -y.value
        words.append(word := Word(letter, left, right, base, size, style.bold, angle, spaced, [middle] * len(letter)))
        faint += [word] if style.is_faint else []
        spaced = False
    return words, faint


def _address(function: Any) -> int:
    """To call it again with a plain number for its result, which costs less than a pointer to make and compare."""
    return ctypes.cast(function, ctypes.c_void_p).value or 0


def _letter(code: int) -> str:
    if code in _LINE_END_HYPHENS:
        return "-"
    return chr(code) if code in (9, 10, 13) or 0xA0 <= code <= 0x10FFFF else UNKNOWN


def _drawn(letter: str, font: str, is_unmapped: bool) -> str:
    """A code for private use is, by custom, the Symbol font's own."""
    if "\uf020" <= letter <= "\uf0ff":
        letter = symbol(letter, font or "symbol") if font or letter in "\uf02d\uf0b7\uf0b1\uf0b0\uf0b4" else letter
    elif font.startswith("wingdings"):
        letter = symbol(letter, font)
    elif is_unmapped and letter != "-":
        return UNKNOWN
    return UNKNOWN if "\ue000" <= letter <= "\uf8ff" else letter


def _style(text: Any, index: int) -> Style:
    from pypdfium2 import raw

    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
    scale, stated = math.hypot(matrix.a, matrix.b), raw.FPDFText_GetFontSize(text, index)
    size = abs(stated * (matrix.a * matrix.d - matrix.b * matrix.c) / scale) if scale else 0
    degrees = math.degrees(math.atan2(matrix.b, matrix.a)) + 180 * (stated < 0)
    square = round(degrees / 90) * 90
    font, is_faint = name.value.decode("latin-1").lower(), False
    if size > 20:
        colour = [ctypes.c_uint() for _ in "rgba"]
        raw.FPDFText_GetFillColor(text, index, *colour)
        *tints, opacity = (one.value for one in colour)
        is_faint = 255 > 255 - (255 - sum(tints) / 3) * opacity / 255 > _FAINT or opacity < _FAINT
    signs = "wingdings 2" if "wingdings2" in font else next((one for one in ("wingdings", "symbol") if one in font), "")
    angle = square % 360 if abs(degrees - square) < 12 else round(degrees) % 360
    return Style(size, "bold" in font or "-medi" in font or "cmbx" in font, angle, signs, is_faint)


def _without_watermarks(words: list[Word], faint: list[Word]) -> list[Word]:
    """One is slanted, or else large and faint over smaller text."""
    level = [word for word in words if word.angle % 90 == 0]
    over = {
        id(mark)
        for mark in faint[:100]
        if any(
            2 * one.size < mark.size and (one.angle != mark.angle or -mark.size < one.base - mark.base < 0)
            for one in level
        )
    }
    return [word for word in level if id(word) not in over] if over else level


def _add_drawing(marks: Marks, page: Any) -> None:
    from pypdfium2 import raw

    marks.objects = raw.FPDFPage_CountObjects(page)
    area = (marks.frame.right - marks.frame.left) * (marks.frame.bottom - marks.frame.top)
    edges = [ctypes.c_float() for _ in range(4)]
    for _, (drawn, kind, outer) in zip(range(_MOST_OBJECTS), _objects(page.raw, None, 0), strict=False):
        raw.FPDFPageObj_GetBounds(drawn, *edges)
        box = _box([one.value for one in edges], outer)
        width, height = box.right - box.left, box.bottom - box.top
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            marks.pictured += width * height / (area or 1)
        elif min(width, height) <= _THIN:
            marks.rules += [box] if max(width, height) > _THIN else []
        else:
            marks.rules += _strokes(drawn, outer)


def _objects(holder: Any, outer: Any, depth: int) -> Iterator[tuple[Any, int, Any]]:
    """Paths and pictures, each with the matrix of the forms that it is in."""
    from pypdfium2 import raw

    count, get = (
        (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        if depth
        else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
    )
    for index in range(count(holder)):
        kind = raw.FPDFPageObj_GetType(drawn := get(holder, index))
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
            yield drawn, kind, outer
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < 8:
            yield from _objects(drawn, _matrix(drawn, outer), depth + 1)


def _matrix(drawn: Any, outer: Any) -> Any:
    from pypdfium2 import PdfMatrix, raw

    raw.FPDFPageObj_GetMatrix(drawn, own := raw.FS_MATRIX())
    return PdfMatrix.from_raw(own).multiply(outer) if outer else PdfMatrix.from_raw(own)


def _box(edges: Any, matrix: Any = None) -> Box:
    left, bottom, right, top = matrix.on_rect(*edges) if matrix else edges
    return Box(min(left, right), -max(top, bottom), max(left, right), -min(top, bottom))


def _strokes(path: Any, outer: Any) -> list[Box]:
    """The level and upright sides of a shape, unless it has curves."""
    from pypdfium2 import raw

    matrix, x, y, last, sides = _matrix(path, outer), ctypes.c_float(), ctypes.c_float(), (0.0, 0.0), []
    for index in range(min(raw.FPDFPath_CountSegments(path), _MOST_OBJECTS)):
        kind = raw.FPDFPathSegment_GetType(segment := raw.FPDFPath_GetPathSegment(path, index))
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = matrix.on_point(x.value, y.value)
        short, long = sorted((abs(point[0] - last[0]), abs(point[1] - last[1])))
        if kind == raw.FPDF_SEGMENT_LINETO and short < 1 and long > _THIN:
            sides.append(_box((*last, *point)))
        last = point
    return sides


def _add_annotations(marks: Marks, page: Any, has_form: bool) -> None:
    from pypdfium2 import raw

    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        kind = raw.FPDFAnnot_GetSubtype(note := raw.FPDFPage_GetAnnot(page, index))
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            for place in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, place, q := raw.FS_QUADPOINTSF())
                middle = (q.y1 + q.y2 + q.y3 + q.y4) / 4
                marks.rules.append(_box((min(q.x1, q.x3), middle, max(q.x2, q.x4), middle)))
        elif kind == raw.FPDF_ANNOT_WIDGET and not raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            raw.FPDFAnnot_GetRect(note, edges := raw.FS_RECTF())
            if value := _value(page.formenv if has_form else None, note):
                marks.words.append(
                    _filled_in(value, _box((edges.left, edges.bottom, edges.right, edges.top)), marks.words)
                )
        raw.FPDFPage_CloseAnnot(note)


def _value(form: Any, widget: Any) -> str:
    from pypdfium2 import raw

    kind = raw.FPDFAnnot_GetFormFieldType(form, widget) if form else raw.FPDF_FORMFIELD_UNKNOWN
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if raw.FPDFAnnot_IsChecked(form, widget) else UNTICKED
    if kind not in (raw.FPDF_FORMFIELD_TEXTFIELD, raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        return ""
    held = ctypes.create_string_buffer(size := raw.FPDFAnnot_GetFormFieldValue(form, widget, None, 0))
    raw.FPDFAnnot_GetFormFieldValue(form, widget, ctypes.cast(held, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(held.raw[:-2].decode("utf-16-le", "replace").split())


def _filled_in(value: str, box: Box, words: list[Word]) -> Word:
    """On the line of the nearest word that is level with its field."""
    level = (one for one in words if box.top < one.base - 0.3 * one.size < box.bottom and not one.angle)
    near = min(level, key=lambda one: min(abs(box.left - one.right), abs(one.left - box.right)), default=None)
    base, size = (near.base, near.size) if near else (box.bottom, min(box.bottom - box.top, 10))
    right = min(box.right, box.left + len(value) * size / 2)
    return Word(value, box.left, right, base, size, bool(near and near.bold), is_filled_in=True)
