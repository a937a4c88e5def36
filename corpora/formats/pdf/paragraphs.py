"""From the blocks of text on printed pages to running paragraphs."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import NamedTuple

from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.formats.headless import add_grid, continues, is_headless

_MARGIN = 0.1  # of the page's height, at its top and bottom
_RUNNING_SHARE = 0.3  # left and right pages may have different headers
_PAGE_NUMBER = re.compile(r"(?:page |p\. ?)?[-–— ]*\d{1,4}(?:[-–]\d{1,4})?[-–— ]*(?: ?(?:of|/) ?\d{1,4})?", re.I)
FINISHED = re.compile(r"""[.!?。！？]["”’')\]]*$""")
_BULLET = re.compile(r"[•▪◦●■☒☐–*-]\s|\d{1,2}[.)]\s+[A-Z]")
_LABELLED = re.compile(r"[A-Z][^:.,]{0,40}: \S")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
UNSPACED = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
_SAME_SIZE = 0.6  # points
_FULL_LINE_CHARS = 25
_WIDEST_SPACING = 0.04  # of the page's height


class Line(NamedTuple):
    text: str
    left: float
    right: float
    depth: float  # down the page, from 0 to 1
    size: float
    bold: bool = False
    cells: Sequence[str] = ()  # of its whole row, in case that is the rest of a table


@dataclass
class Block:
    """Lines of one style that stand together, or else a table."""

    lines: list[Line]
    rows: list[list[str]] = field(default_factory=list)


@dataclass
class Page:
    number: int
    blocks: list[Block]
    ocr: bool = False


def add_pages(extracted: ExtractedText, pages: Sequence[Page]) -> None:
    """A paragraph runs on over columns and pages. Footnotes, captions and tables that break into it come after it."""
    _drop_running_lines(pages)
    _repeat_headers(pages)
    joiner, body = _Joiner(pages), _body_size(pages)
    unfinished: Line | None = None
    waiting: list[tuple[Page, Block]] = []

    def add(page: Page, block: Block) -> None:
        extracted.move(page=page.number, ocr=page.ocr)
        if block.rows:
            add_grid(extracted, block.rows, headed=not is_headless(block.rows) and not block.rows[0][0].endswith(":"))
        for paragraph in _paragraphs(block.lines):
            extracted.add(joiner.joined(paragraph))

    for page, block in ((one, block) for one in pages for block in _merged(one.blocks)):
        is_body = bool(block.lines) and (page.ocr or abs(block.lines[0].size - body) < _SAME_SIZE)
        if unfinished and not is_body and (block.rows or block.lines[0].size < body):
            waiting.append((page, block))
            continue
        if unfinished and is_body and _runs_on(unfinished, block.lines[0]):
            first, *rest = _paragraphs(block.lines)
            extracted.move(page=page.number, ocr=page.ocr)
            drop, joint = joiner.joint(unfinished.text, first[0].text)
            extracted.shorten(drop)
            extracted.add(joiner.joined(first), joint)
            add(page, Block([line for paragraph in rest for line in paragraph]))
        else:
            while waiting:
                add(*waiting.pop(0))
            add(page, block)
        last = block.lines[-1] if is_body else None
        unfinished = last if last and len(last.text) >= _FULL_LINE_CHARS and not FINISHED.search(last.text) else None
    for page, block in waiting:
        add(page, block)


def _repeat_headers(pages: Sequence[Page]) -> None:
    """A table that runs over to the next page has its header there too."""
    for before, page in pairwise(pages):
        ending = [block for block in before.blocks if block.rows or block.lines][-3:]
        opening = [block for block in page.blocks if block.rows or block.lines][:2]
        while ending and ending[-1].lines and ending[-1].lines[0].depth > 1 - 1.5 * _MARGIN:
            ending.pop()
        if opening and opening[0].lines and opening[0].lines[0].depth < _MARGIN:
            opening.pop(0)
        if ending and opening and ending[-1].rows and page.number == before.number + 1:
            if opening[0].rows:
                opening[0].rows[:0] = continues(ending[-1].rows, opening[0].rows)
            else:
                _take_last_rows(page, opening[0], ending[-1].rows)


def _take_last_rows(page: Page, opening: Block, table: list[list[str]]) -> None:
    """One or two are too few to be seen as a table by themselves."""
    lines = (line for block in page.blocks for line in block.lines if line.depth >= opening.lines[0].depth)
    found = (line.cells for line in sorted(lines, key=lambda line: line.depth))
    taken = {id(cells): list(cells) for cells in takewhile(lambda cells: len(cells) == len(table[0]), found)}
    if taken and (header := continues(table, rows := list(taken.values()))):
        page.blocks.insert(page.blocks.index(opening), Block([], [*header, *rows]))
        for block in page.blocks:
            block.lines = [line for line in block.lines if id(line.cells) not in taken]


