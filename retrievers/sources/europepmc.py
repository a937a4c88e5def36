"""Europe PMC's papers: the full text where it is open, and otherwise the abstract. A retracted one is no evidence."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from html import unescape
from typing import Any
from urllib.parse import quote

from claimcourt.corpora.documents import Document
from claimcourt.corpora.web.client import Web
from claimcourt.corpora.web.pages import html_document
from claimcourt.corpora.web.replies import BusyError, FetchError, Reply
from claimcourt.errors import InputError
from claimcourt.retrievers.sources.contract import RETRACTED, LeftOut, Query
from claimcourt.retrievers.sources.keywords import loosening

_PAGE_SIZE = 10
_MOST_PAGES = 2  # of one search
_WITHDRAWN = {
    "retracted publication",
    "retraction of publication",
    "retraction notice",
    "retraction",
    "preprint-withdrawal",
    "preprint-removal",
}
_AS_HTML = {"title": "h2", "sec": "div", "abstract": "div", "body": "div", "list": "ul", "list-item": "li"}
_AS_HTML |= {"caption": "div", "fig": "div", "table-wrap": "div", "italic": "i", "bold": "b", "label": "div"}


class EuropePmc:
    def __init__(self, url: str = "https://www.ebi.ac.uk/europepmc/webservices/rest", full_text: bool = True) -> None:
        if not isinstance(full_text, bool):
            raise InputError("`full_text` should be true or false.")
        self.url, self._full_text = url.rstrip("/").removesuffix("/search"), full_text

    def search(self, query: Query, web: Web) -> Iterator[Document | LeftOut]:
        seen = set(query.held)
        for paper, reply in self._papers(query, web):
            if (address := paper["address"]) in seen:
                continue
            seen.add(address)
            if paper["retracted"]:
                yield LeftOut(address, RETRACTED, paper["title"])
            elif document := self._whole(paper, web) or _abstract(paper, reply):
                yield document

    def _papers(self, query: Query, web: Web) -> Iterator[tuple[dict[str, Any], Reply]]:
        until = f" AND FIRST_PDATE:[1000-01-01 TO {query.as_of}]" if query.as_of else ""
        for words in loosening(query.text)[: 1 if query.follows_up else None]:
            asked = {"query": f"({words}){until}", "format": "json", "resultType": "core", "pageSize": _PAGE_SIZE}
            cursor = "*"
            for _ in range(_MOST_PAGES):
                papers, following, reply = web.ask(f"{self.url}/search", asked | {"cursorMark": cursor}, _results)
                yield from ((paper, reply) for paper in papers)
                if len(papers) < _PAGE_SIZE or following in (None, cursor):
                    break
                cursor = str(following)

    def _whole(self, paper: dict[str, Any], web: Web) -> Document | None:
        if not self._full_text or not paper["open"]:
            return None
        try:
            return web.ask(f"{self.url}/{quote(paper['open'], safe='')}/fullTextXML", {}, partial(_full_text, paper))
        except FetchError:  # the record has the request, and the abstract still stands
            return None


def _results(reply: Reply) -> tuple[list[dict[str, Any]], str | None, Reply]:
    answer = json.loads(reply.body)
    if "errCode" in answer:
        raise FetchError(f"Europe PMC said: {str(answer.get('errMsg', answer['errCode']))[:200].rstrip('.')}")
    if answer.keys() == {"version"}:  # it does this now and then. A search with no hits has an empty list.
        raise BusyError("Europe PMC sent an empty answer")
    return list(map(_paper, answer["resultList"]["result"])), answer.get("nextCursorMark"), reply


def _paper(result: dict[str, Any]) -> dict[str, Any]:
    kinds = {str(kind).lower() for kind in _listed(result, "pubTypeList", "pubType")}
    notices = {str(one.get("type")).lower() for one in _listed(result, "commentCorrectionList", "commentCorrection")}
    address = f"https://europepmc.org/article/{quote(result['source'])}/{quote(result['id'])}"
    noted = {"date": result.get("firstPublicationDate") or result.get("pubYear"), "doi": result.get("doi")}
    return {
        "address": address,
        "title": unescape(re.sub(r"</?[a-z]+>", "", result.get("title", ""))).rstrip("."),
        "abstract": result.get("abstractText", ""),
        "open": result.get("isOpenAccess") == "Y" and result.get("pmcid"),
        "retracted": bool(kinds & _WITHDRAWN) or "retraction in" in notices,
        # Each paper is a witness of its own, though one site holds them all.
        "metadata": noted | {"authors": result.get("authorString"), "origin": result.get("doi") or address},
    }


def _listed(result: dict[str, Any], holder: str, name: str) -> list[Any]:
    found = (result.get(holder) or {}).get(name, [])
    return found if isinstance(found, list) else [found]


def _abstract(paper: dict[str, Any], reply: Reply) -> Document | None:
    if not any(map(str.isalnum, paper["abstract"])):
        return None
    body = re.sub(r"<(?!/?(?:h\d|[ibp]|su[bp]|br|em|strong|sc)\s*/?>)", "&lt;", paper["abstract"])  # as in "p<0.05"
    return html_document(paper["address"], paper["title"], body, reply, paper["metadata"])


def _full_text(paper: dict[str, Any], reply: Reply) -> Document:
    """JATS is near enough to HTML, tables and all, once a few tags are renamed."""
    from lxml import etree

    try:
        article = etree.fromstring(reply.body, etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError:
        raise FetchError("its XML is broken", "unreadable") from None
    parts = article.xpath("front//abstract | body | floats-group")
    for element in article.xpath("//xref[@ref-type='bibr'] | //tex-math"):
        element.clear(keep_tail=True)
    for element in article.iter(*_AS_HTML):
        element.tag = _AS_HTML[element.tag]
        element.attrib.clear()
    body = "".join(etree.tostring(part, encoding="unicode", method="html") for part in parts)
    return html_document(paper["address"], paper["title"], body, reply, paper["metadata"])
