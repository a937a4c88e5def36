"""A chat completion request, and the ways to reword it for a server that refuses a part of it.

Going by the refusal, and not by a table of providers, also serves their gateways and their next models.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from claimcourt.pipeline.llm.chat import Prompt
from claimcourt.pipeline.llm.settings import ModelSettings

_BOUNDS = ("minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength")
_FORMAT = r"response[_ ]format|json[_ ]?(?:schema|object|mode)|\bschema\b|structured output"
# Each concession, in the order tried, and the words in a refusal that call for it.
_CALLED_FOR = {
    "max_completion_tokens": r"\bmax_completion_tokens\b",
    "no temperature": r"\btemperature\b",
    "no bounds": rf"\b(?:{'|'.join(_BOUNDS)})\b|{_FORMAT}",
    "not strict": r"\bstrict\b",
    "no schema": _FORMAT,
    "no format": _FORMAT,
}


def request(settings: ModelSettings, prompt: Prompt, concessions: Collection[str]) -> dict[str, Any]:
    """The seat's own `parameters` are sent as they are, whatever is conceded."""
    body: dict[str, Any] = {"model": settings.model, "messages": prompt.messages}
    if "max_completion_tokens" not in settings.parameters:
        limit = "max_completion_tokens" if "max_completion_tokens" in concessions else "max_tokens"
        body |= {} if "max_tokens" in settings.parameters else {limit: settings.max_new_tokens}
        body |= {} if "no temperature" in concessions else {"temperature": 0}
    if settings.response_format == "json_schema" and "no schema" not in concessions:
        schema = _unbounded(prompt.schema) if "no bounds" in concessions else prompt.schema
        strict = {} if "not strict" in concessions else {"strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema, **strict}}
    elif settings.response_format != "none" and "no format" not in concessions:
        body["response_format"] = {"type": "json_object"}
    return body | dict(settings.parameters)


def concession(settings: ModelSettings, prompt: Prompt, made: frozenset[str], refusal: str) -> str | None:
    """The next that the refusal calls for, and that changes the request."""
    refused = request(settings, prompt, made)
    called_for = (name for name, words in _CALLED_FOR.items() if re.search(words, refusal, re.I))
    return next((name for name in called_for if request(settings, prompt, made | {name}) != refused), None)


def _unbounded(schema: Any) -> Any:
    """A reply is held to the bounds when it is read."""
    if not isinstance(schema, dict):
        return schema
    return {name: _unbounded(value) for name, value in schema.items() if name not in _BOUNDS}
