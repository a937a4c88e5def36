"""A text's words, scored once under every seat's key."""

from __future__ import annotations

import math
from bisect import bisect_left
from itertools import accumulate

from claimcourt.provenance.watermark import words
from claimcourt.provenance.watermark.detector import Signal, score
from claimcourt.provenance.watermark.keys import Keys
from claimcourt.provenance.watermark.words import Span

ECHO = 0.5  # the weight of a pair that was said before, which may be its first speaker's


class Scan:
    """A `range` here is of words."""

    def __init__(self, text: str, keys: Keys) -> None:
        self.text = text
        self.seats = list(keys)
        self.words = words.split(text)
        self._starts = [word.start for word in self.words]
        self._pairs = words.pairs(self.words)
        self._first = {pair: place for place, pair in reversed(list(enumerate(self._pairs))) if pair}
        self._scores = {seat: {pair: score(key, pair) for pair in self._first} for seat, key in keys.items()}

    def within(self, span: Span) -> range:
        return range(bisect_left(self._starts, span[0]), bisect_left(self._starts, span[1]))

    def signal(self, stretch: range, seat: str) -> Signal:
        """Of the stretch alone, with each of its pairs counted once."""
        distinct = set(filter(None, self._pairs[stretch.start : stretch.stop]))
        total = math.fsum(self._scores[seat][pair] for pair in distinct)
        return Signal(total / math.sqrt(len(distinct) or 1), len(distinct))

    def totals(self, stretches: list[range], echo: float) -> list[tuple[float, list[float]]]:
        """For each, its weight in pairs and each seat's sum of scores. A repeated pair weighs `echo`."""
        weights = [0 if not pair else 1 if self._first[pair] == n else echo for n, pair in enumerate(self._pairs)]
        scored = (
            [weight * scores[pair] if pair else 0 for weight, pair in zip(weights, self._pairs, strict=True)]
            for scores in self._scores.values()
        )
        counts, *sums = (list(accumulate(column, initial=0.0)) for column in (weights, *scored))
        return [
            (counts[one.stop] - counts[one.start], [column[one.stop] - column[one.start] for column in sums])
            for one in stretches
        ]
