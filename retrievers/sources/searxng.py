"""The user's own SearXNG finds pages, and each is then fetched itself. Its snippets are never read."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from claimcourt.corpora.dates import date_of
from claimcourt.corpora.documents import Document
from claimcourt.corpora.web.addresses import parsed
from claimcourt.corpora.web.client import Web
from claimcourt.corpora.web.pages import page_document, with_sound_date
from claimcourt.corpora.web.replies import FetchError
from claimcourt.corpora.web.threads import side_by_side
from claimcourt.retrievers.sources.contract import LeftOut, Query

_MOST_RESULT_PAGES = 2
_LONGEST_QUERY = 400
_OPERATOR = re.compile(r"(?<!\S)[!:?<\-]+")  # "!w" picks an engine, "!!" redirects, ":fr" a language, "<3" a timeout
_HINTS = {
    403: ". Add json to search.formats in its settings.yml",
    429: ". Its limiter keeps programs out, so add this machine to pass_ip in its limiter.toml",
}


class SearxNg:
    pages = 3

    def __init__(self, url: str, categories: str = "", language: str = "") -> None:
        self.url = url.rstrip("/").removesuffix("/search")
        self._chosen = {name: value for name, value in (("categories", categories), ("language", language)) if value}

    def search(self, query: Query, web: Web) -> Iterator[Document | LeftOut]:
        seen = set(query.held)
        for number in range(1, _MOST_RESULT_PAGES + 1):
            new = [(url, dated) for url, dated in self._results(query.text, number, web).items() if url not in seen]
            seen.update(url for url, _ in new)
            for start in range(0, len(new), self.pages):
                # Whole groups, so that no request is still on its way when the record is written.
                yield from list(side_by_side(partial(_page, web, *one) for one in new[start : start + self.pages]))
            if not new:
                return

    def _results(self, text: str, number: int, web: Web) -> dict[str, str | None]:
        asked = {"q": _OPERATOR.sub("", text)[:_LONGEST_QUERY], "format": "json", "pageno": number, **self._chosen}
        try:
            return web.ask_json(f"{self.url}/search", asked, partial(_addresses, number == 1))
        except FetchError as error:
            hint = _HINTS.get(web.requests[-1]["status"], "") if web.requests else ""
            raise FetchError(f"{error}{hint}") from None


def _addresses(is_first: bool, answer: Any) -> dict[str, str | None]:
    """When all of its engines fail, it still says 200."""
    if is_first and not answer["results"] and (down := answer.get("unresponsive_engines")):
        raise FetchError(f"its engines did not answer: {', '.join(f'{name} ({why})' for name, why in down)[:200]}")
    return {str(one["url"]).partition("#")[0]: one.get("publishedDate") for one in answer["results"] if one.get("url")}


def _page(web: Web, address: str, dated: str | None) -> Document | LeftOut:
    try:
        document = page_document(address, web.page(parsed(address).url))
    except FetchError as error:
        return LeftOut(address, error.problem, str(error))
    if dated and not date_of(document):
        return with_sound_date(replace(document, metadata={**document.metadata, "date": str(dated)[:10]}))
    return document
