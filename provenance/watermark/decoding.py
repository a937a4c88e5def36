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

_NOBODY = 0.7  # the chance that a paragraph starts unmarked, so that each must show a mark of its own
_TO_NOBODY = 0.05  # the share of changes that lead to unmarked text
_FROM_NOBODY = 0.3  # unmarked text goes on longer than a turn does
_CUT_FRAME = 0.01  # the chance that a frame's other half is missing
_MOST_EVIDENCE = 50.0  # in nats, for one sentence
_OWN_LINE = re.compile(r"\s*(?:```|~~~|[-*+•|#]\s|\d{1,3}[.)]\s)")
_OPENER = re.compile(
    r"(?<=\s)(?:The|An?|This|That|These|Those|It|We|You|They|He|She|There|Here|To|In|On|For|If|As|Based|Let|Please"
    r"|Our|Your|My|What|How|When|However|Now|Then)\b"
)
_PARAGRAPH = re.compile(r"\n[ \t\r>]*\n")


class Style(NamedTuple):
    strengths: tuple[float, ...]  # the mean score of a marked pair, equally likely
    unmarked: float  # the chance that a sentence in a seat's turn has no mark
    change: float  # the chance of a new speaker after a sentence
    echo: float  # the weight of a pair that was said before


# The phrasebook's turns are short and strong. A model's are longer, and it gives no bias to a pair that it repeats.
_STYLES = (Style((0.35, 0.7, 1.1), 0.02, 0.3, ECHO), Style((0.25, 0.5, 0.8), 0.2, 0.15, 0))


class _State(NamedTuple):
    seat: str | None
    marked: bool


def units(scan: Scan) -> list[range]:
    """Sentences, and in code, tables and lists each line. A turn may break off with no stop before the next opens."""
    cuts = {0, len(scan.text), *(start for start, _ in words.sentences(scan.text))}
    cuts |= {opener.start() for opener in _OPENER.finditer(words.mask(scan.text))}
    for line in re.finditer(r"[^\n]+", scan.text):
        if _OWN_LINE.match(line[0]) or kind_of(line[0]) == "technical" or line[0].startswith(("    ", "\t")):
            cuts |= {line.start(), line.end()}
    return [scan.within(span) for span in words.trimmed(scan.text, sorted(cuts))]


def decoded(scan: Scan, stretches: list[range], framed: Collection[str]) -> tuple[list[str | None], float]:
    """Each one's seat, in the style that fits best, and a p-value for the whole text.

    Over distinct pairs, unmarked text has a likelihood ratio of mean 1 in each style, so Markov's bound holds.
    """
    decoders = [_Decoder(scan, stretches, framed, style) for style in _STYLES]
    evidence, best = max(((decoder.evidence(), decoder) for decoder in decoders), key=lambda one: one[0])
    return best.seats(), min(len(_STYLES) * math.exp(-max(evidence, 0)), 1)


class _Decoder:
    """A `framed` seat has a second state: its own unmarked words, which lie between two of its marked sentences."""

    def __init__(self, scan: Scan, stretches: list[range], framed: Collection[str], style: Style) -> None:
        self._style = style
        self._scan = scan
        self._stretches = stretches
        own = (_State(seat, False) for seat in scan.seats if seat in framed)
        self._states = (_State(None, False), *(_State(seat, True) for seat in scan.seats), *own)
        self._transitions = [
            _transitions(_opens_paragraph(scan, one.start), self._states, style.change) for one in stretches
        ]

    def seats(self) -> list[str | None]:
        likelihoods = self._likelihoods(self._style.echo)
        beliefs, _ = self._forward(likelihoods)
        backward, found = [1.0] * len(self._states), []
        for belief, likelihood, rows in reversed(list(zip(beliefs, likelihoods, self._transitions, strict=True))):
            found.append(max(zip(_times(belief, backward), self._states, strict=True), key=lambda one: one[0])[1].seat)
            ahead = _scaled(_times(backward, likelihood))
            backward = [sum(_times(row, ahead)) for row in rows]
        return found[::-1]

    def evidence(self) -> float:
        return self._forward(self._likelihoods(0))[1]

    def _forward(self, likelihoods: list[list[float]]) -> tuple[list[list[float]], float]:
        """Each unit's state given those up to it, and the log of the whole text's likelihood ratio."""
        beliefs: list[list[float]] = []
        expected = _transitions(True, self._states, self._style.change)[0]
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
        strengths, bare = self._style.strengths, self._style.unmarked

        def ratio(pairs: float, total: float) -> float:
            marked = sum(math.exp(min(mean * total - pairs * mean**2 / 2, _MOST_EVIDENCE)) for mean in strengths)
            return bare + (1 - bare) * marked / len(strengths)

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
def _transitions(paragraph: bool, states: tuple[_State, ...], change: float) -> list[list[float]]:
    seats = sum(state.marked for state in states)

    def chance(old: _State, new: _State) -> float:
        if paragraph or old.seat is None:
            nobody = _NOBODY if paragraph else 1 - change * _FROM_NOBODY
            return nobody if new.seat is None else new.marked * (1 - nobody) / seats
        if new.seat == old.seat:
            return (1 - change) / sum(state.seat == old.seat for state in states)
        leaving = change if old.marked else _CUT_FRAME
        return leaving * (_TO_NOBODY if new.seat is None else new.marked * (1 - _TO_NOBODY) / (seats - 1))

    return [_scaled([chance(old, new) for new in states]) for old in states]


def _times(one: Sequence[float], other: Sequence[float]) -> list[float]:
    return [a * b for a, b in zip(one, other, strict=True)]


def _scaled(weights: list[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]