def _merged(blocks: Sequence[Block]) -> list[Block]:
    """Wide spacing or an indent can part the lines of one sentence."""
    merged: list[Block] = []
    for block in (block for block in blocks if block.lines or block.rows):
        if merged and merged[-1].lines and block.lines and _is_next_line(merged[-1].lines[-1], block.lines[0]):
            merged[-1].lines.extend(block.lines)
        else:
            merged.append(Block(list(block.lines), block.rows))
    return merged


def _is_next_line(last: Line, first: Line) -> bool:
    alike = abs(last.size - first.size) < _SAME_SIZE and last.bold == first.bold
    beneath = 0 < first.depth - last.depth < _WIDEST_SPACING and first.left < last.right and last.left < first.right
    needed = _FULL_LINE_CHARS if first.text[0].islower() else 2 * _FULL_LINE_CHARS
    return alike and beneath and len(last.text) >= needed and not FINISHED.search(last.text)


def _runs_on(last: Line, first: Line) -> bool:
    """A capital may start a name, so it counts only at the top of a new column or page."""
    if last.bold != first.bold or _BULLET.match(first.text):
        return False
    return first.text[0].islower() or first.depth < last.depth


def _paragraphs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """A new one starts at a bullet, or after a line that ends well short of the margin."""
    left, right = min((line.left for line in lines), default=0), max((line.right for line in lines), default=0)
    paragraph = list(lines[:1])
    for before, line in pairwise(lines):
        short = before.right < left + 0.6 * (right - left) and not line.text[0].islower()
        if short or _BULLET.match(line.text) or (_LABELLED.match(before.text) and _LABELLED.match(line.text)):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield from [paragraph] if paragraph else []


class _Joiner:
    """The document's own spelling tells a hyphen that belongs to a word from one that only breaks it."""

    def __init__(self, pages: Sequence[Page]) -> None:
        text = "\n".join(line.text for page in pages for block in page.blocks for line in block.lines).casefold()
        self._words = set(_WORD.findall(re.sub(r"(?<!\S)\S+-\n\S+", " ", text)))
        self._tails = {word.rpartition("-")[2] for word in self._words if "-" in word}
        self._words |= {part for word in self._words for part in word.split("-")}

    def joined(self, lines: Sequence[Line]) -> str:
        parts = [lines[0].text]
        for before, line in pairwise(lines):
            drop, joint = self.joint(before.text, line.text)
            parts[-1] = parts[-1][: len(parts[-1]) - drop]
            parts += [joint, line.text]
        return "".join(parts)

    def joint(self, before: str, after: str) -> tuple[int, str]:
        """How many characters the first line loses, and what goes between."""
        if not before.endswith("-") or not before[-2:-1].isalnum():
            return 0, "" if UNSPACED.match(before[-1]) and UNSPACED.match(after) else " "
        start, end = re.split(r"[\W\d]", before[:-1])[-1].casefold(), re.split(r"[\W\d]", after)[0].casefold()
        if not start or not after[0].islower() or f"{start}-{end}" in self._words:
            return 0, ""
        both = all(len(one) > 3 and one in self._words for one in (start, end))
        compound = start + end not in self._words and (both or (len(end) > 4 and end in self._tails))
        return int(not compound), ""


def _body_size(pages: Sequence[Page]) -> float:
    sizes: Counter[float] = Counter()
    for line in (line for page in pages if not page.ocr for block in page.blocks for line in block.lines):
        sizes[round(line.size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _drop_running_lines(pages: Sequence[Page]) -> None:
    """Page numbers, and lines in the margin that recur, with any number in them keeping step with the page."""
    found: dict[str, set[int]] = defaultdict(set)
    for page in pages:
        for line in (line for block in page.blocks for line in block.lines):
            for form in _forms(line, page.number):
                found[form].add(page.number)
    often = max(2, _RUNNING_SHARE * len(pages))

    def runs(line: Line, number: int) -> bool:
        forms = _forms(line, number)
        return bool(forms and _PAGE_NUMBER.fullmatch(line.text)) or any(
            len(found[one]) >= min(often, 5) for one in forms
        )

    for page in pages:
        kept = [Block([line for line in one.lines if not runs(line, page.number)], one.rows) for one in page.blocks]
        if any(block.lines or block.rows for block in kept):
            page.blocks = kept


def _forms(line: Line, page: int) -> list[str]:
    if _MARGIN < line.depth < 1 - _MARGIN - 0.02:
        return []
    text = tidy(line.text)
    numbers = () if FINISHED.search(text) else re.finditer(r"\d{1,4}", text)
    return [text, *(f"{text[: one.start()]}#{int(one[0]) - page}{text[one.end() :]}" for one in numbers)]
