"""A model behind an OpenAI-compatible endpoint: Ollama, vLLM, llama.cpp or a hosted service."""

from __future__ import annotations

import json
import re
from dataclasses import replace
from functools import cached_property
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.pipeline.llm import dialects, ollama
from claimcourt.pipeline.llm.chat import CallError, Prompt, Reply
from claimcourt.pipeline.llm.connection import Connection, RefusedError, not_a_reply
from claimcourt.pipeline.llm.settings import ModelSettings

_FILTERED = re.compile(r"content_filter|refusal")  # Gemini adds its reason: "content_filter: RECITATION"
_FILTERED_PROMPT = re.compile(r"content_filter|content_policy|invalid_prompt")
_SPENT_ON_THINKING = re.compile(r"output limit was reached")


class Endpoint:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._connection = Connection(settings)
        self._concessions = frozenset[str]()  # those with which the server has answered

    @property
    def description(self) -> dict[str, Any]:
        settings = self._settings
        request = [settings.url, settings.response_format, dict(settings.parameters)]
        return {"kind": "endpoint", "model": settings.model, "request": sha256(json.dumps(request, sort_keys=True))}

    def complete(self, prompt: Prompt) -> Reply:
        try:
            reply = self._from_ollama(self._ollama, prompt) if self._ollama else self._negotiated(prompt)
            return replace(reply, text=self._connection.without_key(reply.text))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise not_a_reply() from None

    @cached_property
    def _ollama(self) -> str | None:
        return ollama.address(self._settings, self._connection)

    def _from_ollama(self, address: str, prompt: Prompt) -> Reply:
        try:
            return ollama.reply(prompt, self._connection.post(address, ollama.request(self._settings, prompt)))
        except RefusedError as error:
            if error.status == 404:
                raise CallError(f"Ollama lacks that model. Run `ollama pull {self._settings.model}`") from None
            raise

    def _negotiated(self, prompt: Prompt) -> Reply:
        """A refused request costs nothing, so each is reworded until the server takes it or no rewording is left."""
        settings, made = self._settings, self._concessions
        while True:
            try:
                completion = self._connection.post("chat/completions", dialects.request(settings, prompt, made))
            except RefusedError as error:
                if error.status not in (400, 422):
                    raise
                if _FILTERED_PROMPT.search(error.said):
                    return Reply("", 0, 0, refused=True)
                if _SPENT_ON_THINKING.search(error.said):
                    spent = prompt.estimated_tokens, settings.longest_reply
                    return Reply("", *spent, cut_off=True, estimated=True, thought=True)
                if not (another := dialects.concession(settings, prompt, made, error.said)):
                    raise
                made |= {another}
            else:
                self._concessions = made
                return _reply(prompt, completion)


def _reply(prompt: Prompt, completion: Any) -> Reply:
    """Gemini's filter leaves out the message, or the whole choice, and only its total counts the thinking."""
    if not completion.get("choices") and completion.get("object") != "chat.completion":
        raise not_a_reply()
    choice = (completion.get("choices") or [{"finish_reason": "content_filter"}])[0]
    finish, usage = str(choice.get("finish_reason")), completion.get("usage") or {}
    refused, cut_off = bool(_FILTERED.match(finish)), finish == "length"
    message = (choice.get("message") or {}) if refused or cut_off else choice["message"]
    text = message.get("content") or ""
    if not isinstance(text, str):
        text = "".join(part.get("text", "") for part in text)
    asked, written, total = (usage.get(f"{name}_tokens") for name in ("prompt", "completion", "total"))
    unlisted = total - asked - (written or 0) if isinstance(total, int) and isinstance(asked, int) else 0
    hidden = unlisted > 0 or (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
    shown = message.get("reasoning") or message.get("reasoning_content")
    return Reply.counted(
        prompt,
        text,
        (asked, (written or 0) + unlisted if unlisted > 0 else written),
        cut_off=cut_off,
        refused=refused or bool(message.get("refusal")),
        thought=bool(hidden or shown),
    )
