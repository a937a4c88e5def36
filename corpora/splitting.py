"""Cut text into sentences and passages, as offsets into the text."""

from __future__ import annotations

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import itemgetter

import sentencex

from claimcourt.corpora import json_text
from claimcourt.corpora.documents import Document, Passage
from claimcourt.corpora.languages import other_language

Span = tuple[int, int]

PASSAGE_CHARS = 900  # with a title, about the embedder's window of 256 tokens
SENTENCE_CHARS = 700  # a longer run without a full stop is cut at a space
_FEED_CHARS = 4000  # sentencex returns huge "sentences" for long unbroken input

# A blank line, or the edge of a heading, list item or table row. Other line ends are only wrapping.
_BLOCK_BREAK = re.compile(r"\n[ \t\r]*\n|\n(?=[ \t]{0,8}(?:[-*+•|]|#{1,6}|\d{1,3}[.)])[ \t])|^#{1,6} .*$", re.M)
_BLOCK_MARKER = re.compile(r"\s*(?:(?:[-*+•>]|#{1,6}|\d{1,3}[.)])[ \t]+)?")
_OPENING_QUOTE = re.compile(r"""(?<![^\s(])["“‘'](?=\S)""")
_SPACE_OR_CLOSING_QUOTE = re.compile(r"""[\s"“”]""")
_EXCLAIMED = re.compile(r"""(?:[!?]["”’')\]]{0,2}|\.["”’')\]]{1,2})(?:[ \t]+|[ \t\r]*\n[ \t]*)\w\Z""")


def sentence_spans(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """The sentences of `text[start:end]`, without surrounding space or Markdown's list and heading marks."""
    found: list[Span] = []
    for first, last in _pieces(text, start, end):
        if found and last - found[-1][0] <= SENTENCE_CHARS and _runs_on(text, found[-1], first):
            first = found.pop()[0]
        found.append((first, last))
    return found


def _runs_on(text: str, piece: Span, next_start: int) -> bool:
    """As at `an "a-ha!" moment`, or `Yahoo! was sold`."""
    ending = text[max(piece[0], piece[1] - 4) : next_start + 1]
    return text[next_start].islower() and bool(_EXCLAIMED.search(ending))


def _pieces(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """Stored passages are made of these, and their vectors are found by their text, so the cuts must not move."""
    if members := json_text.members(text):
        return _json_sentences(text, members, start, len(text) if end is None else end)
    return _prose_sentences(text, start, end)


def _json_sentences(text: str, members: Sequence[Span], start: int, end: int) -> list[Span]:
    """A long string is prose."""
    found: list[Span] = []
    for member in members[bisect_right(members, start, key=itemgetter(1)) : bisect_left(members, (end, 0))]:
        first, last = max(member[0], start), min(member[1], end)
        found += _prose_sentences(text, first, last) if last - first > json_text.LONGEST_MEMBER else [(first, last)]
    return found


def _prose_sentences(text: str, start: int, end: int | None) -> list[Span]:
    part = text[start:end]
    language = other_language(part) or "en"
    return [
        (start + first, start + last)
        for block in _blocks(part)
        for sentence in _sentences(part, *block, language)
        for first, last in _within_limit(part, *sentence)
    ]


def passages(document: Document) -> list[Passage]:
    """Cover the whole document with passages of about equal length, so that none is a stray last sentence."""
    sentences = _pieces(document.text)
    if not sentences:
        return []
    found = []
    start, end = sentences[0]
    for first, last in sentences[1:]:
        remaining = sentences[-1][1] - start
        fair_share = remaining / math.ceil(remaining / PASSAGE_CHARS)
        if last - start > PASSAGE_CHARS or (first + last) / 2 - start > fair_share:
            found.append(Passage(document, start, end))
            start = first
        end = last
    return [*found, Passage(document, start, end)]


def _blocks(text: str) -> Iterator[Span]:
    start = 0
    for match in _BLOCK_BREAK.finditer(text):
        yield start, match.end()
        start = match.end()
    yield start, len(text)


def _sentences(text: str, start: int, end: int, language: str) -> Iterator[Span]:
    if marker := _BLOCK_MARKER.match(text, start, end):
        start = marker.end()
    while start < end:
        stop = min(start + _FEED_CHARS, end)
        unwrapped = _plain(text[start:stop])
        starts = sorted({0, *(b["start_index"] for b in sentencex.get_sentence_boundaries(language, unwrapped))})
        if stop < end:
            # The feed's last sentence may be unfinished, so it opens the next feed.
            stop = start + (starts.pop() if len(starts) > 1 else unwrapped.rfind(" ") + 1 or len(unwrapped))
        edges = [start + offset for offset in starts] + [stop]
        yield from pairwise(edges)
        start = stop


def _plain(text: str) -> str:
    """The same length without line ends or quotation marks: one unpaired mark makes sentencex swallow a page."""
    return _SPACE_OR_CLOSING_QUOTE.sub(" ", _OPENING_QUOTE.sub("Q", text))


def _within_limit(text: str, start: int, end: int) -> Iterator[Span]:
    while start < end:
        stop = end
        if end - start > SENTENCE_CHARS:
            space = text.rfind(" ", start + SENTENCE_CHARS // 2, start + SENTENCE_CHARS)
            stop = space if space > 0 else start + SENTENCE_CHARS
        piece = text[start:stop]
        if piece.strip():
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop
