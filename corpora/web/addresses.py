"""Web addresses: their one spelling, their site, and the rule that keeps a link away from private networks."""

from __future__ import annotations

import re
import socket
from collections.abc import Sequence
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from claimcourt.corpora.web.replies import FetchError

PORTS = {"http": 80, "https": 443}

_LONGEST = 8000
_GLOBAL_UNICAST = ip_network("2000::/3")
_TRANSLATED = ip_network("64:ff9b::/96")  # NAT64, whose last 32 bits are an IPv4 address
_PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")  # which Python takes for global before 3.12.4


def parsed(address: str) -> Url:
    """Without its fragment or a usual port. What is checked and what is contacted both come from this one parse."""
    try:
        url = parse_url(address.strip()) if len(address) <= _LONGEST else Url()
    except (LocationParseError, UnicodeError):
        url = Url()
    if url.scheme not in PORTS or not url.host or url.port == 0:
        raise FetchError("it is not an http or https address", "refused")
    if url.auth:
        raise FetchError("the address holds a user name or a password, which would be stored with it", "refused")
    return url._replace(port=None if url.port == PORTS[url.scheme] else url.port, path=url.path or "/", fragment=None)


def without_login(address: str) -> str:
    """For a message."""
    return re.sub(r"(?<=//)[^/]*@", "", address, count=1)


def is_public(address: str) -> bool:
    """Of an IP address. One that wraps an IPv4 address goes by that."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        inner = IPv4Address(ip.packed[-4:]) if ip in _TRANSLATED else ip.ipv4_mapped or ip.sixtofour
        return is_public(str(inner)) if inner else ip in _GLOBAL_UNICAST and ip.is_global
    return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS


def look_up(host: str) -> list[str]:
    """The system's answer, which also reads numbers such as 0x7f.1 as a connection would."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        # Not "dead": a machine that is offline gets the same answer.
        raise FetchError(f"the name {host} could not be looked up") from None
    return list(dict.fromkeys(str(one[4][0]) for one in found))


def require_public(host: str, addresses: Sequence[str]) -> None:
    """One private address among a name's is enough to refuse it."""
    if not all(map(is_public, addresses)):
        raise private_refusal(host)


def private_refusal(host: str) -> FetchError:
    return FetchError(f"{host} is a private address, which a link may reach only with --allow-private", "refused")


def site_of(address: str) -> str:
    """The domain that its owner registered: news.example.co.uk is example.co.uk, and a.github.io is itself."""
    host = str(parsed(address).host).rstrip(".")
    is_number = host.startswith("[") or host.replace(".", "").isdigit()
    return host if is_number else _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
