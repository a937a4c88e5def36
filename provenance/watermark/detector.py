"""The one detector. On text that owes nothing to a key, its signal is standard normal."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Collection
from dataclasses import dataclass
from statistics import NormalDist

from claimcourt.provenance.watermark.words import Pair, distinct_pairs

THRESHOLD = 2.326  # the signal that unmarked text reaches once in a hundred times
FEWEST_PAIRS = 20  # in fewer, a missing mark says nothing
MOST_ATTEMPTS = 3

_BITS = 48
_inverse_normal = NormalDist().inv_cdf


def uniform(key: bytes, pair: Pair) -> float:
    digest = hashlib.blake2b(" ".join(pair).encode(), key=key, digest_size=_BITS // 8).digest()
    return (int.from_bytes(digest, "big") + 0.5) / (1 << _BITS)


def score(key: bytes, pair: Pair) -> float:
    return _inverse_normal(uniform(key, pair))


@dataclass(frozen=True)
class Signal:
    z: float
    pairs: int

    @classmethod
    def of(cls, text: str, key: bytes) -> Signal:
        return cls.over(distinct_pairs(text), key)

    @classmethod
    def over(cls, distinct: Collection[Pair], key: bytes) -> Signal:
        return cls(math.fsum(score(key, pair) for pair in distinct) / math.sqrt(len(distinct) or 1), len(distinct))

    @property
    def status(self) -> str:
        return "marked" if self.z >= THRESHOLD else "too_short" if self.pairs < FEWEST_PAIRS else "weak"

    def p_value(self, searched: int = 1) -> float:
        """By Bonferroni's bound, which holds however the `searched` tests overlap."""
        return min(1.0, searched * math.erfc(self.z / math.sqrt(2)) / 2)
