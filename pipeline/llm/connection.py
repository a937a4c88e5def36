"""HTTP to a model's server: its key, proxies, retries, and what each refusal means."""

from __future__ import annotations

import ipaddress
import os
import re
import ssl
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from claimcourt.errors import InputError
from claimcourt.pipeline.llm.chat import OVERFULL, CallError, OverfullError
from claimcourt.pipeline.llm.settings import ModelSettings

_SHORTEST_SECRET = 8  # local servers take placeholders such as "ollama", which are ordinary words in a reply
_OURS = ("", "authorization", "content-type")
_LONGEST_RETRY_AFTER = 120  # seconds; the client's own limit
_LOOKING = {"max_retries": 0, "timeout": 10}
# Gemini says "quota" of its rate limits too.
_NO_CREDIT = re.compile(r"insufficient_quota|credit[ _]balance|(?:spend|usage)_limit_(?:exceeded|reached)", re.I)
_BAD_KEY = re.compile(r"valid API key|API_KEY_INVALID", re.I)  # Gemini's is a 400
_CHECK_KEY, _CHECK_REQUEST = "Check the key that `api_key_env` names", "Check `model` and `parameters`"
_HINTS = {
    400: _CHECK_REQUEST,
    401: _CHECK_KEY,
    403: _CHECK_KEY,
    404: "Check `model`, and that `url` ends in /v1",
    407: "Check the password in your proxy's variable",
    422: _CHECK_REQUEST,
    429: "Lower `concurrency`, or try later",
}


class RefusedError(CallError):
    """`said` has the server's own words, which may hold a key, so they are searched and never shown."""

    def __init__(self, status: int, said: str, hint: str) -> None:
        super().__init__(f"the server answered {status}. {hint}")
        self.status, self.said = status, said


class Connection:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._host = urlsplit(str(settings.url)).hostname or ""
        self._out_of_credit = False
        self._key = os.environ.get(settings.api_key_env or "", "").strip()
        if settings.api_key_env and not (self._key and self._key.isascii() and self._key.isprintable()):
            raise InputError("the variable that `api_key_env` names is not set, or doesn't hold a key. Export it.")

    def post(self, path: str, body: dict[str, Any]) -> Any:
        """`path` follows the seat's `url`, unless it is a whole address. Returns the answer's JSON, or its text."""
        return self._sent("post", path, body=body)

    def get(self, path: str) -> Any:
        return self._sent("get", path, options=_LOOKING)

    def without_key(self, text: str) -> str:
        """However JSON spells it."""
        spelt = "".join(rf"(?:\\?{re.escape(character)}|\\u{ord(character):04x})" for character in self._key)
        return re.sub(spelt, "[key]", text, flags=re.I) if len(self._key) >= _SHORTEST_SECRET else text

    def _sent(self, method: str, path: str, **request: Any) -> Any:
        import openai

        if self._out_of_credit:
            raise _no_credit()
        send = getattr(self._client, method)
        try:
            return send(path, cast_to=object, **request)
        except openai.APITimeoutError:
            raise too_slow(self._settings) from None
        except openai.APIConnectionError:
            raise self._unreachable() from None
        except openai.APIStatusError as error:
            raise self._refusal(error.status_code, f"{error} {error.body}") from None
        except (openai.OpenAIError, ValueError, RecursionError):
            raise not_a_reply() from None

    def _refusal(self, status: int, said: str) -> Exception:
        if status == 402 or _NO_CREDIT.search(said):
            self._out_of_credit = True
            return _no_credit()
        if status == 413 or (status != 429 and OVERFULL.search(said)):
            return OverfullError()
        return RefusedError(status, said, _CHECK_KEY if _BAD_KEY.search(said) else _HINTS.get(status, "See its log"))

    def _unreachable(self) -> CallError:
        proxied = getproxies().keys() & {urlsplit(str(self._settings.url)).scheme, "all"}
        if proxied and not is_this_machine(self._host) and not proxy_bypass(self._host):
            return CallError("the server can't be reached through your proxy. Check that, or add the host to NO_PROXY")
        return CallError("the server can't be reached. Check `url`, and that it is running")

    @cached_property
    def _client(self) -> Any:
        import openai

        # Left unset, the key, account and headers would come from OPENAI_* variables, and go to any server.
        ambient = [line.split(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        unwanted = [name for name in (*ambient, "OpenAI-Organization", "OpenAI-Project") if name.lower() not in _OURS]
        key = self._key or "none"
        # A prompt for this machine never goes to a proxy. SSL_CERT_FILE still counts.
        direct = {"trust_env": False, "verify": ssl.create_default_context()} if is_this_machine(self._host) else {}
        try:
            http = openai.DefaultHttpxClient(event_hooks={"response": [_never_retry_in_vain]}, **direct)
        except Exception:  # the HTTP library's own, which would repeat the proxy's password
            raise CallError(
                "a proxy variable, or SSL_CERT_FILE, can't be used. A proxy is http(s):// or socks5://"
            ) from None
        return openai.OpenAI(
            base_url=self._settings.url,
            api_key=key,
            default_headers=dict.fromkeys(unwanted, openai.omit) | {"Authorization": f"Bearer {key}"},
            timeout=self._settings.timeout,
            max_retries=self._settings.retries,
            http_client=http,
        )


def is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return f".{host.rstrip('.')}".endswith(".localhost")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def patience(settings: ModelSettings) -> float:
    """The most seconds that a call may take. The client times only silences, and some servers send blank lines."""
    return settings.timeout * (settings.retries + 1) + _LONGEST_RETRY_AFTER * settings.retries


def too_slow(settings: ModelSettings) -> CallError:
    return CallError(f"no reply within {settings.timeout:g} s. Raise `timeout`")


def not_a_reply() -> CallError:
    return CallError("the server's answer is not a chat completion. Check `url`")


def _no_credit() -> CallError:
    return CallError("its account has no credit left. Add some, or raise its spending limit")


def _never_retry_in_vain(response: Any) -> None:
    """Waiting brings no credit, and shortens no prompt. Some versions of Ollama answer 500 to one that is too long."""
    lasting = {429: _NO_CREDIT, 500: OVERFULL}.get(response.status_code)
    if lasting and lasting.search(response.read().decode(errors="replace")):
        response.headers["x-should-retry"] = "false"
