"""Set up a run's way to the web, from `config.toml` and its caller's flags. Nothing here is imported without one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields
from datetime import date
from typing import Any

from claimcourt.corpora.store import keep_text
from claimcourt.corpora.web.client import Client
from claimcourt.corpora.web.settings import WebSettings, domain_levels
from claimcourt.errors import InputError
from claimcourt.pipeline.court.lookups import Reach
from claimcourt.pipeline.run.config import Config
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.pipeline.storage.settings import plain, with_plain_names
from claimcourt.retrievers.sources.services import services

_WEB_SETTINGS = tuple(one.name for one in fields(WebSettings) if one.name != "trust")


def web_client(storage: Storage, config: Config, allow_private: bool = False, reuse: bool = True) -> Client:
    try:
        trust = domain_levels(config.outside.get("trust", {}))
        settings = WebSettings(**with_plain_names(config.outside.get("web", {}), _WEB_SETTINGS), trust=trust)
    except InputError as error:
        raise InputError(f"In {storage.folder / 'config.toml'}: {error}") from None
    return Client(storage.folder, settings, allow_private, reuse)


def reach(storage: Storage, config: Config, client: Client, wanted: Any, as_of: date | None) -> Reach | None:
    def keep(texts: Sequence[str]) -> None:
        with storage.db as db:
            for text in texts:
                keep_text(db, text)

    chosen = services(wanted, source_tables(config))
    return Reach(chosen, client, keep, as_of) if chosen else None


def source_tables(config: Config) -> dict[str, Mapping[str, Any]]:
    tables = config.outside.get("source", {})
    return {name.casefold(): {plain(key): value for key, value in one.items()} for name, one in tables.items()}
