"""Whether what was read is text that a person could read."""

from __future__ import annotations

import math
import re
import unicodedata
from collections import Counter
from string import ascii_lowercase

_SAMPLE = 20_000  # characters
_NO_CHARACTER = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]")
_MOST_NO_CHARACTERS = 0.1
_ACCENTS = re.compile("[\xa1-\xff‚ƒ„†‡ˆ‰Š‹ŒŽ˜™š›œžŸ]+")  # what the bytes of other scripts look like in Windows-1252
_LONGEST_RUN = 3  # in any Western word
# Roughly, in a thousand letters of the languages that are written in this alphabet.
_PER_THOUSAND = (90, 15, 32, 40, 120, 16, 18, 30, 80, 7, 16, 46, 29, 73, 73, 24, 3, 65, 65, 85, 36, 15, 12, 3, 13, 8)
_SURPRISE = {letter: -math.log(count / 1040) for letter, count in zip(ascii_lowercase, _PER_THOUSAND, strict=True)}
_ODD_SURPRISE = 3.3  # English has 2.9, Polish 3.15, and letters swapped at random 3.7
_UNSAYABLE = re.compile(r"^[^aeiouy]+$|[^aeiouy]{5}")
_FEWEST_WORDS = 7


def is_gibberish(text: str) -> bool:
    sample = text[:_SAMPLE]
    if (unknown := len(_NO_CHARACTER.findall(sample))) > max(2, _MOST_NO_CHARACTERS * len(sample)):
        return True
    runs = [] if sample.isascii() else _ACCENTS.findall(sample)
    unlikely = sum(len(run) for run in runs if len(set(run)) > _LONGEST_RUN)
    return 2 * unlikely > sum(map(len, runs)) + unknown and unlikely > sum(map(str.isalpha, sample)) / 10


def is_garbled(text: str) -> bool:
    """As by a font whose codes are not those of the letters that it draws."""
    sample = text[: _SAMPLE // 10]
    if len(_NO_CHARACTER.findall(sample)) > 0.2 * len("".join(sample.split())) or is_gibberish(sample):
        return True
    if len(re.findall(r"[!\"#$%&'*+/;<=>?@\\^_`][!\"#$%&'()*+;<=>?@\\^`]", sample)) > 10 + len(sample) / 8:
        return len(set(sample)) > 15  # and not a row of stars
    bare = sample if sample.isascii() else re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", sample))
    # Capitals are more often abbreviations, unless there is little else.
    words = re.findall(r"\b[A-Za-z][a-z]{2,}\b", bare)
    words = words if len(words) >= _FEWEST_WORDS else re.findall(r"[A-Za-z]{4,}", bare)
    if len(words) < _FEWEST_WORDS:
        return False
    letters = Counter("".join(words).lower())
    surprise = sum(_SURPRISE[letter] * count for letter, count in letters.items()) / letters.total()
    unsayable = sum(bool(_UNSAYABLE.search(word.lower())) for word in words) / len(words)
    return surprise > _ODD_SURPRISE and (unsayable > 0.2 or surprise > _ODD_SURPRISE + 0.25)
