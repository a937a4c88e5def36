"""Presentations: PPTX, PPT and ODP."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits, number_formats, opendocument
from claimcourt.corpora.formats import clutter
from claimcourt.corpora.formats.converted import converted_page
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.formats.headless import add_grid
from claimcourt.corpora.formats.html import add_html, parsed
from claimcourt.corpora.formats.legacy import legacy_markup
from claimcourt.corpora.formats.reading_order import Box, in_reading_order
from claimcourt.corpora.pace import reported
from claimcourt.corpora.packages import blaming, opening_package, xml_of
from claimcourt.corpora.table_layout import Merged
from claimcourt.corpora.typography import raised
from claimcourt.errors import InputError

_RELATED = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_DRAWN = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_NEW_SLIDE = "\u241e"  # marks where each begins, since anydoc runs them together


def read_slides(path: Path) -> ExtractedText:
    from pptx import Presentation

    extracted = ExtractedText()
    with opening_package(path, "PowerPoint file"), path.open("rb") as file:
        slides = Presentation(file).slides
        _require_few(len(slides), path)
        for number, slide in enumerate(reported(slides, path.name, "slides read"), 1):
            title = slide.shapes.title
            _begin(extracted, number, " ".join(_paragraphs(title.element)) if title is not None else "")
            _add_shapes(extracted, [shape for shape in slide.shapes if shape != title])
            if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
                for paragraph in _paragraphs(notes.element):
                    extracted.add(paragraph)
    return extracted


def read_old_slides(path: Path) -> ExtractedText:
    with blaming(path, "PowerPoint file"):
        clutter.drop_unseen(page := parsed(legacy_markup(path, "ppt"), path))
        return _from_page(page, path)


def read_odp(path: Path) -> ExtractedText:
    kind = "OpenDocument presentation"
    data = opendocument.as_shown(path, kind, page_mark=_NEW_SLIDE)
    with blaming(path, kind):
        page = converted_page(data, "odp", path)
        for mark in page.xpath("body/*[. = $mark]", mark=_NEW_SLIDE):
            if (title := mark.getprevious()) is not None and title.tag == "h2":  # which anydoc puts first
                title.addprevious(mark)
            mark.tag, mark[:] = "hr", []
        page.find("body").remove(page.find("body/hr"))
        return _from_page(page, path)


def _from_page(page: Any, path: Path) -> ExtractedText:
    """In which a rule parts the slides."""
    extracted, slides = ExtractedText(), [list[Any]()]
    for element in page.find("body"):
        slides += [[]] if element.tag == "hr" else []
        slides[-1] += [] if element.tag == "hr" else [element]
    _require_few(len(slides), path)
    for number, elements in enumerate(slides, 1):
        heading = elements.pop(0).text_content() if elements and elements[0].tag in ("h1", "h2") else ""
        _begin(extracted, number, "" if heading == f"Slide {number}" else heading)
        for element in elements:
            add_html(extracted, element)
    return extracted


def _require_few(slides: int, path: Path) -> None:
    if slides > limits.PAGES:
        raise InputError(f"{path} is over the limit of {limits.PAGES:,} slides. Split it.")


def _begin(extracted: ExtractedText, number: int, heading: str) -> None:
    extracted.title = tidy(heading) if number == 1 else extracted.title
    extracted.move(slide=number, heading=None)
    extracted.add_heading(heading)


def _add_shapes(extracted: ExtractedText, shapes: Iterable[Any]) -> None:
    def box(shape: Any) -> Box:
        left, top = shape.left or 0, shape.top or 0
        return Box(left, top, left + (shape.width or 0), top + (shape.height or 0))

    worded = (one for one in shapes if not one.has_text_frame or any(map(str.strip, _paragraphs(one.element))))
    for shape in in_reading_order(list(worded), box):
        element = shape.element
        if hasattr(shape, "shapes"):
            _add_shapes(extracted, shape.shapes)
        elif getattr(shape, "has_table", False):
            add_grid(extracted, _table(element), headed=shape.table.first_row)
        elif getattr(shape, "has_chart", False):
            _add_chart(extracted, xml_of(shape.chart_part.blob))
        else:
            diagrams = (shape.part.related_part(one.get(f"{_RELATED}dm")) for one in element.iter("{*}relIds"))
            for holder in (element, *(xml_of(part.blob) for part in diagrams)):
                for paragraph in _paragraphs(holder):
                    extracted.add(paragraph)


def _paragraphs(holder: Any) -> Iterator[str]:
    def shown(part: Any) -> str:
        look = part.getparent().find(f"{_DRAWN}rPr")
        if part.tag == f"{_DRAWN}br" or look is None:
            return part.text or " "
        if look.get("strike", "noStrike") != "noStrike":
            return ""
        return raised(part.text or "") if look.get("baseline", "0")[0] not in "-0" else part.text or ""

    for paragraph in holder.iter(f"{_DRAWN}p"):
        yield "".join(map(shown, paragraph.iter("{*}t", f"{_DRAWN}br")))


def _table(frame: Any) -> list[list[str]]:
    """A merged cell is repeated wherever it lies."""
    grid: list[list[str]] = []
    for row in frame.iter(f"{_DRAWN}tr"):
        cells: list[str] = []
        for cell in row.iterchildren(f"{_DRAWN}tc"):
            above = grid[-1][len(cells) :][:1] if grid and cell.get("vMerge") in ("1", "true") else []
            before = list(map(Merged, cells[-1:])) if cell.get("hMerge") in ("1", "true") else []
            cells += above or before or [" ".join(_paragraphs(cell))]
        grid.append(cells)
    return grid


def _add_chart(extracted: ExtractedText, chart: Any) -> None:
    """From the values that it keeps, which are alike for every kind of chart."""
    for title in chart.iter("{*}title"):
        extracted.add(" ".join(_paragraphs(title)))
    tables: dict[tuple[str, ...], list[list[str]]] = {}
    for series in chart.iter("{*}ser"):
        labels, values = (_points(series, *tags) for tags in (("{*}cat", "{*}xVal"), ("{*}val", "{*}yVal")))
        places = sorted(labels or values)
        name = "".join(one.text or "" for one in series.iterfind("{*}tx//{*}v"))
        rows = tables.setdefault(tuple(labels.get(place, str(place + 1)) for place in places), [])
        rows.append([name, *(values.get(place, "") for place in places)])
    for header, rows in tables.items():
        add_grid(extracted, [["", *header], *rows], headed=True)


def _points(series: Any, *tags: str) -> dict[int, str]:
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import from_excel

    texts: dict[int, str] = {}
    numbers: dict[int, number_formats.Formatted] = {}
    for point in (one for holder in series.iterchildren(*tags) for one in holder.iter("{*}pt")):
        place, text, form = (
            int(point.get("idx")),
            point.findtext("{*}v", ""),
            point.getparent().findtext("{*}formatCode"),
        )
        with suppress(ValueError, OverflowError):
            if form and is_date_format(form):
                text = number_formats.plain(from_excel(float(text)), form)
            elif form and number_formats.is_formatted(float(text), form):
                numbers[place] = float(text), form
            elif point.getparent().tag.endswith(("numCache", "numLit")):
                text = f"{float(text):.12g}"
        texts[place] = f"{text} {texts.get(place, '')}".strip()  # the outer of several levels comes last
    shown = number_formats.shown(set(numbers.values()))
    return texts | {place: shown[number] for place, number in numbers.items()}
