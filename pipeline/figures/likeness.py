"""How nearly a claim says each word of a table's: "European" for Europe, "drinks" for Beverages."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import takewhile

from claimcourt.corpora.embedding import Embedder
from claimcourt.pipeline.figures.vocabulary import CONTRASTED, LIGHT, QUALIFIERS, words

_UNRELATED, _SAME_MEANING = 0.4, 0.75  # cosines; neighbours such as coal and gas come to about 0.55
_SHARED_START = 5  # letters
_MOST_WORDS = 1500
_OF_A_PLACE = re.compile(r"(?:e?an|n|ish|ese|ian|ern)?$")

Likeness = dict[str, dict[str, float]]


def likeness(claim: str, labels: Iterable[str], embedder: Embedder) -> Likeness:
    """By a label's stem, and then by the stem of a word of the claim that no label has. It runs from 0 to 1."""
    theirs = _by_stem(" ".join(labels))
    ours = {stem: word for stem, word in _by_stem(claim).items() if stem not in theirs and stem not in LIGHT}
    found: Likeness = {}
    vague = QUALIFIERS | CONTRASTED
    left = [stem for stem, word in ours.items() if stem not in vague and (word.islower() or claim.startswith(word))]
    targets = [stem for stem in theirs if stem not in vague | LIGHT][:_MOST_WORDS]
    if left and targets:
        ahead, behind = (
            embedder.embed([by[s].lower() for s in stems]) for by, stems in ((ours, left), (theirs, targets))
        )
        cosines = ahead @ behind.T
        for row, column in zip(*(cosines > _UNRELATED).nonzero(), strict=True):
            near = (float(cosines[row, column]) - _UNRELATED) / (_SAME_MEANING - _UNRELATED)
            found.setdefault(targets[column], {})[left[row]] = min(near, 1.0)
    for stem, word in ours.items():
        for other, spelt in theirs.items():
            if word[:3].lower() == spelt[:3].lower() and _is_form_of(word, spelt):
                found.setdefault(other, {})[stem] = 1.0
    return found


def _by_stem(text: str) -> dict[str, str]:
    return {stem: word for word in dict.fromkeys(re.findall(r"[^\W\d_]{3,}", text)) for stem in words(word)}


def _is_form_of(word: str, other: str) -> bool:
    """Names that start alike, such as Austria and Australia, are different names."""
    shared = sum(takewhile(bool, map(str.__eq__, word.lower(), other.lower())))
    if word.islower():
        return shared >= max(min(len(word), len(other)) - 3, _SHARED_START - word.endswith(("ents", "ers")))
    if word.lower().startswith(other.lower()) and word.lower().endswith(("power", "ers")):
        return True
    return shared >= max(len(other) - 1, 4) and bool(_OF_A_PLACE.match(word[shared:])) and word != other
