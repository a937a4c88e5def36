"""A source as a run uses it: made from its table in `config.toml`, or from an object that a program passed."""

from __future__ import annotations

import inspect
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from claimcourt.corpora.documents import LOW, NORMAL, trust_level
from claimcourt.corpora.web.client import Client, Web
from claimcourt.corpora.web.settings import require_between, require_url
from claimcourt.errors import InputError
from claimcourt.registry import Registered
from claimcourt.retrievers.sources import SOURCES
from claimcourt.retrievers.sources.contract import EvidenceSource
from claimcourt.retrievers.sources.retriever import LlamaRetriever

_SHARED = ("kind", "trust", "rate", "pages", "token_env")
_PAGES = 4


@dataclass(frozen=True)
class Service:
    """`pages` is how many documents are taken at a time. One that is `in_process` is a program's own object."""

    name: str
    source: EvidenceSource
    pages: int
    trust: str = LOW
    settings: Mapping[str, Any] = field(default_factory=dict)
    kind: Registered[Any] | None = None
    rate: float | None = None
    token: str | None = field(default=None, repr=False)

    @property
    def in_process(self) -> bool:
        return self.kind is None

    @property
    def url(self) -> str:
        return str(getattr(self.source, "url", None) or "")

    def web(self, client: Client) -> Web:
        return Web(client, self.url or None, is_service=True, token=self.token, rate=self.rate)

    def stated(self) -> dict[str, Any]:
        """For the header. A plugin's settings are left out, since one may be a secret."""
        package = self.kind and self.kind.package
        own = {"plugin": package} if package else {"settings": {key: str(one) for key, one in self.settings.items()}}
        kind = self.kind.name if self.kind else "python"
        return {"name": self.name, "kind": kind, "url": self.url, "trust": self.trust, "pages": self.pages, **own}


def services(wanted: Any, tables: Mapping[str, Mapping[str, Any]]) -> list[Service]:
    """`wanted` is a name, several with commas between, a retriever or a source, or a list or a dict of those."""
    if isinstance(wanted, Mapping):
        return [_given(str(name), one) for name, one in wanted.items()]
    found: dict[str, Service] = {}
    for place, item in enumerate(wanted if isinstance(wanted, list | tuple) else [wanted], 1):
        if isinstance(item, str):
            found |= {name: _named(name, tables) for part in item.split(",") if (name := part.strip().casefold())}
        else:
            found[f"source-{place}"] = _given(f"source-{place}", item)
    return list(found.values())


def _given(name: str, item: Any) -> Service:
    source = LlamaRetriever(item) if hasattr(item, "retrieve") else item
    if not hasattr(source, "search"):
        raise InputError(f"A {type(item).__name__} is no outside source. Give a name, or a llama-index retriever.")
    return Service(name, source, getattr(source, "pages", _PAGES), NORMAL if source is not item else LOW)


def _named(name: str, tables: Mapping[str, Mapping[str, Any]]) -> Service:
    if name not in tables and not SOURCES.get(name):
        raise InputError(
            f"There is no outside source {name!r}. Choose from: {', '.join(dict.fromkeys([*tables, *SOURCES.all]))}. "
            "Or define it in config.toml as [source.NAME]."
        )
    try:
        return _made(name, tables.get(name, {}))
    except InputError as error:
        raise InputError(f"In config.toml, under [source.{name}]: {error}") from None


def _made(name: str, table: Mapping[str, Any]) -> Service:
    is_wiki = not SOURCES.get(name) and str(table.get("url")).endswith("api.php")
    if not (kind := SOURCES.get(str(table.get("kind", "mediawiki" if is_wiki else name)))):
        raise InputError(f"set `kind` to one of: {', '.join(SOURCES.all)}.")
    own = {key: value for key, value in table.items() if key not in _SHARED}
    _require_settings(inspect.signature(kind.value).parameters, own)
    own |= {"url": require_url("`url`", own["url"])} if "url" in own else {}
    with kind.blamed("to start"):
        source = kind.value(**own)
    require_between("pages", pages := table.get("pages", getattr(source, "pages", _PAGES)), 1, 20)
    require_between("rate", table.get("rate", 1), 0.01, 1000)
    token = os.environ.get(str(table["token_env"]), "").strip() if "token_env" in table else None
    if token is not None and not (token and token.isascii() and token.isprintable()):
        raise InputError("the environment variable that `token_env` names is not set, or holds no token.")
    return Service(name, source, int(pages), trust_level(table.get("trust", LOW)), own, kind, table.get("rate"), token)


def _require_settings(taken: Mapping[str, inspect.Parameter], given: Mapping[str, Any]) -> None:
    named = {name: one for name, one in taken.items() if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)}
    if len(named) == len(taken) and (unknown := [name for name in given if name not in named]):
        known = ", ".join([*named, *_SHARED])
        raise InputError(f"there is an unknown setting {unknown[0]!r}. The settings are: {known}.")
    if missing := [name for name, one in named.items() if one.default is one.empty and name not in given]:
        raise InputError(f"set `{missing[0]}`.")
