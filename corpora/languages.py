"""Whether a text is in a language other than English, erring towards English."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Any

_SAMPLE = 1500  # characters
_WORD = re.compile(r"[^\W\d_]+")
_ONLY_ENGLISH = re.compile(r"\b(?:[Tt]he|and|with|that|are|were|have|from|this|which|than|been|not|their|there|its)\b")
_PLAINLY_ENGLISH = 0.07  # the share of those words that settles it
_OTHER_SCRIPT = re.compile(r"[^\W\d_\u0000-\u03ff\u1e00-\u1fff\u2100-\u214f]")  # Greek is common in English science
# Nats by which another language must beat English: on all the words, and on those that aren't names.
_MARGIN, _MARGIN_WITHOUT_NAMES = 10.0, 2.0
_FEWEST_WORDS = 3
_SHORT = 4  # letters
_TABLE_CELLS = re.compile(r"\|.*\|")  # mostly names, in whatever language
# Rarer languages are taken for their neighbours. With them in, so are English names.
_KNOWN = "ar bg bn ca cs da de el en es fa fi fr he hi hr hu id it ja ko nl no pl pt ro ru sv sw ta th tr uk vi zh"


def other_language(text: str) -> str | None:
    """Its ISO 639-1 code, or None for English and for text too short or too full of names to tell."""
    return _other_language(text[:_SAMPLE])


@lru_cache(maxsize=1024)
def _other_language(sample: str) -> str | None:
    words = _WORD.findall(sample)
    if len(_OTHER_SCRIPT.findall(sample)) > sum(map(len, words)) / 3:
        return _likeliest(sample)[0]
    if len(words) < _FEWEST_WORDS or len(_ONLY_ENGLISH.findall(sample)) >= _PLAINLY_ENGLISH * len(words):
        return None
    sample = _TABLE_CELLS.sub(" ", sample.lower() if sample.isupper() else sample)
    language, margin = _likeliest(sample)
    unnamed = [word for word in _WORD.findall(sample) if word.islower()]
    if margin <= _MARGIN or not unnamed or _lead(unnamed) <= _MARGIN_WITHOUT_NAMES:
        return None
    # A name typed in lower case passes for a word, but few names are as short as "at" or "has".
    return None if _lead([word for word in unnamed if len(word) <= _SHORT]) < 0 else language


def _lead(words: list[str]) -> float:
    return _likeliest(f" {' '.join(words)} ")[1] if words else 0.0


def _likeliest(text: str) -> tuple[str, float]:
    """Besides English, with its lead over that."""
    scores = dict(_identifier().rank(text))
    english = scores.pop("en")
    best = max(scores, key=scores.__getitem__)
    return best, scores[best] - english


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages(_KNOWN.split())
    return identifier
