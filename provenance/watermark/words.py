"""Words, their pairs and sentences, as watermark version 1 counts them. A change here is a new version."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

VERSION = 1

Pair = tuple[str, str]
Span = tuple[int, int]

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")
OPENING_QUOTE = re.compile(r'(?<![^\s(\[])["“](?=\S)')
# It stays within a paragraph and 600 characters, so that a stray mark can't hide the rest of a text.
_QUOTATION = re.compile(OPENING_QUOTE.pattern + r'(?:[^"“”\n]|\n(?![ \t\r>]*\n)){1,600}+["”]')
_SENTENCE_END = re.compile(r"""[.!?…][)\]"”'’*]{0,4}(?=\s)|\n[ \t\r>]*+(?=\n)""")
_CLOSING_STOP = re.compile(r'[.!?]["”](?=\s+[A-Z])')


class Word(NamedTuple):
    start: int
    end: int
    text: str  # without case, and in one spelling
    quoted: bool


def split(text: str) -> list[Word]:
    masked = mask(text)
    return [Word(m.start(), m.end(), plain(m[0]), masked[m.start()] == "_") for m in WORD.finditer(text)]


def plain(word: str) -> str:
    return unicodedata.normalize("NFKC", word).casefold().replace("’", "'")


def pairs(words: list[Word]) -> list[Pair | None]:
    """For each word, itself and the one before it, unless either is quoted."""
    joined = (None if a.quoted or b.quoted else (a.text, b.text) for a, b in pairwise(words))
    return [None, *joined][: len(words)]


def distinct_pairs(text: str) -> set[Pair]:
    return set(filter(None, pairs(split(text))))


def mask(text: str) -> str:
    """The same length, with underscores for each quotation."""
    return _QUOTATION.sub(lambda match: "_" * len(match[0]), text)


def sentences(text: str) -> list[Span]:
    """They end at a stop or a blank line, and never inside a quotation."""
    ends = {match.end() for match in _SENTENCE_END.finditer(mask(text))}
    ends |= {match.end() for match in _QUOTATION.finditer(text) if _CLOSING_STOP.match(text, match.end() - 2)}
    return list(trimmed(text, sorted({0, len(text), *ends})))


def trimmed(text: str, cuts: list[int]) -> Iterator[Span]:
    """The stretches between the cuts that hold a word, without the space or reply marks around them."""
    for start, end in pairwise(cuts):
        if WORD.search(text, start, end):
            piece = text[start:end]
            yield end - len(piece.lstrip(" \t\r\n>")), start + len(piece.rstrip(" \t\r\n>"))
