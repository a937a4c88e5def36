"""Grow a document's best sentences into a window: as much of it as a reader takes in at once."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from claimcourt.corpora.documents import Document
from claimcourt.corpora.lexical import terms
from claimcourt.corpora.splitting import Span, sentence_spans
from claimcourt.retrievers.sentences import as_read, is_heading, lexical_scores

WIDE, NARROW = 400, 230  # tokens. The first leaves a reader of 512 room for the claim.

_WHOLE_UP_TO = 40_000  # characters; in a longer document, a window draws on the stretches around its best sentences
_STRETCH = 4000
_LEAD_IN_CHARS = 1500
_LEADING = 3
_MOST_FOR_MISSING_WORDS = 4
_ASCII_TOKEN = re.compile(r"[A-Za-z]{1,10}|\d{1,3}|[!-~]")
_BYTES_A_TOKEN = 3  # beyond the first byte of each character, in other scripts
_LIST_ITEM = re.compile(r"(?:^|\n)\s*(?:[-*+•]|\(?\w{1,3}[.)])\s+$|^\(\w{1,4}\)")


def window(claim: str, document: Document, best: Sequence[Span], room: int = WIDE) -> list[Span]:
    """In the order written. `best` has the sentences that must be in it if they fit, the best first."""
    sentences = _around(document, best)
    texts = {span: as_read(document, span) for span in sentences}
    chosen: set[Span] = set()
    room -= size(document.title)
    for span in _by_need(claim, document, best, sentences, texts, chosen):
        if span not in chosen and texts[span] and (size(texts[span]) <= room or not chosen):
            chosen.add(span)
            room -= size(texts[span])
    return sorted(chosen or best)


def size(text: str) -> int:
    """Roughly, in tokens. No tokenizer is asked, so that every reader is shown the same words."""
    return len(_ASCII_TOKEN.findall(text)) + (len(text.encode(errors="replace")) - len(text)) // _BYTES_A_TOKEN


def _by_need(
    claim: str,
    document: Document,
    best: Sequence[Span],
    sentences: list[Span],
    texts: dict[Span, str],
    chosen: set[Span],
) -> Iterator[Span]:
    """The best, what brings the claim's other words, what they stand under and beside, and then the rest."""
    yield from best[:_LEADING]
    words = {span: set(terms(claim)).intersection(terms(text)) for span, text in texts.items()}
    counts = Counter(word for found in words.values() for word in found)
    missing = set(counts).difference(terms(document.title), *(words[span] for span in chosen))
    for _ in range(_MOST_FOR_MISSING_WORDS if missing else 0):
        span = max(
            sentences, key=lambda one: (sum(counts[w] ** -0.5 for w in sorted(words[one] & missing)), len(words[one]))
        )
        if words[span] & missing:
            missing -= words[span]
            yield span
    yield from best[_LEADING:]
    places = [bisect_left(sentences, span) for span in best[:_LEADING]]
    for place in places:
        yield from _frame(document, sentences, place)
    for place in places[:2]:
        yield from sentences[max(place - 1, 0) : place + 2]
    yield from sentences[:1]
    yield from lexical_scores(claim, document, sentences)


def _frame(document: Document, sentences: list[Span], place: int) -> Iterator[Span]:
    """The words that open a sentence's list, and the heading that it stands under."""
    text, start, earlier = document.text, sentences[place][0], sentences[:place][::-1]
    if _LIST_ITEM.search(text[max(start - 12, 0) : start]) or _LIST_ITEM.match(text[start : start + 8]):
        lead_ins = (one for one in earlier if start - one[1] < _LEAD_IN_CHARS and ":" in text[slice(*one)])
        yield from [next(lead_ins, sentences[place])]
    yield next((one for one in earlier if is_heading(document, one)), sentences[place])


def _around(document: Document, best: Sequence[Span]) -> list[Span]:
    text = document.text
    if len(text) <= _WHOLE_UP_TO:
        found = list(_all_sentences(text))
    else:
        # A stretch's first and last sentences may be cut, so they are dropped.
        found = [one for at, _ in best for one in sentence_spans(text, max(at - _STRETCH, 0), at + _STRETCH)[1:-1]]
    kept = sorted(set(best))
    for start, end in found:
        place = bisect_left(kept, (start, end))
        if not any(start < last and first < end for first, last in kept[max(place - 1, 0) : place + 1]):
            kept.insert(place, (start, end))
    return kept


@lru_cache(maxsize=32)
def _all_sentences(text: str) -> tuple[Span, ...]:
    return tuple(sentence_spans(text))
