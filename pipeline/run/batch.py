"""Take claims or questions through one court against pinned corpora, sealing each record as it is finished."""

from __future__ import annotations

import json
import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Protocol, TypeVar

from claimcourt.corpora.dates import Day, days
from claimcourt.corpora.documents import sha256
from claimcourt.corpora.store import keep_text
from claimcourt.errors import ClaimcourtError, ClusterError, EmbedderError, ModelError, StorageError
from claimcourt.pipeline.court.defences import conduct
from claimcourt.pipeline.inputs.claims import Claim, Unreadable
from claimcourt.pipeline.models.interleaving import in_order
from claimcourt.pipeline.results import verdicts
from claimcourt.pipeline.results.decisions import Decision
from claimcourt.pipeline.results.verdicts import Cost, Verdict
from claimcourt.pipeline.run.court import Court, UnfinishedError
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.scope import Scope
from claimcourt.provenance.log import Log
from claimcourt.provenance.notes import SigningKey
from claimcourt.provenance.record import Entry

log = logging.getLogger(__name__)

_SHARING_READS = 8  # claims whose debates advance in step

Row = TypeVar("Row", bound=Claim)
Result = TypeVar("Result", bound=Verdict | Decision)


class Workers(Protocol):
    """Other processes that hear claims, `width` at a time."""

    width: int

    def hear(self, claim: Claim) -> list[Entry]: ...


