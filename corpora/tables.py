"""A table, as offsets into its document's text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

Span = tuple[int, int]

_RULE = re.compile(r"^(?=.*\|)[ |:]*-[ |:-]*$", re.M)  # what a Markdown table has under its header
_BAR = re.compile(r"(?<!\\)\|")
_DRESSING = " \t*_`"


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


def written_tables(text: str) -> Iterator[Table]:
    """Those that the text itself draws, in Markdown."""
    if "|" not in text or not _RULE.search(text):
        return
    from markdown_it import MarkdownIt

    lines, headings = text.split("\n"), list[tuple[int, str]]()
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    for token, content in pairwise(MarkdownIt().enable("table").disable("inline").parse(text.replace("\r", " "))):
        if token.type == "heading_open":
            headings = under(headings, int(token.tag[1]), content.content)
        elif token.type == "table_open" and token.map:
            header, _, *rows = (_row(lines[number], starts[number]) for number in range(*token.map))
            columns = [text[start:end] for start, end in header.cells]
            yield from [Table([name for _, name in headings], header[:2], columns, rows)] if rows else []


def _row(line: str, start: int) -> Row:
    def bare(first: int, last: int, dressing: str) -> Span:
        piece = line[first:last]
        first += len(piece) - len(piece.lstrip(dressing))
        return start + first, start + first + len(piece.strip(dressing))

    edges = list(pairwise([-1, *(bar.start() for bar in _BAR.finditer(line)), len(line)]))
    cells = [bare(before + 1, after, f"{_DRESSING}\r") for before, after in edges]
    opened, closed = line.lstrip(" >").startswith("|"), line.rstrip().endswith("|")
    return Row(*bare(0, len(line), " \t\r"), cells[opened : len(cells) - closed])
