"""A table, as offsets into its document's text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from claimcourt.corpora.table_layout import Grid, Piece, header_of, realigned, squeezed

Span = tuple[int, int]

_RULE = re.compile(r"^(?=.*\|)[ |:]*-[ |:-]*$", re.M)  # what a Markdown table has under its header
_BAR = re.compile(r"(?<!\\)\|")
_BARRED_LINES = re.compile(r"(?:^\|.*\|[ \r]*(?:\n|\Z)){2,}", re.M)
_INNER_BARS = re.compile(r"[\s\u200b]*(?<!\\)\|[\s\u200b|]*")
_DRESSING = " \t\r*_`\u200b\xa0"


class Row(NamedTuple):
    start: int
    end: int
    cells: Sequence[Span]  # an empty one has no length


@dataclass(frozen=True)
class Table:
    """`headings` are those that it stands under, the nearest last. One with no `header` has no `columns`."""

    headings: Sequence[str]
    header: Span | None
    columns: Sequence[str]
    rows: Sequence[Row]

    @property
    def span(self) -> Span:
        return (self.header or self.rows[0])[0], self.rows[-1].end

    def stored(self) -> list[Any]:
        return [self.headings, self.header, self.columns, self.rows]

    @classmethod
    def of(cls, stored: Sequence[Any]) -> Table:
        headings, header, columns, rows = stored
        restored = [Row(start, end, [(a, b) for a, b in cells]) for start, end, cells in rows]
        return cls(headings, header and (header[0], header[1]), columns, restored)


def under(headings: Sequence[tuple[int, str]], level: int, heading: str) -> list[tuple[int, str]]:
    """The open headings, by level, after one more."""
    return [*(one for one in headings if one[0] < level), (level, heading)]


def cell_text(text: str, span: Span) -> str:
    """Without the bars between the pieces of one figure or label, as in `$ | (4 | )`."""
    found = text[span[0] : span[1]]
    return _INNER_BARS.sub(" " if any(map(str.isalpha, found)) else "", found) if "|" in found else found


def named_cells(text: str, cells: Iterable[tuple[str, Span]]) -> str:
    """Each after its column's name, as in `Region: North; Stores: 14`."""
    return "; ".join(f"{name}: {cell_text(text, span)}" if name else cell_text(text, span) for name, span in cells)


def written_tables(text: str) -> list[Table]:
    """Those that the text itself draws with bars: in Markdown, or with no rule under the header."""
    if "|" not in text:
        return []
    found = list(_in_markdown(text)) if _RULE.search(text) else []
    for block in _BARRED_LINES.finditer(text):
        if not _RULE.search(block[0]):
            lines = block[0].rstrip("\n").split("\n")
            starts = accumulate((len(line) + 1 for line in lines), initial=block.start())
            spans, grid = _grid(zip(lines, starts, strict=False))
            for header, body, cells in realigned(grid):
                found.append(_table([], spans, header.rows, header.columns, zip(body, cells, strict=True)))
    return sorted(found, key=lambda table: table.span)


def _in_markdown(text: str) -> Iterator[Table]:
    from markdown_it import MarkdownIt

    lines, headings = text.split("\n"), list[tuple[int, str]]()
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    for token, content in pairwise(MarkdownIt().enable("table").disable("inline").parse(text.replace("\r", " "))):
        if token.type == "heading_open":
            headings = under(headings, int(token.tag[1]), content.content)
        elif token.type == "table_open" and token.map and token.map[1] - token.map[0] > 2:
            spans, grid = _grid((lines[n], starts[n]) for n in range(*token.map) if n != token.map[0] + 1)
            grid = squeezed(grid)
            header = header_of(grid, headed=True)
            is_first = header and not any(one.text for row in grid[: header.rows.start] for one in row)
            rows, columns = header if header and is_first else (range(1), [one.text for one in grid[0]])
            if body := list(enumerate(grid))[rows.stop :]:
                yield _table([name for _, name in headings], spans, range(rows.stop), columns, body)


def _table(
    headings: list[str], lines: list[Span], header: range, columns: list[str], body: Iterable[tuple[int, list[Piece]]]
) -> Table:
    rows = [
        Row(*lines[number], [one.span if one.text else (lines[number][0],) * 2 for one in cells])
        for number, cells in body
    ]
    return Table(headings, (lines[header[0]][0], lines[header[-1]][1]) if header else None, columns, rows)


def _grid(lines: Iterable[tuple[str, int]]) -> tuple[list[Span], Grid]:
    """Where each line is, and its cells."""
    spans, grid = [], []
    for line, start in lines:
        edges = list(pairwise([-1, *(bar.start() for bar in _BAR.finditer(line)), len(line)]))
        cells = [_bare(line, before + 1, after, start, _DRESSING) for before, after in edges]
        opened, closed = line.lstrip(" >").startswith("|"), line.rstrip().endswith("|")
        spans.append(_bare(line, 0, len(line), start, " \t\r").span)
        grid.append(cells[opened : len(cells) - closed])
    return spans, grid


def _bare(line: str, first: int, last: int, offset: int, dressing: str) -> Piece:
    piece = line[first:last]
    start, text = offset + last - len(piece.lstrip(dressing)), piece.strip(dressing)
    return Piece(text, (start, start + len(text)))
