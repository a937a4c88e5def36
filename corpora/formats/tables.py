"""A table as text: a paragraph for each row, with each cell after its column's header, so that a row stands alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from claimcourt.corpora import limits
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.table_layout import Merged, Piece, header_of, squeezed, stacked
from claimcourt.corpora.tables import Row, Table

Rows = Iterable[tuple[int, Sequence[str]]]

_LAID_OUT_UP_TO = 500  # rows; a longer table is data, and is read as it comes


def add_table(
    extracted: ExtractedText,
    rows: Rows,
    sheet: str | None = None,
    *,
    numbered: bool = False,
    headed: bool = False,
    headless: bool = False,
    name: str = "A table",
) -> None:
    """`numbered` rows are places of their own. A `headed` table is known to have a header, and a `headless` one
    to have none.
    """
    merged: set[int] = set()
    tidied = _tidied(rows, merged)
    top = list(islice(tidied, _LAID_OUT_UP_TO))
    grid, is_whole = [list(map(Piece, cells)) or [Piece()] for _, cells in top], len(top) < _LAID_OUT_UP_TO
    grid = squeezed(grid) if is_whole else grid
    for part in stacked(grid) if is_whole else [range(len(grid))]:
        own = [(top[place][0], [one.text for one in grid[place]]) for place in part]
        header, first = None if headless else header_of(grid[part.start : part.stop], headed or numbered), None
        if header:
            first = header.rows.start
            own[first : header.rows.stop] = [(own[first][0], header.columns)]
            merged.add(own[first][0])
        _add_rows(extracted, chain(own, tidied), first, {"sheet": sheet} if numbered else None, name, merged)


def _tidied(rows: Rows, merged: set[int]) -> Iterator[tuple[int, list[str]]]:
    """Notes in `merged` the rows that have such a cell."""
    for number, cells in rows:
        if Merged in map(type, cells):
            merged.add(number)
        yield number, list(map(tidy, cells))


def _add_rows(
    extracted: ExtractedText, rows: Rows, place: int | None, within: dict[str, Any] | None, name: str, merged: set[int]
) -> None:
    """The row at `place` is the header. Rows are numbered `within` a sheet, if at all."""
    kept: list[Row] = []
    header: Sequence[str] = []
    for count, (number, cells) in enumerate(rows):
        if within:
            extracted.move(**within, row=number)
        sentence = _sentence(cells, header, number in merged)
        if count == place and len(cells) > 2:  # or two names beside an empty corner would read as a label and its value
            sentence = sentence.replace(": ", "; ", 1) if sum(map(bool, cells)) == 2 else sentence
        extracted.add(sentence)
        if sentence and count >= (place or 0):
            kept.append(_row(cells, header, sentence, extracted.length - len(sentence)))
        limits.require_within(f"The text of {name[0].lower()}{name[1:]}", extracted.length, limits.TEXT_BYTES)
        header = cells if count == place else header
    if rows_below := kept[bool(header) :]:
        extracted.tables.append(Table(extracted.headings, kept[0][:2] if header else None, header, rows_below))


def _row(cells: Sequence[str], header: Sequence[str], sentence: str, start: int) -> Row:
    """Where each cell is in its sentence. One that repeats another is written once."""
    spans, reached = [], 0
    for name, cell in zip_longest(header, cells, fillvalue=""):
        lead = _lead(name, cell)
        places = (sentence.find(lead + cell, reached), sentence.find(lead + cell))
        at = next((place + len(lead) for place in places if place >= 0), sentence.find(cell))
        length = len(cell) if at >= 0 else 0
        spans.append((start + max(at, 0), start + max(at, 0) + length))
        reached = max(reached, at + length) if cell else reached
    return Row(start, start + len(sentence), spans)


def _lead(name: str, cell: str) -> str:
    """What is written before a cell, from its column's name."""
    return f"{name.rstrip(':')}: " if name not in ("", cell) else ""


def _sentence(cells: Sequence[str], header: Sequence[str], is_merged: bool) -> str:
    once: Any = dict.fromkeys if is_merged else list
    filled = list(once(filter(None, cells)))
    if header and (len(filled) > 1 or not all(cells)):  # one text across the whole row is a subheading
        pairs = once(pair for pair in zip_longest(header, cells, fillvalue="") if pair[1])
        text = "; ".join(_lead(name, cell) + cell for name, cell in pairs)
    else:
        text = f"{filled[0].rstrip(':')}: {filled[1]}" if len(filled) == 2 else "; ".join(filled)
    return f"{text}." if len(filled) > 1 and not text.endswith((".", "!", "?", "。")) else text
