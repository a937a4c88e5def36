"""The HTTP client. Every request that claimcourt makes for evidence goes through `Web`, which keeps a list of them."""

from __future__ import annotations

import json
import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.client import responses
from importlib.metadata import version
from pathlib import Path
from typing import Any, NotRequired, TypedDict, TypeVar
from urllib.parse import urlencode

from protego import Protego
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry, Url

from claimcourt.corpora.web import addresses
from claimcourt.corpora.web.cache import ReplyCache
from claimcourt.corpora.web.hosts import LONGEST_WAIT, host_named
from claimcourt.corpora.web.redirects import onward
from claimcourt.corpora.web.replies import BusyError, FetchError, Problem, Reply
from claimcourt.corpora.web.settings import NEVER, WebSettings
from claimcourt.corpora.web.transport import Transport, proxy_for

log = logging.getLogger(__name__)

T = TypeVar("T")

AGENT = "claimcourt"

_MOST_REDIRECTS = 8
_PASSING = (429, 500, 502, 503, 504)
_PAUSES = (1.0, 3.0)  # seconds before each further try, where the host names none
_NOTICEABLE = 5  # seconds of waiting
_ROBOTS_BYTES = 512_000  # RFC 9309 asks for at least 500 KiB
_PROBLEMS: dict[int, Problem] = {404: "dead", 410: "dead", 401: "closed", 402: "closed", 403: "closed", 451: "closed"}


class Request(TypedDict):
    """`status` is 0 where no reply came."""

    url: str
    status: int
    cached: NotRequired[bool]


class Client:
    """What a run's requests share: connections, each host's robots.txt, and the cache."""

    def __init__(self, workspace: Path, settings: WebSettings, allow_private: bool = False, reuse: bool = True) -> None:
        """Without `reuse`, only this run's own replies are taken from the cache."""
        self.settings, self.allow_private = settings, allow_private
        self.reusable: set[str] | None = None if reuse else set()
        self.cache = ReplyCache(workspace, settings.cache_hours)
        self.transport = Transport(settings)
        self.agent = f"{AGENT}/{version('claimcourt')} (fact-checker{'; ' * bool(settings.contact)}{settings.contact})"
        self.robots: dict[str, Protego] = {}
        self.robots_locks: dict[str, threading.Lock] = defaultdict(threading.Lock)


