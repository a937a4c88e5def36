"""Whether what was read is text that a person could read."""

from __future__ import annotations

import re

_SAMPLE = 20_000  # characters
_NO_CHARACTER = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]")
_MOST_NO_CHARACTERS = 0.1
_ACCENTS = re.compile("[\xa1-\xff‚ƒ„†‡ˆ‰Š‹ŒŽ˜™š›œžŸ]+")  # what the bytes of other scripts look like in Windows-1252
_LONGEST_RUN = 3  # in any Western word


def is_gibberish(text: str) -> bool:
    sample = text[:_SAMPLE]
    if (unknown := len(_NO_CHARACTER.findall(sample))) > max(2, _MOST_NO_CHARACTERS * len(sample)):
        return True
    runs = [] if sample.isascii() else _ACCENTS.findall(sample)
    unlikely = sum(len(run) for run in runs if len(set(run)) > _LONGEST_RUN)
    return 2 * unlikely > sum(map(len, runs)) + unknown and unlikely > sum(map(str.isalpha, sample)) / 10
