"""A PDF, page by page. pdfminer finds the blocks of text and their order."""

from __future__ import annotations

import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits
from claimcourt.corpora.formats import ocr
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.formats.pages import Block, Line, Page, add_pages
from claimcourt.corpora.packages import blaming
from claimcourt.errors import InputError

log = logging.getLogger(__name__)

_UNDECODED = re.compile(r"\(cid:\d+\)|[\x00-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")
_MOST_UNDECODED = 0.2
_MOST_WITHOUT_VOWELS = 0.25  # a font with shifted codes gives about half, and English none
_SCANNED_SHARE = 0.5  # of the page
_STAMP_CHARS = 80  # a scanner may add this much text to a picture of a page
_MOST_EDGES = 2000  # with more, the page is a drawing, and looking for tables takes too long
_SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_PROGRAM_S_TITLE = re.compile(r"^(?:untitled|document|microsoft |slide \d|\(anonymous)|\.\w{3,4}$", re.I)
_FAULTS = {
    "damaged": "damaged",
    "garbled": "garbled, by fonts that don't say which letters they draw",
    "scan": "a scan or picture with no readable text",
}


def read(path: Path) -> ExtractedText:
    import pdfplumber

    logging.getLogger("pdfminer").setLevel(logging.CRITICAL)
    extracted, pages, faults = ExtractedText(), [], dict[int, str]()
    with blaming(path, "PDF"):
        stated = _stated_title(path)
        with pdfplumber.open(path, laparams={"all_texts": True}) as document:
            for source in document.pages:
                found = _page(source, path)
                if isinstance(found, Page):
                    pages.append(found)
                else:
                    faults[source.page_number] = found
                source.close()
    extracted.title = _title(stated, pages)
    add_pages(extracted, pages)
    problems = list(_problems(faults))
    if problems and not extracted.text:
        raise InputError(f"{path} has no usable text: {'; '.join(problems)}.")
    extracted.warnings += [f"{path}: {problem}. The other pages went in." for problem in problems]
    return extracted


def _stated_title(path: Path) -> str:
    """pdfium also finds a password or too many pages at once, without reading the rest."""
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{path} is encrypted. Save it again without a password.") from error
        raise
    with document:
        if len(document) > limits.PAGES:
            raise InputError(f"{path} is over the limit of {limits.PAGES:,} pages. Split it.")
        return tidy(document.get_metadata_value("Title"))


def _page(source: Any, path: Path) -> Page | str:
    """The page, or the name of its fault."""
    try:
        blocks = _blocks(source)
        fault = _fault(source, _text(blocks))
        if fault in ("scan", "garbled") and ocr.is_installed():
            seen = ocr.blocks(path, source.page_number)
            if len(_text(seen)) > len(_text(blocks)) * (fault == "scan") and not _is_garbled(_text(seen)):
                return Page(source.page_number, seen, ocr=True)
            fault = None if fault == "scan" and blocks else fault  # only a picture with a caption
        return fault or Page(source.page_number, list(map(_cleaned, blocks)))
    except Exception:  # a parser meets a damaged page with any error at all
        log.debug("Page %s of %s failed", source.page_number, path, exc_info=True)
        return "damaged"


def _fault(source: Any, text: str) -> str | None:
    pictured = sum(one["width"] * one["height"] for one in source.images) / (source.width * source.height)
    if _is_garbled(text):
        return "garbled"
    if (pictured > _SCANNED_SHARE and len(text) < _STAMP_CHARS) or (pictured and not text):
        return "scan"
    return "damaged" if not text and _has_unreadable_contents(source) else None


def _text(blocks: Sequence[Block]) -> str:
    cells = (cell for block in blocks for row in block.rows for cell in row)
    return " ".join([*(line.text for block in blocks for line in block.lines), *cells])


def _has_unreadable_contents(source: Any) -> bool:
    """pdfminer takes a stream that it can't unpack for an empty one."""
    from pdfminer.pdftypes import resolve1

    streams = list(map(resolve1, source.page_obj.contents))
    drawn = any(source.objects.values())
    return not drawn and any(one is None or (resolve1(one.get("Length", 0)) > 100) for one in streams)


def _blocks(source: Any) -> list[Block]:
    tables = [
        (table.bbox, table.extract()) for table in (source.find_tables() if len(source.edges) < _MOST_EDGES else ())
    ]
    unplaced = dict(enumerate(table for table in tables if _is_table(table[1])))
    areas, blocks = {number: area for number, (area, _) in unplaced.items()}, []
    for lines in _boxes(source.layout):
        loose: list[Line] = []
        for line in lines:
            x, y = (line.x0 + line.x1) / 2, source.layout.height - (line.y0 + line.y1) / 2
            inside = next((n for n, (x0, top, x1, bottom) in areas.items() if x0 < x < x1 and top < y < bottom), None)
            if inside is None:
                loose += filter(None, [_line(line, source.layout.height)])
            elif inside in unplaced:
                blocks.append(Block([], [[cell or "" for cell in row] for row in unplaced.pop(inside)[1]]))
        styles = groupby(loose, key=lambda line: (round(line.size), line.bold))
        blocks += [Block(list(run)) for _, run in styles]
    return blocks


