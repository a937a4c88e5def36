"""A claim cut into parts: one for each figure that it states, or one for a comparison that states none."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from claimcourt.corpora.tables import Span
from claimcourt.pipeline.figures.cells import as_date
from claimcourt.pipeline.figures.outline import DATES, Outline
from claimcourt.pipeline.figures.periods import Period, periods
from claimcourt.pipeline.figures.quantities import Quantity, quantities
from claimcourt.pipeline.figures.vocabulary import (
    COMPARATIVES,
    DOWN,
    IMPLIED,
    LOSS,
    OUTDOES,
    SUPERLATIVES,
    UP,
    words,
)
from claimcourt.retrievers.vocabulary import NEGATION

Words = frozenset[str]

_MOVE = re.compile(
    rf"(?<!made )(?<!make )(?<!add )(?<!ended )\b(?:(?P<up>{UP})|{DOWN}|lost(?= ¤+ \w+s\b))\b(?!-)", re.I
)
_COMPARATIVE = re.compile(rf"\b(?:{'|'.join(COMPARATIVES)}|{OUTDOES})\b(?! tax| interest| zero| §)", re.I)
_SUPERLATIVE = re.compile(rf"\b(?:{'|'.join(SUPERLATIVES)})\b(?!-)", re.I)
_ORDINALS = r"next|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth|\d+(?:nd|rd|th)"
_NTH = re.compile(rf"\b(?:{_ORDINALS})[ -](?:{'|'.join(SUPERLATIVES)})\b", re.I)
_COUNTING = re.compile(r"\b(?:only|all|every|each|both|same|first|last|never|no|none|majority|tied?)\b|\d", re.I)
_LOOKING_BACK = re.compile(r"\W*(?:(?:up |down )?from|compared|against|versus)\b|.*\bfrom ¤")
_ENDS = {
    "low": re.compile(r"\b(?:start\w*|begin\w*|from|minimum|down to|at least|as (?:little|low) as)\b"),
    "high": re.compile(r"\b(?:up to|reach\w*|maximum|max|tops? out|capped|at most|as (?:much|high) as)\b"),
}
# Words that ask for an operation. The chooser learns what each kind of program makes of them.
_CUES = {
    "sum": r"combined?|together|total(?:s|l?ed)?|in all|altogether|between them|across|cumulative|sum"
    r"|adds? up|plus|aggregate",
    "mean": r"averag\w+|mean",
    "share": r"share|percentage(?! point)|proportion|portion|margin|fraction|made up|account(?:s|ed) for|¤ of",
    "ratio": r"ratio|times|per|relative|turnover",
    "change": r"chang\w+|differ\w+|gap|variance|net of|minus|less(?! than)|excluding",
    "each": r"each|every|both",
    "any": r"any|other|no|none|all",
}
_CLAUSE_JOINT = re.compile(
    r"[,;:(]|\b(?=because|due to|after|before|which|while|despite|owing|thanks|amid|following|as a result)"
)
_TOKEN = re.compile(r"¤+|§+|[\w&'’]+|[,;(]")
_MOST_QUANTITIES, _MOST_WORDS = 6, 120


@dataclass(frozen=True)
class Part:
    """Its words are in `spans`. Any in `others` go with another of the claim's figures."""

    outline: Outline
    spans: Sequence[Span]
    quantity: Quantity | None
    others: Sequence[Span] = ()

    @cached_property
    def text(self) -> str:
        return " ".join(self.outline.text[slice(*span)] for span in self.spans)

    @cached_property
    def own(self) -> Words:
        return words(self.text)

    @cached_property
    def claimed(self) -> Words:
        """The whole claim's words, with those that its verbs and comparatives imply."""
        text = self.outline.text
        implied = " ".join(IMPLIED.get(one, "") for one in re.findall(r"\w+", text.lower()))
        return (words(text) | words(implied)) - (words(" ".join(text[slice(*span)] for span in self.others)) - self.own)

    @cached_property
    def names(self) -> Words:
        """A capital at the start is a name's only before "'s" or another capital."""
        return words(" ".join(re.findall(r"(?<!^)\b[A-Z]\w*|^[A-Z]\w*(?=['’]s| [A-Z])", self.outline.text)))

    @cached_property
    def places(self) -> dict[str, int]:
        """Where each word first stands."""
        found: dict[str, int] = {}
        for token in _TOKEN.finditer(self.outline.text):
            found = dict.fromkeys(words(self.outline.text[: token.end()]), token.start()) | found
        return found

    @cached_property
    def modifiers(self) -> frozenset[tuple[str, str]]:
        """Each word that may narrow another, with that one, as in "catering revenue" and "revenue from shipping"."""
        before = re.findall(r"\b(?=([\w-]+) ([\w-]+))", self.text)
        after = re.findall(r"\b(?=([\w-]+) (?:from|of|for|in|on|per|among) (?:the |its )?([\w-]+))", self.text)
        pairs = [*before, *((last, first) for first, last in after)]
        return frozenset((a, b) for one, other in pairs for a in words(one) for b in words(other))

    @cached_property
    def periods(self) -> list[Period]:
        """Those that its figure may be of, if it is one cell's."""
        own = [period for span in self.spans for period in self.outline.periods(span)]
        is_earlier = len(self.outline.quantities) > 1 and not own and bool(_LOOKING_BACK.match(self.text))
        return own or [*filter(None, [self.outline.period(self.spans[0], is_earlier)])]

    @property
    def listed_periods(self) -> list[Period]:
        """Those of "in 2023 and 2024", in each of which its one figure must hold."""
        return self.periods if self.periods[1:] and DATES.search(self.text) else []

    @cached_property
    def ends(self) -> list[Period]:
        """Those that a change may run between, the earliest first."""
        own = self.periods if self.periods[1:] else self.outline.periods(self.outline.whole)
        return sorted(set(own), key=lambda one: one.order)

    @cached_property
    def move(self) -> int:
        """1 for a rise and -1 for a fall, by the nearest word that says so."""
        near = self.quantity.start if self.quantity else 0
        found = [one for span in self.spans for one in _MOVE.finditer(self.outline.text, *span)]
        found = found or (list(_MOVE.finditer(self.outline.text, 0, near)) if not self.own or self.others else [])
        return (1 if min(found, key=lambda one: abs(one.end() - near))["up"] else -1) if found else 0

    @cached_property
    def comparison(self) -> int:
        return COMPARATIVES.get(found[0].lower(), 1) if (found := _COMPARATIVE.search(self.text)) else 0

    @cached_property
    def extreme(self) -> int:
        return SUPERLATIVES[found[0].lower()] if (found := _SUPERLATIVE.search(self.text)) else 0

    @cached_property
    def cues(self) -> dict[str, Words]:
        found = {name: re.findall(rf"(?<!\w)(?:{cue})\b", self.text, re.I) for name, cue in _CUES.items()}
        return {name: words(" ".join(own)) for name, own in found.items() if own}

    @cached_property
    def operators(self) -> Words:
        said = words(" ".join(one[0] for cue in (_MOVE, _COMPARATIVE, _SUPERLATIVE) for one in cue.finditer(self.text)))
        return said.union(*self.cues.values())

    @cached_property
    def asides(self) -> list[Words]:
        """The words of each of its clauses that has no figure or date."""
        return [words(one) for one in _CLAUSE_JOINT.split(self.text) if "¤" not in one and "§" not in one]

    @cached_property
    def of_loss(self) -> bool:
        return bool(LOSS.search(_MOVE.sub("", self.text if self.own else self.outline.text)))

    @cached_property
    def end(self) -> str | None:
        """Of a range."""
        stretch = self.outline.claim[self.spans[0][0] : self.quantity.end] if self.quantity else ""
        return next((name for name, cue in _ENDS.items() if cue.search(stretch)), None)

    @property
    def looks_ahead(self) -> bool:
        """Whether it compares an earlier period with a later, as in "higher in 2022 than in 2023"."""
        dated = self.outline.periods(self.outline.whole)
        return bool(self.comparison) and not self.move and len(dated) == 2 and dated[0].order < dated[1].order

    @property
    def is_beyond_a_sum(self) -> bool:
        """As "grew faster" is, which compares two changes, and "second largest", which needs a count."""
        return bool((self.move and self.comparison and not self.quantity) or _NTH.search(self.text))

    @property
    def is_negated(self) -> bool:
        return bool(NEGATION.search(self.text))

    @cached_property
    def beside(self) -> tuple[str, str]:
        """The tokens before and after its figure."""
        if not self.quantity:
            return "", ""
        text = self.outline.text.lower()
        before, after = _TOKEN.findall(text[: self.quantity.start]), _TOKEN.findall(text[self.quantity.end :])
        first, second = (re.sub(r"([¤§])\1+", r"\1", "".join(one)) for one in (before[-1:], after[:1]))
        return first, second


