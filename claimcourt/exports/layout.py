"""A text laid out to be read: paragraphs without their wraps or Markdown, with some stretches marked."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from claimcourt.corpora.places import Place
from claimcourt.corpora.splitting import Span
from claimcourt.provenance.reasons import readable

_EDGE = "\ue000"  # keeps a mark's place while the markup around it is taken out
_LINE = re.compile(r"[^\n]*\S[^\n]*")
_OPENS_A_BLOCK = re.compile(r"\s*(?:\||#{1,6} |[-*+•] |\(?\w{1,3}[.)] |\d+(?:\.\d+)+ |\[\^?\w+\]:)")
_BULLET = re.compile(r"^(\s*)[-*+](?= )")
_ROW = re.compile(r"\s*\|.*\|\s*")
_CELL = re.compile(r"(?<=\|)[^|\n]*(?=\|)")
_RULE = re.compile(r"[\s|:=-]*")
_WRAPPED = range(45, 160)  # the length of a line that may have been broken only to fit


class Mark(NamedTuple):
    """Where marks overlap, the later one shows."""

    start: int
    end: int
    strength: str
    note: int = 0


@dataclass(frozen=True)
class Piece:
    text: str
    strength: str = ""
    opens: bool = False  # whether the page should open here
    note: int = 0


@dataclass(frozen=True)
class Block:
    """Any but a table has one row of one cell. A `turning` names the page, slide or sheet that begins."""

    kind: str
    start: int
    rows: list[list[list[Piece]]]

    @property
    def opens(self) -> bool:
        return any(piece.opens for row in self.rows for cell in row for piece in cell)


def laid_out(text: str, places: Sequence[Place], marks: Sequence[Mark], opening: int = -1) -> Iterator[Block]:
    text, turnings = text.replace(_EDGE, "\ufffd"), dict(_turnings(places))
    headings, starts = {place.heading for place in places}, sorted(turnings)
    edges = sorted({at for mark in marks for at in mark[:2]})
    waiting = [opening] if opening >= 0 else []

    def pieces(start: int, end: int) -> list[Piece]:
        cuts = [start, *edges[bisect_right(edges, start) : bisect_left(edges, end)], end]
        whole = _EDGE.join(text[a:b] for a, b in pairwise(cuts))
        shown, found = readable(_BULLET.sub(r"\1•", whole)).split(_EDGE), []
        # A link's address may have had a mark's edge in it.
        for (a, b), words in zip(
            pairwise(cuts), shown if len(shown) == len(cuts) - 1 else whole.split(_EDGE), strict=True
        ):
            mark = next((one for one in reversed(marks) if one.start <= a and b <= one.end), Mark(a, b, ""))
            if opens := bool(waiting and mark.strength and words and b > waiting[0]):
                waiting.clear()
            found += [Piece(words, mark.strength, opens, mark.note)] if words else []
        return found

    for is_table, run in groupby(_blocks(text, starts), key=lambda one: bool(_ROW.fullmatch(text, *one))):
        spans = list(run)
        for group in [spans] if is_table else [[one] for one in spans]:
            start, end = group[0][0], group[-1][1]
            while starts and starts[0] < end:
                yield Block("turning", start, [[[Piece(turnings[starts.pop(0)])]]])
            if is_table:
                lines = (one for one in group if not _RULE.fullmatch(text, *one))
                yield Block(
                    "table", start, [[pieces(*cell.span()) for cell in _CELL.finditer(text, *one)] for one in lines]
                )
            elif not _RULE.fullmatch(text, start, end):
                is_heading = re.match(r"#{1,6} ", text[start:end]) or text[start:end] in headings
                yield Block("heading" if is_heading else "text", start, [[pieces(start, end)]])


def _turnings(places: Sequence[Place]) -> Iterator[tuple[int, str]]:
    for before, place in pairwise([Place(), *places]):
        for name in ("page", "slide", "sheet"):
            if (value := getattr(place, name)) and value != getattr(before, name):
                yield place.start, f"{name.capitalize()} {value}"


def _blocks(text: str, turnings: Sequence[int]) -> list[Span]:
    blocks: list[Span] = []
    earlier = ""
    for line in _LINE.finditer(text):
        runs_on = len(earlier) in _WRAPPED or line[0].lstrip()[0].islower()
        is_open = blocks and line.start() == blocks[-1][1] + 1 and not earlier.lstrip().startswith(("#", "|"))
        start = blocks.pop()[0] if is_open and runs_on and not _OPENS_A_BLOCK.match(line[0]) else line.start()
        inside = turnings[bisect_right(turnings, line.start()) : bisect_left(turnings, line.end())]
        blocks += pairwise([start, *inside, line.end()])
        earlier = line[0]
    return blocks
