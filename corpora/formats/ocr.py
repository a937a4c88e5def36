"""Read a page from its picture, if the `ocr` extra is installed. Its models come with it."""

from __future__ import annotations

import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from claimcourt.corpora.formats.pages import Block, Line

INSTALL = 'install the OCR extra: pip install ".[ocr]" in claimcourt\'s folder'

_DOTS_PER_POINT = 200 / 72
_LONGEST_SIDE = 3000  # dots
_FEWEST_COLUMN_LINES = 3


@cache
def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def blocks(path: Path, number: int) -> list[Block]:
    import pypdfium2

    with pypdfium2.PdfDocument(path) as document:
        page = document[number - 1]
        width, height = page.get_size()
        scale = min(_DOTS_PER_POINT, _LONGEST_SIDE / max(width, height))
        found = _engine()(page.render(scale=scale).to_pil())
    lines = []
    for text, corners in zip(found.txts or (), found.boxes if found.txts else (), strict=True):
        (left, top), (right, bottom) = corners.min(axis=0) / scale, corners.max(axis=0) / scale
        lines.append(Line(text, left, right, top / height, bottom - top))
    return _paragraphs(_in_columns(lines, width / 2), height)


def _in_columns(lines: list[Line], middle: float) -> list[Line]:
    """They come row by row. Between the lines that cross the middle, the left column is read before the right."""
    ordered: list[Line] = []
    band: list[Line] = []
    for line in (*lines, None):
        if line and not line.left < middle < line.right:
            band.append(line)
            continue
        left, right = [one for one in band if one.right <= middle], [one for one in band if one.right > middle]
        ordered += left + right if min(len(left), len(right)) >= _FEWEST_COLUMN_LINES else band
        ordered, band = ordered + ([line] if line else []), []
    return ordered


def _paragraphs(lines: list[Line], page_height: float) -> list[Block]:
    """A line's height is too rough a guide to its type, so all count as one size."""
    groups: list[list[Line]] = []
    for line in lines:
        if not groups or abs(line.depth - groups[-1][-1].depth) * page_height > 1.8 * line.size:
            groups.append([])
        groups[-1].append(line)
    return [Block([line._replace(size=0) for line in group]) for group in groups]


@cache
def _engine() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})
