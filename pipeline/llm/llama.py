"""A llama-index `LLM`, which keeps its own timeout, retries and limit on new tokens."""

from __future__ import annotations

from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.pipeline.llm.chat import CallError, OverfullError, Prompt, Reply
from claimcourt.pipeline.llm.endpoint import OVERFULL

# What tells two LLMs of one class apart. A list of what to take, and not of what to leave, keeps keys out.
_TRAITS = ("model", "api_base", "base_url", "temperature", "max_tokens", "max_new_tokens", "system_prompt")


class LlamaIndexModel:
    def __init__(self, llm: Any) -> None:
        self._llm = llm

    @property
    def description(self) -> dict[str, Any]:
        kind = type(self._llm)
        traits = [kind.__module__, *(str(getattr(self._llm, name, None)) for name in _TRAITS)]
        model = f"{kind.__name__} {self._llm.metadata.model_name}"
        return {"kind": "llama-index", "model": model, "request": sha256(repr(traits))}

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
