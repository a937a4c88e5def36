"""What a claim may be checked against: its own context, or the corpora as they were when its batch began."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cached_property, lru_cache, partial
from typing import Any

from claimcourt.corpora.dates import is_later
from claimcourt.corpora.documents import sha256
from claimcourt.corpora.embedding import Embedder
from claimcourt.corpora.index import CorpusIndex
from claimcourt.corpora.selection import selection
from claimcourt.corpora.snapshot import Snapshot
from claimcourt.corpora.store import corpus_names
from claimcourt.errors import InputError, WorkspaceError
from claimcourt.pipeline.court.searches import Indexes
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.run.resources import Resources
from claimcourt.retrievers.pool import Pool

_DEFAULT_CORPUS = "default"


class Scope:
    def __init__(
        self, resources: Resources, seats: Sequence[Seat], embedder: Embedder, as_of: date | None = None
    ) -> None:
        self.hidden: Callable[[Claim], Collection[int]] = lambda _: ()  # passages kept from one claim, in a drill
        self.sources_may_be_gone = False  # in a recheck, where that is a finding and not a slip
        self.has_corpora = True  # not for questions that are decided on no evidence
        self.as_of = as_of
        self._indexes: dict[str, CorpusIndex] = {}
        self._resources = resources
        self._seats = seats
        self._pool = lru_cache(maxsize=1)(partial(Pool, embedder=embedder))  # an answer's sentences share one

    def indexes(self, claim: Claim) -> Indexes:
        context, filters = claim.context_documents(), claim.filters()
        if context is not None:
            documents = list(filter(selection(filters), context)) if filters else context
            documents = [one for one in documents if not (self.as_of and is_later(one, self.as_of))]
            if not any(character.isalnum() for document in documents for character in document.text):
                raise InputError("The claim's `context` has no text to check against. Fill it in, or leave it out.")
            return {None: self._pool(tuple(documents))}
        indexes: Indexes = {}
        mismatch = None
        for name, snapshot in self.snapshots.items():
            try:
                index = self._index(snapshot).hiding(self.hidden(claim))
                indexes[name] = index.limited_to(selection(filters)) if filters else index
            except InputError as error:
                mismatch = mismatch or error
        if mismatch and not indexes and self.sources_may_be_gone:
            return {None: replace(self._index(self.snapshots[None]), among=[])}
        if mismatch and not indexes:
            raise mismatch
        return indexes

    def _index(self, snapshot: Snapshot) -> CorpusIndex:
        """Kept open, because an ingest meanwhile replaces its files, and it would have to be built again."""
        if snapshot.name not in self._indexes:
            index = self._resources.index(snapshot)
            if (day := self.as_of) is not None:
                rows = [row for row, document in snapshot.labels() if not is_later(document, day)]
                index = replace(index, among=snapshot.passage_ids(rows))
            self._indexes[snapshot.name] = index
        return self._indexes[snapshot.name]

    def stated(self, claim: Claim) -> dict[str, Any]:
        """The same, as the header states it."""
        context = claim.context_documents()
        pinned = self.snapshots if context is None else {}
        filters = claim.filters() if pinned or context is not None else []
        stated = {name: {"name": one.name, "version": one.version} for name, one in pinned.items()}
        return {
            "corpus": stated.pop(None, None),
            **({"own_corpora": list(stated.values())} if stated else {}),
            "context": None if context is None else sha256("".join(document.fingerprint for document in context)),
            **({"as_of": self.as_of.isoformat()} if self.as_of else {}),
            # As text, because a filter may hold a number that canonical JSON can't.
            "sources": [json.dumps(wanted, sort_keys=True, default=str) for wanted in filters],
        }

    @cached_property
    def snapshots(self) -> dict[str | None, Snapshot]:
        """The shared corpus under None, and the seats' own by name. With those, the shared one is optional."""
        pinned: dict[str | None, Snapshot] = {}
        if not self.has_corpora:
            return pinned
        if self.has_shared_corpus or not any(seat.corpus for seat in self._seats):
            pinned[None] = self._resources.corpus().snapshot()
        for seat in (seat for seat in self._seats if seat.corpus):
            if seat.corpus not in self._names:
                raise WorkspaceError(
                    f"Seat {seat.name!r} has the corpus {seat.corpus!r}, and there is none of that name. "
                    "Fill it with `claimcourt ingest PATH --corpus NAME`."
                )
            pinned[seat.corpus] = self._resources.corpus(seat.corpus).snapshot()
        for snapshot in pinned.values():
            snapshot.require_documents()
            if self.as_of:
                self._index(snapshot)  # a date that can't be read is the whole run's fault
        return pinned

    @property
    def has_shared_corpus(self) -> bool:
        """One that was asked for by name counts, so that a slip in the name is an error and not an absence."""
        with suppress(WorkspaceError):
            self._resources.corpus().snapshot().require_documents()
            return True
        return self._resources.corpus_name != _DEFAULT_CORPUS

    @property
    def _names(self) -> list[str]:
        return corpus_names(self._resources.db) if self._resources.exists else []
