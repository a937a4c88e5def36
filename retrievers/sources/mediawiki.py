"""Wikipedia, or any MediaWiki, by its Action API: pages that the query names, and those that its search finds."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from typing import Any
from urllib.parse import quote, quote_plus, urljoin

from claimcourt.corpora.documents import Document
from claimcourt.corpora.lexical import terms
from claimcourt.corpora.web.addresses import site_of
from claimcourt.corpora.web.client import Web
from claimcourt.corpora.web.pages import html_document
from claimcourt.corpora.web.replies import BusyError, FetchError, Reply
from claimcourt.errors import InputError
from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.sources.contract import LATER, LeftOut, Query
from claimcourt.retrievers.sources.keywords import loosening

_ALWAYS = {"format": "json", "formatversion": 2, "maxlag": 5}
_HITS = 10
_MOST_TITLES = 50  # the API's limit
_LONGEST_TITLE = 6  # words
_TITLE_BYTES = 255
_ROOM_FOR_TITLES = 4000  # characters of the address, which a server refuses at about 8,000
_BEST_OF_A_SEARCH = 2  # after these, a looser search is likelier to help than this one's next hit
_PROMISING = 1.0
_GONE = ("missingtitle", "nosuchpageid", "nosuchrevid", "permissiondenied")
_BUSY = ("maxlag", "ratelimited", "cirrussearch-too-busy-error", "cirrussearch-backend-error")
_NOT_THE_ARTICLE = (
    ".references, .reflist, .mw-references-wrap, sup.reference, .hatnote, .navbox, .ambox, .noprint, .mw-editsection"
)


@dataclass(frozen=True)
class _Page:
    title: str
    address: str
    edited: str
    promise: float


class MediaWiki:
    pages = 1  # a page is long, and the one that a claim names is most often enough

    def __init__(self, url: str) -> None:
        """`url` is that of its api.php, or of the folder that has it."""
        self.url = url if url.partition("?")[0].endswith(".php") else f"{url.rstrip('/')}/api.php"

    def search(self, query: Query, web: Web) -> Iterator[Document | LeftOut]:
        for page in self._pages(query, web):
            if page.address not in query.held:
                try:
                    yield self._fetched(page, query, web)
                except FetchError as error:
                    if error.problem == "unreachable":
                        raise
                    yield LeftOut(page.address, error.problem, str(error))

    def _pages(self, query: Query, web: Web) -> Iterator[_Page]:
        """Looser searches are made only while more pages are wanted, and the unpromising pages come last."""
        found, given = list[_Page](), set[str]()

        def best(least: float) -> Iterator[_Page]:
            for page in sorted(found, key=lambda one: -one.promise):
                if page.promise >= least and page.title not in given:
                    given.add(page.title)
                    yield page

        for step, words in enumerate(loosening(query.text)[: 1 if query.follows_up else None]):
            found += self._search(words, [] if step else _possible_titles(query.text), query.text, web)
            yield from islice(best(_PROMISING), _BEST_OF_A_SEARCH)
        yield from () if query.follows_up else best(0)

    def _search(self, words: str, titles: list[str], text: str, web: Web) -> list[_Page]:
        """One request both searches and tries titles."""
        asked = {"action": "query", "meta": "siteinfo", "list": "search", "srsearch": words, "srwhat": "text"}
        asked |= {"srlimit": str(_HITS), "srprop": "timestamp|snippet", "srenablerewrites": "1"}
        if titles:
            asked |= {"titles": "|".join(titles), "redirects": "1", "prop": "revisions|pageprops"}
            asked |= {"rvprop": "timestamp", "ppprop": "disambiguation"}

        def read(answer: Any) -> list[_Page]:
            found = _checked(answer)["query"]
            pattern = urljoin(self.url, found["general"]["server"] + found["general"]["articlepath"])
            named = {one["to"]: one["from"] for one in found.get("redirects", ())}

            def page(title: str, edited: str, promise: float) -> _Page:
                address = pattern.replace("$1", quote(title.replace(" ", "_"), safe=";@$!*(),/~:"))
                return _Page(title, address, edited, promise + _naming(text, named.get(title, title)))

            # Some engines don't rank, so a hit counts by how many words it matched, and how few other pages did.
            sure = len(words.split()) / 3 / len(found["search"] or [0]) ** 0.5
            return [
                page(one["title"], one["timestamp"], sure / place**0.2 + coverage(text, _plain(one.get("snippet", ""))))
                for place, one in enumerate(found["search"], 1)
            ] + [
                page(one["title"], one["revisions"][0]["timestamp"], 0.2)
                for one in found.get("pages", ())
                if one.get("ns") == 0 and "revisions" in one and "pageprops" not in one
            ]

        return web.ask_json(self.url, _ALWAYS | asked, read)

    def _fetched(self, page: _Page, query: Query, web: Web) -> Document | LeftOut:
        which, edited = {"page": page.title, "redirects": "1"}, page.edited
        if query.as_of and edited[:10] > query.as_of.isoformat():
            asked = {"action": "query", "prop": "revisions", "titles": page.title, "rvprop": "ids|timestamp"}
            asked |= {"rvlimit": "1", "rvdir": "older", "rvstart": f"{query.as_of}T23:59:59Z"}
            revision, edited = web.ask_json(self.url, _ALWAYS | asked, _revision)
            if not revision:
                return LeftOut(page.address, LATER, f"it did not exist on {query.as_of}")
            which = {"oldid": revision}

        def read(reply: Reply) -> Document:
            parsed = _checked(json.loads(reply.body))["parse"]
            noted = {"date": edited[:10], "revision": parsed["revid"], "origin": site_of(self.url)}
            return html_document(page.address, parsed["title"], _article(parsed["text"]), reply, noted)

        plain = dict.fromkeys(("disableeditsection", "disablelimitreport", "disabletoc"), "1")
        return web.ask(self.url, _ALWAYS | {"action": "parse", "prop": "text|revid"} | which | plain, read)


class Wikipedia(MediaWiki):
    def __init__(self, url: str | None = None, language: str = "en") -> None:
        if not isinstance(language, str) or not re.fullmatch(r"[a-z][a-z-]{1,15}", language := language.lower()):
            raise InputError('`language` should be a Wikipedia\'s code, such as "de".')
        super().__init__(url or f"https://{language}.wikipedia.org/w/api.php")


def _possible_titles(text: str) -> list[str]:
    """Runs of the text's words, those with most capitals first."""
    words = [re.sub(r"['’]s$|^\W+|\W+$", "", word.strip('.,;:!?"')) for word in re.split(r"[\s|#<>\[\]{}:]+", text)]
    runs = (words[start : start + size] for size in range(1, _LONGEST_TITLE + 1) for start in range(len(words)))
    titles = [run for run in runs if all(run) and terms(run[-1]) and (terms(run[0]) or run[0][0].isupper())]
    titles.sort(key=lambda run: (not run[0][0].isupper() or not run[-1][0].isupper(), len(run)))
    distinct = dict.fromkeys(" ".join(run) for run in titles if not run[0].isdigit() or run[1:])
    first = [one for one in distinct if len(one.encode()) <= _TITLE_BYTES][:_MOST_TITLES]
    lengths = accumulate(len(quote_plus(f"{one}|")) for one in first)
    return [one for one, length in zip(first, lengths, strict=True) if length <= _ROOM_FOR_TITLES]


