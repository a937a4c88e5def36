"""A table's shape, whatever format it came in: which cells make one figure, and which rows head its columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

Span = tuple[int, int]

_FIGURE = r"(?:[A-Z]{0,3}[$€£¥] ?)?[-−(]? ?[$€£¥]? ?\d[\d.,' ]*\W{0,3}"
_AMOUNT = re.compile(rf"(?!(?:19|20)\d\d\W{{0,3}}$)(?:{_FIGURE}|\W{{0,3}}\d[\d\W]*)")  # a year may head a column
_NIL = re.compile(r"[$€£¥]? ?[-–—]+ ?%?")
_OPENER, _CLOSER = re.compile(r"[A-Z]{0,3}[$€£¥] ?\(?|\("), re.compile(r"[)%]{1,2}")
_FOOTNOTE = re.compile(r"\(\d\)")
_YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d(?!\d)")
_NOTE = re.compile(r"\(.*\)|(?:\S+ )?in (?:thousands|millions|billions)\b.*", re.I)
_MOST_HEADER_ROWS, _HEADER_WITHIN, _LONGEST_HEADER = 6, 30, 80


class Piece(NamedTuple):
    """A cell's text, and where it stands if the document draws the table itself."""

    text: str = ""
    span: Span = (0, 0)


Grid = list[list[Piece]]


class Merged(str):
    """A merged cell's text, in the columns after its first. Cells that only happen to be equal are plain."""


class Header(NamedTuple):
    rows: range
    columns: list[str]


def squeezed(rows: Grid) -> Grid:
    """Without the columns that only lay out a filing: for `$`, `%` and `)`, for space, and under merged cells."""
    attached = [_attached(row) for row in rows]
    first = _first_with_amounts(attached)
    has_spacers = any(len(row) > 2 and not all(one.text for one in row) for row in attached[first or 0 :])
    if first is None or (attached == rows and not has_spacers):
        return rows
    kept: Grid = []
    waiting: list[Piece] | None = None  # a header above nothing belongs to the next column
    for column in map(list, zip_longest(*attached, fillvalue=Piece())):
        if waiting and _agree(waiting, column):
            column = _overlaid(column, waiting)
        elif waiting and not (kept and _agree(kept[-1], waiting)):
            kept.append(waiting)
        waiting = None
        if not any(one.text for one in column[first:]):
            waiting = column if any(one.text for one in column) else None
        elif kept and _agree(kept[-1], column) and _is_same_kind(kept[-1][first:], column[first:]):
            kept[-1] = _overlaid(kept[-1], column)
        else:
            kept.append(column)
    kept += [waiting] if waiting and not _agree(kept[-1], waiting) else []
    return list(map(list, zip(*kept, strict=True)))


def stacked(rows: Grid) -> Iterator[range]:
    """The rows of each table in it. Years over columns of amounts begin another."""
    starts, dated = [0], set[int]()
    for number, row in enumerate(rows):
        years = {place for place, one in enumerate(row) if place and _YEAR.search(one.text)}
        if years and not _has_amounts(row):
            start = number
            while start and not rows[start - 1][0].text and not _has_amounts(rows[start - 1]):
                start -= 1
            starts += [start] if years <= dated and any(map(_has_amounts, rows[starts[-1] : start])) else []
            dated = dated or years
    return (range(start, end) for start, end in pairwise([*starts, len(rows)]))


def header_of(rows: Grid, headed: bool) -> Header | None:
    """A `headed` table is known to have one."""
    texts = [[one.text for one in row] for row in rows[:_HEADER_WITHIN]]
    first = _first_with_amounts(rows[:_HEADER_WITHIN]) or 0
    over = _over_amounts(texts[:first])
    if over and len(over) <= _MOST_HEADER_ROWS and max(map(len, texts[over[-1]])) <= _LONGEST_HEADER:
        last = over[-1] + (_is_note(texts[over[-1] + 1]) and over[-1] + 1 < first)
        return Header(range(over[0], last + 1), _names(texts[over[0] : last + 1]))
    if (place := _widest_opening(texts, headed)) is None:
        return None
    count = 2 if first == place + 2 and _spans(texts[place], texts[place + 1]) else 1
    return Header(range(place, place + count), _names(texts[place : place + count]))


