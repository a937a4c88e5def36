"""A stretch of a claim that names a cell."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from claimcourt.pipeline.figures.periods import Period
from claimcourt.pipeline.figures.vocabulary import (
    COMPARATIVES,
    DOWN,
    IMPLIED,
    LIGHT,
    OUTDOES,
    QUALIFIERS,
    SUPERLATIVES,
    UP,
    words,
)

Words = frozenset[str]

_OPERATORS = re.compile(rf"\b(?:{UP}|{DOWN}|{OUTDOES}|{'|'.join([*COMPARATIVES, *SUPERLATIVES])})\b", re.I)
_VERB = re.compile(r"\b(?:[a-z]{3,}(?:ed|ly)|(?<=, )[a-z]{3,}ing)\b")
_COSTS = re.compile(r"\bcosts?(?= ¤| more| less)|\bearns?\b")
_BEFORE = re.compile(r"\b(?=([\w-]+) ([\w-]+))")
_AFTER = re.compile(r"\b(?=([\w-]+) (?:from|of|for|in|on|per|among) (?:the |its )?([\w-]+))")


@dataclass(frozen=True)
class Phrase:
    """`own` has its nouns and the like, `said` all of its words, and `claimed` all of the claim's.

    `narrowing` pairs each word that may narrow another with that one, as in "catering revenue".
    """

    own: Words
    telling: Words  # those and its verbs
    said: Words
    claimed: Words
    names: Words
    narrowing: frozenset[tuple[str, str]]
    period: Period | None

    def without(self, text: str) -> Phrase:
        return replace(self, own=self.own - words(text), telling=self.telling - words(text))

    def also(self, text: str) -> Phrase:
        return replace(self, said=self.said | words(text), claimed=self.claimed | words(text))

    def respelt(self, aliases: Mapping[str, str]) -> Phrase:
        def each(found: Words) -> Words:
            return frozenset(aliases.get(word, word) for word in found)

        pairs = frozenset((aliases.get(a, a), aliases.get(b, b)) for a, b in self.narrowing)
        said, claimed = each(self.said), each(self.claimed)
        return Phrase(each(self.own), each(self.telling), said, claimed, each(self.names), pairs, self.period)


def phrase(text: str, claim: str, period: Period | None) -> Phrase:
    """Neither text holds a quantity or a date any more."""
    verbs = words(" ".join(_VERB.findall(text))) - (QUALIFIERS - words("gross budget peak average"))
    telling = words(_OPERATORS.sub(" ", text)) - LIGHT
    names = words(" ".join(re.findall(r"\b[A-Z]\w*|\b\d+\b", claim)))
    pairs = [*_BEFORE.findall(text), *((after, word) for word, after in _AFTER.findall(text))]
    narrowing = frozenset((a, b) for one, other in pairs for a in words(one) for b in words(other))
    verbs |= words(" ".join(_COSTS.findall(text)))
    return Phrase(telling - verbs, telling, _with_implied(text), _with_implied(claim), names, narrowing, period)


def _with_implied(text: str) -> Words:
    return words(text) | words(" ".join(IMPLIED.get(one, "") for one in re.findall(r"\w+", text.lower())))
