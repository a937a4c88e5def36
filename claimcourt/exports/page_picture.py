"""A PDF's page as a picture, with a passage highlighted."""

from __future__ import annotations

import io
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from claimcourt.corpora.formats.pdf import PDFIUM

_LONGEST_SIDE = 1500  # pixels
_SHORTEST_MATCH = 8  # letters in a row
_FOUND = 0.6  # of the passage's letters
_PASSAGE, _WORDS = (255, 226, 110), (255, 170, 50)


def page_picture(pdf: bytes, number: int, passage: str, words: str | None = None) -> bytes:
    """A PNG. A scan has no letters to find, and so no highlight."""
    import pypdfium2
    from PIL import Image, ImageChops, ImageDraw

    with PDFIUM, pypdfium2.PdfDocument(pdf) as document:
        page = document[number - 1]
        bitmap, text = page.render(scale=_LONGEST_SIDE / max(page.get_size())), page.get_textpage()
        picture, position = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page)
        drawn = (chr(pypdfium2.raw.FPDFText_GetUnicode(text, at)) for at in range(text.count_chars()))
        letters = [(letter, at) for at, character in enumerate(drawn) for letter in _letters(character)]
        held = "".join(letter for letter, _ in letters)
        runs = list(_runs(held, _letters(passage)))
        inner = _letters(words or "")
        pointed = [(at, at + len(inner)) for a, b in runs if inner and (at := held.find(inner, a, b)) >= 0][:1]
        ink = ImageDraw.Draw(highlight := Image.new("RGB", picture.size, "white"))
        for colour, spans in ((_PASSAGE, runs), (_WORDS, pointed)):
            for start, end in spans:
                for box in _boxes(text, letters[start][1], letters[end - 1][1]):
                    xs, ys = zip(position.to_bitmap(*box[:2]), position.to_bitmap(*box[2:]), strict=True)
                    ink.rectangle((min(xs) - 2, min(ys) - 3, max(xs) + 2, max(ys) + 3), fill=colour)
        ImageChops.multiply(picture, highlight).save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def _runs(held: str, wanted: str) -> Iterator[tuple[int, int]]:
    """A page may draw a note or another column in the middle of a sentence, or have only its beginning."""
    if wanted and (at := held.find(wanted)) >= 0:
        yield at, at + len(wanted)
        return
    blocks = SequenceMatcher(None, held, wanted, autojunk=False).get_matching_blocks()
    blocks = [one for one in blocks if one.size >= _SHORTEST_MATCH]
    if sum(one.size for one in blocks) >= _FOUND * len(wanted):
        yield from ((one.a, one.a + one.size) for one in blocks)
    elif blocks and blocks[0].b == 0:
        yield blocks[0].a, blocks[0].a + blocks[0].size


def _boxes(text: Any, first: int, last: int) -> list[tuple[float, ...]]:
    return [text.get_rect(one) for one in range(text.count_rects(first, last - first + 1))]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))