def realigned(rows: Grid) -> Iterator[tuple[Header, range, Grid]]:
    """For text that left out every empty cell, as filings' converters do. Gives each table's header and body.

    A row with too few figures to tell their columns has them in further ones, which have no names.
    """
    filled = [[one for one in _attached(row) if one.text] for row in rows]
    kinds = ["body" if _labelled(row)[1] else "head" if len(row) > 1 else "text" for row in filled]
    starts = [0]
    for number, row in enumerate(filled):
        if kinds[number] == "head" and _YEAR.search(row[-1].text) and "body" in kinds[starts[-1] : number]:
            starts.append(number - (kinds[number - 1] == "text"))
    for start, end in pairwise([*starts, len(rows)]):
        if "body" not in kinds[start:end]:
            continue
        first = kinds.index("body", start)
        counts = Counter(len(_labelled(row)[1]) for row in filled[first:end] if _labelled(row)[1])
        width = max(counts, key=lambda count: (counts[count] * count, count))
        heads = [n for n in range(start, first) if kinds[n] == "head" or _dates_or_notes(filled[n])]
        body = range(heads[-1] + 1 if heads else start, end)
        above = [[one.text for one in row] for row in filled[start : body.start] if row][-_MOST_HEADER_ROWS:]
        header = Header(range(start, body.start), _names(list(_spread(above, width))) or [""] * (width + 1))
        yield header, body, [_aligned(filled[number], width) for number in body]


def _attached(row: Sequence[Piece]) -> list[Piece]:
    """A sign in a cell of its own goes to its figure, wherever a merged cell repeats that."""
    cells = list(row)
    for place, sign in enumerate(row):
        step = 1 if _OPENER.fullmatch(sign.text) else -1 if _CLOSER.fullmatch(sign.text) else 0
        beyond = range(place + step, len(cells) if step > 0 else -1, step) if step else ()
        filled = [other for other in beyond if cells[other].text]
        if filled and _is_figure(text := cells[filled[0]].text):
            for other in filled:
                if cells[other].text != text:
                    break
                left, right = (sign, cells[other])[::step]
                cells[other] = Piece(left.text + right.text, (left.span[0], right.span[1]))
            cells[place] = Piece()
    return [Piece() if _OPENER.fullmatch(one.text) else one for one in cells] if _has_amounts(cells) else cells


def _is_figure(text: str) -> bool:
    return bool(re.fullmatch(_FIGURE, text) or _NIL.fullmatch(text))


def _has_amounts(row: Sequence[Piece]) -> bool:
    return any(_AMOUNT.fullmatch(one.text) for one in row[1:])


def _first_with_amounts(rows: Grid) -> int | None:
    return next((number for number, row in enumerate(rows) if _has_amounts(row)), None)


def _agree(one: Sequence[Piece], other: Sequence[Piece]) -> bool:
    return all(a.text == b.text or not a.text or not b.text for a, b in zip(one, other, strict=True))


def _is_same_kind(one: Sequence[Piece], other: Sequence[Piece]) -> bool:
    return any(_is_figure(cell.text) for cell in one) == any(_is_figure(cell.text) for cell in other)


def _overlaid(one: Sequence[Piece], other: Sequence[Piece]) -> list[Piece]:
    return [a if a.text else b for a, b in zip(one, other, strict=True)]


