"""Attribution by exact match: the hashes of recorded sentences. It needs no key."""

from __future__ import annotations

import hashlib
import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from claimcourt.provenance.checks import MALFORMED
from claimcourt.provenance.entries import Move
from claimcourt.provenance.leaves import StoredLeaves
from claimcourt.provenance.watermark import words
from claimcourt.provenance.watermark.words import Span

_FEWEST_WORDS = 7  # a shorter sentence could be anybody's
_LABEL = re.compile(r"[^:]{1,100}:\**\s")  # "scout, as claimant: "


def matches(text: str, moves: Iterable[Move]) -> Iterator[tuple[Span, str | None]]:
    """Each sentence that one seat said, and no other. A label before one is nobody's."""
    speakers: dict[int, set[str]] = defaultdict(set)
    for move in moves:
        for digest in _recorded(move["text"]):
            speakers[digest].add(move["seat"])
    for (start, end), readings in _sought(text):
        begins, seats = next(((at, speakers[digest]) for at, digest in readings if digest in speakers), (start, set()))
        if len(seats) == 1:
            yield (start, begins), None
            yield (begins, end), min(seats)


class SentenceIndex:
    """Which verdicts hold a sentence. It is derived from the log, and catches up with it."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def catch_up(self) -> None:
        """The caller commits."""
        behind = "SELECT position FROM log WHERE position >= (SELECT verdicts FROM sentences_indexed)"
        if self.is_behind():
            self._db.execute("UPDATE sentences_indexed SET verdicts = verdicts")  # takes the write lock
            for (position,) in self._db.execute(behind).fetchall():
                self.add(position)
            self._db.execute("UPDATE sentences_indexed SET verdicts = (SELECT MAX(position) + 1 FROM log)")

    def is_behind(self) -> bool:
        query = "SELECT 1 FROM log WHERE position >= (SELECT verdicts FROM sentences_indexed)"
        return bool(self._db.execute(query).fetchone())

    def add(self, position: int) -> None:
        for body in (one for one in StoredLeaves(self._db).read(position)[1] if b'"kind":"move"' in one):
            with suppress(*MALFORMED):
                rows = [(digest, position) for digest in _recorded(str(json.loads(body).get("text")))]
                self._db.executemany("INSERT OR IGNORE INTO sentences VALUES (?, ?)", rows)

    def likeliest(self, text: str) -> list[str]:
        """The verdicts that hold the most of the text's sentences."""
        query = "SELECT id FROM sentences JOIN log USING (position) WHERE hash = ?"
        sought = {digest for _, readings in _sought(text) for _, digest in readings}
        held = Counter(row[0] for digest in sought for row in self._db.execute(query, (digest,)))
        most = max(held.values(), default=0)
        return sorted(name for name, count in held.items() if count == most)


def _recorded(text: str) -> set[int]:
    return {digest for start, end in words.sentences(text) for digest in _hash(text[start:end])}


def _sought(text: str) -> Iterator[tuple[Span, list[tuple[int, int]]]]:
    """Each sentence, with its start and hash as it stands, and as it is without a label before it."""
    for start, end in words.sentences(text):
        label = _LABEL.match(text, start, end)
        starts = (start, label.end()) if label else (start,)
        yield (start, end), [(at, digest) for at in starts for digest in _hash(text[at:end])]


def _hash(sentence: str) -> list[int]:
    """Of its words alone, so that case, wrapping and the shape of quotation marks don't matter."""
    found = list(map(words.plain, words.WORD.findall(sentence)))
    digest = hashlib.sha256(" ".join(found).encode()).digest()
    return [int.from_bytes(digest[:8], "big", signed=True)] if len(found) >= _FEWEST_WORDS else []
