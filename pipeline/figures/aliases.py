"""The word of a table's that a claim means by another: "European" for Europe, "drinks" for Beverages."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from itertools import takewhile

from claimcourt.corpora.embedding import Embedder
from claimcourt.pipeline.figures.vocabulary import CONTRASTED, LIGHT, QUALIFIERS, words

_SAME_MEANING = 0.68  # a cosine; neighbours such as coal and gas come to about 0.55
_SHARED_START = 5  # letters
_MOST_WORDS = 400
_OF_A_PLACE = re.compile(r"(?:e?an|n|ish|ese|ian|ern)?$")


def aliases(claim: str, labels: Iterable[str], known: Collection[str], embedder: Embedder) -> dict[str, str]:
    """By stem, for the words of the claim that are not `known` from any label or title."""
    theirs = _by_stem(" ".join(labels))
    ours = {stem: word for stem, word in _by_stem(claim).items() if stem not in known and stem not in LIGHT}
    found = {stem: other for stem, word in ours.items() for other in theirs if _is_form_of(word, theirs[other])}
    vague = LIGHT | QUALIFIERS | CONTRASTED
    left = [stem for stem, word in ours.items() if stem not in found and stem not in vague and word[1:].islower()]
    left = [stem for stem in left if ours[stem].islower() or claim.startswith(ours[stem])]
    targets = [stem for stem in theirs if stem not in vague][:_MOST_WORDS]
    if left and targets:
        cosines = (
            embedder.embed([ours[s].lower() for s in left]) @ embedder.embed([theirs[s].lower() for s in targets]).T
        )
        for stem, row in zip(left, cosines, strict=True):
            found |= {stem: targets[row.argmax()]} if row.max() >= _SAME_MEANING else {}
    return found


def _by_stem(text: str) -> dict[str, str]:
    return {stem: word for word in re.findall(r"[^\W\d_]{3,}", text) for stem in words(word)}


def _is_form_of(word: str, other: str) -> bool:
    """Names that start alike, such as Austria and Australia, are different names."""
    shared = sum(takewhile(bool, map(str.__eq__, word.lower(), other.lower())))
    if word.islower():
        return shared >= max(min(len(word), len(other)) - 3, _SHARED_START - word.endswith(("ents", "ers")))
    if word.lower().startswith(other.lower()) and word.lower().endswith(("power", "ers")):
        return True
    return shared >= max(len(other) - 1, 4) and bool(_OF_A_PLACE.match(word[shared:])) and word != other