def has_figures(claim: str) -> bool:
    """Whether any program could have a say in it."""
    cues = (_MOVE, _COMPARATIVE, _SUPERLATIVE, _COUNTING)
    return bool(any(cue.search(claim) for cue in cues) or quantities(claim) or periods(claim))


def parts_of(claim: str) -> list[Part]:
    if len(claim.split()) > _MOST_WORDS:
        return []
    outline = Outline(claim, quantities(claim, ranges=not (_MOVE.search(claim) or " went from " in claim)))
    if not outline.quantities:
        return [_without_quantity(outline)]
    if len(outline.quantities) > _MOST_QUANTITIES:
        return []
    paired = outline.counterparts()
    return [
        _paired(outline, quantity, paired[n]) if n in paired else Part(outline, [span], quantity)
        for n, (span, quantity) in enumerate(zip(outline.segments(), outline.quantities, strict=True))
    ]


def _paired(outline: Outline, quantity: Quantity, items: list[Span]) -> Part:
    """An item that is only a date leaves all the other words to each figure."""
    shared = [(0, min(items)[0]), (max(items)[1], len(outline.text))] if outline.text[items[0][0]] == "§" else []
    return Part(outline, [items[0], *shared], quantity, items[1:])


def _without_quantity(outline: Outline) -> Part:
    """One date, with nothing compared, may be the figure that is claimed."""
    whole, text = Part(outline, [outline.whole], None), outline.text
    if len(dated := outline.periods(outline.whole)) != 1 or not dated[0].year or whole.move or whole.extreme:
        return whole
    if whole.comparison or re.search(r"\b(?:before|after|since|until|by) §|\b(?:profit|loss)", text):
        return whole
    return Part(outline, [outline.whole], as_date(outline.claim[text.index("§") : text.rindex("§") + 1], dated[0]))
