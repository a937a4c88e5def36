"""What a page draws besides its text: watermarks, white on white, and a table's headers stood on end."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from claimcourt.corpora.formats.pdf.lines import rows_of, stretches_of
from claimcourt.corpora.formats.pdf.marks import Marks, Word

_FAINT, _WHITE = 170, 250  # of 255
_LARGE = 20  # points
_MOST_LARGE_WORDS = 100
_SENTENCE_WORDS, _HEADER_CHARS = 4, 40


def read_words(marks: Marks) -> list[Word]:
    words = marks.words if marks.has_background else [word for word in marks.words if word.tint < _WHITE]
    if any(word.angle or word.size > _LARGE for word in words):
        return _with_headers_level(_without_watermarks(words))
    return words


def _without_watermarks(words: Sequence[Word]) -> list[Word]:
    """Slanted words are one, unless they are a sentence in ordinary type or all that there is."""
    counts = Counter(word.angle for word in words)
    if all(angle % 90 for angle in counts):
        return [word for word in words if word.tint <= _FAINT or word.size <= _LARGE]
    kept = [
        word
        for word in words
        if word.angle % 90 == 0
        or (word.size <= _LARGE and word.tint <= _FAINT and counts[word.angle] > _SENTENCE_WORDS)
    ]
    large = [word for word in kept if word.size > _LARGE][:_MOST_LARGE_WORDS]
    lines = {(mark.angle, round(mark.base), mark.size) for mark in large if _lies_over(mark, kept)}
    return [word for word in kept if (word.angle, round(word.base), word.size) not in lines]


def _lies_over(mark: Word, words: Sequence[Word]) -> bool:
    smaller = (one for one in words if 2 * one.size < mark.size)
    if _FAINT < mark.tint < _WHITE:
        return any(one.angle != mark.angle or -mark.size < one.base - mark.base < 0 for one in smaller)
    level = (one for one in smaller if one.angle == mark.angle and -0.6 * mark.size < one.base - mark.base <= 0)
    return sum(mark.left < one.left and one.right < mark.right for one in level) > 1


def _with_headers_level(words: list[Word]) -> list[Word]:
    """Short lines that rise from one height, each over a column, are laid down there."""
    level, upright = ([word for word in words if word.angle == angle] for angle in (0, 90))
    if not upright or len(upright) > len(level):
        return words
    lines = stretches_of(rows_of([replace(word) for word in upright], ()))
    size, foot = max((one.size for one in lines), default=0), min((one.left for one in lines), default=0)
    below = [word for word in level if 0 < word.base + foot < 4 * size]

    def heads(start: float, across: float) -> bool:
        return start - foot < size and any(one.left - size < across < one.right + 2 * size for one in below)

    if len(lines) < 2 or not all(len(one.text) < _HEADER_CHARS and heads(one.left, one.base) for one in lines):
        return words
    base = next((one.base for one in level if -3 * size < one.base + foot <= 0.3 * size), -foot)
    laid = [Word(one.text, one.base - 0.7 * one.size, one.base, base, one.size, one.bold) for one in lines]
    return [*(word for word in words if word.angle != 90), *laid]
