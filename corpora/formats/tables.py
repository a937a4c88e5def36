"""A table as text: a paragraph for each row, with each cell after its column's header, so that a row stands alone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice, pairwise, zip_longest

from claimcourt.corpora import limits
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.tables import Row, Table

Rows = Iterable[tuple[int, Sequence[str]]]

_HEADER_WITHIN = 30
_LONGEST_HEADER = 80
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)\W{0,3}\d[\d\W]*")  # a year may head a column


def add_table(
    extracted: ExtractedText,
    rows: Rows,
    sheet: str | None = None,
    *,
    numbered: bool = False,
    headed: bool = False,
    name: str = "A table",
) -> None:
    """`numbered` rows are places of their own. A `headed` table is known to have a header."""
    tidied = ((number, list(map(tidy, cells))) for number, cells in rows)
    top = list(islice(tidied, _HEADER_WITHIN))
    place, header = _header_place([cells for _, cells in top], headed or numbered), list[str]()
    if place is not None and (joined := _two_row_header([cells for _, cells in top[place : place + 3]])):
        top[place : place + 2] = [(top[place][0], joined)]
    kept: list[Row] = []
    for count, (number, cells) in enumerate(chain(top, tidied)):
        if numbered:
            extracted.move(sheet=sheet, row=number)
        sentence = _sentence(cells, header)
        extracted.add(sentence)
        if sentence and count >= (place or 0):
            kept.append(_row(cells, header, sentence, extracted.length - len(sentence)))
        limits.require_within(f"The text of {name[0].lower()}{name[1:]}", extracted.length, limits.TEXT_BYTES)
        header = cells if count == place else header
    if rows_below := kept[bool(header) :]:
        extracted.tables.append(Table(extracted.headings, kept[0][:2] if header else None, header, rows_below))


def _header_place(top: Sequence[Sequence[str]], headed: bool) -> int | None:
    """The first row that is about as full as any. Two columns with no header of their own are labels and values."""
    widths = [len(set(filter(None, cells))) for cells in top]
    widest = max(widths, default=0)
    if widest < 2 or (widest == 2 and not headed):
        return None
    place = next(place for place, width in enumerate(widths) if width >= max(2, widest / 2))
    return place if max(map(len, top[place])) <= _LONGEST_HEADER and not top[place][0].endswith(":") else None


def _two_row_header(rows: Sequence[Sequence[str]]) -> list[str] | None:
    """Where the header spans columns that the next row names one by one, and the amounts start below that."""
    if [any(map(_AMOUNT.fullmatch, cells)) for cells in rows] != [False, False, True]:
        return None
    columns = list(zip_longest(*rows[:2], fillvalue=""))
    if not any(a and b in ("", a) and "" != x != y != "" for (a, x), (b, y) in pairwise(columns)):
        return None
    header, upper = [], ""
    for own, lower in columns:
        upper = own or upper
        header.append(lower if upper == lower else tidy(f"{upper} {lower}"))
    return header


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


def _sentence(cells: Sequence[str], header: Sequence[str]) -> str:
    filled = list(dict.fromkeys(filter(None, cells)))
    if header and (len(filled) > 1 or not all(cells)):  # one text across the whole row is a subheading
        pairs = dict.fromkeys(pair for pair in zip_longest(header, cells, fillvalue="") if pair[1])
        text = "; ".join(_lead(name, cell) + cell for name, cell in pairs)
    else:
        text = f"{filled[0].rstrip(':')}: {filled[1]}" if len(filled) == 2 else "; ".join(filled)
    return f"{text}." if len(filled) > 1 and not text.endswith((".", "!", "?", "。")) else text
