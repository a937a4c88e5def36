"""A model behind an OpenAI-compatible endpoint: Ollama, vLLM, llama.cpp or a hosted service."""

from __future__ import annotations

import json
import os
import re
from functools import cached_property
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.errors import InputError
from claimcourt.pipeline.llm.chat import CallError, OverfullError, Prompt, Reply
from claimcourt.pipeline.llm.settings import ModelSettings

OVERFULL = re.compile(r"context[ _-]?(?:length|size|window)|(?:prompt|input)\b.{0,30}too long|max_model_len", re.I)
_SHORTEST_SECRET = 8  # local servers take placeholders such as "ollama", which are ordinary words in a reply
_OURS = ("", "authorization", "content-type")
_LONGEST_RETRY_AFTER = 120  # seconds; the client's own limit
_HINTS = {
    400: "Check `response_format` and `parameters`",
    401: "Check the key that `api_key_env` names",
    403: "Check the key that `api_key_env` names",
    404: "Check `model`, and that `url` ends in /v1",
    422: "Check `response_format` and `parameters`",
    429: "Lower `concurrency`, or try later",
}


class Endpoint:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._key = os.environ.get(settings.api_key_env or "", "").strip()
        if settings.api_key_env and not (self._key and self._key.isascii() and self._key.isprintable()):
            raise InputError("the variable that `api_key_env` names is not set, or doesn't hold a key. Export it.")

    @property
    def description(self) -> dict[str, Any]:
        settings = self._settings
        request = [settings.url, settings.response_format, dict(settings.parameters)]
        return {"kind": "endpoint", "model": settings.model, "request": sha256(json.dumps(request, sort_keys=True))}

    def complete(self, prompt: Prompt) -> Reply:
        import openai

        try:
            return self._reply(prompt, self._client.chat.completions.create(**self._request(prompt)))
        except openai.APITimeoutError:
            raise too_slow(self._settings) from None
        except openai.APIConnectionError:
            raise CallError("the server can't be reached. Check `url`, and that it is running") from None
        except openai.APIStatusError as error:
            if error.status_code == 413 or (error.status_code != 429 and OVERFULL.search(f"{error} {error.body}")):
                raise OverfullError from None
            hint = _HINTS.get(error.status_code, "See its log")
            raise CallError(f"the server answered {error.status_code}. {hint}") from None
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError, RecursionError):
            raise CallError("the server's answer is not a chat completion. Check `url`") from None

    @cached_property
    def _client(self) -> Any:
        import openai

        # Left unset, the key, account and headers would come from OPENAI_* variables, and go to any server.
        ambient = [line.split(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        unwanted = [name for name in (*ambient, "OpenAI-Organization", "OpenAI-Project") if name.lower() not in _OURS]
        key = self._key or "none"
        return openai.OpenAI(
            base_url=self._settings.url,
            api_key=key,
            default_headers=dict.fromkeys(unwanted, openai.omit) | {"Authorization": f"Bearer {key}"},
            timeout=self._settings.timeout,
            max_retries=self._settings.retries,
        )

    def _request(self, prompt: Prompt) -> dict[str, Any]:
        settings = self._settings
        request: dict[str, Any] = {"model": settings.model, "messages": prompt.messages}
        request["extra_body"] = dict(settings.parameters)
        if "max_completion_tokens" not in settings.parameters:
            request |= {"max_tokens": settings.max_new_tokens, "temperature": 0}
        if settings.response_format != "none":
            schema = {"json_schema": {"name": "reply", "schema": prompt.schema}}
            wanted = schema if settings.response_format == "json_schema" else {}
            request["response_format"] = {"type": settings.response_format, **wanted}
        return request

    def _reply(self, prompt: Prompt, completion: Any) -> Reply:
        choice = completion.choices[0]
        text = choice.message.content or ""
        if not isinstance(text, str):
            text = "".join(part.get("text", "") for part in text)
        return Reply.counted(
            prompt,
            self._without_key(text),
            (getattr(completion.usage, "prompt_tokens", None), getattr(completion.usage, "completion_tokens", None)),
            cut_off=choice.finish_reason == "length",
            refused=bool(choice.message.refusal) or choice.finish_reason == "content_filter",
        )

    def _without_key(self, text: str) -> str:
        """However JSON spells it."""
        spelt = "".join(rf"(?:\\?{re.escape(character)}|\\u{ord(character):04x})" for character in self._key)
        return re.sub(spelt, "[key]", text, flags=re.I) if len(self._key) >= _SHORTEST_SECRET else text


def patience(settings: ModelSettings) -> float:
    """The most seconds that a call may take. The client times only silences, and some servers send blank lines."""
    return settings.timeout * (settings.retries + 1) + _LONGEST_RETRY_AFTER * settings.retries


def too_slow(settings: ModelSettings) -> CallError:
    return CallError(f"no reply within {settings.timeout:g} s. Raise `timeout`")
