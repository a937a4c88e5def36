"""How the web is fetched, and how far each domain is trusted: the `[web]` and `[trust]` tables of `config.toml`."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from claimcourt.corpora.documents import LOW, TRUST_LEVELS, Document
from claimcourt.corpora.web.addresses import parsed
from claimcourt.corpora.web.replies import FetchError
from claimcourt.errors import InputError

NEVER = "never"  # a domain that is not contacted at all

_RANGES = {"timeout": (0.1, 600), "rate": (0.01, 1000), "megabytes": (0.01, 500), "cache_hours": (0, 24 * 365)}


@dataclass(frozen=True)
class WebSettings:
    contact: str = ""  # for the User-Agent
    timeout: float = 30  # seconds for one whole request
    rate: float = 2  # requests a second to one host
    megabytes: float = 30  # of one reply, unpacked
    cache_hours: float = 24
    doi_resolver: str = "https://doi.org"
    trust: Mapping[str, str] = field(default_factory=dict)  # by domain

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            require_between(name, getattr(self, name), least, most)
        if not isinstance(self.contact, str) or not (self.contact.isascii() and self.contact.isprintable()):
            raise InputError("`contact` should be an email or web address, in ASCII.")
        require_url("doi_resolver", self.doi_resolver)

    def trust_in(self, address: str, otherwise: str = LOW) -> str:
        """The longest domain that is set decides."""
        labels = str(parsed(address).host).rstrip(".").split(".")
        domains = (".".join(labels[start:]) for start in range(len(labels)))
        return next((self.trust[one] for one in domains if one in self.trust), otherwise)

    def trust_of(self, document: Document, otherwise: str = LOW) -> str:
        """By the `url` that its text came from, and not by a trusted one that redirected there."""
        with suppress(FetchError):
            return self.trust_in(str(document.metadata.get("url") or document.source), otherwise)
        return otherwise


def domain_levels(table: Mapping[str, Any], within: str = "") -> dict[str, str]:
    """TOML reads an unquoted `who.int = "high"` as a table in a table."""
    levels: dict[str, str] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            levels |= domain_levels(value, f"{within}{name}.")
            continue
        bare = f"{within}{name}".strip().removeprefix("*").strip(".")
        url = parsed(require_url("A name under [trust]", bare if "://" in bare else f"http://{bare}"))
        if url.path != "/":
            raise InputError(f"trust is set for a whole domain. Write {url.host!r} in place of {bare!r}.")
        if (level := str(value).strip().lower()) not in (*TRUST_LEVELS, NEVER):
            raise InputError(f"the trust of {bare} is {value!r}. Set it to one of: {', '.join(TRUST_LEVELS)}, {NEVER}.")
        levels[str(url.host).removeprefix("www.")] = level
    return levels


def require_url(name: str, value: object) -> str:
    try:
        return parsed(value if isinstance(value, str) else "").url
    except FetchError as error:
        raise InputError(f"{name} can't be used: {error}.") from None


def require_between(name: str, value: object, least: float, most: float) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most:
        raise InputError(f"`{name}` should be a number from {least:g} to {most:g}.")
