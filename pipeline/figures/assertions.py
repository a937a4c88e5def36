"""What a claim says of figures, as sums that could be done. Each part of it has readings, the likeliest first."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from claimcourt.corpora.tables import Span
from claimcourt.pipeline.figures.cells import as_date
from claimcourt.pipeline.figures.outline import Outline
from claimcourt.pipeline.figures.periods import Period, periods
from claimcourt.pipeline.figures.phrases import Phrase
from claimcourt.pipeline.figures.quantities import Quantity, quantities
from claimcourt.pipeline.figures.units import PERCENT, TIMES
from claimcourt.pipeline.figures.vocabulary import COMPARATIVES, DOWN, LOSS, OUTDOES, SUPERLATIVES, UP
from claimcourt.retrievers.vocabulary import NEGATION

_MOVE = re.compile(
    rf"(?<!made )(?<!make )(?<!makes )(?<!making )(?<!add )(?<!adds )(?<!ended )"
    rf"\b(?:(?P<up>{UP})|{DOWN}|lost(?= ¤+ \w+s\b))\b"
    r"(?!-|(?<=down) to|(?<=up) to)",
    re.I,
)
_MAY_BE_LEVEL = ("lost", "gained", "added", "raised", "lifted")
_COMPARATIVE = re.compile(
    rf"(?<!year )(?<!month )(?<!quarter )\b(?:{'|'.join(COMPARATIVES)}|{OUTDOES})\b(?! tax| interest| zero| §)",
    re.I,
)
_SUPERLATIVE = re.compile(rf"\b(?:{'|'.join(SUPERLATIVES)})\b(?!-)", re.I)
_PIVOT = re.compile(
    rf"\b(?:than|compared (?:with|to)|versus|ahead of|clear of|behind|above|below|before|after|{OUTDOES})\b"
    r"(?! tax| zero)",
    re.I,
)
_UNRIVALLED = re.compile(r"^(?:No|None)\b.* than |\bthan (?:in |at |on )?(?:any|all|every)\b")
_LEVEL = re.compile(r"\b(?:to|from|at|with|against|versus|as (?:low|high|much|many|little|few) as) $")
_SUMMED = re.compile(
    r"\b(?:combined|together|total\w*|in all|altogether|between them|across|cumulative|sum|adds? up|over)\b", re.I
)
_AVERAGED = re.compile(r"\b(?:averag\w+|mean)\b", re.I)
_LIST = re.compile(r",(?: and)? | and | plus ")
_EACH = re.compile(r"\b(?:in )?(?:each|every|both)\b")
_ENDS = {
    "low": re.compile(r"\b(?:start\w*|begin\w*|from|minimum|down to|at least|as (?:little|low) as)\b"),
    "high": re.compile(r"\b(?:up to|reach\w*|maximum|max|tops? out|capped|at most|as (?:much|high) as)\b"),
}
# Left over once the quantities and dates are out, each of these asks for more than one plain sum.
_BEYOND = re.compile(
    r"\b(?:because|due to|thanks to|driven by|despite|fail(?:s|ed) to|(?:second|third|fourth|next)[ -]\w+st"
    r"|(?:thir|for|fif|six|seven|eigh|nine)ty|dozens?|hundreds?|thousands?|[mb]illions?|\w+fold|compound\w*|annuali[sz]ed"
    rf"|(?:over|in) the (?:\w+ )?¤* ?years|(?:before|after|until|spring|summer|autumn|winter)(?: of)?(?= §)"
    rf"|(?:{UP}|{DOWN}) (?:\w+ )?(?:faster|slower|more (?!than)\w+)|growth (?:rate )?(?:was|is) \w+er"
    rf"|(?:{UP}|{DOWN}) (?:by )?¤+ (?:a year|per year|annually|per annum))\b"
    r"|¤ (?:a|per|each|every) (?:month|week|day|quarter)\b|¤ in (?:both|each)\b"
)
_TEMPORAL = re.compile(r"\b(?:before|after|(?:earli|lat|old|new)(?:er|est))\b")
_MOST_QUANTITIES = 6


@dataclass(frozen=True)
class Assertion:
    """`operation` is one of the ruling's, on the cells that the `operands` name. With no `quantity`, it is positive."""

    operation: str
    operands: Sequence[Phrase]
    quantity: Quantity | None = None
    sign: int = 1
    of_loss: bool = False
    optional: bool = False  # it is checked only if the cells are there
    by_period: bool = False  # what is summed or ranked
    end: str | None = None  # "low" or "high", should the cell be a range
    of_dates: bool = False  # what is compared
    of_change: bool = False  # the cell must state a change itself

    def respelt(self, aliases: Mapping[str, str]) -> Assertion:
        return replace(self, operands=[one.respelt(aliases) for one in self.operands])


def has_figures(claim: str) -> bool:
    return needs_arithmetic(claim) or bool(periods(claim))


def needs_arithmetic(claim: str) -> bool:
    compares = (_COMPARATIVE.search(claim) and _PIVOT.search(claim)) or _SUPERLATIVE.search(claim)
    return bool(quantities(claim) or compares or _MOVE.search(claim))


