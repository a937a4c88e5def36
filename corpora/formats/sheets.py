"""The tables on one sheet: one under another, side by side, or below lines such as "Prepared by, Finance"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, zip_longest
from pathlib import Path

from claimcourt.corpora import limits
from claimcourt.corpora.formats.extracted import ExtractedText
from claimcourt.corpora.formats.headless import NO_VALUE, is_headless
from claimcourt.corpora.formats.tables import add_table
from claimcourt.corpora.grids import HEADER_WITHIN, Bold, Rows
from claimcourt.corpora.pace import reported
from claimcourt.corpora.table_layout import Merged
from claimcourt.errors import InputError

Block = Sequence[tuple[int, list[str]]]

_NUMBER = re.compile(r"[^\w]*(?:[A-Z]{1,3}\W{0,2})?\d[\d\W]*(?:[^\W\d]{1,3})?\W*")  # with any currency or unit
_YEAR = re.compile(r"(?:19|20)\d\d")
_ABOUT_THE_FILE = re.compile(r".*:|\w+ (?:by|on|for|at)|(?:report )?date|author|generated|version", re.I)
_UNIT = re.compile(
    r"[(\[][^()\d]{1,20}[)\]]|[$€£¥%°][^\s\d]{0,4}"
    r"|(?!TB|NIL)[A-Z]{3}|(?!n/a|nil|tb[acd])[a-zµ]{1,2}[A-Z]?[a-z]?[²³]?(?:/\w{1,3})?"
)
_WORD = re.compile(r"[^\W\d_]{2}")


def add_sheet(extracted: ExtractedText, rows: Rows, sheet: str | None, path: Path) -> None:
    for beside in _side_by_side(_within_limits(rows, path)):
        for block in _one_under_another(beside):
            start = _table_start(block)
            for part in (*([row] for row in block[:start]), _with_units(block[start:])):
                top = [cells for _, cells in part[:HEADER_WITHIN]]
                headless = len(top) > 1 and not _is_bold_over(*top[:2]) and is_headless(top)
                counted = reported(part, path.name, "rows laid out")
                add_table(extracted, counted, sheet, numbered=True, headless=headless, name=str(path))


def _within_limits(rows: Rows, path: Path) -> Block:
    """Counted first, which takes a small part of the time of writing them out."""
    kept, size = [], 0
    for number, cells in rows:
        kept.append((number, [_stripped(cell) for cell in cells]))
        limits.require_within(f"The text of {path}", size := size + sum(map(len, cells)), limits.TEXT_BYTES)
        if len(kept) > limits.TABLE_ROWS:
            raise InputError(
                f"{path} is over the limit of {limits.TABLE_ROWS:,} rows in one table. Split it, or name the column "
                "that makes each row a document with --text-column."
            )
    return kept


def _stripped(cell: str) -> str:
    return type(cell)(cell.strip()) if type(cell) in (Bold, Merged) else cell.strip()


def _with_units(rows: Block) -> Block:
    """A row of units under the header goes into it, so that each figure has its own."""
    top = [cells for _, cells in rows[:HEADER_WITHIN]]
    place = next((place for place, cells in enumerate(top[:-2]) if _width(cells) > 1), None)
    if place is None:
        return rows
    columns = list(zip_longest(*top[place : place + 3], fillvalue=""))
    if not all(name for name, _, _ in columns[1:]) or Merged in map(type, top[place]):
        return rows  # a header of two rows
    units = [(name, unit, value) for name, unit, value in columns if unit.strip("-–")]
    if not units or not all(
        _is_name(name) and _UNIT.fullmatch(unit) and _NUMBER.fullmatch(value) for name, unit, value in units
    ):
        return rows
    named = [f"{name} ({unit.strip('()[]')})" if unit.strip("-–") else name for name, unit, _ in columns]
    return [*rows[:place], (rows[place][0], named), *rows[place + 2 :]]


def _side_by_side(rows: Block) -> Iterator[Block]:
    """An empty column parts two tables if each has labels of its own. Otherwise it is only a space."""
    top = [cells for _, cells in rows[:HEADER_WITHIN] if _width(cells) > 1]
    columns = list(zip_longest(*top, fillvalue=""))
    groups = [list(run) for filled, run in groupby(range(len(columns)), lambda place: any(columns[place])) if filled]

    def is_table(group: list[int]) -> bool:
        labels = list(filter(None, columns[group[0]]))
        return len(group) > 1 and len(labels) > 1 and all(map(_is_name, labels))

    starts = [group[0] for before, group in pairwise(groups) if is_table(group) and len(before) > 1]
    if not starts:
        yield rows
        return
    for start, end in zip([0, *starts], [*starts, None], strict=True):
        yield [(number, cells[start:end]) for number, cells in rows if any(cells[start:end])]


def _one_under_another(rows: Block) -> Iterator[Block]:
    """A header begins another, after an empty row or a title, or if it can hardly be anything else."""
    start = 0
    wide = [place for place, (_, cells) in enumerate(rows) if _width(cells) > 1]
    for count, (last, place, below) in enumerate(zip(wide, wide[1:], wide[2:], strict=False)):
        is_parted = rows[place][0] - rows[last][0] > 1
        has_body = count > 0 and wide[count - 1] >= start
        around = rows[last][1], rows[place][1], rows[below][1]
        if has_body and (is_parted or _breaks_figures(*around)) and _is_new_header(*around):
            yield rows[start : last + 1]
            start = last + 1
    yield from [rows[start:]] if rows else []


def _breaks_figures(above: Sequence[str], cells: Sequence[str], below: Sequence[str]) -> bool:
    """Words in two columns that have figures on both sides."""
    columns = zip(above, cells, below, strict=False)
    words = [(over, under) for over, cell, under in columns if cell[:1].isalpha()]
    return (
        len(words) > 2 and sum(bool(_NUMBER.fullmatch(over) and _NUMBER.fullmatch(under)) for over, under in words) > 1
    )


def _is_bold_over(cells: Sequence[str], below: Sequence[str]) -> bool:
    upper, lower = (all(type(cell) in (Bold, Merged) for cell in row if cell) for row in (cells, below))
    return upper and not lower


def _is_new_header(above: Sequence[str], cells: Sequence[str], below: Sequence[str]) -> bool:
    names = list(filter(None, cells))
    if not all(map(_is_name, names)) or len(set(names)) < len(names) or any(map(NO_VALUE.fullmatch, names)):
        return False
    if _is_bold_over(cells, below):
        return True
    columns = list(zip_longest(above, cells, below, fillvalue=""))
    if any(map(_NUMBER.fullmatch, (*above, *below))):
        return any(name and (_NUMBER.fullmatch(over) or _NUMBER.fullmatch(under)) for over, name, under in columns)
    return all(bool(name) == bool(under) for _, name, under in columns) and _width(above) != len(names)


def _table_start(rows: Block) -> int:
    """How many lines stand above the header, if any of them is a label and its value."""
    top = [cells for _, cells in rows[:HEADER_WITHIN]]
    for place, header in enumerate(top):
        are_names = _width(header) > 1 and all(_is_name(cell) or _YEAR.fullmatch(cell) for cell in header if cell)
        if are_names and any(map(_is_label_and_value, top[:place])):
            (number, above), is_wider = rows[place - 1], _last(header) > max(map(_last, top[:place]))
            is_parted = rows[place][0] - number > 1 or _width(above) < 2
            label = next(filter(None, above))
            # A header of two rows looks much the same, but its lower row leaves the first cell empty or repeats it.
            has_own_label = header[above.index(label) :][:1] not in ([""], [label])
            if is_wider and (is_parted or has_own_label or len(above) < len(header)):
                return place
            labels = [next(filter(None, cells)) for cells in top[: place + 1] if _width(cells) > 1]
            is_about = [bool(_ABOUT_THE_FILE.fullmatch(one)) for one in labels]
            if all(is_about[:-1]) and not is_about[-1] and any(map(_NUMBER.fullmatch, [*top, []][place + 1])):
                return place
        if _width(header) > 2:
            break
    return 0


def _is_label_and_value(cells: Sequence[str]) -> bool:
    return sum(map(bool, cells)) == 2 and any(_is_name(label) and value for label, value in pairwise(cells))


def _last(cells: Sequence[str]) -> int:
    """Its last column that holds anything. A merged title holds only its first."""
    filled = [column for column, cell in enumerate(cells) if cell]
    return filled[-1 if _width(cells) > 1 else 0]


def _is_name(cell: str) -> bool:
    return bool(_WORD.search(cell) and not _NUMBER.fullmatch(cell)) or bool(re.fullmatch(r"[QH]\d|[^\W\d]", cell))


def _width(cells: Sequence[str]) -> int:
    """A title that is merged across the sheet counts once."""
    filled = list(filter(None, cells))
    return 1 if filled and all(type(cell) is Merged for cell in filled[1:]) else len(filled)
