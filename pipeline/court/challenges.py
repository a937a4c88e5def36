"""The grounds on which an exhibit can be challenged. A ground only raises a doubt: a fresh reading tests it."""

from __future__ import annotations

import re
from collections.abc import Callable

from claimcourt.provenance.verdicts import REFUTED, SUPPORTED
from claimcourt.retrievers.queries import uncovered_words
from claimcourt.retrievers.vocabulary import OPPOSITES, figures, names

_HEDGE = re.compile(r"\b(?:may|might|could|possibly|perhaps|unclear|whether|allegedly|reportedly|hypothes\w+)\b")
_ABSOLUTE = re.compile(r"\b(?:only|all|always|never|every|none|solely|entirely|exclusively|completely)\b")
_POPULATIONS = {
    "people": r"humans?|people|patients?|participants?|adults?|women|men|child(?:ren)?|infants?",
    "animals": r"mice|mouse|murine|rats?|monkeys?|macaques?|hamsters?|ferrets?",
    "children": r"child(?:ren)?|infants?|pa?ediatric|adolescents?|kids?",
    "adults": r"adults?|elderly",
    "women": r"wom[ae]n|females?",
    "men": r"m[ae]n|males?",
}
_RIVALS = {
    a: b for pair in (("people", "animals"), ("children", "adults"), ("women", "men")) for a, b in (pair, pair[::-1])
}


def grounds(premise: str, passage: str, against: str) -> dict[str, str]:
    """Each ground that applies to an exhibit offered for `against`, with the detail at issue.

    When nothing specific is amiss, the ground is that the quotation doesn't say so in context.
    """
    found = {
        name: detail
        for name, (find, sides) in _GROUNDS.items()
        if against in sides and (detail := find(premise, passage))
    }
    return found or {"context": ""}


def _entity(premise: str, passage: str) -> str | None:
    """A surname alone still names the person, so only a name with no word present counts."""
    absent = (n for n in names(premise) if len(uncovered_words(n, [passage])) == len(uncovered_words(n, [])) > 0)
    return next(absent, None)


def _population(premise: str, passage: str) -> str | None:
    def mention(group: str, text: str) -> re.Match[str] | None:
        return re.search(rf"\b(?:{_POPULATIONS[group]})\b", text, re.I)

    for group, rival in _RIVALS.items():
        if (claimed := mention(group, premise)) and mention(rival, passage) and not mention(group, passage):
            return claimed[0]
    return None


def _figure(premise: str, passage: str) -> str | None:
    return min(figures(premise) - figures(passage), default=None)


def _direction(premise: str, passage: str) -> str | None:
    said = set(re.findall(r"\w+", passage.lower()))
    return next((w for w in re.findall(r"\w+", premise.lower()) if w not in said and OPPOSITES.get(w) in said), None)


def _hedge(premise: str, passage: str) -> str | None:
    hedge = None if _HEDGE.search(premise) else _HEDGE.search(passage)
    return hedge[0] if hedge else None


def _overstatement(premise: str, passage: str) -> str | None:
    absolute = None if _ABSOLUTE.search(passage.lower()) else _ABSOLUTE.search(premise.lower())
    return absolute[0] if absolute else None


_GROUNDS: dict[str, tuple[Callable[[str, str], str | None], tuple[str, ...]]] = {
    "entity": (_entity, (SUPPORTED, REFUTED)),
    "population": (_population, (SUPPORTED, REFUTED)),
    "figure": (_figure, (SUPPORTED,)),
    "direction": (_direction, (SUPPORTED,)),
    "hedge": (_hedge, (SUPPORTED, REFUTED)),
    "overstatement": (_overstatement, (SUPPORTED,)),
}
