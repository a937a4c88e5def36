"""Tables whose cells are drawn."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from claimcourt.corpora.formats.pdf.aligned import Found, is_figure
from claimcourt.corpora.formats.pdf.lines import Row, stretch
from claimcourt.corpora.formats.pdf.marks import Word
from claimcourt.corpora.formats.reading_order import Box
from claimcourt.corpora.table_layout import Merged

Cell = tuple[int, int]

_NEAR = 3  # points
_MOST_RULES = 600  # with more, the page is a drawing
_LONGEST_CELL = 600  # characters; a longer one is a frame around the page's text


class Rule(NamedTuple):
    at: float
    start: float
    end: float


def ruled_tables(rows: list[Row], rules: Sequence[Box]) -> Iterator[Found]:
    """Their words are taken out of the `rows`."""
    level = _joined(
        [Rule((b.top + b.bottom) / 2, b.left, b.right) for b in rules if b.right - b.left > b.bottom - b.top]
    )
    upright = _joined(
        [Rule((b.left + b.right) / 2, b.top, b.bottom) for b in rules if b.right - b.left <= b.bottom - b.top]
    )
    if not upright or len(level) + len(upright) > _MOST_RULES:
        return
    for across, down in _grids(level, upright):
        # A table that is open at its sides has columns as far as its level rules go.
        xs = _edges([*(one.at for one in down), min(one.start for one in across), max(one.end for one in across)])
        ys = _edges([*(one.at for one in across), min(one.start for one in down), max(one.end for one in down)])
        box = Box(xs[0], ys[0], xs[-1], ys[-1])
        if len(xs) > 2 and len(ys) > 2 and (grid := _cells(rows, box, xs, ys, across, down)):
            rows[:] = filter(None, ([word for word in row if not _is_in(word, box)] for row in rows))
            yield Found(box, grid)


def _joined(rules: list[Rule]) -> list[Rule]:
    joined: list[Rule] = []
    places = _edges([one.at for one in rules])
    for rule in sorted(one._replace(at=places[bisect_right(places, one.at) - 1]) for one in rules):
        if joined and joined[-1].at == rule.at and rule.start <= joined[-1].end + _NEAR:
            joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
        else:
            joined.append(rule)
    return joined


def _edges(places: Sequence[float]) -> list[float]:
    edges: list[float] = []
    for place in sorted(places):
        edges += [place] if not edges or place - edges[-1] > _NEAR else []
    return edges


def _grids(level: Sequence[Rule], upright: Sequence[Rule]) -> list[tuple[set[Rule], set[Rule]]]:
    """Rules that meet one another."""
    grids: list[tuple[set[Rule], set[Rule]]] = []
    for rule in upright:
        across = {one for one in level if _reaches(one, rule.at) and _reaches(rule, one.at)}
        met = [grid for grid in grids if grid[0] & across]
        grids = [grid for grid in grids if not grid[0] & across]
        grids += [(across.union(*(one for one, _ in met)), {rule}.union(*(one for _, one in met)))] if across else []
    return grids


def _reaches(rule: Rule, place: float) -> bool:
    return rule.start - _NEAR <= place <= rule.end + _NEAR


def _is_in(word: Word, box: Box) -> bool:
    return box.left < (word.left + word.right) / 2 < box.right and box.top < word.base - 0.3 * word.size < box.bottom


def _cells(
    rows: Sequence[Row], box: Box, xs: list[float], ys: list[float], across: set[Rule], down: set[Rule]
) -> list[list[str]] | None:
    """None if the rules don't give the whole table, and its alignment must."""
    owners: dict[Cell, Cell] = {}  # a merged cell's first
    for row, column in product(range(len(ys) - 1), range(len(xs) - 1)):
        x, y = (xs[column] + xs[column + 1]) / 2, (ys[row] + ys[row + 1]) / 2
        if column and not _is_drawn(down, xs[column], y):
            owners[row, column] = owners[row, column - 1]
        else:
            owners[row, column] = (
                owners[row - 1, column] if row and not _is_drawn(across, ys[row], x) else (row, column)
            )
    held: dict[Cell, dict[int, list[Word]]] = {}
    inside = beside = 0
    for number, words in enumerate(rows):
        within = [word for word in words if _is_in(word, box)]
        for word in within:
            cell = bisect_right(ys, word.base - 0.3 * word.size) - 1, bisect_right(xs, (word.left + word.right) / 2) - 1
            held.setdefault(owners[cell], {}).setdefault(number, []).append(word)
        inside += bool(within)
        beside += bool(within) and 0 < len(words) - len(within) < 5
    lines = [line for cell in held.values() for line in cell.values()]
    gapped = sum(
        any(b.left - a.right > 2 * a.size and a.text not in "$€£" for a, b in pairwise(line)) for line in lines
    )
    if 2 * beside > inside or 4 * gapped > len(lines) or 3 * len(held) <= len(set(owners.values())):
        return None
    texts = {cell: [stretch(line).text for line in own.values()] for cell, own in held.items()}
    stacked = (sum(map(is_figure, own)) > 1 and not own[-1].startswith("(") for own in texts.values())
    if any(stacked) or max(len(" ".join(own)) for own in texts.values()) > _LONGEST_CELL:
        return None

    def text(row: int, column: int) -> str:
        own = _run_on(texts.get(owners[row, column], []))
        return Merged(own) if owners[row, column][1] < column else own

    grid = [[text(row, column) for column in range(len(xs) - 1)] for row in range(len(ys) - 1)]
    grid = [row for row in grid if any(row)]
    return grid if len(grid) > 1 and any(len(set(filter(None, row))) > 1 for row in grid) else None


def _is_drawn(rules: set[Rule], at: float, place: float) -> bool:
    return any(abs(one.at - at) <= _NEAR and one.start <= place <= one.end for one in rules)


def _run_on(lines: Sequence[str]) -> str:
    return "".join(line if line.endswith("-") and line[-2:-1].isalpha() else f"{line} " for line in lines).strip()