def _naming(text: str, title: str) -> float:
    """How surely the text names the page: more so by several words, or by a word with a capital."""
    bare = re.sub(r"\s*\(.*\)$", "", title)
    shared = set(terms(bare)) & set(terms(text))
    capitals = {term for word in text.split() if word[0].isupper() for term in terms(word)}
    weight = sum(1.0 if term in capitals else 0.5 for term in shared)
    return min(weight, 2.5) * coverage(bare, text) + 0.3 * coverage(title, text)


def _checked(answer: Any) -> Any:
    if error := answer.get("error"):
        said = f"the wiki said: {str(error.get('info', error['code']))[:200].rstrip('.')}"
        if error["code"] in _BUSY:
            raise BusyError(said)
        raise FetchError(said, "dead" if error["code"] in _GONE else "unreachable")
    return answer


def _revision(answer: Any) -> tuple[str, str]:
    found = _checked(answer)["query"]["pages"][0].get("revisions")
    return (str(found[0]["revid"]), found[0]["timestamp"]) if found else ("", "")


def _plain(snippet: str) -> str:
    return re.sub(r"<[^>]*>", "", snippet)


def _article(markup: str) -> str:
    """Without its list of references, whose titles would be read as statements."""
    from lxml import html

    root = html.fragment_fromstring(markup, create_parent="div")
    for element in root.cssselect(_NOT_THE_ARTICLE):
        element.drop_tree()
    return str(html.tostring(root, encoding="unicode"))
