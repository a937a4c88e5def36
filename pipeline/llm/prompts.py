"""Prompts from the template files, each with the schema of its reply. A change to a template is a new version."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from claimcourt.pipeline.llm.chat import Prompt

VERSION = "v1"
_MOST_CITATIONS = 3
_MOST_TEXTS = {"premises": 6, "queries": 2}
_CONFIDENCE = {"type": "integer", "minimum": 0, "maximum": 100}
_LONGEST_STRING = 1500  # llama.cpp refuses a grammar that counts much higher
# How chat templates spell their control tokens: <|im_end|>, </s>, <start_of_turn>, [INST].
_CONTROL_TOKEN_START = re.compile(r"<(?=[^\s\d=.-])|\[(?=/?[A-Z_]{3,}\])")


def render(task: str, schema: dict[str, Any], **values: Any) -> Prompt:
    system, user = (_templates().get_template(f"{name}.j2").render(values).strip() for name in ("system", task))
    return Prompt(system, user, schema)


def quoted(text: str) -> str:
    """A JSON string on one line, which can neither end itself early nor spell a control token."""
    line = json.dumps(" ".join(text.split()), ensure_ascii=False)
    return _CONTROL_TOKEN_START.sub(lambda match: f"\\u{ord(match[0]):04x}", line)


def opinion_schema(verdicts: Sequence[str], stances: Sequence[str], exhibits: Sequence[str], tokens: int) -> Any:
    """Lengths are shares of the `tokens` allowed, so that a model held to the schema finishes in time."""
    citation = _object(exhibit=_one_of(exhibits), stance=_one_of(stances), quote=_string(longest_quote(tokens)))
    return _object(
        check=_string(tokens // 2),
        **({"citations": {"type": "array", "items": citation, "maxItems": _MOST_CITATIONS}} if exhibits else {}),
        verdict=_one_of(verdicts),
        confidence=_CONFIDENCE,
        argument=_string(tokens),
    )


def longest_quote(tokens: int) -> int:
    return min(tokens // 3, _LONGEST_STRING)


def texts_schema(name: str, longest: int) -> dict[str, Any]:
    texts = {"type": "array", "items": _string(longest), "minItems": 1, "maxItems": _MOST_TEXTS[name]}
    return _object(**{name: texts}, confidence=_CONFIDENCE)


def rewording_schema(tokens: int) -> dict[str, Any]:
    return _object(rewording=_string(2 * tokens), confidence=_CONFIDENCE)


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _one_of(values: Sequence[str]) -> dict[str, Any]:
    return {"type": "string", "enum": list(values)}


def _string(longest: int) -> dict[str, Any]:
    return {"type": "string", "maxLength": min(longest, _LONGEST_STRING)}


@cache
def _templates() -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader(str(__package__), f"templates/{VERSION}")
    environment = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["quoted"] = quoted
    return environment
