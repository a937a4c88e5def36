"""From a model's name in one word, as `--llm` takes it, to a seat's settings."""

from __future__ import annotations

import os
from typing import Any
from urllib.parse import urlsplit

from claimcourt.errors import InputError
from claimcourt.pipeline.llm import ollama
from claimcourt.pipeline.llm.chat import CallError
from claimcourt.pipeline.llm.connection import Connection
from claimcourt.pipeline.llm.settings import ModelSettings

_HOSTED = {
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "anthropic": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "gemini": ("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
}
FORMS = "ollama:MODEL, openai:MODEL, anthropic:MODEL, gemini:MODEL, transformers:MODEL, or a server's URL"
_MOST_NAMED = 5


def settings_for(name: str) -> dict[str, Any] | None:
    """None if it has none of the `FORMS`."""
    provider, _, model = name.strip().partition(":")
    provider, model = provider.lower(), model.strip()
    if provider in ("http", "https"):
        return _on_server(*name.strip().partition("#")[::2])
    if not model:
        return None
    if provider in _HOSTED:
        url, variable = _HOSTED[provider]
        if not os.environ.get(variable, "").strip():
            raise InputError(f"A model from {provider} needs its key in the variable {variable}. Export it.")
        return {"model": model, "url": url, "api_key_env": variable}
    if provider == "ollama":
        return {"model": model, "url": _ollama_url()}
    return {"model": model} if provider == "transformers" else None


def _ollama_url() -> str:
    """OLLAMA_HOST may lack its scheme and its port."""
    host = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/") or "127.0.0.1"
    if "://" not in host:
        host = f"http://{host}" if host.rpartition(":")[2].isdecimal() else f"http://{host}:{ollama.PORT}"
    return f"{host.replace('//0.0.0.0', '//127.0.0.1').replace('//:', '//127.0.0.1:')}/v1"  # where it listens on all


def _on_server(url: str, model: str) -> dict[str, Any]:
    """Without a model's name, the server is asked for it."""
    unnamed = ModelSettings(model="unknown", url=url)
    url = url.rstrip("/").removesuffix("/chat/completions") + ("" if urlsplit(url).path.strip("/") else "/v1")
    if model:
        return {"model": model, "url": url}
    try:
        names = [str(one["id"]) for one in Connection(unnamed).get(f"{url}/models")["data"]]
    except CallError as error:
        raise InputError(f"Can't list the models at {url}: {error}. To name one, write {url}#MODEL.") from None
    except (LookupError, TypeError):
        names = []
    if len(names) != 1:
        listed = f": {', '.join(names[:_MOST_NAMED])}" if names else ""
        raise InputError(f"The server lists {len(names)} models{listed}. Name one, as {url}#MODEL.")
    return {"model": names[0], "url": url}
