"""Fetch the links and DOIs that a draft cites, and say of each what came of it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from urllib.parse import quote, unquote

from claimcourt.corpora.dates import is_later
from claimcourt.corpora.documents import Document
from claimcourt.corpora.web.addresses import parsed, without_login
from claimcourt.corpora.web.client import Client, Web
from claimcourt.corpora.web.pages import page_document
from claimcourt.corpora.web.proof import FULL_TEXT, WALL
from claimcourt.corpora.web.replies import FetchError
from claimcourt.corpora.web.threads import side_by_side
from claimcourt.errors import InputError
from claimcourt.pipeline.drafts.citations import Citation
from claimcourt.pipeline.drafts.findings import Link
from claimcourt.pipeline.inputs.claims import MAX_CONTEXT_CHARS

MOST_LINKS = 1000

_ADDRESS = re.compile(r"(?:https?://|\bwww\.|\b10\.\d{4,9}/)(?:[^\s\"“”<>\[\]()]|\([^\s\"<>\[\]()]*\)?)+", re.I)
_AT_A_RESOLVER = re.compile(r"https?://(?:dx\.|www\.)?doi\.org/(?=10\.)", re.I)
_OF_ONE_CITATION = 3


@dataclass(frozen=True)
class Fetched:
    link: Link
    documents: tuple[Document, ...] = ()


def addresses_in(citation: Citation) -> list[str]:
    """Web addresses, and bare DOIs."""
    return list(dict.fromkeys(map(_tidied, _ADDRESS.findall(citation.entry))))[:_OF_ONE_CITATION]


def fetch_all(addresses: Iterable[str], client: Client, as_of: date | None) -> dict[str, Fetched]:
    if len(distinct := list(dict.fromkeys(addresses))) > MOST_LINKS:
        raise InputError(f"The draft cites {len(distinct):,} links, over the limit of {MOST_LINKS:,}. Split it.")
    return dict(zip(distinct, side_by_side(partial(_fetch, one, client, as_of) for one in distinct), strict=True))


def _tidied(found: str) -> str:
    address = re.sub(r"\\(?=\W|_)", "", found).replace("&amp;", "&").rstrip(".,;:!?*'’")
    address += ")" * (address.count("(") > address.count(")"))
    if _AT_A_RESOLVER.match(address):
        return unquote(_AT_A_RESOLVER.sub("", address).partition("#")[0])
    return f"https://{address}" if address[:4].lower() == "www." else address.partition("#")[0]


def _fetch(address: str, client: Client, as_of: date | None) -> Fetched:
    try:
        documents = [replace(one, trust=client.settings.trust_of(one)) for one in _documents(address, client)]
    except FetchError as error:
        return Fetched(Link(without_login(address), error.problem, str(error)))
    if as_of and is_later(documents[0], as_of):
        return Fetched(Link(address, "later", f"it is dated after {as_of}"))
    if sum(len(one.text) for one in documents) > MAX_CONTEXT_CHARS:
        return Fetched(Link(address, "unreadable", f"it has over {MAX_CONTEXT_CHARS:,} characters, so ingest it"))
    wall = documents[-1].metadata.get(WALL)
    return Fetched(Link(address, "partial", f"it is behind {wall}") if wall else Link(address, "ok"), tuple(documents))


def _documents(address: str, client: Client) -> Iterator[Document]:
    """A paper's front page has only its abstract, so its PDF is tried too."""
    if address.startswith("10."):
        resolver, path = client.settings.doi_resolver.rstrip("/"), quote(address, safe="/():;")
        reply = Web(client, resolver, is_service=True).own_page(f"{resolver}/{_within(path)}")
        page = page_document(f"https://doi.org/{path}", reply)
    else:
        page = page_document(address, Web(client).page(address))
    if not (pdf := page.metadata.get(FULL_TEXT)):
        yield page
        return
    try:
        yield from (page, replace(page_document(pdf, Web(client).page(pdf)), title=page.title))
    except FetchError as error:
        yield replace(page, metadata={**page.metadata, WALL: f"a front page, whose full text was not read: {error}"})


def _within(path: str) -> str:
    """A resolver may be private, so a DOI must not lead to its other pages."""
    if parsed(f"http://resolver/{path}").path != f"/{path}":
        raise FetchError("it is not a DOI", "refused")
    return path
