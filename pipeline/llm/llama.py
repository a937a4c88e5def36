"""A llama-index `LLM`, which keeps its own timeout, retries and limit on new tokens."""

from __future__ import annotations

import json
import re
from functools import cached_property
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.pipeline.llm.chat import OVERFULL, CallError, OverfullError, Prompt, Reply

# Every other field may change a reply, so an integration's own settings count without being listed here.
_NO_PART_OF_A_REQUEST = re.compile(r"key$|token$|secret|password|credential|headers|timeout|retries")


class LlamaIndexModel:
    def __init__(self, llm: Any) -> None:
        self._llm = llm

    @cached_property
    def description(self) -> dict[str, Any]:
        kind = type(self._llm)
        fields = {name: value for name, value in sorted(vars(self._llm).items()) if not name.startswith("_")}
        settings = {name: value for name, value in fields.items() if not _NO_PART_OF_A_REQUEST.search(name)}
        request = json.dumps([kind.__module__, settings], skipkeys=True, default=_named)
        model = f"{kind.__name__} {self._llm.metadata.model_name}"
        return {"kind": "llama-index", "model": model, "request": sha256(request)}

    def complete(self, prompt: Prompt) -> Reply:
        from llama_index.core.callbacks.token_counting import get_tokens_from_response
        from llama_index.core.llms import ChatMessage

        try:
            response = self._llm.chat([ChatMessage(**message) for message in prompt.messages])
            return Reply.counted(prompt, response.message.content or "", get_tokens_from_response(response))
        except Exception as error:  # each integration raises its own
            if OVERFULL.search(str(error)):
                raise OverfullError from None
            raise CallError(f"its LLM raised {type(error).__name__}") from None


def _named(value: object) -> str:
    """A client, a callback or a class, in words that are the same in every run."""
    return str(getattr(value, "__qualname__", type(value).__qualname__))
