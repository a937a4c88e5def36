"""Which of a corpus's documents a citation means."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath
from urllib.parse import unquote

from claimcourt.corpora.documents import Document
from claimcourt.pipeline.court.premises import is_clause
from claimcourt.pipeline.drafts.citations import DOI, URL, Citation

_ADDRESS_FIELDS = ("url", "link", "doi", "uri")
_AUTHOR_FIELDS = ("author", "authors", "creator", "from")
_DATE_FIELDS = ("year", "date", "published")
_FRONT_PAGE = 1500  # characters, where a paper gives its own DOI and authors
_SHORTEST_TITLE = 10
_DISTINCTIVE_WORDS = 3
_BYLINE = 300


class Catalogue:
    """`labels` are the documents without their text, and `search` gives a few whole ones for a query."""

    def __init__(self, labels: Iterable[Document], search: Callable[[str], Sequence[Document]]) -> None:
        self._labels = list(labels)
        self._search = search
        self._titles = [_plain(one.title) for one in self._labels]
        self._by_address: dict[str, list[str]] = {}
        self._by_file: dict[str, list[str]] = {}
        for one in self._labels:
            for address in {_address(text) for text in (one.id, one.source, *_fields(one, _ADDRESS_FIELDS)) if text}:
                self._by_address.setdefault(address, []).append(one.id)
            self._by_file.setdefault(PurePosixPath(one.source).name.casefold(), []).append(one.id)

    def meant_by(self, citation: Citation) -> list[str]:
        """Their ids, by the surest sign that finds any."""
        for sign in (self._at_address, self._titled, self._by_author, self._by_front_page):
            if found := sign(citation):
                return list(dict.fromkeys(found))
        return []

    def _at_address(self, citation: Citation) -> list[str]:
        entry = citation.entry
        named = [entry, *entry.split()[:1] * citation.text.endswith(")"), *URL.findall(entry), *DOI.findall(entry)]
        named += re.findall(r"[^\s\[\]()]+\.[A-Za-z]{2,5}\b", URL.sub(" ", entry))
        addresses = list(map(_address, named))
        exact = [name for one in addresses for name in self._by_address.get(one, ())]
        addresses = [_address(one) for one in named if not URL.match(one) or _is_distinctive(one)]
        files = (name for one in addresses if "." in (name := one.rpartition("/")[2]) and not name.startswith("index."))
        return exact or [name for one in files for name in self._by_file.get(one, ())]

    def _titled(self, citation: Citation) -> list[str]:
        entry = _plain(URL.sub(" ", citation.entry))
        found = [(title, one.id) for title, one in zip(self._titles, self._labels, strict=True) if title in entry]
        # "Annual report" is not "Birch annual report", so a title must be a whole part of the reference.
        parts = {_plain(part) for part in re.split(r"[.,;:()“”\"*_]", URL.sub(".", citation.entry))}
        found = [(title, name) for title, name in found if title in parts or len(title.split()) > _DISTINCTIVE_WORDS]
        longest = max((len(title) for title, _ in found), default=0)
        return [
            name for title, name in found if len(title) == longest and (longest > _SHORTEST_TITLE or title == entry)
        ]

    def _by_author(self, citation: Citation) -> list[str]:
        def is_theirs(one: Document) -> bool:
            named = f"{one.title} {one.id}"
            author = _plain(" ".join(_fields(one, _AUTHOR_FIELDS)) or named)
            return (
                _plain(str(citation.author)) in author
                and str(citation.year) in f"{_fields(one, _DATE_FIELDS) or named}"
            )

        return [one.id for one in self._labels if is_theirs(one)] if citation.author else []

    def _by_front_page(self, citation: Citation) -> list[str]:
        """A paper gives its own DOI there, or its authors and year on lines of their own."""
        doi, author, year = DOI.search(citation.entry), citation.author, str(citation.year)

        def is_its_own(front: str) -> bool:
            if doi:
                return doi[0].casefold() in front.casefold()
            bylines = (line for line in front[:_BYLINE].split("\n") if not is_clause(line) and year not in line)
            return year in front and any(str(author) in line for line in bylines)

        found = self._search(citation.entry) if doi or author else ()
        return [one.id for one in found if is_its_own(one.text[:_FRONT_PAGE])]


def _is_distinctive(url: str) -> bool:
    """Whether its file's name alone picks out a download, as report.pdf does not."""
    return len(_plain(PurePosixPath(_address(url)).stem).split()) > 1


def _fields(document: Document, names: Sequence[str]) -> list[str]:
    return [str(value) for name, value in document.metadata.items() if str(name).casefold() in names and value]


def _address(text: str) -> str:
    bare = re.sub(
        r"^(?:https?://(?:www\.)?(?:(?:dx\.)?doi\.org/)?|doi: ?|(?:\.\.?/)+)", "", unquote(text).strip().casefold()
    )
    return bare.partition("#")[0].rstrip("/.")


def _plain(text: str) -> str:
    """Whole words between spaces, with "smith2020" as two."""
    words = re.findall(r"[^\W\d_]+|\d+", text.casefold())
    return f" {' '.join(words)} " if words else "\0"