@dataclass
class Web:
    """For one piece of work. `home` is an address that the user gave. Its host alone may be private, and gets `token`
    and `rate`. If it `is_service`, it is there to be asked by programs, so its robots.txt is not read."""

    client: Client
    home: str | None = None
    is_service: bool = False
    token: str | None = field(default=None, repr=False)
    rate: float | None = None
    requests: list[Request] = field(default_factory=list)

    def page(self, address: str) -> Reply:
        """A link that somebody else chose: it obeys robots.txt, and keeps to public addresses."""
        return self._kept(_required(self._followed(addresses.parsed(address), None, robots=True)))

    def own_page(self, address: str) -> Reply:
        """One at `home`."""
        return self._kept(_required(self._followed(addresses.parsed(address), self.home, robots=True)))

    def ask(self, address: str, parameters: Mapping[str, Any], read: Callable[[Reply], T]) -> T:
        """A service's API. The reply is cached only if `read` raises nothing, since errors come with a 200 too."""
        url, pauses = addresses.parsed(address), iter(_PAUSES)
        url = url._replace(query="&".join(filter(None, [url.query, urlencode(parameters)])) or None)
        while True:
            reply = _required(self._followed(url, self.home, robots=False))
            try:
                result = read(reply)
            except BusyError:
                if (pause := next(pauses, None)) is None:
                    raise
                self._rest(url, _retry_after(reply.headers) or pause)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise FetchError(f"{url.netloc} did not answer as that service does. Check its `url`") from None
            else:
                self._kept(reply)
                return result

    def ask_json(self, address: str, parameters: Mapping[str, Any], read: Callable[[Any], T]) -> T:
        return self.ask(address, parameters, lambda reply: read(json.loads(reply.body)))

    def _followed(self, url: Url, home: str | None, robots: bool) -> Reply:
        for _ in range(_MOST_REDIRECTS + 1):
            if self.client.settings.trust_in(url.url) == NEVER:
                raise FetchError(f'the trust of {url.host} is set to "{NEVER}"', "refused")
            is_home = home is not None and url.netloc == addresses.parsed(home).netloc
            if robots and not (is_home and self.is_service):
                self._obey_robots(url, home)
            reply = self._cached(url, is_home) or self._sent(url, is_home)
            if not (following := onward(reply, is_page=robots)):
                return reply
            self._kept(reply)
            url = following
        raise FetchError(f"it redirects more than {_MOST_REDIRECTS} times")

    def _obey_robots(self, url: Url, home: str | None) -> None:
        """As RFC 9309 has it: a missing file allows everything, and a server's error allows nothing."""
        file = url._replace(path="/robots.txt", query=None)
        with self.client.robots_locks[file.url]:
            if file.url not in self.client.robots:
                reply = self._followed(file, home, robots=False)
                text = b"" if 400 <= reply.status < 500 and reply.status not in _PASSING else _required(reply).body
                self.client.robots[file.url] = Protego.parse(text[:_ROBOTS_BYTES].decode("utf-8-sig", "replace"))
                self._kept(reply)
        rules = self.client.robots[file.url]
        host_named(str(url.netloc)).least_gap = rules.crawl_delay(AGENT) or 0.0
        if not rules.can_fetch(url.url, AGENT):
            raise FetchError(f"the robots.txt of {url.netloc} asks programs not to fetch it", "refused")

    def _cached(self, url: Url, is_home: bool) -> Reply | None:
        reusable = self.client.reusable
        if reusable is not None and url.url not in reusable:
            return None
        if not (reply := self.client.cache.get(url.url, self._token_for(url) if is_home else "")):
            return None
        if reply.private and not (is_home or self.client.allow_private):
            raise addresses.private_refusal(str(url.host))
        self.requests.append({"url": url.url, "status": reply.status, "cached": True})
        return reply

    def _kept(self, reply: Reply) -> Reply:
        """Writing one that came from the cache again would keep it fresh for ever."""
        if {"url": reply.url, "status": reply.status} in self.requests:
            self.client.cache.put(reply, self._token_for(addresses.parsed(reply.url)))
            if self.client.reusable is not None:
                self.client.reusable.add(reply.url)
        return reply

    def _sent(self, url: Url, is_home: bool) -> Reply:
        client, host, proxy = self.client, host_named(str(url.netloc)), proxy_for(url)
        found = self._addresses(url, is_home or client.allow_private, proxy)
        private = not all(map(addresses.is_public, found))
        headers = {"User-Agent": client.agent}
        if is_home and (token := self._token_for(url)):
            headers["Authorization"] = f"Bearer {token}"
        for pause in (*_PAUSES, None):
            with host.turn((is_home and self.rate) or client.settings.rate):
                request: Request = {"url": url.url, "status": 0}
                self.requests.append(request)
                request["status"], got, body = client.transport.get(url, found, headers, None if private else proxy)
                if request["status"] not in _PASSING:
                    host.answered()
                    break
                self._rest(url, _retry_after(got) or pause or 0)
                if pause is None:
                    raise _refusal(url.url, request["status"])
        return Reply(url.url, request["status"], got, body, datetime.now(UTC).isoformat(timespec="seconds"), private)

    def _addresses(self, url: Url, may_be_private: bool, proxy: str | None) -> list[str]:
        try:
            found = addresses.look_up(str(url.host))
        except FetchError:
            if proxy and may_be_private:  # some networks resolve outside names only at the proxy
                return []
            raise
        if not may_be_private:
            addresses.require_public(str(url.host), found)
        return found

    def _token_for(self, url: Url) -> str:
        home = addresses.parsed(self.home) if self.home else Url()
        return (self.token or "") if (url.scheme, url.netloc) == (home.scheme, home.netloc) else ""

    def _rest(self, url: Url, seconds: float) -> None:
        host_named(str(url.netloc)).rest(seconds)
        if _NOTICEABLE <= seconds <= LONGEST_WAIT:
            hint = " Wikipedia and some others allow more requests once `contact` is set under [web] in config.toml."
            log.warning(
                "Waiting %.0f seconds, as %s asks.%s", seconds, url.netloc, hint * (not self.client.settings.contact)
            )


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, InvalidHeader, ValueError, OverflowError):
        return Retry().parse_retry_after(headers["retry-after"])
    return None


def _required(reply: Reply) -> Reply:
    if not 200 <= reply.status < 300:
        raise _refusal(reply.url, reply.status)
    return reply


def _refusal(url: str, status: int) -> FetchError:
    said = f"{addresses.parsed(url).netloc} answered {status} {responses.get(status, '')}"
    return FetchError(said.strip(), _PROBLEMS.get(status, "unreachable"))
