"""Read what a model meant out of what it wrote."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from claimcourt.corpora.textfiles import field_name, storable
from claimcourt.pipeline.llm.chat import Reply

_LONGEST_JSON = 20_000
_LONGEST_TEXT = 2_000
_MOST_ITEMS = 20
_MOST_STARTS = 20
_SURE_OF_REWORDING = 0.5


class UnusableError(Exception):
    """The message completes "Your reply …", and goes back to the model."""


@dataclass(frozen=True)
class Citation:
    exhibit: str
    stance: str
    quote: str


@dataclass(frozen=True)
class Opinion:
    verdict: str
    confidence: float
    citations: list[Citation]
    check: str
    argument: str


def opinion(reply: Reply, spellings: Mapping[str, str], longest_quote: int = _LONGEST_TEXT) -> Opinion:
    """`spellings` maps each way to write an answer, as `plain_label` leaves it, to that answer."""
    found = json_object(reply, "verdict")
    verdict = spellings.get(plain_label(found["verdict"]))
    if verdict is None:
        raise UnusableError('had a "verdict" that is not one of those offered')
    citations = []
    for item in _items(found.get("citations")):
        cited = _with_plain_names(item) if isinstance(item, dict) else {"exhibit": item}
        stance = spellings.get(plain_label(cited["stance"]), "") if cited.get("stance") else verdict
        quote = _text(cited.get("quote"))
        if longest_quote - 2 <= len(quote) <= longest_quote:  # the schema cut it short, and its end may be filler
            quote = quote.rsplit(" ", 2)[0]
        citations.append(Citation(_text(cited.get("exhibit")).upper()[:40], stance, quote))
    confidence = _confidence(found.get("confidence"))
    return Opinion(verdict, confidence, citations, _text(found.get("check")), _text(found.get("argument")))


def texts(reply: Reply, name: str) -> list[str]:
    found = [text for item in _items(json_object(reply, name)[name]) if isinstance(item, str) and (text := _text(item))]
    if not found:
        raise UnusableError(f'had no text in "{name}"')
    return list(dict.fromkeys(found))


def rewording(reply: Reply) -> str:
    if _confidence(json_object(reply, "rewording").get("confidence")) < _SURE_OF_REWORDING:
        raise UnusableError("doubted its own rewording")
    return " ".join(texts(reply, "rewording"))


def json_object(reply: Reply, needed: str) -> dict[str, Any]:
    """The object that has the `needed` field, whatever thinking, fences or prose surround it."""
    if reply.refused:
        raise UnusableError("was a refusal, or was stopped by a content filter")
    # Drafts inside the thinking are not the answer. Some servers send the closing tag alone.
    text = reply.text.strip()
    if not text.startswith("{"):  # otherwise a tag can only be quoted text
        text = re.sub(r"^<think(?:ing)?>.*", "", re.split(r"</think(?:ing)?>", text, maxsplit=1)[-1], flags=re.S)
    answer = text.strip()[:_LONGEST_JSON]
    if not answer:
        raise UnusableError("ran out of tokens before the answer" if reply.cut_off else "was empty")
    starts = [match.start() for match in re.finditer(r"\{", answer)][:_MOST_STARTS]
    for start in starts:
        with suppress(ValueError, RecursionError):
            if needed in (found := _with_plain_names(json.JSONDecoder().raw_decode(answer, start)[0])):
                return found
    if starts and needed in (found := _repaired(answer[starts[0] :])):
        return found
    raise UnusableError("was cut off" if reply.cut_off else f'was not a JSON object with "{needed}"')


def plain_label(value: Any) -> str:
    """Without case, spacing or the marks around a label. Those that tell C++ from C, or 1.5 from -15, stay."""
    words = re.sub(r"(?<=[a-z])-(?=[a-z])|(?<!\d)[.:]|[.:](?!\d)|[_*\"'()]", " ", str(value).casefold())
    return "".join(words.split())


def _repaired(text: str) -> dict[str, Any]:
    import json_repair

    try:
        found = json_repair.loads(text)
    except (ValueError, RecursionError):
        return {}
    found = _with_plain_names(found) if isinstance(found, dict) else {}
    # A reply that stops short may have stopped inside its last value: "9" of "95". Half an argument does no harm.
    if found and text.count("{") > text.count("}") and list(found)[-1] != "argument":
        found.popitem()
    return found


def _confidence(value: Any) -> float:
    """Asked for as a percentage, and often given as a fraction."""
    with suppress(ValueError):
        number = float(str(value).strip().removesuffix("%"))
        if 0 <= number <= 100:
            return number if number <= 1 and "." in str(value) and "%" not in str(value) else number / 100
    raise UnusableError('had no "confidence" from 0 to 100')


def _with_plain_names(found: Mapping[str, Any]) -> dict[str, Any]:
    return {field_name(name): value for name, value in found.items()}


def _items(value: Any) -> list[Any]:
    return value[:_MOST_ITEMS] if isinstance(value, list) else [value] if value else []


def _text(value: Any) -> str:
    return " ".join(storable("" if value is None else str(value)).split())[:_LONGEST_TEXT]
