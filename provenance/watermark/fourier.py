"""The embedder for a model whose logits are at hand: -kappa cos(pi k_p u), after Waterfall and IET."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from claimcourt.provenance.watermark import words
from claimcourt.provenance.watermark.detector import uniform
from claimcourt.provenance.watermark.kinds import kind_of

K_P = 1
KAPPA = {"technical": 2.5, "mixed": 2.0, "prose": 1.5}  # technical text leaves less choice, so it takes a harder push
KAPPA_STEP = 0.5  # for each renegotiation

_RECENT = 200  # characters
# Figures, exhibit ids, negations, hedges and quotation marks.
_SUBSTANCE = re.compile(
    r"""\d|["“”]|n['’]t\b|\b(?:E|no|not|never|none|nor|neither|cannot|without|may|might|could|true|false)\b"""
    r"|\b(?:support|refut|contradict)",
    re.I,
)


def biases(key: bytes, written: str, candidates: Sequence[str], attempt: int = 0) -> list[float]:
    """What to add to the logit of each token that could follow `written`. The model's own choice comes first.

    The mark is on words, so a token that lengthens a word takes back what the word's start was given.
    """
    if _SUBSTANCE.search(candidates[0]) or words.OPENING_QUOTE.search(words.mask(written) + candidates[0]):
        return [0.0] * len(candidates)
    kappa, before = KAPPA[kind_of(written[-_RECENT:])] + attempt * KAPPA_STEP, words.split(written)
    tail = re.split(r"\s", written)[-1]
    settled = [word for word in before if word.start < len(written) - len(tail)]
    said = set(words.pairs(settled))

    def pull(ending: str) -> float:
        new = set(filter(None, words.pairs([*settled[-1:], *words.split(ending)]))) - said
        return sum(-kappa * math.cos(math.pi * K_P * uniform(key, pair)) for pair in sorted(new))

    given = pull(tail)
    return [-math.inf if _SUBSTANCE.search(token) else pull(tail + token) - given for token in candidates]
