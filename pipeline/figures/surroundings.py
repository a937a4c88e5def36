"""What a document says of one of its tables: title, headings, caption and notes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from claimcourt.corpora.documents import Document
from claimcourt.corpora.tables import Span, Table
from claimcourt.pipeline.figures.periods import Period, periods, without_periods
from claimcourt.pipeline.figures.quantities import quantities
from claimcourt.pipeline.figures.units import CURRENCY_SIGN, Unit, stated_unit, unit_of
from claimcourt.pipeline.figures.vocabulary import words

_PARAGRAPH = re.compile(r"#[^\n]*|\S(?:[^\n]|\n(?![ \t]*[\n#]))*(?<=\S)")
_UNIT_NOTE = re.compile(
    r"(?:\b(?P<general>all )?\b(?:amounts|figures|values|numbers|tables?|dollars)\b[^.\n]{0,60}?\bin"
    r"|^\W{0,4}(?:in|units?:)|\((?:\S+ )?in) [^.\n;)]{1,60}",
    re.I | re.M,
)
_SCALE_NOTE = re.compile(r"\bin (?:\S+ )?(?:thousands|millions|billions)\b(?: of \w+)?", re.I)
_LONGEST_CAPTION = 160
_MOST_CAPTIONS = 3
_NEAR, _OPENING, _FAR = 1200, 600, 25_000  # characters


@dataclass(frozen=True)
class Surroundings:
    """`subject` has the words of the title, headings and caption, and `nearby` those of the prose around."""

    document: Document
    caption: str = ""
    quoted: tuple[Span, ...] = ()  # the header, the caption, and any other statement of the unit
    title: frozenset[str] = frozenset()
    subject: frozenset[str] = frozenset()
    nearby: frozenset[str] = frozenset()
    introduction: frozenset[str] = frozenset()  # those of the sentence that leads into the table
    unit: Unit = field(default_factory=Unit)
    period: Period = field(default_factory=Period)
    partial: bool = False  # only some of the rows were read
    usual_scale: tuple[Span, int] | None = None  # what the document says of its other tables, and where
    currency: str | None = None  # the only one that the document has
    is_prose: bool = False


def surroundings(document: Document, table: Table) -> Surroundings:
    text, (start, end) = document.text, table.span
    spans = [one.span for one in document.all_tables]
    previous = max((last for _, last in spans if last <= start), default=0)
    following = min((first for first, _ in spans if first >= end), default=None)
    before = [one.span() for one in _PARAGRAPH.finditer(text, max(previous, start - _NEAR), start)]
    after = [one.span() for one in _PARAGRAPH.finditer(text, end, min(following or len(text), end + _OPENING))]
    after = after[:1] if after[1:] or following is None else []  # one paragraph alone is the next table's caption
    captions = list(_captions(text, before, table.headings))
    notes = [one.span() for span in after for one in _UNIT_NOTE.finditer(text, *span)]
    earlier = _UNIT_NOTE.finditer(text, max(start - _FAR, 0), start)
    notes += reversed([one.span() for one in earlier if one.start() >= previous or one["general"]])
    units = [(span, unit) for span in (*captions, *notes) if (unit := _unit(text[slice(*span)]))][:1]
    naming = [*(text[first:last] for first, last in captions), *reversed(table.headings), document.title]
    prose = [*(text[first:last] for first, last in (*reversed(before), *after)), text[: min(_OPENING, spans[0][0])]]
    return Surroundings(
        document,
        naming[0].lstrip("# ").strip("*_") if captions else "",
        tuple(dict.fromkeys(filter(None, (table.header, *captions[:1], *(span for span, _ in units))))),
        words(without_periods(document.title)),
        words(without_periods(" . ".join(naming))),
        words(" . ".join(prose)),
        words(without_periods(prose[0].rpartition(". ")[2])) if before else frozenset(),
        units[0][1] if units else next(filter(None, map(_unit, naming)), Unit()),
        _one_year([*naming, *prose[: bool(before)], prose[-1]]),
        usual_scale=_usual_scale(document, start),
        currency=_only_currency(document),
    )


def _usual_scale(document: Document, place: int) -> tuple[Span, int] | None:
    """The one that the document states most often, with the statement nearest to that place."""
    notes = _scale_notes(document)
    usual = Counter(scale for _, scale in notes).most_common(1)
    return min((one for one in notes if one[1] == usual[0][0]), key=lambda one: abs(one[0][0] - place), default=None)


@lru_cache(maxsize=32)
def _only_currency(document: Document) -> str | None:
    found = {unit_of(None, sign, None).currency for sign in re.findall(rf"({CURRENCY_SIGN})[ |]*\d", document.text)}
    return found.pop() if len(found) == 1 else None


@lru_cache(maxsize=32)
def _scale_notes(document: Document) -> list[tuple[Span, int]]:
    return [(one.span(), scale) for one in _SCALE_NOTE.finditer(document.text) if (scale := _unit(one[0]).scale)]


def _captions(text: str, before: Sequence[Span], headings: Sequence[str]) -> Iterator[Span]:
    """Short paragraphs with no figures of their own, back to the heading, the nearest first."""
    for start, end in reversed(before[-_MOST_CAPTIONS:]):
        if end - start <= _LONGEST_CAPTION and not quantities(re.sub(r"^\W*Table \w+|\b000s?", "", text[start:end])):
            yield start, end
        if text[start:end].lstrip("# ") in headings:
            return


def _unit(text: str) -> Unit:
    """An exception, as in "in millions, except per share", is for the rows to state."""
    return stated_unit(re.split(r"\b(?:except|unless)\b", text)[0])[0]


def _one_year(texts: list[str]) -> Period:
    """From the nearest that has any, unless it has several."""
    for text in texts:
        if found := [period for _, _, period in periods(text) if period.year]:
            period = found[0] if len({one.year for one in found}) == 1 else Period()
            return Period(period.year, split=period.split) if period.day or re.search(r"\byear\b", text) else period
    return Period()
