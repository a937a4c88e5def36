"""Attribution by forward-backward decoding: the speaker is a hidden state that changes only between sentences."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence
from functools import cache

from claimcourt.provenance.watermark import words
from claimcourt.provenance.watermark.kinds import kind_of
from claimcourt.provenance.watermark.scan import ECHO, Scan

_STRENGTHS = (0.35, 0.7, 1.1)  # the mean score of a marked pair, from a language model's prose to the phrasebook's
_UNMARKED = 0.02  # the chance that a sentence in a seat's turn has no mark
_UNMARKED_IF_FRAMED = 0.6
_CHANGE = 0.3  # the chance of a new speaker after a sentence
_CHANGE_AT_PARAGRAPH = 0.7
_TO_NOBODY = 0.05  # the share of changes that lead to unmarked text
_FROM_NOBODY = 0.3  # unmarked text goes on longer than a turn does
_MOST_EVIDENCE = 50.0  # in nats, for one sentence
_OWN_LINE = re.compile(r"\s*(?:```|~~~|[-*+•|#]\s|\d{1,3}[.)]\s)")
_PARAGRAPH = re.compile(r"\n[ \t\r>]*\n")


def units(scan: Scan) -> list[range]:
    """Sentences, and in code, tables and lists each line."""
    cuts = {0, len(scan.text), *(start for start, _ in words.sentences(scan.text))}
    for line in re.finditer(r"[^\n]+", scan.text):
        if _OWN_LINE.match(line[0]) or kind_of(line[0]) == "technical" or line[0].startswith(("    ", "\t")):
            cuts |= {line.start(), line.end()}
    return [scan.within(span) for span in words.trimmed(scan.text, sorted(cuts))]


def seats_by_unit(scan: Scan, stretches: list[range], framed: Collection[str]) -> list[str | None]:
    """`framed` seats have their mark only on the sentences around their own words."""
    changes, likelihoods = _changes(scan, stretches), _likelihoods(scan, stretches, framed, ECHO)
    forward, _ = _forward(changes, likelihoods)
    states: list[str | None] = [None, *scan.seats]
    backward, found = [1.0] * len(states), []
    for place in reversed(range(len(stretches))):
        found.append(states[max(range(len(states)), key=lambda n: forward[place][n] * backward[n])])
        ahead = _scaled([one * other for one, other in zip(backward, likelihoods[place], strict=True)])
        backward = [_dot(row, ahead) for row in _transitions(changes[place], len(scan.seats))]
    return found[::-1]


def p_value(scan: Scan, stretches: list[range], framed: Collection[str]) -> float:
    """For the whole text. Over distinct pairs the likelihood ratio has mean 1, so Markov's bound holds."""
    _, evidence = _forward(_changes(scan, stretches), _likelihoods(scan, stretches, framed, 0))
    return math.exp(-max(evidence, 0))


def _forward(changes: list[float], likelihoods: list[list[float]]) -> tuple[list[list[float]], float]:
    """Each unit's state given those up to it, and the log of the whole text's likelihood ratio."""
    beliefs: list[list[float]] = []
    evidence = 0.0
    for change, likelihood in zip(changes, likelihoods, strict=True):
        seats = len(likelihood) - 1
        if beliefs:
            expected = [_dot(column, beliefs[-1]) for column in zip(*_transitions(change, seats), strict=True)]
        else:
            expected = [0.5, *[0.5 / seats] * seats]
        evidence += math.log(_dot(expected, likelihood))
        beliefs.append(_scaled([one * other for one, other in zip(expected, likelihood, strict=True)]))
    return beliefs, evidence


def _likelihoods(scan: Scan, stretches: list[range], framed: Collection[str], echo: float) -> list[list[float]]:
    """Against unmarked text, which is state 0."""

    def ratio(pairs: float, total: float, unmarked: float) -> float:
        marked = sum(math.exp(min(mean * total - pairs * mean**2 / 2, _MOST_EVIDENCE)) for mean in _STRENGTHS)
        return unmarked + (1 - unmarked) * marked / len(_STRENGTHS)

    shares = [_UNMARKED_IF_FRAMED if seat in framed else _UNMARKED for seat in scan.seats]
    return [
        [1.0, *(ratio(pairs, total, share) for total, share in zip(sums, shares, strict=True))]
        for pairs, sums in scan.totals(stretches, echo)
    ]


def _changes(scan: Scan, stretches: list[range]) -> list[float]:
    """The chance of a new speaker at the start of each."""
    gaps = ((scan.words[max(one.start - 1, 0)].end, scan.words[one.start].start) for one in stretches)
    return [_CHANGE_AT_PARAGRAPH if _PARAGRAPH.search(scan.text, *gap) else _CHANGE for gap in gaps]


@cache
def _transitions(change: float, seats: int) -> list[list[float]]:
    leaving, other = change * _FROM_NOBODY, change * (1 - _TO_NOBODY) / max(seats - 1, 1)
    from_seats = (
        _scaled([change * _TO_NOBODY, *(1 - change if n == seat else other for n in range(seats))])
        for seat in range(seats)
    )
    return [[1 - leaving, *[leaving / seats] * seats], *from_seats]


def _dot(one: Sequence[float], other: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(one, other, strict=True))


def _scaled(weights: list[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]
