"""The figures, dates, names and quotations of a claim that a passage doesn't visibly account for.

Each comes with rivals: what the passage has in its place, and a decoy that nothing has. Whether the passage accounts
for the detail in other words is then for a reader to find, by reading the claim with a rival in it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from claimcourt.corpora.lexical import terms
from claimcourt.corpora.splitting import Span, sentence_spans
from claimcourt.pipeline.court.boxes import unticked_item
from claimcourt.pipeline.figures.quantities import Quantity, quantities
from claimcourt.provenance.rulings.current import is_within
from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.vocabulary import names, with_negation_toggled

_NUMERAL = re.compile(r"(?<![A-Za-z\d.,])(?<![A-Za-z]-)\d{1,18}(?:,\d{3})*(?:\.\d{1,12})?(?!\d)")
_MINUS = re.compile(r"(?<![^\s(=:])(?<!\d )[-−]")
_DOWNWARD = re.compile(
    r"[-−–] ?\W?\d|\b(?:minus|negative|below|under|down|less|fewer|lower\b|f[ae]ll"
    r"|drop|los[est]|de[cf]|reduc|shr[aiu]nk|cut)",
    re.I,
)
_QUOTATION = re.compile(r'["“]([^"“”]+)["”]')
_UNCASED = re.compile("[\u0590-\u1dff\u2e80-\uffff]")  # scripts in which no capital marks a name
_ABBREVIATION = re.compile(r"\b[A-Z]{2,4}\b")
_JOINT = re.compile(r"[,;:]\s|\s(?:and|but)\s")
_LONGEST_NEGATED = 20  # words
_SHORTEST_NAME = 3  # letters; shorter ones are mostly units, such as F or PM
_REPORTING = re.compile(r"\b(?:said|says|told|wrote|stated|added|argued|warned|[Aa]ccording to)\b")
_OPENING_SPEAKER = re.compile(rf"(\w+) (?={_REPORTING.pattern})")
_REPORTED_SHARE = 0.5  # of the reported words, for a sentence to be the one that has them
_MOST_RIVALS = 2
_FEWEST_QUOTED = 4  # words; fewer in quotation marks are a term or a title
_QUOTED_SHARE = 0.6  # of a quotation's words, below which it is not even a loose one
_STEM = 4  # letters that a name shares with its other forms, as China does with Chinese
_NEARBY = 60  # characters on each side of a detail, by whose words a rival is matched to it
_DECOY_NAME = ("Marlow", "Denning")


@dataclass(frozen=True)
class Rival:
    """`statement` is the claim with `words` in place of the detail. A decoy's are not `in_source`."""

    words: str
    statement: str
    in_source: bool


@dataclass(frozen=True)
class Detail:
    """One with no `rivals` needs no test."""

    ground: str
    words: str
    rivals: Sequence[Rival] = ()


def open_details(claim: str, passage: str, whole: str) -> Iterator[Detail]:
    """`passage` is what a reader was shown. A name or a quotation may stand anywhere in the `whole` of its sources."""
    if item := unticked_item(claim, passage):
        yield Detail("unticked", item)
    yield from _quotations(claim, passage, whole)
    yield from _speaker(claim, passage)
    yield from _signs(claim, passage)
    yield from _figures(claim, passage)
    yield from _names(claim, passage, whole)
    # In a longer claim, a reader that overlooks one "not" says little about the rest.
    if (
        len(claim.split()) <= _LONGEST_NEGATED
        and not _JOINT.search(claim)
        and (opposite := with_negation_toggled(claim))
    ):
        yield Detail("opposite", "", [Rival("", opposite, in_source=False)])


def _quotations(claim: str, passage: str, whole: str) -> Iterator[Detail]:
    for quoted in _QUOTATION.finditer(claim):
        if len(quoted[1].split()) < _FEWEST_QUOTED:
            continue
        if coverage(quoted[1], passage) < _QUOTED_SHARE and quoted[1].strip(",.").casefold() not in whole.casefold():
            yield Detail("quotation", quoted[1].strip(",."))


def _speaker(claim: str, passage: str) -> Iterator[Detail]:
    """Where the sentence that has the reported words names someone else, and not the first whom the claim names."""
    own = _people(claim)
    if not own or not (_REPORTING.search(claim) or _QUOTATION.search(claim)):
        return
    start, end = span = own[0]
    quoted = [one for one in _QUOTATION.findall(claim) if len(one.split()) >= _FEWEST_QUOTED]
    reported = " ".join(quoted) or f"{claim[:start]} {claim[end:]}"
    first, last = max(sentence_spans(passage), key=lambda one: coverage(reported, passage[slice(*one)]), default=(0, 0))
    sentence = passage[first:last]
    if coverage(reported, sentence) < _REPORTED_SHARE or coverage(claim[start:end].split()[-1], sentence):
        return
    named = (passage[a:b] for a, b in _people(passage) if first <= a < last)
    if others := [name for name in named if not coverage(name.split()[-1], claim)][:_MOST_RIVALS]:
        yield _detail("speaker", claim, span, others)


def _people(text: str) -> list[Span]:
    """In order, the names outside quotation marks that are no abbreviations."""
    outside = _QUOTATION.sub(lambda one: "," * len(one[0]), text)
    # A speaker often opens the sentence, where a lone capital is taken for a name only before a verb of saying.
    found = [*names(outside), *(one for word in _OPENING_SPEAKER.findall(outside) for one in names(f"by {word}"))]
    return sorted(_name_spans(outside, [name for name in dict.fromkeys(found) if not name.isupper()]))


