"""A reply as a document, read by the same formats as a file, with a note of where and when its bytes came."""

from __future__ import annotations

import hashlib
import mimetypes
import os
import re
import tempfile
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from email.message import Message
from html import escape
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urljoin

from claimcourt.corpora.dates import date_of, days
from claimcourt.corpora.documents import Document
from claimcourt.corpora.formats import html
from claimcourt.corpora.loading import Loader, Upload
from claimcourt.corpora.walking import Failure
from claimcourt.corpora.web import walls
from claimcourt.corpora.web.addresses import parsed, site_of
from claimcourt.corpora.web.proof import FETCHED, FULL_TEXT, WALL
from claimcourt.corpora.web.replies import FetchError, Reply
from claimcourt.errors import InputError

_VAGUE_TYPES = ("text/plain", "application/octet-stream", "application/zip")
_ONE_AT_A_TIME = threading.Lock()  # the formats share parsers and models


def page_document(address: str, reply: Reply) -> Document:
    """Its id is the `address` that was asked for, wherever that led."""
    suffix, content = _as_file(reply)
    page = _markup(content) if suffix in (".html", ".xhtml") else None
    try:
        document = _read(content, suffix, reply)
    except FetchError:
        walls.require_page(address, reply.url, None)
        if page is not None and (wall := walls.wall_on(page, "")):
            raise FetchError(f"it is behind {wall}", "closed") from None
        raise
    walls.require_page(address, reply.url, document)
    noted = {"origin": site_of(reply.url), "url": reply.url}
    if page is not None:
        noted |= {WALL: wall} if (wall := walls.wall_on(page, document.text)) else {}
        for link in page.xpath("//meta[@name='citation_pdf_url']/@content")[:1]:
            with suppress(ValueError):
                noted[FULL_TEXT] = urljoin(reply.url, link)
    return replace(document, id=(name := parsed(address).url), source=name, metadata={**document.metadata, **noted})


def html_document(address: str, title: str, body: str, reply: Reply, metadata: Mapping[str, Any]) -> Document:
    """From HTML that a service sent inside its `reply`."""
    page = f"<html><head><title>{escape(title)}</title></head><body><main>{body}</main></body></html>"
    document = _read(page.encode("utf-8-sig", "replace"), ".html", reply)
    stated = {name: value for name, value in metadata.items() if value}
    named = replace(document, id=address, title=title, source=address, metadata={**document.metadata, **stated})
    return with_sound_date(named)


def with_sound_date(document: Document) -> Document:
    """A stranger's page must not stop a run with a date that can't be read."""
    try:
        _ = (stated := date_of(document)) and days(stated)
    except InputError:
        kept = {name: value for name, value in document.metadata.items() if str(name).casefold() != "date"}
        return replace(document, metadata=kept)
    return document


def _as_file(reply: Reply) -> tuple[str, bytes]:
    """The suffix and bytes that a browser would save."""
    header = Message()
    header["content-type"] = reply.headers.get("content-type", "application/octet-stream")
    kind, named = header.get_content_type(), PurePosixPath(str(parsed(reply.url).path)).suffix.lower()
    if reply.body.startswith(b"%PDF-"):
        return ".pdf", reply.body
    named = named if re.fullmatch(r"\.[a-z][a-z0-9]{0,7}", named) else ""
    by_type = {"text/markdown": ".md", "application/xhtml+xml": ".html"}.get(kind) or mimetypes.guess_extension(kind)
    if kind == "application/octet-stream" and not named:
        by_type = ".html"
    suffix = (named or by_type if kind in _VAGUE_TYPES else by_type or named) or ".bin"
    with suppress(LookupError, UnicodeError):
        if kind.startswith("text/") and (charset := header.get_content_charset()):
            # Browsers read Latin-1 as its Windows superset, and so pages are written for that.
            text = reply.body.decode("cp1252" if charset == "iso-8859-1" else charset, "replace")
            return suffix, text.removeprefix("\ufeff").encode("utf-8-sig")
    return suffix, reply.body


def _markup(content: bytes) -> Any:
    try:
        return html.parsed(content.decode("utf-8-sig", "replace"), Path("The page"))
    except InputError as error:
        raise FetchError(str(error).rstrip("."), "unreadable") from None


def _read(content: bytes, suffix: str, reply: Reply) -> Document:
    stem = re.sub(r"\W+", "_", PurePosixPath(unquote(str(parsed(reply.url).path))).stem)[:50].strip("_") or "page"
    with tempfile.TemporaryDirectory() as folder, _ONE_AT_A_TIME:
        (path := Path(folder, stem + suffix)).write_bytes(content)
        found = list(Loader(Path(folder), lambda *_: False).read([Upload(path)]))
    documents = [one for one in found if isinstance(one, Document) and any(map(str.isalnum, one.text))]
    if failures := [one.message.replace(folder + os.sep, "") for one in found if isinstance(one, Failure)]:
        raise FetchError(failures[0].rstrip("."), "unreadable")
    if not documents:
        raise FetchError("it has no text, or shows it only by running scripts", "unreadable")
    if documents[1:]:
        raise FetchError("it holds many documents, so download it and ingest the file", "unreadable")
    proof = {"url": reply.url, "time": reply.time, "sha256": hashlib.sha256(reply.body).hexdigest()}
    return with_sound_date(replace(documents[0], metadata={**documents[0].metadata, FETCHED: proof}))
