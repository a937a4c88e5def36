"""What an evidence source is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Protocol

from claimcourt.corpora.documents import Document
from claimcourt.corpora.web.client import Web
from claimcourt.corpora.web.replies import Problem

RETRACTED = "retracted"
LATER = "later"  # than the day that the claim is checked as of


@dataclass(frozen=True)
class Query:
    """`text` is a sentence or a few words. `held` has the ids that the claim already has, which need no fetching.
    One that `follows_up` an earlier query is worth one search, and no looser ones."""

    text: str
    as_of: date | None = None
    held: Collection[str] = ()
    follows_up: bool = False


@dataclass(frozen=True)
class LeftOut:
    """Something that was found, and is no evidence."""

    address: str
    problem: Problem | str
    cause: str


class EvidenceSource(Protocol):
    url: str | None  # its service's address, which may be private

    def search(self, query: Query, web: Web) -> Iterable[Document | LeftOut]:
        """Whole documents, best first, and never a search engine's snippets. Only as many are taken as the claim
        needs, so fetch each as it is asked for. Raises `FetchError` if the service fails."""


SourceMaker = Callable[..., EvidenceSource]  # called with the settings under [source.NAME]
