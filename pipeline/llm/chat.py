"""One question to a language model, and its answer."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

OVERFULL = re.compile(r"context[ _-]?(?:length|size|window)|(?:prompt|input)\b.{0,30}too long|max_model_len", re.I)
_BYTES_PER_TOKEN = 3  # English runs to about four, so this errs high


@dataclass(frozen=True)
class Marking:
    """Asks a model in this process to put a seat's watermark on the reply's `argument`."""

    key: str = field(repr=False)  # in hex
    attempt: int = 0


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    schema: Mapping[str, Any]
    rivals: tuple[str, ...] = ()  # what other seats on the same local model have just replied
    marking: Marking | None = None

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": "system", "content": self.system}, {"role": "user", "content": self.user}]

    @property
    def estimated_tokens(self) -> int:
        return estimated_tokens(self.system + self.user)


@dataclass(frozen=True)
class Reply:
    text: str
    prompt_tokens: int
    reply_tokens: int
    cut_off: bool = False
    refused: bool = False
    estimated: bool = False  # the model didn't report its token counts
    thought: bool = False  # the server says that some of its tokens went on thinking, which is not in the text

    @property
    def spent_on_thinking(self) -> bool:
        """Whether thinking left no room for the answer."""
        return self.cut_off and (self.thought or not self.text.strip() or self.text.lstrip().startswith("<think"))

    @classmethod
    def counted(cls, prompt: Prompt, text: str, counts: tuple[Any, Any], **fields: bool) -> Reply:
        if all(isinstance(count, int) and 0 <= count < 2**31 for count in counts) and any(counts):
            return cls(text, *counts, **fields)
        return cls(text, prompt.estimated_tokens, estimated_tokens(text), estimated=True, **fields)


class CallError(Exception):
    """The model gave no reply. The message is ours alone, because a server's or a library's may repeat a key."""


class OverfullError(CallError):
    """The prompt and its reply don't fit the model's context."""


class ChatModel(Protocol):
    @property
    def description(self) -> dict[str, Any]:
        """Everything besides the prompt that a reply depends on. It goes in the record, so it holds no secret."""

    def complete(self, prompt: Prompt) -> Reply: ...


def estimated_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / _BYTES_PER_TOKEN)
