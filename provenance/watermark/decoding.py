"""Attribution by forward-backward decoding: the speaker is a hidden state that changes only between sentences."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence
from functools import cache
from typing import NamedTuple

from claimcourt.provenance.watermark import words
from claimcourt.provenance.watermark.kinds import kind_of
from claimcourt.provenance.watermark.scan import ECHO, Scan

_STRENGTHS = (0.35, 0.7, 1.1)  # the mean score of a marked pair, from a language model's prose to the phrasebook's
_UNMARKED = 0.02  # the chance that a sentence in a seat's turn has no mark
_CHANGE = 0.3  # the chance of a new speaker after a sentence
_NOBODY = 0.7  # the chance that a paragraph starts unmarked, so that each must show a mark of its own
_TO_NOBODY = 0.05  # the share of changes that lead to unmarked text
_FROM_NOBODY = 0.3  # unmarked text goes on longer than a turn does
_CUT_FRAME = 0.01  # the chance that a frame's other half is missing
_MOST_EVIDENCE = 50.0  # in nats, for one sentence
_OWN_LINE = re.compile(r"\s*(?:```|~~~|[-*+•|#]\s|\d{1,3}[.)]\s)")
_PARAGRAPH = re.compile(r"\n[ \t\r>]*\n")


class _State(NamedTuple):
    seat: str | None
    marked: bool


def units(scan: Scan) -> list[range]:
    """Sentences, and in code, tables and lists each line."""
    cuts = {0, len(scan.text), *(start for start, _ in words.sentences(scan.text))}
    for line in re.finditer(r"[^\n]+", scan.text):
        if _OWN_LINE.match(line[0]) or kind_of(line[0]) == "technical" or line[0].startswith(("    ", "\t")):
            cuts |= {line.start(), line.end()}
    return [scan.within(span) for span in words.trimmed(scan.text, sorted(cuts))]


class Decoder:
    """A `framed` seat has a second state: its own unmarked words, which lie between two of its marked sentences."""

    def __init__(self, scan: Scan, stretches: list[range], framed: Collection[str]) -> None:
        self._scan = scan
        self._stretches = stretches
        own = (_State(seat, False) for seat in scan.seats if seat in framed)
        self._states = (_State(None, False), *(_State(seat, True) for seat in scan.seats), *own)
        self._transitions = [_transitions(_opens_paragraph(scan, one.start), self._states) for one in stretches]

    def seats(self) -> list[str | None]:
        likelihoods = self._likelihoods(ECHO)
        beliefs, _ = self._forward(likelihoods)
        backward, found = [1.0] * len(self._states), []
        for belief, likelihood, rows in reversed(list(zip(beliefs, likelihoods, self._transitions, strict=True))):
            found.append(max(zip(_times(belief, backward), self._states, strict=True), key=lambda one: one[0])[1].seat)
            ahead = _scaled(_times(backward, likelihood))
            backward = [sum(_times(row, ahead)) for row in rows]
        return found[::-1]

    def p_value(self) -> float:
        """For the whole text. Over distinct pairs the likelihood ratio has mean 1, so Markov's bound holds."""
        return math.exp(-max(self._forward(self._likelihoods(0))[1], 0))

    def _forward(self, likelihoods: list[list[float]]) -> tuple[list[list[float]], float]:
        """Each unit's state given those up to it, and the log of the whole text's likelihood ratio."""
        beliefs: list[list[float]] = []
        expected = _transitions(True, self._states)[0]
        evidence = 0.0
        for rows, likelihood in zip(self._transitions, likelihoods, strict=True):
            if beliefs:
                expected = [sum(_times(column, beliefs[-1])) for column in zip(*rows, strict=True)]
            joint = _times(expected, likelihood)
            evidence += math.log(sum(joint))
            beliefs.append(_scaled(joint))
        return beliefs, evidence

    def _likelihoods(self, echo: float) -> list[list[float]]:
        """Against unmarked text."""

        def ratio(pairs: float, total: float) -> float:
            marked = sum(math.exp(min(mean * total - pairs * mean**2 / 2, _MOST_EVIDENCE)) for mean in _STRENGTHS)
            return _UNMARKED + (1 - _UNMARKED) * marked / len(_STRENGTHS)

        unmarked = [1.0] * (len(self._states) - len(self._scan.seats) - 1)
        totals = self._scan.totals(self._stretches, echo)
        return [[1.0, *(ratio(pairs, total) for total in sums), *unmarked] for pairs, sums in totals]


def _opens_paragraph(scan: Scan, place: int) -> bool:
    """After a blank line, or where an email's quoted lines begin or end."""
    if place == 0:
        return True
    end, start = scan.words[place - 1].end, scan.words[place].start
    if "\n" not in scan.text[end:start]:
        return False
    before, after = (scan.text.startswith(">", scan.text.rfind("\n", 0, at) + 1) for at in (end, start))
    return before != after or bool(_PARAGRAPH.search(scan.text, end, start))


@cache
def _transitions(paragraph: bool, states: tuple[_State, ...]) -> list[list[float]]:
    seats = sum(state.marked for state in states)

    def chance(old: _State, new: _State) -> float:
        if paragraph or old.seat is None:
            nobody = _NOBODY if paragraph else 1 - _CHANGE * _FROM_NOBODY
            return nobody if new.seat is None else new.marked * (1 - nobody) / seats
        if new.seat == old.seat:
            return (1 - _CHANGE) / sum(state.seat == old.seat for state in states)
        leaving = _CHANGE if old.marked else _CUT_FRAME
        return leaving * (_TO_NOBODY if new.seat is None else new.marked * (1 - _TO_NOBODY) / (seats - 1))

    return [_scaled([chance(old, new) for new in states]) for old in states]


def _times(one: Sequence[float], other: Sequence[float]) -> list[float]:
    return [a * b for a, b in zip(one, other, strict=True)]


def _scaled(weights: list[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]