class Batch:
    def __init__(self, resources: Resources, court: Court, cache: bool = True, as_of: Day | None = None) -> None:
        self.court = court
        self.scope = Scope(resources, court.rules.seats, court.runtime, None if as_of is None else days(str(as_of))[1])
        self.resources = resources
        self._cache = cache
        self.workers: Workers | None = None
        self.reputation = conduct.Reputation()
        self.reads_ahead = True  # not of a caller's iterator, whose next row may wait on this row's result

    def favouring(self, odds: float) -> Batch:
        batch = copy(self)
        batch.court = replace(self.court, calibration=self.court.calibration.favouring(odds))
        return batch

    def require_evidence_for(self, claims: Iterable[Claim | Unreadable]) -> None:
        """Fail at once, and not row by row, when every claim needs a corpus and there is none."""
        if {claim.context is None for claim in claims if isinstance(claim, Claim)} == {True}:
            _ = self.scope.snapshots

    def run(self, claims: Iterable[Claim | Unreadable]) -> Iterator[Verdict]:
        return self.each(claims, self.verify, verdicts.failed)

    def verify(self, claim: Claim, row_id: str) -> Verdict:
        text = claim.statement()
        header = self.court.header_for(text, self.scope.stated(claim))
        name, entries = self.sealed(claim, header, lambda: self.hear(claim))
        listed = CurrentVerdicts(self.resources.db).listing(name) if self.resources.log.has_reviews() else None
        verdict = verdicts.from_record(row_id, claim.text, name, entries)
        return replace(verdict, human_ruling=listed.human_ruling) if listed else verdict

    def hear(self, claim: Claim) -> list[Entry]:
        """Try a claim without sealing its record."""
        if self.workers:
            return self.workers.hear(claim)
        return self.court.try_claim(claim.statement(), self.scope.indexes(claim), self.scope.stated(claim))

    def each(
        self,
        rows: Iterable[Row | Unreadable],
        settle: Callable[[Row, str], Result],
        fail: Callable[[str, str, str, Cost], Result],
    ) -> Iterator[Result]:
        """A result for each row, in order. Only a fault that would fail every later row too stops the batch."""

        def with_columns(number: int, row: Row | Unreadable) -> Result:
            return replace(result(number, row), columns=dict(row.columns))

        def result(number: int, row: Row | Unreadable) -> Result:
            row_id = str(number if row.id is None else row.id)
            if isinstance(row, Unreadable):
                return fail(row_id, row.text, row.problem, Cost())
            try:
                return settle(row, row_id)
            except (ClusterError, EmbedderError, ModelError, StorageError, sqlite3.Error, OSError):
                raise
            except ClaimcourtError as error:
                cost = Cost.of(error.cost) if isinstance(error, UnfinishedError) else Cost()
                return fail(row_id, row.text, str(error), cost)
            except Exception as error:
                log.debug("Row %s failed", row_id, exc_info=True)
                return fail(row_id, row.text, f"Unexpected {error!r}. Run with --verbose for details.", Cost())

        waits = any(seat.is_llm and not seat.runs_here for seat in self.court.rules.seats)
        work = (partial(with_columns, number, row) for number, row in enumerate(rows, 1))
        width = self.court.exchange.concurrency if waits else _SHARING_READS if self.reads_ahead else 1
        width = self.workers.width if self.workers else width
        return self._in_blocks(work, width) if conduct.is_watched(self.court.rules) else in_order(work, width)

    def _in_blocks(self, work: Iterator[Callable[[], Result]], width: int) -> Iterator[Result]:
        for size in conduct.blocks():
            done = 0
            for result in in_order(islice(work, size), width):
                done += 1
                yield result
            if done < size:
                return
            suspects = self.reputation.suspects(self.court.rules)
            for seat in sorted(suspects.keys() - self.court.suspects.keys()):
                log.warning("Seat %r has lost its say: %s.", seat, conduct.explained(suspects[seat]))
            self.court = replace(self.court, suspects=suspects)

    def sealed(
        self, claim: Claim, header: Entry, hear: Callable[[], list[Entry]], options: Sequence[str] = ()
    ) -> tuple[str, list[Entry]]:
        """The record's id and entries. They depend on `header` and `options` alone, and aren't heard twice."""
        verdict_id, entries = self._sealed(claim, header, hear, options)
        self.reputation.note(entries)
        return verdict_id, entries

    def _sealed(
        self, claim: Claim, header: Entry, hear: Callable[[], list[Entry]], options: Sequence[str]
    ) -> tuple[str, list[Entry]]:
        key = sha256(json.dumps([header, options], sort_keys=True))
        before = self._cached(key)
        if known := self._known(before, header):
            return known
        signing_key, entries = self._signing_key, hear()
        # The same claim, in another row, may have finished meanwhile.
        if (meanwhile := self._cached(key)) != before and (known := self._known(meanwhile, header)):
            return known
        with self.resources.db as db:
            for document in claim.context_documents() or ():
                keep_text(db, document.text)
            verdict_id = Log(db).append(entries, signing_key)
            db.execute("INSERT OR REPLACE INTO verdict_cache VALUES (?, ?)", (key, verdict_id))
            for one in self.scope.snapshots.values() if header["corpus"] else ():
                db.execute(
                    "INSERT OR REPLACE INTO heard_versions VALUES (?, ?, ?)", (one.name, one.version, one.generation)
                )
        self.resources.witness.follow(self.resources.log)
        return verdict_id, entries

    def _cached(self, key: str) -> str | None:
        row = self.resources.db.execute("SELECT verdict_id FROM verdict_cache WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row and self._cache else None

    def _known(self, name: str | None, header: Entry) -> tuple[str, list[Entry]] | None:
        """The cache is not signed, so its word is taken only for a sound record of the same claim."""
        if name is None:
            return None
        entries = self.resources.log.intact_entries(name)
        if entries and is_record_of(entries, header):
            return name, entries
        log.warning("Stored verdict %s is not sound, so its claim is heard again. Run `claimcourt audit --all`.", name)
        return None

    @cached_property
    def _signing_key(self) -> SigningKey:
        return self.resources.keyring.signing_key()


def is_record_of(entries: Sequence[Entry], header: Entry) -> bool:
    wanted = json.loads(json.dumps(header))
    if "language" in entries[0]:  # the court abstained, which has a ruling of its own
        del wanted["ruling"]
    return all(entries[0].get(field) == value for field, value in wanted.items())
