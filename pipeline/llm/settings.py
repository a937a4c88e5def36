"""Which language model takes a seat, and how it is called."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self
from urllib.parse import urlsplit

from claimcourt.errors import InputError

RESPONSE_FORMATS = ("json_schema", "json_object", "none")
_MOST_NEW_TOKENS = 200_000
_RANGES = {
    "max_new_tokens": (int, 16, _MOST_NEW_TOKENS),
    "thinking_tokens": (int, 0, _MOST_NEW_TOKENS),
    "context_tokens": (int, 256, 100_000_000),
    "retries": (int, 0, 10),
    "wordings": (int, 1, 16),
    "timeout": (float, 0.01, 3600),
    "diversity_penalty": (float, 0, 10),
}
_VARIABLE = re.compile(r"[A-Z_][A-Z0-9_]*")


@dataclass(frozen=True, kw_only=True)
class ModelSettings:
    """`model` alone is a local transformers model; with `url`, an endpoint's. `llm` is a llama-index `LLM`."""

    model: str | None = None
    url: str | None = None
    api_key_env: str | None = None
    llm: Any = field(default=None, compare=False, repr=False)
    max_new_tokens: int = 512
    thinking_tokens: int = 8192  # more, once an endpoint's model has shown that it thinks before it answers
    context_tokens: int | None = None
    diversity_penalty: float = 0.5
    wordings: int = 1  # of each sentence, for the watermark to choose among where the logits are out of reach
    timeout: float = 120.0
    retries: int = 2
    response_format: str = "json_schema"
    parameters: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def is_llm(self) -> bool:
        return self.model is not None or self.llm is not None

    @property
    def runs_here(self) -> bool:
        return self.model is not None and self.url is None

    @property
    def longest_reply(self) -> int:
        """In tokens, by whichever limit is really sent."""
        limits = [self.parameters.get(name) for name in ("max_completion_tokens", "max_tokens")]
        limits += [getattr(self.llm, name, None) for name in ("max_tokens", "max_new_tokens")]
        return next((limit for limit in limits if isinstance(limit, int) and limit > 0), self.max_new_tokens)

    @property
    def with_room_to_think(self) -> Self | None:
        """None where the limit is not ours to raise."""
        room = min(self.thinking_tokens, (self.context_tokens or 10**9) // 2, _MOST_NEW_TOKENS - self.max_new_tokens)
        if not self.url or not room or self.parameters.keys() & {"max_completion_tokens", "max_tokens"}:
            return None
        return replace(self, max_new_tokens=self.max_new_tokens + room, thinking_tokens=0)

    def __post_init__(self) -> None:
        for name, (kind, least, most) in _RANGES.items():
            if name != "context_tokens" or self.context_tokens is not None:
                require_number(name, getattr(self, name), kind, least, most)
        for name in ("model", "url", "api_key_env"):
            require_text(name, getattr(self, name))
        if self.llm is not None and (self.model or self.url or not hasattr(self.llm, "metadata")):
            raise InputError("`llm` takes a llama-index LLM, with no `model` or `url` beside it.")
        if self.url is not None:
            self._check_url(self.url)
        elif self.api_key_env or self.parameters:
            raise InputError("`api_key_env` and `parameters` are for an endpoint. Add its `url`, or remove them.")
        if self.api_key_env and not _VARIABLE.fullmatch(self.api_key_env):  # not repeated: it may be the key itself
            raise InputError("`api_key_env` should name an environment variable, in capitals, and not hold the key.")
        if self.wordings > 1 and (self.runs_here or not self.is_llm):
            raise InputError("`wordings` is for an endpoint or an `llm`. Other seats are marked without it: remove it.")
        if self.response_format not in RESPONSE_FORMATS:
            raise InputError(f"`response_format` should be one of: {', '.join(RESPONSE_FORMATS)}.")
        try:
            json.dumps({**self.parameters}, allow_nan=False)
        except (TypeError, ValueError):
            raise InputError("`parameters` should be a table of values that JSON can hold.") from None

    def _check_url(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
        except ValueError:
            plain = False
        if not plain:
            raise InputError('`url` should look like "http://127.0.0.1:11434/v1".')
        if "@" in parts.netloc or parts.query:
            raise InputError("`url` should hold no password or query. Name the key's variable in `api_key_env`.")
        if not self.model:
            raise InputError("`url` needs a `model`: the name that the server knows it by.")


def require_number(name: str, value: Any, kind: type, least: float, most: float) -> None:
    if type(value) not in (int, kind) or not least <= value <= most:
        raise InputError(f"`{name}` should be a {'whole ' if kind is int else ''}number from {least:,} to {most:,}.")


def require_text(name: str, value: Any) -> None:
    if value is not None and not (isinstance(value, str) and value.strip()):
        raise InputError(f"`{name}` should be text, and not empty.")
