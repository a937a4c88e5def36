"""Ingest pages by their addresses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from claimcourt.corpora.documents import Document
from claimcourt.corpora.loading import Found, Notice
from claimcourt.corpora.store import Corpus
from claimcourt.corpora.walking import Failure
from claimcourt.corpora.web import Submitted
from claimcourt.corpora.web.addresses import parsed, without_login
from claimcourt.corpora.web.client import Client, Web
from claimcourt.corpora.web.pages import page_document
from claimcourt.corpora.web.proof import FETCHED, WALL
from claimcourt.corpora.web.replies import FetchError
from claimcourt.corpora.web.threads import side_by_side
from claimcourt.corpora.web.walls import SHORT


class Addresses:
    def __init__(self, corpus: Corpus, client: Client) -> None:
        self.dead: list[str] = []  # those that the corpus holds, for a sync to drop
        self._corpus, self._client = corpus, client

    def read(self, addresses: Sequence[str]) -> Iterator[Found]:
        given = {_id_of(one): one for one in addresses}
        for address, page in zip(given, side_by_side(partial(self._page, one) for one in given.values()), strict=True):
            is_held = bool(self._corpus.current(address))
            if isinstance(page, FetchError):
                self.dead += [address] * (is_held and page.problem == "dead")
                yield Failure(f"Can't ingest {without_login(address)}: {page}.")
                continue
            if wall := page.metadata.get(WALL):
                yield Notice(f"{address} is marked as behind {wall}, so some of it may be missing.")
            if is_held:
                yield _renewed(self._corpus.snapshot().document(address), page)
            else:
                yield replace(page, trust=self._client.settings.trust_of(page))

    def _page(self, address: str) -> Document | FetchError:
        try:
            web = Web(self._client, None if isinstance(address, Submitted) else parsed(address).url)
            page = page_document(address, web.own_page(address))
        except FetchError as error:
            return error
        if WALL in page.metadata and len(page.text) < SHORT:
            return FetchError(
                f"it is behind {page.metadata[WALL]}. Save it from a browser, and ingest the file", "closed"
            )
        return page


def _id_of(address: str) -> str:
    try:
        return parsed(address).url
    except FetchError:
        return address


def _renewed(held: Document, page: Document) -> Document:
    """A page's bytes change with each advertisement, so only a change in what is read of them makes a new version."""
    unfetched = [replace(one, metadata={**one.metadata, FETCHED: None}, trust=held.trust) for one in (held, page)]
    if "date" not in page.metadata and "date" in held.metadata:  # which the user gave it
        unfetched[1] = replace(unfetched[1], metadata={**unfetched[1].metadata, "date": held.metadata["date"]})
    return held if unfetched[0].fingerprint == unfetched[1].fingerprint else replace(page, trust=held.trust)
