"""A picture of text, or a TIFF of several pages, read by OCR."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from pathlib import Path

from claimcourt.corpora import limits
from claimcourt.corpora.formats.extracted import ExtractedText
from claimcourt.corpora.formats.pdf import ocr
from claimcourt.corpora.formats.pdf.paragraphs import Page, add_pages
from claimcourt.corpora.pace import reported
from claimcourt.corpora.packages import blaming
from claimcourt.errors import InputError

SUFFIXES = ("png", "jpg", "jpeg", "tif", "tiff", "bmp", "gif", "webp")


def read(path: Path) -> ExtractedText:
    if not ocr.is_installed():
        raise InputError(f"{path} is a picture. To read it, {ocr.INSTALL}.")
    extracted = ExtractedText()
    with blaming(path, "picture"), warnings.catch_warnings(action="ignore"):
        pages = list(reported(_pages(path), path.name, "pages read"))
    add_pages(extracted, pages)
    if not extracted.text:
        raise InputError(f"{path} is a picture with no readable text.")
    extracted.warnings += [f"{path}: page {page.number} has no readable text." for page in pages if not page.blocks]
    return extracted


def _pages(path: Path) -> Iterator[Page]:
    from PIL import Image, ImageOps

    too_large = InputError(f"{path} is over the limit of {limits.PIXELS // 10**6} megapixels. Make it smaller.")
    try:
        opened = Image.open(path, formats=("PNG", "JPEG", "TIFF", "BMP", "GIF", "WEBP"))
    except Image.DecompressionBombError as error:
        raise too_large from error
    with opened:
        if (count := getattr(opened, "n_frames", 1) if opened.format == "TIFF" else 1) > limits.PAGES:
            raise InputError(f"{path} is over the limit of {limits.PAGES:,} pages. Split it.")
        for number in range(count):
            opened.seek(number)
            if opened.width * opened.height > limits.PIXELS:
                raise too_large
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
            picture.thumbnail((ocr.LONGEST_SIDE, ocr.LONGEST_SIDE))
            on_paper = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
            yield Page(number + 1, ocr.blocks(on_paper), ocr=True)
