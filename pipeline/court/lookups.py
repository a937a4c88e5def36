"""One claim's dealings with outside sources. Each query and request goes into the record, whatever came of it."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, date, datetime
from functools import partial
from itertools import islice
from typing import Any

from claimcourt.corpora import limits
from claimcourt.corpora.dates import date_of, is_later
from claimcourt.corpora.documents import TRUST_LEVELS, Document
from claimcourt.corpora.textfiles import storable
from claimcourt.corpora.web.client import Client
from claimcourt.corpora.web.pages import with_sound_date
from claimcourt.corpora.web.proof import SERVICE, proof_of
from claimcourt.corpora.web.replies import FetchError
from claimcourt.corpora.web.settings import NEVER
from claimcourt.corpora.web.threads import in_background
from claimcourt.errors import ClaimcourtError, InputError
from claimcourt.pipeline.court.hearing import Hearing
from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.court.searches import CorpusSearches
from claimcourt.pipeline.models.interleaving import wait_for_any
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.provenance.entries import Premise
from claimcourt.retrievers.outside import OutsideInquiry
from claimcourt.retrievers.queries import Side
from claimcourt.retrievers.sources.contract import LATER, LeftOut, Query
from claimcourt.retrievers.sources.services import Service

log = logging.getLogger(__name__)

_MOST_LEFT_OUT = 6  # in one take, after which a source is not pressed for more


@dataclass
class Reach:
    """The outside sources of a run. `keep` stores a text, so that its quotations can be audited."""

    services: Sequence[Service]
    client: Client
    keep: Callable[[Sequence[str]], None]
    as_of: date | None = None
    reported: set[str] = field(default_factory=set)  # the services whose failure has been logged

    def stated(self) -> dict[str, Any]:
        """For the header."""
        settings = self.client.settings
        minutes = 0 if any(one.in_process for one in self.services) else round(60 * settings.cache_hours)
        return {
            "services": [one.stated() for one in self.services],
            "trust": dict(settings.trust),
            "allow_private": self.client.allow_private,
            "fresh_minutes": minutes,
        }

    def lookups(self, hearing: Hearing) -> Lookups:
        return Lookups(self, hearing)


class Lookups:
    def __init__(self, reach: Reach, hearing: Hearing) -> None:
        self.documents: list[Document] = []
        self._reach, self._hearing = reach, hearing
        self._failed: set[str] = set()

    def searches(self, premise: Premise, claim: str, rules: Rules, runtime: Runtime) -> list[CorpusSearches]:
        outside, contra = _ForPremise(self, premise), bool(rules.contra and rules.rounds)
        inquiry = OutsideInquiry(premise["text"], outside, runtime, runtime, rules.shortlists, claim, contra)
        return [CorpusSearches(None, inquiry)]

    def keep_what_was_read(self) -> None:
        read = {source["doc_id"] for source in self._hearing.graph.all("source") if "service" in source}
        self._reach.keep([one.text for one in self.documents if one.id in read])

    def ask(self, premise: Premise, text: str, side: Side, follows_up: bool) -> Callable[[], bool]:
        query = Query(text, self._reach.as_of, frozenset(one.id for one in self.documents), follows_up)
        searches = [_Search(one, query, self._reach.client) for one in self._reach.services]
        return partial(self._take, searches, {"premise": premise["id"], "query": text, "side": side})

    def _take(self, searches: Sequence[_Search], asked: dict[str, Any]) -> bool:
        """From all of the sources at once, while other claims go on."""
        live = [one for one in searches if not one.is_spent and one.service.name not in self._failed]
        away = {one: in_background(one.take) for one in live if not one.service.in_process}
        for search in live:
            while search in away and not away[search].done():
                wait_for_any([away[search]])
            self._note(search, away[search].result() if search in away else search.take(), asked)
        return not all(one.is_spent for one in live)

    def _note(self, search: _Search, taken: Sequence[Document | LeftOut], asked: dict[str, Any]) -> None:
        service, judged = search.service, [self._judged(one, search.service) for one in taken]
        pages = (one for one in judged if isinstance(one, Document))
        found = list(filter(self._is_new, sorted(pages, key=lambda one: TRUST_LEVELS.index(one.trust))))
        left_out = [{k: storable(str(v)) for k, v in asdict(one).items()} for one in judged if isinstance(one, LeftOut)]
        requests, search.web.requests = search.web.requests, []
        outcome: dict[str, Any] = {"requests": requests, "found": [one.id for one in found], "left_out": left_out}
        if search.failure:
            outcome["failure"] = search.failure
            self._failed.add(service.name)
            if service.name not in self._reach.reported:
                self._reach.reported.add(service.name)
                log.warning("The outside source %s failed: %s.", service.name, search.failure)
        self._hearing.add("lookup", service=service.name, to=service.url, **asked, **outcome)

    def _is_new(self, document: Document) -> bool:
        """A copy at another address adds nothing, unless that is more trusted. One that is new is kept."""
        as_trusted = TRUST_LEVELS[: TRUST_LEVELS.index(document.trust) + 1]
        if any(
            document.id == one.id or (document.text == one.text and one.trust in as_trusted) for one in self.documents
        ):
            return False
        self.documents.append(document)
        return True

    def _judged(self, found: Document | LeftOut, service: Service) -> Document | LeftOut:
        if isinstance(found, LeftOut):
            return found
        trust, day = self._reach.client.settings.trust_of(found, service.trust), self._reach.as_of
        if trust == NEVER:
            return LeftOut(found.id, "refused", f'its trust is set to "{NEVER}"')
        if day and is_later(found, day):
            return LeftOut(found.id, LATER, f"it is dated after {day}")
        if day and day < datetime.now(UTC).date() and proof_of(found) and not date_of(found):
            return LeftOut(found.id, LATER, f"it has no date, so it may be from after {day}")
        return replace(found, trust=trust, metadata={**found.metadata, SERVICE: service.name})


@dataclass(frozen=True)
class _ForPremise:
    lookups: Lookups
    premise: Premise

    @property
    def documents(self) -> Sequence[Document]:
        return self.lookups.documents

    def ask(self, query: str, side: Side, follows_up: bool) -> Callable[[], bool]:
        return self.lookups.ask(self.premise, query, side, follows_up)


class _Search:
    """One query to one source, which gives its documents as they are wanted."""

    def __init__(self, service: Service, query: Query, client: Client) -> None:
        self.service, self.web = service, service.web(client)
        self.is_spent, self.failure = False, ""
        self._results = self._all(query)

    def take(self) -> list[Document | LeftOut]:
        taken, documents = list[Document | LeftOut](), 0
        for one in islice(self._results, self.service.pages + _MOST_LEFT_OUT):
            taken.append(one)
            if (documents := documents + isinstance(one, Document)) >= self.service.pages:
                return taken
        self.is_spent = True
        return taken

    def _all(self, query: Query) -> Iterator[Document | LeftOut]:
        kind = self.service.kind
        try:
            with kind.blamed("in a search", unless=(FetchError,)) if kind else nullcontext():
                yield from map(_checked, self.service.source.search(query, self.web))
        except Exception as error:  # a company's store may raise anything, and the other sources still stand
            log.debug("Source %s failed", self.service.name, exc_info=True)
            self.failure = storable(str(error) if isinstance(error, ClaimcourtError) else repr(error)).rstrip(".")[:500]


def _checked(found: object) -> Document | LeftOut:
    if isinstance(found, LeftOut):
        return found
    if not isinstance(found, Document) or not isinstance(found.text, str):
        raise InputError("it should give Documents")
    named: dict[str, Any] = {
        name: storable(str(getattr(found, name) or "")) for name in ("id", "text", "title", "source")
    }
    if len(found.text) > limits.TEXT_BYTES or not any(map(str.isalnum, found.text)):
        return LeftOut(named["id"], "unreadable", "it is empty, or too long")
    return with_sound_date(replace(found, **named))