def _is_table(rows: Sequence[Sequence[str | None]]) -> bool:
    """And not the frame around a figure or a page's columns."""
    cells = [cell for row in rows for cell in row]
    return (
        len(rows) > 1
        and len(rows[0]) > 1
        and sum(map(bool, cells)) > len(cells) / 2
        and max(len(c or "") for c in cells) < 600
    )


def _boxes(container: Any) -> Iterator[list[Any]]:
    from pdfminer.layout import LTFigure, LTTextBox

    for item in container:
        if isinstance(item, LTTextBox):
            yield list(item)
        elif isinstance(item, LTFigure):
            yield from _boxes(item)


def _line(line: Any, page_height: float) -> Line | None:
    """None for a blank one, or for one letter of a stamp that runs up the margin."""
    glyphs = [one for one in line if hasattr(one, "fontname") and one.upright and one.get_text().strip()]
    if not glyphs:
        return None
    size, bold = Counter((round(one.size, 1), "bold" in str(one.fontname).lower()) for one in glyphs).most_common(1)[0][
        0
    ]
    base = Counter(round(one.matrix[5]) for one in glyphs).most_common(1)[0][0]

    def is_raised(one: Any) -> bool:
        return hasattr(one, "size") and one.size < 0.85 * size and one.matrix[5] > base + 0.2 * size

    text = "".join(one.get_text().translate(_SUPERSCRIPT) if is_raised(one) else one.get_text() for one in line)
    # After punctuation a raised number points to a footnote. Before a fraction's bar it is a numerator.
    text = re.sub(r"(?<=[.,;:!?])[⁰¹²³⁴-⁹]+", "", re.sub("\xad\\s*$", "-", text))
    text = re.sub(r"[⁰¹²³⁴-⁹]+(?=⁄)", lambda found: "".join(str("⁰¹²³⁴⁵⁶⁷⁸⁹".index(c)) for c in found[0]), text)
    return Line(tidy(text), line.x0, line.x1, 1 - line.y1 / page_height, size, bold) if tidy(text) else None


def _is_garbled(text: str) -> bool:
    undecoded = len(_UNDECODED.findall(text))
    if undecoded > _MOST_UNDECODED * (undecoded + len("".join(_UNDECODED.sub("", text).split()))):
        return True
    words = re.findall(r"(?<!\w)[A-Za-z]{4,}(?!\w)", text)
    return len(words) >= 8 and sum(
        not re.search("[aeiouy]", word, re.I) for word in words
    ) > _MOST_WITHOUT_VOWELS * len(words)


def _cleaned(block: Block) -> Block:
    """A stray glyph with no letter to it is a bullet if it opens a line, and otherwise unknown."""

    def clean(text: str) -> str:
        return _UNDECODED.sub(
            lambda found: "•" if found.start() == 0 and text[found.end() :][:1] == " " else "\ufffd", text
        )

    return Block(
        [line._replace(text=clean(line.text)) for line in block.lines], [list(map(clean, r)) for r in block.rows]
    )


def _title(stated: str, pages: Sequence[Page]) -> str:
    """The first page's largest lines, if they stand out, or else what the file states."""
    blocks = [block.lines for page in pages[:1] for block in page.blocks if block.lines]
    largest = max(blocks, key=lambda lines: lines[0].size, default=[])
    usual = max(blocks, key=lambda lines: sum(len(line.text) for line in lines), default=[])
    if (
        largest
        and largest[0].size > 1.2 * usual[0].size
        and 3 < len(text := " ".join(one.text for one in largest)) < 200
    ):
        return text
    return "" if _PROGRAM_S_TITLE.search(stated) else stated


def _problems(faults: dict[int, str]) -> Iterator[str]:
    for fault, wording in _FAULTS.items():
        if numbers := [str(number) for number, found in faults.items() if found == fault]:
            named = f"page {numbers[0]}" if len(numbers) == 1 else f"each of pages {', '.join(numbers[:10])}"
            named += f" and {len(numbers) - 10} more" if numbers[10:] else ""
            remedy = "" if fault == "damaged" or ocr.is_installed() else f" (to read it, {ocr.INSTALL})"
            yield f"{named} is {wording}{remedy}"
