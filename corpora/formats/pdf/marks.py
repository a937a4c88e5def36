"""What a page draws, from pdfium: words, straight lines and pictures."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from claimcourt.corpora.formats.reading_order import Box
from claimcourt.corpora.typography import symbol

UNKNOWN = "\ufffd"

_THIN = 2.5  # points
_MOST_OBJECTS = 20_000  # with more, the page is a drawing
_LINE_END_HYPHENS = (2, 0xAD, 0xFFFE)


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
    tint: float = 0  # from black to white, which is 255
    is_filled_in: bool = False


class Style(NamedTuple):
    size: float
    bold: bool
    angle: int
    font: str
    tint: float


@dataclass
class Marks:
    """Boxes are in the page's own frame, with the top negative."""

    frame: Box
    words: list[Word]
    rules: list[Box] = field(default_factory=list)
    pictured: float = 0  # the share of the page
    objects: int = 0
    has_background: bool = False  # anything that white text could show against


def marks_of(page: Any) -> Marks:
    left, bottom, right, top = page.get_bbox()
    text = page.get_textpage()
    try:
        marks = Marks(Box(left, -top, right, -bottom), _words(text.raw))
    finally:
        text.close()
    _add_drawing(marks, page)
    return marks


def turned(box: Box, angle: int) -> Box:
    """By a right angle or several."""
    for _ in range(angle // 90 % 4):
        box = Box(-box.bottom, box.left, -box.top, box.right)
    return box


def _words(text: Any) -> list[Word]:
    """This loop is most of the time that a PDF takes."""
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
    word, owner, spaced, style = None, None, True, Style(0, False, 0, "", 0)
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
        if angle % 90:
            origin_at(text, index, into_x, into_y)
            left = _along(x.value, y.value, angle)
            right = _along(box.left + box.right, box.top + box.bottom, angle) - left
        elif angle:
            left, _, right, _ = turned(Box(box.left, -box.top, box.right, -box.bottom), angle)
        else:
            left, right = box.left, box.right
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
        base = _along(x.value, y.value, angle - 90) if angle else -y.value
        middles = [middle] * len(letter)
        words.append(word := Word(letter, left, right, base, size, style.bold, angle, spaced, middles, style.tint))
        spaced = False
    return words


def _along(x: float, y: float, angle: int) -> float:
    return x * math.cos(math.radians(angle)) + y * math.sin(math.radians(angle))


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
    font, colour = name.value.decode("latin-1").lower(), [ctypes.c_uint() for _ in "rgba"]
    is_known = raw.FPDFText_GetFillColor(text, index, *colour)
    red, green, blue, opacity = (one.value for one in colour)
    tint = 255 - (255 - (red + green + blue) / 3) * opacity / 255
    if not is_known or (tint > 200 and _is_unfilled(raw.FPDFText_GetTextObject(text, index))):
        tint = 0
    signs = "wingdings 2" if "wingdings2" in font else next((one for one in ("wingdings", "symbol") if one in font), "")
    angle = square % 360 if abs(degrees - square) < 12 else round(degrees) % 360
    return Style(size, "bold" in font or "-medi" in font or "cmbx" in font, angle, signs, tint)


def _is_unfilled(drawn: Any) -> bool:
    """Such as outlined letters, or the unseen text of a scan."""
    from pypdfium2 import raw

    return bool(raw.FPDFTextObj_GetTextRenderMode(drawn) != raw.FPDF_TEXTRENDERMODE_FILL)


def _add_drawing(marks: Marks, page: Any) -> None:
    from pypdfium2 import raw

    marks.objects = raw.FPDFPage_CountObjects(page)
    area = (marks.frame.right - marks.frame.left) * (marks.frame.bottom - marks.frame.top)
    edges = [ctypes.c_float() for _ in range(4)]
    for _, (drawn, kind, outer) in zip(range(_MOST_OBJECTS), _objects(page.raw, None, 0), strict=False):
        raw.FPDFPageObj_GetBounds(drawn, *edges)
        box = page_box([one.value for one in edges], outer)
        width, height = box.right - box.left, box.bottom - box.top
        marks.has_background |= min(width, height) > _THIN and (kind != raw.FPDF_PAGEOBJ_PATH or _is_filled(drawn))
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            marks.pictured += width * height / (area or 1)
        elif min(width, height) <= _THIN:
            marks.rules += [box] if max(width, height) > _THIN else []
        else:
            marks.rules += _strokes(drawn, outer)
    marks.has_background |= marks.objects > _MOST_OBJECTS


def _is_filled(path: Any) -> bool:
    from pypdfium2 import raw

    raw.FPDFPath_GetDrawMode(path, fill := ctypes.c_int(), ctypes.c_int())
    return bool(fill.value)


def _objects(holder: Any, outer: Any, depth: int) -> Iterator[tuple[Any, int, Any]]:
    """Paths, pictures and shadings, each with the matrix of the forms that it is in."""
    from pypdfium2 import raw

    count, get = (
        (raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        if depth
        else (raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject)
    )
    for index in range(count(holder)):
        kind = raw.FPDFPageObj_GetType(drawn := get(holder, index))
        if kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING):
            yield drawn, kind, outer
        elif kind == raw.FPDF_PAGEOBJ_FORM and depth < 8:
            yield from _objects(drawn, _matrix(drawn, outer), depth + 1)


def _matrix(drawn: Any, outer: Any) -> Any:
    from pypdfium2 import PdfMatrix, raw

    raw.FPDFPageObj_GetMatrix(drawn, own := raw.FS_MATRIX())
    return PdfMatrix.from_raw(own).multiply(outer) if outer else PdfMatrix.from_raw(own)


def page_box(edges: Any, matrix: Any = None) -> Box:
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
            sides.append(page_box((*last, *point)))
        last = point
    return sides
