"""Ollama's own API. Its OpenAI-compatible one cuts a long prompt without saying so, and can't be told not to."""

from __future__ import annotations

from typing import Any

from claimcourt.pipeline.llm.chat import Prompt, Reply
from claimcourt.pipeline.llm.connection import Connection, RefusedError
from claimcourt.pipeline.llm.settings import ModelSettings

PORT = 11434
_BESIDE_OPTIONS = ("think", "keep_alive")
_LIMITS = ("max_tokens", "max_completion_tokens")


def address(settings: ModelSettings, connection: Connection) -> str | None:
    """Of its chat route, if the seat's server is Ollama. A hosted service, with a key and TLS, is not asked."""
    root, _, version = str(settings.url).rstrip("/").rpartition("/")
    if version != "v1" or (settings.api_key_env and root.startswith("https")):
        return None
    try:
        return f"{root}/api/chat" if connection.get(f"{root}/") == "Ollama is running" else None
    except RefusedError:
        return None


def request(settings: ModelSettings, prompt: Prompt) -> dict[str, Any]:
    given = {name: value for name, value in settings.parameters.items() if name not in _LIMITS}
    body = {name: given.pop(name) for name in _BESIDE_OPTIONS if name in given}
    if effort := given.pop("reasoning_effort", None):
        body["think"] = effort != "none" and effort
    if isinstance(given.get("stop"), str):
        given["stop"] = [given["stop"]]
    if settings.response_format != "none":
        body["format"] = prompt.schema if settings.response_format == "json_schema" else "json"
    context = {"num_ctx": settings.context_tokens} if settings.context_tokens else {}
    nested = given.pop("options", {})
    options = {"temperature": 0, "num_predict": settings.longest_reply, **context, **given, **nested}
    whole = {"stream": False, "truncate": False, "shift": False}
    return {"model": settings.model, "messages": prompt.messages, "options": options, **whole, **body}


def reply(prompt: Prompt, answer: Any) -> Reply:
    message, counts = answer["message"], (answer.get("prompt_eval_count"), answer.get("eval_count"))
    cut_off, thought = answer.get("done_reason") == "length", bool(message.get("thinking"))
    return Reply.counted(prompt, message["content"], counts, cut_off=cut_off, thought=thought)
