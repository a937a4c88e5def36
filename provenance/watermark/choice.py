"""The embedder for text that has equivalent wordings: take the one that the key favours."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from claimcourt.provenance.watermark import words
from claimcourt.provenance.watermark.detector import score
from claimcourt.provenance.watermark.words import Pair

_SYNTAX = re.compile(r"([{|}]|\$\w+|<\w+>)")
# A pair earns its place only with a score above this, so a wording gains nothing by being longer.
_PAR = 0.6


@dataclass(frozen=True)
class Blank:
    name: str


@dataclass(frozen=True)
class Choice:
    wordings: tuple[Wording, ...]


Wording = tuple[str | Blank | Choice, ...]
_Versions = dict[str | None, tuple[float, str]]  # by last word: the best total so far, and its text


def parse(pattern: str, phrases: Mapping[str, str]) -> Wording:
    """`{a|b}` is a choice, `<name>` one of the phrases, and `$name` a blank. What fills a blank is never parsed."""

    def choice(tokens: Iterator[str]) -> Choice:
        wordings: list[list[str | Blank | Choice]] = [[]]
        for token in tokens:
            if token == "}":
                break
            if token == "|":
                wordings.append([])
            elif token.startswith("<"):
                wordings[-1] += parse(phrases[token[1:-1]], phrases)
            elif token:
                wordings[-1].append(choice(tokens) if token == "{" else Blank(token[1:]) if token[0] == "$" else token)
        return Choice(tuple(map(tuple, wordings)))

    return (choice(iter(_SYNTAX.split(pattern))),)


def filled(wording: Wording, values: Mapping[str, str]) -> Wording:
    def fill(part: str | Blank | Choice) -> str | Choice:
        if isinstance(part, Choice):
            return Choice(tuple(filled(one, values) for one in part.wordings))
        return values[part.name] if isinstance(part, Blank) else part

    return tuple(map(fill, wording))


def count(wording: Wording) -> int:
    return math.prod(sum(map(count, part.wordings)) for part in wording if isinstance(part, Choice))


def first(wording: Wording) -> str:
    """The wording that no key has touched."""
    return "".join(first(part.wordings[0]) if isinstance(part, Choice) else str(part) for part in wording)


def favoured(sentences: Sequence[Wording], key: bytes, said: Collection[Pair] = (), staleness: float = 0) -> list[str]:
    """Each sentence's best wording, by Viterbi's algorithm. A pair already `said` loses that share of its score."""

    @cache
    def gain(pair: Pair) -> float:
        found = score(key, pair)
        return found - _PAR - (staleness * max(found, 0) if pair in said else 0)

    chosen, last = [], None
    for sentence in sentences:
        last, (_, text) = max(_extended({last: (0.0, "")}, sentence, gain).items(), key=lambda version: version[1])
        chosen.append(text)
    return chosen


def _extended(versions: _Versions, wording: Wording, gain: Callable[[Pair], float]) -> _Versions:
    for part in wording:
        if isinstance(part, Choice):
            grown = [version for one in part.wordings for version in _extended(versions, one, gain).items()]
        else:
            added, grown = _words(str(part)), []
            for last, (total, text) in versions.items():
                for word in added:
                    total, last = total + (gain((last, word)) if last and word else 0), word
                grown.append((last, (total, text + str(part))))
        versions = dict(sorted(grown, key=lambda version: version[1]))
    return versions


@lru_cache(maxsize=4096)
def _words(text: str) -> list[str | None]:
    return [None if word.quoted else word.text for word in words.split(text)]
