"""Texts whose writers are known, and how well attribution finds them."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

from claimcourt.provenance.entries import Move
from claimcourt.provenance.watermark import words
from claimcourt.provenance.watermark.attribution import SIGNIFICANT, Attribution, spans
from claimcourt.provenance.watermark.keys import Keys


@dataclass(frozen=True)
class Marked:
    """Its text is the moves' run together, with no name and no break between turns."""

    moves: Sequence[Move]
    keys: Keys
    recorded: Sequence[Move]

    @property
    def text(self) -> str:
        return " ".join(move["text"] for move in self.moves)

    def changed(self, share: float, vocabulary: Sequence[str], chance: random.Random) -> Marked:
        def edited(text: str) -> str:
            return words.WORD.sub(lambda word: chance.choice(vocabulary) if chance.random() < share else word[0], text)

        return replace(self, moves=[move | {"text": edited(move["text"])} for move in self.moves])

    def attributed(self, method: str) -> Found:
        text = self.text
        result = Attribution(text, None, spans(text, self.recorded, self.keys, method))
        given: list[str | None] = [None] * len(text)
        for span in result.spans:
            given[span.start : span.end] = [span.seat] * (span.end - span.start)
        starts = accumulate((len(move["text"]) + 1 for move in self.moves), initial=0)
        by_move = [
            [given[start + word.start] for word in words.split(move["text"]) if not word.quoted]
            for start, move in zip(starts, self.moves, strict=False)
        ]
        return Found([move["seat"] for move in self.moves], by_move, result)


@dataclass(frozen=True)
class Found:
    seats: list[str]  # each move's author
    given: list[list[str | None]]  # and the seat that each of its words went to, quotations aside
    result: Attribution

    @property
    def significant(self) -> set[str]:
        shown = (span for span in self.result.spans if span.p_value is not None and span.p_value < SIGNIFICANT)
        return {span.seat for span in shown if span.seat}

    def turns(self) -> list[tuple[str, int, int]]:
        """Each unbroken turn's seat, its words, and how many of those are right."""
        runs = groupby(zip(self.seats, self.given, strict=True), key=lambda move: move[0])
        joined = ((seat, [one for _, given in run for one in given]) for seat, run in runs)
        return [(seat, len(given), given.count(seat)) for seat, given in joined]

    def boundary_errors(self) -> list[int]:
        """In words, from each change of speaker to the nearest change that was found."""
        flat = [seat for given in self.given for seat in given]
        found = [0, len(flat), *(place for place, (a, b) in enumerate(pairwise(flat), 1) if a != b)]
        true = list(accumulate(length for _, length, _ in self.turns()))[:-1]
        return [min(abs(place - one) for one in found) for place in true]

    def has_the_order(self) -> bool:
        return self.result.order == [seat for seat, _, _ in self.turns()]

    def seat_of(self, move: int) -> str | None:
        return Counter(self.given[move] or [None]).most_common(1)[0][0]


def accuracy(found: Sequence[Found], among: Sequence[str] | None = None) -> float:
    turns = [turn for one in found for turn in one.turns() if among is None or turn[0] in among]
    return sum(right for _, _, right in turns) / sum(length for _, length, _ in turns)
