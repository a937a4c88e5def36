"""A web page's article and tables. Nothing that it links to is fetched."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits
from claimcourt.corpora.formats import clutter
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.formats.headless import add_grid
from claimcourt.corpora.pace import reported
from claimcourt.corpora.packages import blaming
from claimcourt.corpora.table_layout import Merged
from claimcourt.corpora.textfiles import whole_text
from claimcourt.corpora.typography import TICKED, UNTICKED, lowered, raised
from claimcourt.errors import InputError

LIKELY_HEADED = "data-likely-headed"  # an attribute of a table

_HEADINGS = {f"h{level}" for level in range(1, 7)}
_BLOCKS = _HEADINGS | set(
    re.findall(
        r"\w+",
        "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer "
        "form header hr li main ol p pre section summary table td th tr ul",
    )
)
_PUBLISHED = "//meta[@name='date' or @property='article:published_time' or @itemprop='datePublished']/@content"
_LINE_BREAK = "\u2028"
_PARAGRAPH_BREAK = re.compile(f"{_LINE_BREAK}[ \\t\\r\\n]*{_LINE_BREAK}")


def markup_of(path: Path) -> str:
    return whole_text(path, is_markup=True)


def read(path: Path) -> ExtractedText:
    with blaming(path, "web page"):
        page = parsed(markup_of(path), path)
        extracted, stated = ExtractedText(), tidy(page.findtext(".//title") or "")
        extracted.metadata = {"date": tidy(published[0])} if (published := page.xpath(_PUBLISHED)) else {}
        clutter.drop_unseen(page)
        articles = clutter.articles(page)
        headline = next((tidy(one.text_content()) for root in (*articles, page) for one in root.iter("h1")), "")
        extracted.title = headline if headline and (headline in stated or not stated) else stated
        for article in articles:
            number_lists(article)
            add_html(extracted, article)
    return extracted


def parsed(markup: str, path: Path) -> Any:
    from lxml import html

    limits.require_few_tags(str(path), markup.count("<"), limits.PAGE_TAGS)
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True)
    page = html.document_fromstring(markup.replace("\0", "").encode(errors="replace") + b"<p></p>", parser)
    level = [page]
    for _ in range(limits.HTML_DEPTH):
        if not (level := [child for element in level for child in element]):
            return page
    raise InputError(f"{path} is nested too deeply (the limit is {limits.HTML_DEPTH} levels).")


def number_lists(root: Any) -> None:
    """Write each item's number before it, since other clauses refer to it by that."""
    for listed in root.iter("ol", "ul"):
        start = listed.get("start", "")
        for number, item in enumerate(listed.iterchildren("li"), int(start) if re.fullmatch(r"\d{1,9}", start) else 1):
            label = item.get("data-label") or (f"{_numeral(number, listed.get('type'))}." if listed.tag == "ol" else "")
            if (label in (TICKED, UNTICKED) or any(map(str.isalnum, label))) and item.text_content().strip():
                while not (item.text or "").strip() and len(item) and item[0].tag in _BLOCKS - {"ol", "ul", "table"}:
                    item = item[0]
                item.text = f"{label} {item.text or ''}"


def _numeral(number: int, kind: str | None) -> str:
    if kind in ("a", "A") and 0 < number <= 26:
        return chr(ord(kind) + number - 1)
    if kind in ("i", "I") and 0 < number < 40:
        roman = "x" * (number // 10) + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[number % 10]
        return roman.upper() if kind == "I" else roman
    return str(number)


def add_html(extracted: ExtractedText, root: Any) -> None:
    _write_out_looks(root)
    for piece in reported(_pieces(root), "A long document", "paragraphs read"):
        if isinstance(piece, str):
            extracted.add(piece)
        elif piece.tag in _HEADINGS:
            extracted.add_heading(_text(piece), int(piece.tag[1]))
        else:
            extracted.add(" ".join(map(_text, piece.findall("caption"))))
            rows = piece.xpath("tr | */tr")
            headed = any(len(row.findall("th")) > 1 for row in rows[:3])
            headed |= list(map(_is_bold, rows[:2])) == [True, False]
            add_grid(extracted, list(_grid(rows)), headed, likely=LIKELY_HEADED in piece.attrib)


def _is_bold(row: Any) -> bool:
    return bool(
        row.xpath("normalize-space() and not(.//text()[normalize-space()][not(ancestor::b | ancestor::strong)])")
    )


def _write_out_looks(root: Any) -> None:
    """What is raised, a fraction or a ticked box says so in its characters."""
    for box in root.xpath(".//input[@type='checkbox' or @type='radio'][not(@role='button')]"):
        if box.getparent().text_content().strip() or box.getparent().tag == "td":
            box.tail = f" {UNTICKED if box.get('checked') is None else TICKED} {box.tail or ''}"
    for element in root.xpath(".//sup | .//msup/*[2]"):
        if len(text := element.text_content()) == 1 or not any(one.isalpha() or one == "[" for one in text):
            for part in element.iter():
                part.text = part.text and raised(part.text)
    for element in root.iter("sub"):
        previous = element.getprevious()
        before = element.getparent().text if previous is None else previous.tail or previous.text_content()
        if (before or "")[-1:].isdigit() or (element.tail or "")[:1].isdigit():
            element.text = lowered(element.text or "")
    for numerator in root.xpath(".//mfrac/*[1]"):
        numerator.tail = "/"


def _pieces(root: Any, whole: bool = True) -> Iterator[Any]:
    """Paragraphs as text, and with `whole`, headings and tables as elements."""
    from lxml import etree

    words: list[str] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BLOCKS and any(words):
            yield from _PARAGRAPH_BREAK.split("".join(words))
            words = []
        if event == "end":
            words += [] if element is root else [element.tail or ""]
        elif whole and (element.tag in _HEADINGS or _is_data(element)):
            walk.skip_subtree()
            yield element
        else:
            words.append(_LINE_BREAK if element.tag == "br" else element.text or "")
    yield from _PARAGRAPH_BREAK.split("".join(words))


def _text(element: Any) -> str:
    return " ".join(_pieces(element, whole=False))


def _is_data(element: Any) -> bool:
    """And not a table that lays out the page."""
    if element.tag != "table" or element.get("role") == "presentation":
        return False
    return not element.xpath(".//table | .//td//*[self::h1 or self::h2 or self::h3]")


def _grid(rows: list[Any]) -> Iterator[list[str]]:
    """A merged cell is repeated wherever it lies."""
    above: dict[int, tuple[str, int]] = {}  # by column: the text, and the last row that it reaches
    for number, row in enumerate(rows):
        cells = {column: text for column, (text, last) in above.items() if last >= number}
        column = 0
        for cell in row.xpath("td | th"):
            while column in cells:
                column += 1
            text, (across, down) = _text(cell), (_span(cell, name) for name in ("colspan", "rowspan"))
            for place in range(column, column + across):
                cells[place] = Merged(text) if place > column else text
                above[place] = cells[place], number + down - 1
        yield [cells.get(place, "") for place in range(max(cells, default=-1) + 1)]


def _span(cell: Any, name: str) -> int:
    stated = re.match(r"\s*([1-9][0-9]{0,3})", cell.get(name, ""))
    return min(int(stated[1]), limits.WIDEST_SPAN) if stated else 1
