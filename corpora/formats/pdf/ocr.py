"""Read a page from its picture, if the `ocr` extra is installed. Its models come with it."""

from __future__ import annotations

import math
import os
from functools import cache
from importlib.util import find_spec
from itertools import islice
from statistics import median
from typing import Any, NamedTuple

from claimcourt.corpora.formats.pdf.layout import blocks_of
from claimcourt.corpora.formats.pdf.marks import Marks, Word
from claimcourt.corpora.formats.pdf.paragraphs import Block
from claimcourt.corpora.formats.reading_order import Box

INSTALL = 'install the OCR extra: pip install ".[ocr]" in claimcourt\'s folder'
LONGEST_SIDE = 3000  # dots

_DOTS_PER_POINT = 200 / 72
_SURE, _LEGIBLE = 0.93, 0.8  # the engine's own confidence, over a page


class Seen(NamedTuple):
    text: str
    corners: Any  # clockwise, from the top left
    score: float

    @property
    def width(self) -> float:
        return math.dist(*self.corners[:2])

    @property
    def middle(self) -> tuple[float, float]:
        return sum(x for x, _ in self.corners) / 4, sum(y for _, y in self.corners) / 4

    @property
    def height(self) -> float:
        return math.dist(*self.corners[1:3])


@cache
def is_installed() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def page_blocks(page: Any) -> list[Block]:
    return blocks(page.render(scale=min(_DOTS_PER_POINT, LONGEST_SIDE / max(page.get_size()))).to_pil())


def blocks(picture: Any) -> list[Block]:
    """Whichever way up it reads best. None of it, if even that is doubtful."""
    best, size = _seen(picture), picture.size
    is_sideways = 2 * sum(one.height > 1.5 * one.width for one in best) > len(best)
    best = [] if is_sideways else best
    for angle in (90, 270) if is_sideways else (180,):
        if _confidence(best) < _SURE and (best or is_sideways):
            other = _seen(turned := picture.rotate(angle, expand=True))
            best, size = (other, turned.size) if _confidence(other) > _confidence(best) else (best, size)
    if _confidence(best) < _LEGIBLE:
        return []
    found = blocks_of(
        Marks(Box(0, 0, *size), _straightened([one for one in best if one.score > 0.5 and one.text.strip()]))
    )
    return [Block([line._replace(size=0) for line in block.lines], block.rows) for block in found]


def _seen(picture: Any) -> list[Seen]:
    found = _engine()(picture, use_cls=False, text_score=0)
    return list(map(Seen, found.txts, found.boxes.tolist(), found.scores)) if found.txts else []


def _confidence(seen: list[Seen]) -> float:
    return sum(one.score * one.width for one in seen) / (sum(one.width for one in seen) or 1)


def _straightened(seen: list[Seen]) -> list[Word]:
    """A scan is a little askew. A box's height is too rough a guide to its type, so all count as one size."""
    slope = _slope(seen)
    size, words = median(one.height for one in seen) * 0.85, []
    for one in seen:
        x, y = one.middle
        middle, half = x + slope * y, max(one.width / 2 - 0.15 * size, 1)
        words.append(Word(one.text.strip(), middle - half, middle + half, y - slope * x + 0.3 * size, size))
    line = None
    for word in sorted(words, key=lambda word: word.base):
        line = line if line is not None and word.base - line < 0.5 * size else word.base
        word.base = line
    return words


def _slope(seen: list[Seen]) -> float:
    """Along the long lines, or in a table from each cell to the next."""
    ends = [one.corners[:2] for one in seen if one.width > 10 * one.height]
    if len(ends) < 3:
        middles = sorted((one.middle, one.height) for one in seen)
        for (x, y), height in middles:
            ends += islice(
                (((x, y), to) for to, _ in middles if to[0] > x + height and abs(to[1] - y) < 0.6 * height), 1
            )
    return median((end[1] - start[1]) / (end[0] - start[0] or 1) for start, end in ends) if ends else 0


@cache
def _engine() -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical"})
