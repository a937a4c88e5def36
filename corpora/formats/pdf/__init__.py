"""A PDF, page by page. pdfium gives what each draws, and `layout` puts that in order."""

from __future__ import annotations

import io
import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.formats.pdf import ocr
from claimcourt.corpora.formats.pdf.annotations import add_annotations
from claimcourt.corpora.formats.pdf.layout import blocks_of
from claimcourt.corpora.formats.pdf.marks import Marks, marks_of
from claimcourt.corpora.formats.pdf.paragraphs import Block, Page, add_pages
from claimcourt.corpora.legibility import is_garbled
from claimcourt.corpora.pace import reported
from claimcourt.corpora.packages import blaming
from claimcourt.errors import InputError

log = logging.getLogger(__name__)

PDFIUM = threading.RLock()  # it is not thread-safe, and pages from the web are read in threads of their own

_SCANNED_SHARE = 0.5  # of the page
_STAMP_CHARS = 80  # a scanner may add this much text to a picture of a page
_OUTLINED_LETTERS = 100  # shapes, on a page whose text may have been turned into them
_BLANK_PAGE_BYTES = 100
_PROGRAM_S_TITLE = re.compile(
    r"^(?:untitled|document ?\d*$|microsoft \w+ - |slide \d|powerpoint presentation|"
    r"\(?(?:anonymous|unspecified)|\S*[\d_]\S*$)|\.\w{3,4}$",
    re.I,
)
_FAULTS = {
    "damaged": "damaged",
    "garbled": "garbled, by fonts that don't say which letters they draw",
    "scan": "a scan or picture with no readable text",
}


def read(path: Path) -> ExtractedText:
    extracted = ExtractedText()
    with PDFIUM, blaming(path, "PDF"), _opened(path) as document:
        stated = tidy(document.get_metadata_value("Title"))
        found = list(reported((_page(document, n, path) for n in range(1, len(document) + 1)), path.name, "pages read"))
    pages = [one for one in found if isinstance(one, Page)]
    faults = {number: one for number, one in enumerate(found, 1) if isinstance(one, str)}
    extracted.title = _title(stated, pages)
    add_pages(extracted, pages)
    problems = list(_problems(faults))
    if problems and not extracted.text:
        raise InputError(f"{path} has no usable text: {'; '.join(problems)}.")
    extracted.warnings += [f"{path}: {problem}. The other pages went in." for problem in problems]
    return extracted


def _opened(path: Path) -> Any:
    import pypdfium2

    try:
        document = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
            raise InputError(f"{path} is encrypted. Save it again without a password.") from error
        raise
    if len(document) > limits.PAGES:
        document.close()
        raise InputError(f"{path} is over the limit of {limits.PAGES:,} pages. Split it.")
    logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # it warns of every XFA form
    document.init_forms()
    return document


def _page(document: Any, number: int, path: Path) -> Page | str:
    """The page, or the name of its fault."""
    try:
        with closing(document[number - 1]) as source:
            add_annotations(marks := marks_of(source), source, bool(document.formenv))
            if not marks.objects and not marks.words and _has_contents(document, number):
                return "damaged"
            text = _text(blocks := blocks_of(marks))
            fault = "garbled" if is_garbled(text) else _fault(marks, text)
            if fault and ocr.is_installed():
                seen = _text(pictured := ocr.page_blocks(source))
                if fault == "garbled" and _agree(text, seen):
                    fault = None  # it is no language, but it is what the page shows
                elif len(seen) > len(text) * (fault == "scan") and not is_garbled(seen):
                    return Page(number, pictured, ocr=True)
                fault = None if fault == "scan" and blocks else fault  # only a picture with a caption
            return fault or Page(number, blocks)
    except Exception:  # a parser meets a damaged page with any error at all
        log.debug("Page %s of %s failed", number, path, exc_info=True)
        return "damaged"


def _fault(marks: Marks, text: str) -> str | None:
    is_scan = (marks.pictured > _SCANNED_SHARE and len(text) < _STAMP_CHARS) or (marks.pictured and not text)
    return "scan" if is_scan or (not text and marks.objects > _OUTLINED_LETTERS) else None


def _has_contents(document: Any, number: int) -> bool:
    """pdfium takes a stream that it can't unpack for an empty one, but copies it as it is."""
    import pypdfium2

    with pypdfium2.PdfDocument.new() as copy:
        copy.import_pages(document, [number - 1])
        copy.save(saved := io.BytesIO())
    named = re.search(rb"/Contents\s*\[?\s*(\d+) 0 R", data := saved.getvalue())
    stream = named and re.search(rb"\b%b 0 obj\s*<<[^>]*?/Length (\d+)" % named[1], data)
    return bool(stream and int(stream[1]) > _BLANK_PAGE_BYTES)


def _agree(text: str, seen: str) -> bool:
    words = set(text.casefold().split())
    return 2 * len(words.intersection(seen.casefold().split())) > len(words)


def _text(blocks: Sequence[Block]) -> str:
    cells = (cell for block in blocks for row in block.rows for cell in row)
    return " ".join([*(line.text for block in blocks for line in block.lines), *cells])


def _title(stated: str, pages: Sequence[Page]) -> str:
    """What the file states, if a person wrote that, or else the first page's largest lines, if they stand out."""
    if stated and not _PROGRAM_S_TITLE.search(stated):
        return stated
    blocks = [block.lines for page in pages[:1] for block in page.blocks if block.lines]
    largest = max(blocks, key=lambda lines: lines[0].size, default=[])
    usual = max(blocks, key=lambda lines: sum(len(line.text) for line in lines), default=[])
    text = " ".join(one.text for one in largest)
    stands_out = largest and (largest[0].size > 1.2 * usual[0].size or (largest[0].bold and not usual[0].bold))
    return text if stands_out and 3 < len(text) < 200 else ""


def _problems(faults: dict[int, str]) -> Iterator[str]:
    for fault, wording in _FAULTS.items():
        if numbers := [str(number) for number, found in faults.items() if found == fault]:
            named = f"page {numbers[0]}" if len(numbers) == 1 else f"each of pages {', '.join(numbers[:10])}"
            named += f" and {len(numbers) - 10} more" if numbers[10:] else ""
            remedy = "" if fault == "damaged" or ocr.is_installed() else f" (to read it, {ocr.INSTALL})"
            yield f"{named} is {wording}{remedy}"