def _over_amounts(top: Sequence[Sequence[str]]) -> list[int]:
    """A statement's header rows. They have no label, unless it is a note, or the row divides the one above."""
    found: list[int] = []
    for number, cells in enumerate(top):
        if set(cells[1:]) - {"", *cells[:1]}:
            if cells[0] and not _NOTE.fullmatch(cells[0]) and not (found and _spans(top[found[-1]], cells)):
                break
            found.append(number)
    return found


def _widest_opening(top: Sequence[Sequence[str]], headed: bool) -> int | None:
    """The first row that is about as full as any. Two columns with no header of their own are labels and values."""
    widths = [len(set(filter(None, cells))) for cells in top]
    widest = max(widths, default=0)
    if widest < 2 or (widest == 2 and not headed):
        return None
    place = next(place for place, width in enumerate(widths) if width >= max(2, widest / 2))
    return place if max(map(len, top[place])) <= _LONGEST_HEADER and not top[place][0].endswith(":") else None


def _spans(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Whether a cell of the upper row lies over several that the lower names one by one."""
    columns = list(zip_longest(upper, lower, fillvalue=""))
    return any(a and b in ("", a) and "" != x != y != "" for (a, x), (b, y) in pairwise(columns))


def _is_note(cells: Sequence[str]) -> bool:
    filled = set(filter(None, cells))
    return len(filled) == 1 and bool(_NOTE.fullmatch(filled.pop()))


def _names(rows: Sequence[Sequence[str]]) -> list[str]:
    """Each column's, from the top down. A note on them all, such as the scale, goes with the labels' column."""
    notes = [max(cells) for cells in rows if _is_note(cells)]
    named = [list(cells) for cells in rows if not _is_note(cells)]
    width = max(map(len, rows), default=0)
    for cells in named[:-1]:  # an empty cell is the rest of a merged one
        cells += [""] * (width - len(cells))
        for place in range(2, width):
            cells[place] = cells[place] or cells[place - 1]
    columns = [list(column) for column in zip_longest(*named, [""] * width, fillvalue="")]
    columns[:1] = [[*column, *notes] for column in columns[:1]]
    return [" ".join(dict.fromkeys(filter(None, column))) for column in columns]


def _labelled(row: Sequence[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Its label, and its figures if it has any amount."""
    count = next((n for n, one in enumerate(row) if _AMOUNT.fullmatch(one.text) or _NIL.fullmatch(one.text)), len(row))
    figures = list(row[count:])
    return (list(row[:count]), figures) if any(_AMOUNT.fullmatch(one.text) for one in figures) else (list(row), [])


def _dates_or_notes(row: Sequence[Piece]) -> bool:
    return bool(row) and bool(_YEAR.search(row[0].text) or _NOTE.fullmatch(row[0].text)) and row[0].text[-1] != ":"


def _spread(rows: Sequence[Sequence[str]], width: int) -> Iterator[list[str]]:
    """Each header row over `width` columns of figures, after the labels' column."""
    finest = 0
    for row in rows:
        cells, stub = list(row), ""
        if len(cells) > width or (width % len(cells) and (not width % (len(cells) - 1) and not _YEAR.search(cells[0]))):
            cut = max(len(cells) - width, 1)
            stub, cells = " ".join(cells[:cut]), cells[cut:]
        if len(cells) < finest < width and len(cells) > 1:  # it divides the last of the row above
            yield [stub, *[""] * (width - len(cells)), *cells]
        elif width % len(cells):
            yield [stub, *cells, *cells[-1:] * (width - len(cells))]
        else:
            yield [stub, *(cell for cell in cells for _ in range(width // len(cells)))]
        finest = max(finest, len(cells))


def _aligned(row: Sequence[Piece], width: int) -> list[Piece]:
    words, figures = _labelled(row)
    while len(figures) > width and _FOOTNOTE.fullmatch(figures[0].text):
        figures.pop(0)
    name = Piece(" ".join(one.text for one in words), (words[0].span[0], words[-1].span[1])) if words else Piece()
    return [name, *([] if len(figures) == width else [Piece()] * width), *figures]