def assertions(claim: str) -> list[list[Assertion]]:
    """Every part must hold. None are given for a claim that is beyond this."""
    outline = Outline(claim, quantities(claim, ranges=not (_MOVE.search(claim) or " went from " in claim)))
    text, stated = outline.text, outline.quantities
    if (NEGATION.search(text) or text.startswith("None")) and (stated or not _UNRIVALLED.match(text)):
        return []
    if _BEYOND.search(text):
        return []
    in_a_row = len(stated) == 2 and text[stated[0].end : stated[1].start] == " and " and not _MOVE.search(text)
    if in_a_row and (paired := list(_respectively(outline))):
        return paired
    if not stated:
        return [[replace(one, of_dates=bool(_TEMPORAL.search(text)))] for one in _without_quantity(outline)]
    spans = outline.segments() if len(stated) <= _MOST_QUANTITIES else []
    parts = [list(_with_quantity(outline, span, one)) for span, one in zip(spans, stated, strict=False)]
    move = _MOVE.search(text) if " as ¤" not in text else None
    if parts and move and all(part[0].operation == "value" for part in parts):
        parts.append([replace(_change(outline, spans[0], None, move), optional=True)])
    if parts and _SUPERLATIVE.search(text):
        parts.append([replace(_ranking(outline), optional=True)])
    return parts


def _respectively(outline: Outline) -> Iterator[list[Assertion]]:
    """Two figures in a row, for two periods or for two things that were named before them."""
    dated, head = outline.periods(outline.whole), outline.quantities[0].start
    joint = outline.text.rfind(" and ", 0, head)
    if len(dated) == 2:
        phrases = [outline.phrase(outline.whole, one) for one in dated]
    else:
        sides = [(0, joint), (joint, len(outline.text))] if joint > 0 else []
        phrases = [outline.phrase(side, outline.period(outline.whole)) for side in sides]
    for one, quantity in zip(phrases, outline.quantities, strict=False):
        yield [Assertion("value", [one], quantity, of_loss=_is_of_loss(outline, outline.whole))]


def _with_quantity(outline: Outline, span: Span, quantity: Quantity) -> Iterator[Assertion]:
    text = outline.text
    before, move = text[span[0] : quantity.start], _MOVE.search(text, *span)
    is_level = _LEVEL.search(before) or (move and quantity.text.startswith(("above", "below")))
    comparative, pivot = _COMPARATIVE.search(text, *span), _PIVOT.search(text, *span)
    if quantity.unit.measure == TIMES:
        yield _ratio(outline, span, quantity)
    elif not is_level and comparative and pivot:
        yield _compared(outline, span, pivot.span(), quantity, _direction(comparative[0]))
    elif not is_level and move:
        yield _change(outline, span, quantity, move)
        signed = replace(quantity, number=abs(quantity.number) * (1 if move["up"] else -1))
        stated = outline.phrase(span, outline.period(span)).also("change growth")
        yield Assertion("value", [stated], signed, of_change=True)
        yield from _levels(outline, span, quantity) if move[0].lower() in _MAY_BE_LEVEL else ()
    elif gap := re.compile(r"\b(?:gap|difference) .*?\b(and)\b").search(text, *span):
        yield replace(_compared(outline, span, gap.span(1), quantity, 1), operation="gap")
    else:
        yield from _levels(outline, span, quantity)


def _levels(outline: Outline, span: Span, quantity: Quantity) -> Iterator[Assertion]:
    text, dated = outline.text[slice(*span)], outline.periods(span)
    is_earlier = bool(re.match(r"\W*(?:up |down )?from |.*\bfrom ¤", text)) and len(outline.quantities) > 1
    whole = outline.phrase(span, outline.period(span, is_earlier))
    if span[0] and not dated and not whole.own and re.match(r"\W*(?:compared|against|versus)", text):
        whole = replace(whole, period=whole.period and outline.before(whole.period))
    end = next((name for name, cue in _ENDS.items() if cue.search(outline.claim, span[0], quantity.end)), None)
    level = Assertion("value", [whole], quantity, of_loss=_is_of_loss(outline, span), end=end)
    if len(dated) < 2 or is_earlier or _MOVE.search(outline.text):
        yield level
    if quantity.unit.measure == PERCENT:
        if of := re.compile(r" of\b").search(outline.text, quantity.end, span[1]):
            sides = (span[0], quantity.start), (of.end(), span[1])
            yield Assertion("share", [outline.phrase(side, whole.period).also("total") for side in sides], quantity)
        if " share" in text or (of and outline.phrase((span[0], quantity.start), None).own):
            yield Assertion("share", [whole.without("share")], quantity)
    summed = replace(level, operation="mean" if _AVERAGED.search(text) else "sum", operands=[whole.without("average")])
    if len(dated) > 1:
        yield replace(summed, operands=[replace(summed.operands[0], period=one) for one in outline.spanned(span)])
        return
    edges = [span[0], *(edge for joint in _LIST.finditer(outline.text, *span) for edge in joint.span()), span[1]]
    items = [
        outline.phrase(item, whole.period).without("average") for item in zip(edges[::2], edges[1::2], strict=True)
    ]
    if len(items := [item for item in items if item.own]) > 1:
        yield replace(summed, operands=items)
    if summed.operation == "mean" or _SUMMED.search(text):
        yield summed
    if whole.period and not quantity.unit.is_relative:  # such as a year, from its quarters
        yield replace(summed, by_period=True)


