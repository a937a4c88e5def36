"""Tables that only the alignment of their cells shows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from statistics import median
from typing import NamedTuple

from claimcourt.corpora.formats.pdf.lines import MARKER, Stretch
from claimcourt.corpora.formats.reading_order import Box
from claimcourt.corpora.table_layout import Merged

Cells = list[Stretch]
Span = tuple[float, float]

_FIGURE = re.compile(r"[^\w]{0,4}\d[\d.,:/ ±–-]*(?: ?[^\W\d]{1,3})?[^\w]{0,3}|[-–—]+")
_TITLE = re.compile(r"(?:table|exhibit|schedule|figure)\b", re.I)
_FURTHEST_ROW = 3.2  # ems below the last
_SHORT = 25  # characters


class Found(NamedTuple):
    box: Box
    rows: list[list[str]]


def is_figure(text: str) -> bool:
    return bool(_FIGURE.fullmatch(text))


def aligned_tables(loose: Sequence[Stretch], prose: Sequence[Box]) -> tuple[list[Found], list[Stretch]]:
    """Those among the stretches that are not running text, and the stretches that are left."""
    tables, used = [], set[int]()
    for run in _runs(loose):
        top, bottom = run[0][0].base, run[-1][0].base
        # The page's other column may have a heading level with a row.
        others = [box for box in prose if min(box.bottom, bottom) - max(box.top, top) > run[0][0].size]
        own = [
            one
            for row in run
            for one in row
            if not any(box.left < one.right and one.left < box.right for box in others)
        ]
        for rows in _runs(own) if others else [run]:
            for table, taken in _tables(rows):
                tables.append(table)
                used.update(id(one) for row in taken for one in row)
    return tables, [one for one in loose if id(one) not in used]


def _runs(stretches: Sequence[Stretch]) -> Iterator[list[Cells]]:
    """Rows that are close together."""
    run: list[Cells] = []
    for _, found in groupby(sorted(stretches, key=lambda one: (one.row, one.left)), lambda one: one.row):
        row = list(found)
        furthest = _FURTHEST_ROW * (1.5 if run and len(row) == len(run[-1]) > 2 else 1)
        if run and row[0].base - run[-1][0].base > furthest * row[0].size:
            yield run
            run = []
        run.append(row)
    yield from [run] if run else []


def _tables(run: list[Cells]) -> Iterator[tuple[Found, list[Cells]]]:
    """A line that crosses the columns ends a table."""
    wide = [place for place, row in enumerate(run) if len(row) > 1]
    if len(wide) < 2:
        return
    rows = run[wide[0] : wide[-1] + 1]
    columns = _columns(rows)
    for row in run[: wide[0]][:-3:-1]:  # a header that stands alone over the columns of figures
        is_close = rows[0][0].base - row[0].base < 2 * row[0].size
        if not is_close or not columns[2:] or row[0].left < columns[0][1] or row[0].right < columns[1][0]:
            break
        if row[0].size > rows[0][0].size + 0.5 or len(row[0].text) > 2 * _SHORT or _TITLE.match(row[0].text):
            break
        rows = [row, *rows]
    for place, row in enumerate(rows):
        if len(row) == 1 and len(_under(row[0], columns)) > 1 and (len(row[0].text) > 2 * _SHORT or not columns[2:]):
            yield from _tables(rows[:place])
            yield from _tables(rows[place + 1 :])
            return
    if len(columns) > 1 and _is_table(grid := _grid(rows, columns)):
        cells = [one.box for row in rows for one in row]
        yield (
            Found(Box(min(b.left for b in cells), cells[0].top, max(b.right for b in cells), cells[-1].bottom), grid),
            rows,
        )


def _columns(rows: Sequence[Cells]) -> list[Span]:
    """From the fullest rows. Another's cell widens the column that it lies in, or is a new one."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    usual = max(counts, key=lambda count: (counts[count] * count, count))
    columns: list[Span] = []
    # From the bottom, since it is a header that spans several.
    for row in sorted((row for row in rows[::-1] if len(row) > 1), key=lambda row: len(row) < usual):
        for one in row:
            under = _under(one, columns)
            if not under:
                columns = (
                    sorted([*columns, (one.left, one.right)]) if len(row) >= usual or is_figure(one.text) else columns
                )
            elif len(under) == 1:
                columns[under[0]] = min(one.left, columns[under[0]][0]), max(one.right, columns[under[0]][1])
    return columns


def _under(cell: Stretch, columns: Sequence[Span]) -> list[int]:
    return [place for place, (left, right) in enumerate(columns) if left < cell.right and cell.left < right]


def _grid(rows: Sequence[Cells], columns: Sequence[Span]) -> list[list[str]]:
    """A cell that is wrapped over lines is joined again."""
    grid: list[list[str]] = []
    for row in rows:
        cells = [""] * len(columns)
        for one in row:
            nearest = sorted(range(len(columns)), key=lambda n: abs(sum(columns[n]) - one.left - one.right))
            places = _under(one, columns) or nearest[: 1 if is_figure(one.text) and len(row) >= len(columns) - 1 else 2]
            for place in places[:1] if 0 in places else places:
                text = f"{cells[place]} {one.text}".strip()
                cells[place] = text if place == places[0] else Merged(text)
        filled = list(filter(None, cells))
        is_rest = not all(cells) and not any(map(is_figure, filled)) and filled[0][0].islower()
        if grid and (is_rest or (cells[0][:1].islower() and grid[-1][0] and not any(grid[-1][1:]))):
            grid[-1] = [f"{above} {cell}".strip() for above, cell in zip(grid[-1], cells, strict=True)]
        else:
            grid.append(cells)
    return grid


def _is_table(grid: Sequence[Sequence[str]]) -> bool:
    """And not two lists side by side, or the labels of a drawing."""
    full = [row for row in grid if sum(map(bool, row)) > 1]
    columns = [[cell for cell in column if cell] for column in zip(*full, strict=True)]
    if len(full) < 2 or sum(map(len, columns)) < 0.6 * len(full) * len(columns) or not all(columns):
        return False
    if sum(all(MARKER.fullmatch(cell.split()[0]) and " " in cell for cell in column) for column in columns) > 1:
        return False
    has_figures = any(2 * sum(map(is_figure, column)) >= len(column) for column in columns)
    short = sum(median(map(len, column)) < _SHORT for column in columns)
    if has_figures:
        return len(full) > 2 or len(columns) > 2
    return short >= max(len(columns) - 1, 1) if len(full) > 2 else short == len(columns) > 2
