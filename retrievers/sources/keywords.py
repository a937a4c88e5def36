"""Queries for search engines that want every word to match. A false claim has a word that its evidence lacks."""

from __future__ import annotations

import re

from claimcourt.corpora.lexical import terms
from claimcourt.retrievers.vocabulary import NEGATION, names

_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 7
_LONGEST_WORD = 30


def keywords(text: str) -> list[str]:
    """The most telling first: names, and then longer words. They are lower-case letters and digits alone, so that no
    engine takes one for an operator."""
    named = [word for name in _names(text) for word in name]
    rest = sorted(_words(text), key=lambda word: (word.isdigit(), -len(word)))
    return list(dict.fromkeys([*named, *rest]))


def loosening(text: str) -> list[str]:
    """From many words to few."""
    words = keywords(text)
    steps = [words, words[:3], *_names(text)[:2], words[:1]]
    return list(dict.fromkeys(" ".join(step[:_MOST_WORDS]) for step in steps if step))


def _names(text: str) -> list[list[str]]:
    """A first word with a capital counts too, since a sentence often opens with its subject."""
    found = [_words(name) for name in names(text)]
    opening = _words(text.partition(" ")[0]) if text[:1].isupper() else []
    is_new = opening and not any(opening[0] in name for name in found)
    return [name for name in (*([opening] if is_new else ()), *found) if name]


def _words(text: str) -> list[str]:
    words = _WORD.findall(NEGATION.sub(" ", text.lower()))
    return [word for word in words if terms(word) and 1 < len(word) <= _LONGEST_WORD]
