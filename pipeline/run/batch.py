"""Take claims or questions through one court against pinned corpora. Each takes the road in `road.py`."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol

from claimcourt.corpora.dates import Day, days
from claimcourt.errors import InputError
from claimcourt.pipeline.court.defences import conduct
from claimcourt.pipeline.inputs.claims import Claim, Unreadable
from claimcourt.pipeline.inputs.parsed import ParsedRows
from claimcourt.pipeline.models.interleaving import in_order
from claimcourt.pipeline.results import verdicts
from claimcourt.pipeline.results.verdicts import Verdict
from claimcourt.pipeline.run.court import Court
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.road import try_claim
from claimcourt.pipeline.run.scheduling import Fail, Result, Row, in_blocks, row_work
from claimcourt.pipeline.run.scope import Scope
from claimcourt.pipeline.run.sealing import Sealed, Sealer, Sealing
from claimcourt.provenance.entries import Entry

if TYPE_CHECKING:
    from claimcourt.corpora.web.client import Client
    from claimcourt.pipeline.court.lookups import Reach

log = logging.getLogger(__name__)

_ENOUGH_SOURCES = 3  # that match nothing, to be more than a slip in a few rows
_SHARING_READS = 8  # claims whose debates advance in step


class Workers(Protocol):
    """Other processes that hear claims, `width` at a time."""

    width: int

    def hear(self, claim: Claim) -> list[Entry]: ...


class Batch:
    def __init__(self, resources: Resources, court: Court, cache: bool = True, as_of: Day | None = None) -> None:
        self.court = court
        self.scope = Scope(resources, court.rules.seats, court.runtime, None if as_of is None else days(str(as_of))[1])
        self.resources = resources
        self._sealer = Sealer(resources, self.scope, cache)
        self.workers: Workers | None = None
        self.reputation = conduct.Reputation()
        self.reads_ahead = True  # not of a caller's iterator, whose next row may wait on this row's result
        self.reach: Reach | None = None

    def go_outside(self, wanted: Any, client: Client) -> None:
        """`wanted` names the outside sources, if any. With those or a draft's links, a corpus is optional."""
        from claimcourt.pipeline.run.outside import reach

        self.reach = reach(self.resources, self.resources.config, client, wanted or (), self.scope.as_of)
        self.scope.has_corpora = self.scope.has_shared_corpus or any(seat.corpus for seat in self.court.rules.seats)

    def reach_for(self, claim: Claim) -> Reach | None:
        """A claim that says what it is to be checked against stays with that."""
        if claim.context is None and claim.filters() and self.reach and not self.scope.snapshots:
            raise InputError("The claim's `sources` name documents, and there is no corpus. Leave them out.")
        return self.reach if claim.context is None and not claim.filters() else None

    def favouring(self, odds: float) -> Batch:
        batch = copy(self)
        batch.court = replace(self.court, calibration=self.court.calibration.favouring(odds))
        return batch

    def require_evidence_for(self, claims: Iterable[Claim | Unreadable]) -> None:
        """Fail at once, and not row by row, when every claim needs a corpus and there is none."""
        rows, claims = (claims, claims.samples) if isinstance(claims, ParsedRows) else (None, claims)
        if {claim.context is None for claim in claims if isinstance(claim, Claim)} == {True}:
            _ = self.scope.snapshots
        if rows:
            self._require_sources(rows)

    def _require_sources(self, rows: ParsedRows) -> None:
        """A column that is headed Sources, but names no document in any row, holds notes."""
        limited = [one for one in rows.samples if one.sources and one.context is None]
        presumed = [one for one in limited if one.origin and one.origin.layout.presumes_sources]
        if not presumed or rows.count < 2 or (len(presumed) < _ENOUGH_SOURCES and rows.limited * 2 <= rows.count):
            return
        for claim in presumed:
            with suppress(InputError):
                self.scope.indexes(claim)
                return
        assert presumed[0].origin
        raise InputError(
            f'The column "{presumed[0].origin.layout.sources}" is read as the documents to check each row against, but '
            f"it names none that is in the corpus, such as {str(presumed[0].filters()[0])[:60]!r}. If it holds notes, "
            "pass --sources-column none. Otherwise `claimcourt corpus show` lists the ids."
        )

    def run(self, claims: Iterable[Claim | Unreadable]) -> Iterator[Verdict]:
        return self.each(claims, self.verify, verdicts.failed)

    def verify(self, claim: Claim, row_id: str) -> Verdict:
        name, entries = self.sealed(claim)
        verdict = verdicts.from_record(row_id, claim.text, name, entries)
        return CurrentVerdicts(self.resources).as_it_stands(verdict, entries)

    def sealed(self, claim: Claim, court: Court | None = None, options: Sequence[str] = ()) -> Sealed:
        """The record that is already in the log, or else a new one."""
        court, text, scope = court or self.court, claim.statement(), self.scope.stated(claim)
        scope |= {"outside": reach.stated()} if (reach := self.reach_for(claim)) else {}

        def hear(seal: Sealing) -> Sealed:
            if self.workers:
                return seal(self.workers.hear(claim))
            return try_claim(claim, self.scope.indexes(claim), scope, court, seal, options, reach=reach)

        name, entries = self._sealer.once(claim, court.header_for(text, scope, options), options, hear)
        self.reputation.note(entries)
        return name, entries

    def hear(self, claim: Claim) -> list[Entry]:
        """Try a claim without sealing its record."""
        return try_claim(claim, self.scope.indexes(claim), self.scope.stated(claim), self.court, seal=list)

    def each(
        self, rows: Iterable[Row | Unreadable], settle: Callable[[Row, str], Result], fail: Fail[Result]
    ) -> Iterator[Result]:
        """A result for each row, in order."""
        waits = any(seat.is_llm and not seat.runs_here for seat in self.court.rules.seats)
        width = self.court.exchange.concurrency if waits else _SHARING_READS if self.reads_ahead else 1
        if self.court.rules.referee and self.reads_ahead:
            width = max(width, self.court.exchange.concurrency)
        width, work = self.workers.width if self.workers else width, row_work(rows, settle, fail)
        return (
            in_blocks(work, width, self._note_suspects)
            if conduct.is_watched(self.court.rules)
            else in_order(work, width)
        )

    def _note_suspects(self) -> None:
        suspects = self.reputation.suspects(self.court.rules)
        for seat in sorted(suspects.keys() - self.court.suspects.keys()):
            log.warning("Seat %r has lost its say: %s.", seat, conduct.explained(suspects[seat]))
        self.court = replace(self.court, suspects=suspects)
