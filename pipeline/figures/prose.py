"""Figures in running text. A reader says whether a sentence is about the same thing, and arithmetic does the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from claimcourt.corpora.documents import Document
from claimcourt.corpora.tables import Row, Span
from claimcourt.pipeline.figures.assertions import Assertion
from claimcourt.pipeline.figures.cells import Cell, label
from claimcourt.pipeline.figures.paraphrase import Models
from claimcourt.pipeline.figures.periods import Period, periods
from claimcourt.pipeline.figures.quantities import Quantity, quantities
from claimcourt.pipeline.figures.sums import DoubtError, Sum, done, is_comparable
from claimcourt.pipeline.figures.surroundings import Surroundings
from claimcourt.pipeline.figures.units import PERCENT, POINTS
from claimcourt.retrievers.queries import uncovered_words
from claimcourt.retrievers.sentences import reading_text
from claimcourt.retrievers.vocabulary import NEGATION, names

_SURE = 0.9
_MOST_READ = 3


def repeats_figures(claim: str, text: str) -> bool:
    """Whether the text has each figure as the claim writes it, which a reader can check unaided."""
    stated = quantities(text)
    return all(any(_is_same(one, other) for other in stated) for one in quantities(claim))


def in_prose(claim: str, document: Document, spans: Sequence[Span], models: Models, any_figure: bool) -> list[Sum]:
    """The claim is read with the source's figure in place of its own. If that is borne out, the two are compared.

    Unless `any_figure` will do, only one is tried that is the claim's in other terms, or in the wrong ones.
    """
    text, claimed = reading_text(document, spans), quantities(claim)
    differing = [one for one in claimed if not repeats_figures(one.text, text)] or claimed
    years = {period.year for _, _, period in periods(claim)} - {period.year for _, _, period in periods(text)}
    if len(differing) != 1 or years or NEGATION.search(claim) or uncovered_words(" ".join(names(claim)), [text]):
        return []
    [own], found = differing, []
    for sums in _compared(own, document, spans):
        stated = sums[0].cells[0].quantity
        is_big = own.unit.scale or own.unit.currency
        if any_figure or is_big or all(one.holds for one in sums) or stated.number == own.number:
            found.append((sums, f"{claim[: own.start]}{stated.text}{claim[own.end :]}"))
    borne_out = [sums for sums, restated in found[:_MOST_READ] if models.entailments(restated, [text])[0] >= _SURE]
    return borne_out[0] if len(borne_out) == 1 else []


def _compared(claimed: Quantity, document: Document, spans: Sequence[Span]) -> Iterator[list[Sum]]:
    around = Surroundings(document, quoted=tuple(spans))
    for start, end in spans:
        for stated in (one for one in quantities(document.text[start:end]) if not one.hedge):
            place = start + stated.start, start + stated.end
            cell = Cell(around, Row(start, end, [place]), place, (), label(""), True, stated, Period())
            if {claimed.unit.measure, stated.unit.measure} == {PERCENT, POINTS} and claimed.number == stated.number:
                alike = Assertion("value", [], replace(claimed, unit=stated.unit))
                yield [replace(one, same_unit=False) for one in done(alike, [cell])]
            elif is_comparable(claimed, stated.unit) and (
                claimed.unit.currency or not stated.unit.measure or claimed.unit
            ):
                with suppress(DoubtError):
                    yield done(Assertion("value", [], claimed), [cell])


def _is_same(one: Quantity, other: Quantity) -> bool:
    return (one.number, one.upper, one.unit, one.hedge) == (other.number, other.upper, other.unit, other.hedge)
