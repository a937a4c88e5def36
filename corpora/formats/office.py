"""Word and PowerPoint files."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.formats.html import add_html, parsed
from claimcourt.corpora.formats.tables import add_table
from claimcourt.corpora.packages import blaming, opening_package
from claimcourt.errors import InputError

_STYLES = "p[style-name='Title'] => h1.title:fresh"
_LONGEST_HEADING = 80


def word_page(path: Path) -> Any:
    """As HTML, with tracked changes as if accepted."""
    import mammoth

    with opening_package(path, "Word file"), path.open("rb") as file:
        settings = {"include_embedded_style_map": False, "external_file_access": False, "convert_image": lambda _: []}
        page = parsed(mammoth.convert_to_html(file, style_map=_STYLES, **settings).value, path)
    if not page.xpath("//h1[not(@class)] | //h2 | //h3"):
        _find_headings(page)
    return page


def read_word(path: Path) -> ExtractedText:
    """Each note follows the paragraph that refers to it."""
    extracted, page = ExtractedText(), word_page(path)
    with blaming(path, "Word file"):
        _bring_notes_up(page)
        extracted.title = tidy(page.xpath("string(//h1[@class='title'] | //body/*[1][self::h1])"))
        add_html(extracted, page)
    return extracted


def _find_headings(page: Any) -> None:
    """Many writers make one with capitals or bold, and no style."""
    for paragraph in page.xpath("body/p"):
        text = tidy(paragraph.text_content())
        bold = text == tidy("".join(paragraph.xpath(".//strong//text()")))
        if len(text) <= _LONGEST_HEADING and (bold or text.isupper()) and not text.endswith((".", "!", "?")):
            paragraph.tag = "h2"


def _bring_notes_up(page: Any) -> None:
    notes = {f"#{note.get('id')}": note for note in page.xpath("//li[contains(@id, 'note-')]")}
    for link in reversed(page.xpath("//a[contains(@href, 'note-')]")):
        if (note := notes.pop(link.get("href"), None)) is not None:
            link.xpath("ancestor::*[parent::body]")[0].addnext(note)
        if note is not None or "note-ref-" in link.get("href"):
            link.drop_tree()


def read_slides(path: Path) -> ExtractedText:
    from pptx import Presentation

    extracted = ExtractedText()
    with opening_package(path, "PowerPoint file"), path.open("rb") as file:
        slides = Presentation(file).slides
        if len(slides) > limits.PAGES:
            raise InputError(f"{path} is over the limit of {limits.PAGES:,} slides. Split it.")
        for number, slide in enumerate(slides, 1):
            title = slide.shapes.title
            heading = tidy(title.text_frame.text) if title is not None and title.has_text_frame else ""
            extracted.title = heading if number == 1 else extracted.title
            extracted.move(slide=number, heading=None)
            extracted.add_heading(heading)
            _add_shapes(extracted, (shape for shape in slide.shapes if shape != title))
            if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
                _add_paragraphs(extracted, notes)
    return extracted


def _add_shapes(extracted: ExtractedText, shapes: Iterable[Any]) -> None:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            _add_shapes(extracted, shape.shapes)
        elif getattr(shape, "has_table", False):
            rows = ([cell.text for cell in row.cells] for row in shape.table.rows)
            add_table(extracted, enumerate(rows), headed=shape.table.first_row)
        elif getattr(shape, "has_chart", False):
            for plot in shape.chart.plots:
                series = ([one.name, *("" if n is None else f"{n:.12g}" for n in one.values)] for one in plot.series)
                add_table(extracted, enumerate([["", *map(str, plot.categories)], *series]), headed=True)
        elif shape.has_text_frame:
            _add_paragraphs(extracted, shape.text_frame)


def _add_paragraphs(extracted: ExtractedText, frame: Any) -> None:
    for paragraph in frame.paragraphs:
        extracted.add(paragraph.text)