def _figures(claim: str, passage: str) -> Iterator[Detail]:
    numerals = list(_NUMERAL.finditer(passage))
    values, stated = {_value(one[0]) for one in numerals}, quantities(passage, ranges=False)
    claimed = quantities(claim, ranges=False)
    for numeral in _NUMERAL.finditer(claim):
        own = next((one for one in claimed if one.start <= numeral.start() < one.end), None)
        if _value(numeral[0]) in values or (own and any(_bears_out(one, own) for one in stated)):
            continue
        if own and any(claim[one.end : own.start] == " (" and one.unit != own.unit for one in claimed):
            continue  # the figure before it, in other units
        if own:
            alike = [(one.start, one.end) for one in stated if _is_alike(one, own)]
        else:
            alike = [one.span() for one in numerals if (len(one[0]) == 4) == (len(numeral[0]) == 4)]
        span = (own.start, own.end) if own else numeral.span()
        decoy = f"{claim[span[0] : numeral.start()]}{_other_number(numeral[0], own)}{claim[numeral.end() : span[1]]}"
        yield _detail("figure" if own else "date", claim, span, _likeliest(claim, span, passage, alike), decoy)


def _signs(claim: str, passage: str) -> Iterator[Detail]:
    """A figure that the passage has only with a minus, where nothing in the claim says as much."""
    if _DOWNWARD.search(claim):
        return
    signs: dict[str, set[str]] = {}
    for numeral in _NUMERAL.finditer(passage):
        sign = _MINUS.search(passage, max(numeral.start() - 1, 0), numeral.start())
        signs.setdefault(numeral[0], set()).add(sign[0] if sign else "")
    for numeral in _NUMERAL.finditer(claim):
        if "" not in (found := signs.get(numeral[0], {""})):
            yield _detail("figure", claim, numeral.span(), [min(found) + numeral[0]])


def _bears_out(stated: Quantity, claimed: Quantity) -> bool:
    return stated.number == claimed.number or (_is_alike(stated, claimed) and is_within(stated.value, claimed.bounds()))


def _is_alike(one: Quantity, other: Quantity) -> bool:
    return (one.unit.measure, bool(one.unit.currency)) == (other.unit.measure, bool(other.unit.currency))


def _value(numeral: str) -> Decimal:
    return Decimal(numeral.replace(",", ""))


def _other_number(numeral: str, quantity: Quantity | None) -> str:
    """Far enough to be another, and on the side on which a bound says more."""
    value = _value(numeral)
    if quantity is None:
        return str(value - 3 if value > 3 else value + 3)
    factor = Decimal("0.6") if quantity.hedge in ("<", "<=") or 60 < value <= 100 else Decimal("1.6")
    other = (value * factor).quantize(value)
    return f"{other if other != value else value + 2:,}"


def _names(claim: str, passage: str, whole: str) -> Iterator[Detail]:
    folded = whole.casefold()
    for name in names(claim.replace(": ", ". ")):  # a capital after a colon only opens a clause
        if len(name) < _SHORTEST_NAME or _UNCASED.search(name) or _is_named(name, folded, passage):
            continue
        span = claim.index(name), claim.index(name) + len(name)
        others = _name_spans(passage, [one for one in names(passage) if not coverage(one, claim)])
        alike = [(start, end) for start, end in others if (" " in passage[start:end]) == (" " in name)]
        decoy = " ".join(_DECOY_NAME[: len(name.split())])
        yield _detail("name", claim, span, _likeliest(claim, span, passage, alike), decoy)


def _is_named(name: str, whole: str, passage: str) -> bool:
    """By half of its words, as by a surname, or by its initials or an abbreviation."""
    words = re.findall(r"[^\W_]+", name.casefold())
    present = [
        word
        for word in words
        if re.search(rf"(?<![^\W\d_]){re.escape(word[:_STEM])}", whole) or word[:3] in terms(passage)
    ]
    shortened = (re.match(".*".join(letters), name, re.I) for letters in _ABBREVIATION.findall(passage))
    if any(shortened):
        return True
    spelt_out = r"[^\W_]*(?:\W+(?:of|for|and|the))*\W+".join(map(re.escape, "".join(words)))
    if len(words) > 1:
        return 2 * len(present) >= len(words) or "".join(word[0] for word in words).upper() in passage.replace(".", "")
    return bool(present or (name.isupper() and re.search(rf"\b{spelt_out}", passage, re.I)))


def _name_spans(text: str, found: Sequence[str]) -> list[Span]:
    return [match.span() for name in found for match in re.finditer(rf"\b{re.escape(name)}\b", text)]


def _likeliest(claim: str, span: Span, passage: str, candidates: Sequence[Span]) -> list[str]:
    """The one that stands among most of the words that the detail does, if any does."""

    def around(text: str, start: int, end: int) -> str:
        return f"{text[max(start - _NEARBY, 0) : start]} {text[end : end + _NEARBY]}"

    fits = {
        one: coverage(around(claim, *span), around(passage, *one))
        for one in candidates
        if passage[slice(*one)] not in claim
    }
    return [passage[slice(*best)]] if fits and fits[best := max(fits, key=fits.__getitem__)] else []


def _detail(ground: str, claim: str, span: Span, in_source: Sequence[str], decoy: str | None = None) -> Detail:
    before, after = claim[: span[0]], claim[span[1] :]
    rivals = [
        Rival(one, f"{before}{one}{after}", one in in_source) for one in dict.fromkeys((*in_source, decoy)) if one
    ]
    return Detail(ground, claim[slice(*span)], rivals)
