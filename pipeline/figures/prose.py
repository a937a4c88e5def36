"""Figures in running text. A reader says whether a sentence is about the same thing, and arithmetic does the rest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from claimcourt.corpora.documents import Document
from claimcourt.corpora.tables import Row, Span
from claimcourt.pipeline.figures.cells import Cell, label
from claimcourt.pipeline.figures.parts import Part, parts_of
from claimcourt.pipeline.figures.periods import Period, periods
from claimcourt.pipeline.figures.quantities import Quantity, quantities
from claimcourt.pipeline.figures.reckoning import Answer, Models
from claimcourt.pipeline.figures.sums import Assertion, DoubtError, Sum, done, is_comparable
from claimcourt.pipeline.figures.surroundings import Surroundings
from claimcourt.pipeline.figures.units import PERCENT, POINTS
from claimcourt.pipeline.figures.vocabulary import LIGHT, words
from claimcourt.provenance.verdicts import REFUTED, SUPPORTED
from claimcourt.retrievers.queries import uncovered_words
from claimcourt.retrievers.sentences import reading_text
from claimcourt.retrievers.vocabulary import NEGATION, names

_SURE = 0.9
_MOST_SURE = 0.95  # the reader is surer than it has reason to be
_MOST_READ = 3


def repeats_figures(claim: str, text: str) -> bool:
    """Whether the text has each figure as the claim writes it, which a reader can check unaided."""
    stated = quantities(text)
    return all(any(_is_same(one, other) for other in stated) for one in quantities(claim))


def in_prose(
    claim: str, document: Document, spans: Sequence[Span], models: Models, is_repeated: bool, any_figure: bool
) -> Answer | None:
    """The claim is read with the source's figure in place of its own. If that is borne out, the two are compared.

    If the claim's figures are `is_repeated` in a source, they are only checked against their places in a list. Unless
    `any_figure` will do, only one is tried that is the claim's in other terms, or in the wrong ones.
    """
    text = reading_text(document, spans)
    years = {period.year for _, _, period in periods(claim)} - {period.year for _, _, period in periods(text)}
    if years or NEGATION.search(claim) or uncovered_words(" ".join(names(claim)), [text]):
        return None
    if is_repeated:
        return _out_of_turn(claim, document, spans, text, models)
    claimed = quantities(claim)
    if len(differing := [one for one in claimed if not repeats_figures(one.text, text)] or claimed) != 1:
        return None
    [own], found = differing, []
    for sums in _compared(own, document, spans):
        stated = sums[0].cells[0].quantity
        is_big = own.unit.scale or own.unit.currency
        if any_figure or is_big or all(one.holds for one in sums) or stated.number == own.number:
            found.append((sums, f"{claim[: own.start]}{stated.text}{claim[own.end :]}"))
    found.sort(key=lambda pair: not all(one.holds for one in pair[0]))
    read = [_answer(sums, models.entailments(restated, [text])[0]) for sums, restated in found[:_MOST_READ]]
    borne_out = [one for one in read if one.confidence >= _SURE]
    return borne_out[0] if len({one.side for one in borne_out}) == 1 else None


def _answer(sums: Sequence[Sum], entailment: float) -> Answer:
    return Answer(SUPPORTED if all(one.holds for one in sums) else REFUTED, min(entailment, _MOST_SURE), sums)


def _out_of_turn(claim: str, document: Document, spans: Sequence[Span], text: str, models: Models) -> Answer | None:
    """Given "A and B rose 5% and 9%, respectively", a reader lets B have risen 5%."""
    restated, wrong = claim, list[Sum]()
    for part in reversed(parts_of(claim)):
        for span in spans if (own := part.quantity) else ():
            listed = [one for one in parts_of(document.text[slice(*span)]) if one.others and one.quantity]
            meant = [one.quantity for one in listed if _is_item(part, one)]
            if own and len(meant) == 1 and any(one.quantity and one.quantity.value == own.value for one in listed):
                stated = meant[0]
                compared = (sums for sums in _compared(own, document, [span]) if sums[0].cells[0].quantity == stated)
                if stated and (failing := [one for one in next(compared, []) if not one.holds]):
                    restated, wrong = f"{restated[: own.start]}{stated.text}{restated[own.end :]}", [*failing, *wrong]
                    break
    answer = _answer(wrong, models.entailments(restated, [text])[0]) if wrong else None
    return answer if answer and answer.confidence >= _SURE else None


def _is_item(claimed: Part, stated: Part) -> bool:
    """Whether the claim's part names this item of the source's list, and none of the others."""
    outline, own = stated.outline, stated.spans[0]
    if dated := outline.periods(own) if not outline.text[slice(*own)].strip("§") else []:
        return len(claimed.periods) == 1 and claimed.periods[0].means(dated[0])
    first, last = min([own, *stated.others]), max([own, *stated.others])
    shared = words(outline.text[slice(*first)]) & words(outline.text[slice(*last)])

    def head(span: Span) -> frozenset[str]:
        """An item's own word next to the joint of the list. Its other words may be those of all the items."""
        found = [stems for word in outline.text[slice(*span)].split() if (stems := words(word) - LIGHT - shared)]
        return frozenset[str]().union(*(found[-1:] if span == first else found[:1] if span == last else found))

    return bool(head(own) & claimed.own) and not any(head(other) & claimed.own for other in stated.others)


def _compared(claimed: Quantity, document: Document, spans: Sequence[Span]) -> Iterator[list[Sum]]:
    around = Surroundings(document, quoted=tuple(spans), is_prose=True)
    for start, end in spans:
        for stated in (one for one in quantities(document.text[start:end]) if not one.hedge):
            place = start + stated.start, start + stated.end
            cell = Cell(around, Row(start, end, [place]), place, (), label(""), True, stated, Period())
            if {claimed.unit.measure, stated.unit.measure} == {PERCENT, POINTS} and claimed.number == stated.number:
                alike = Assertion("value", replace(claimed, unit=stated.unit))
                yield [replace(one, same_unit=False) for one in done(alike, [cell])]
            elif is_comparable(claimed, stated.unit) and (
                claimed.unit.currency or not stated.unit.measure or claimed.unit
            ):
                with suppress(DoubtError):
                    yield done(Assertion("value", claimed), [cell])


def _is_same(one: Quantity, other: Quantity) -> bool:
    return (one.number, one.upper, one.unit, one.hedge) == (other.number, other.upper, other.unit, other.hedge)
