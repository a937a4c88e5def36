"""The figures of running text as cells, so that a sum can take them as it takes a table's."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterator
from functools import lru_cache

from claimcourt.corpora.documents import Document
from claimcourt.corpora.splitting import sentence_spans
from claimcourt.corpora.tables import Row, Span
from claimcourt.pipeline.figures.cells import Cell, label
from claimcourt.pipeline.figures.parts import parts_of
from claimcourt.pipeline.figures.periods import Period, without_periods
from claimcourt.pipeline.figures.surroundings import Surroundings
from claimcourt.pipeline.figures.vocabulary import LIGHT, words

_MOST_SENTENCES = 6
_LONGEST_NAME = 180
_LEAD_IN = 400  # characters
_MARKS = re.compile(r"[¤§]+")


def cells_in_prose(document: Document, claim: str) -> list[Cell]:
    """Of the sentences that have the most of the claim's words."""
    wanted = words(without_periods(claim)) - LIGHT
    scored = ((len(own & wanted), span) for span, own in _with_digits(document))
    best = heapq.nlargest(_MOST_SENTENCES, (one for one in scored if one[0]), key=lambda one: one[0])
    return [cell for _, span in best for cell in sentence_cells(document, span)]


@lru_cache(maxsize=32)
def _with_digits(document: Document) -> list[tuple[Span, frozenset[str]]]:
    text, edges = (
        document.text,
        [0, *(edge for table in document.all_tables for edge in table.span), len(document.text)],
    )
    return [
        (span, words(text[slice(*span)]))
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        for span in sentence_spans(text, start, end)
        if re.search(r"\d", text[slice(*span)])
    ]


@lru_cache(maxsize=2000)
def sentence_cells(document: Document, span: Span) -> list[Cell]:
    """A figure's row is its own clause, and its group the words that open the sentence."""
    return list(_cells(document, span))


def _cells(document: Document, span: Span) -> Iterator[Cell]:
    start, end = span
    parts = parts_of(document.text[start:end].replace("\n", " "))
    title, before = words(without_periods(document.title)), document.text[max(start - _LEAD_IN, 0) : start]
    around = Surroundings(document, quoted=(span,), title=title, subject=title, nearby=words(before), is_prose=True)
    for part in parts:
        if part.quantity in part.outline.quantities and part.quantity and part.quantity.hedge in (None, "about"):
            place = start + part.quantity.start, start + part.quantity.end
            opening = "" if part is parts[0] or part.others else _name(parts[0].text)
            keys = label(opening), label(_name(part.text))
            period = part.periods[0] if part.periods else Period()
            yield Cell(around, Row(start, end, [place]), place, keys, label(""), True, part.quantity, period)


def _name(text: str) -> str:
    return " ".join(_MARKS.sub("…", text).split()).strip(" ,;.")[-_LONGEST_NAME:]
