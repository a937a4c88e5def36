"""A text that is JSON, as pieces that can be quoted one by one and read as plain words."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache

Span = tuple[int, int]

LONGEST_MEMBER = 320  # characters; a longer object or list is taken apart

_DECODER = json.JSONDecoder()
_BETWEEN = re.compile(r"[\s,]*")
_STRING = r'"(?:[^"\\]|\\.)*"'
_KEY = re.compile(rf"({_STRING})\s*:\s*")
_LITERAL = re.compile(rf"{_STRING}|(?<=: )(?:true|false|null)\b")
_LITERALS = {"true": "yes", "false": "no", "null": "unknown"}
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_BRACKETS = re.compile(r'(?<!\\)"|[\[\]]')
_WORD_JOINT = re.compile(r"_|(?<=[a-z]{2})(?=[A-Z][a-z]{2})")


@lru_cache(maxsize=16)
def members(text: str) -> tuple[Span, ...]:
    """Each key with its value, in order. None unless the whole text is one object or list."""
    start = len(text) - len(text.lstrip())
    if not text.startswith(("{", "["), start):
        return ()
    try:
        json.loads(text)
        return tuple(_members(text, start))
    except (ValueError, RecursionError):
        return ()


def _members(text: str, opening: int) -> Iterator[Span]:
    end = opening + 1
    while text[start := next(_BETWEEN.finditer(text, end)).end()] not in "]}":
        key = _KEY.match(text, start) if text[opening] == "{" else None
        value = key.end() if key else start
        end = _DECODER.raw_decode(text, value)[1]
        if text[value] in "[{" and end - start > LONGEST_MEMBER:
            yield from _members(text, value)
        else:
            yield start, end


def in_words(member: str) -> str:
    """`"OutdoorSeating": false` reads "Outdoor Seating: no."."""
    keyed = _KEY.sub(lambda key: f"{_WORD_JOINT.sub(' ', key[1])}: ", member)
    bare = _BRACKETS.sub("", _LITERAL.sub(lambda value: _LITERALS.get(value[0], value[0]), keyed))
    text = _ESCAPES.sub(lambda escapes: json.loads(f'"{escapes[0]}"'), bare.replace("{", "(").replace("}", ")"))
    text = " ".join(text.encode(errors="replace").decode().split())
    return text if text.endswith((".", "!", "?")) else f"{text}."