def _without_quantity(outline: Outline) -> Iterator[Assertion]:
    text, whole, dated = outline.text, outline.whole, outline.periods(outline.whole)
    comparative, pivot = _COMPARATIVE.search(text), _PIVOT.search(text)
    if _SUPERLATIVE.search(text) or (comparative and _UNRIVALLED.search(text)):
        yield _ranking(outline)
    elif comparative and pivot:
        yield _compared(outline, whole, pivot.span(), None, _direction(comparative[0]))
    elif (move := _MOVE.search(text)) and _EACH.search(text):
        listed = outline.spanned(whole)
        steps = pairwise(listed) if listed != dated or " from " in text else ((one.previous(), one) for one in listed)
        change = _change(outline, whole, None, move)
        for step in steps:
            yield replace(change, operands=[replace(change.operands[0], period=one) for one in reversed(step)])
    elif move:
        yield _change(outline, whole, None, move)
    elif len(dated) == 1 and dated[0].year:
        if re.search(r"\ban? (?:\w+ )?(?:profit|loss)\b|\b(?:profitable|loss-making|in the (?:red|black))\b", text):
            yield Assertion("value", [outline.phrase(whole, dated[0])], of_loss=_is_of_loss(outline, whole))
        elif not re.search(r"\b(?:before|after|since|until|by) §", text):
            start, end = text.index("§"), text.rindex("§") + 1
            yield Assertion("value", [outline.phrase(whole, None)], as_date(outline.claim[start:end], dated[0]))


def _ranking(outline: Outline) -> Assertion:
    most = _SUPERLATIVE.search(outline.text) or _COMPARATIVE.search(outline.text)
    after = outline.text[most.end() :] if most else ""
    timed = re.match(r" (?:in|during) §| (?:\w+ )?(?:year|quarter|month)\b", after) or re.search(
        r"\b(?:any|every) (?:other )?(?:year|quarter|month)", after
    )
    sign = (SUPERLATIVES | COMPARATIVES).get(most[0].lower(), 1) if most else 1
    ranked = outline.phrase(outline.whole, outline.period(outline.whole)).without("other no none")
    return Assertion("lead" if sign > 0 else "lag", [ranked], by_period=bool(timed))


def _change(outline: Outline, span: Span, quantity: Quantity | None, move: re.Match[str] | None) -> Assertion:
    dated = outline.periods(span) if len(outline.periods(span)) > 1 else outline.periods(outline.whole)
    dated = sorted(set(dated), key=lambda one: one.order)
    if len(dated) == 1 and re.search(r"\b(?:since|from) §", outline.text):
        dated = []  # until when, it doesn't say
    ends: list[Period | None] = (
        [dated[-1], dated[0] if dated[1:] else outline.before(dated[0])] if dated else [None] * 2
    )
    sign = -1 if move and not move["up"] else 1
    of_loss = _is_of_loss(outline, span) and not (move and move[0] == "lost")
    return Assertion(_difference(quantity), [outline.phrase(span, one) for one in ends], quantity, sign, of_loss)


def _compared(outline: Outline, span: Span, pivot: Span, quantity: Quantity | None, sign: int) -> Assertion:
    left, right = (span[0], pivot[0]), (pivot[1], span[1])
    first = next(iter(outline.periods(left) or outline.periods(outline.whole)), None)
    second = next(iter(outline.periods(right)), outline.before(first) if first and outline.looks_back(right) else first)
    operands = [outline.phrase(left, first), outline.phrase(right, second)]
    return Assertion(_difference(quantity), operands, quantity, sign, _is_of_loss(outline, span))


def _ratio(outline: Outline, span: Span, quantity: Quantity) -> Assertion:
    if quantity.text.endswith(("ed", "fold")):
        return replace(_change(outline, span, quantity, None), operation="ratio")
    pivot = re.compile(r"(?<=\w) (?:as|than|that of|of) ").search(outline.text, quantity.end, span[1])
    return replace(
        _compared(outline, span, pivot.span() if pivot else (quantity.end,) * 2, quantity, 1), operation="ratio"
    )


def _is_of_loss(outline: Outline, span: Span) -> bool:
    return bool(LOSS.search(outline.text, *(span if outline.phrase(span, None).own else outline.whole)))


def _direction(comparative: str) -> int:
    return COMPARATIVES.get(comparative.lower(), 1)


def _difference(quantity: Quantity | None) -> str:
    return "growth" if quantity and quantity.unit.measure == PERCENT else "difference"
