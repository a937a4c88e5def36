"""Verify claims one after another against one pinned corpus, sealing each verdict as it is reached."""

from __future__ import annotations

import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from claimcourt.corpora.documents import Document, sha256
from claimcourt.corpora.index import Searchable
from claimcourt.corpora.selection import selection
from claimcourt.corpora.store import Snapshot, keep_text
from claimcourt.errors import ClaimcourtError, InputError, ModelError
from claimcourt.pipeline import verdicts
from claimcourt.pipeline.calibration import Calibration
from claimcourt.pipeline.claims import Claim, Unreadable
from claimcourt.pipeline.court.rules import rules_for, undebated
from claimcourt.pipeline.court.trial import Court
from claimcourt.pipeline.site import Site
from claimcourt.pipeline.verdicts import Verdict
from claimcourt.provenance.log import Log
from claimcourt.provenance.notes import SigningKey
from claimcourt.provenance.record import Entry
from claimcourt.retrievers.pool import Pool

log = logging.getLogger(__name__)


def convene(
    site: Site,
    effort: str | None = None,
    debate: bool = True,
    cache: bool = True,
    calibration: Calibration | None = None,
) -> Court:
    rules, calibration = rules_for(effort or site.config.effort), calibration or site.calibration()
    return Court(site.runtime(calibration, reuse=cache), rules if debate else undebated(rules), calibration)


class Batch:
    def __init__(self, site: Site, court: Court, cache: bool = True) -> None:
        self._site = site
        self._court = court
        self._cache = cache
        self._log = Log(site.db)

    def run(self, claims: Iterable[Claim | Unreadable]) -> Iterator[Verdict]:
        """A verdict for each claim, in order. Only a fault that would fail every later row too stops the batch."""
        for number, claim in enumerate(claims, 1):
            row_id = str(number if claim.id is None else claim.id)
            if isinstance(claim, Unreadable):
                yield verdicts.failed(row_id, claim.text, claim.problem)
                continue
            try:
                yield self.verify(claim, row_id)
            except (ModelError, sqlite3.Error, OSError):
                raise
            except ClaimcourtError as error:
                yield verdicts.failed(row_id, claim.text, str(error))
            except Exception as error:
                log.debug("Claim %s failed", row_id, exc_info=True)
                yield verdicts.failed(row_id, claim.text, f"Unexpected {error!r}. Run with --verbose for details.")

    def verify(self, claim: Claim, row_id: str) -> Verdict:
        key = sha256(json.dumps([claim.statement(), self._scope(claim), self._court.constitution], sort_keys=True))
        known = self._site.db.execute("SELECT verdict_id FROM verdict_cache WHERE key = ?", (key,)).fetchone()
        if known and self._cache:
            return verdicts.from_record(row_id, claim.text, known[0], self._log.entries(known[0]))
        signing_key, entries = self._signing_key, self.hear(claim)
        with self._site.db as db:
            for document in claim.context_documents() or ():
                keep_text(db, document.text)
            verdict_id = self._log.append(entries, signing_key)
            db.execute("INSERT OR REPLACE INTO verdict_cache VALUES (?, ?)", (key, verdict_id))
        return verdicts.from_record(row_id, claim.text, verdict_id, entries)

    def hear(self, claim: Claim) -> list[Entry]:
        """Try a claim without sealing its record."""
        return self._court.try_claim(claim.statement(), self.evidence(claim), self._scope(claim))

    def evidence(self, claim: Claim) -> Searchable:
        """What the claim may be checked against."""
        context, filters = claim.context_documents(), claim.filters()
        if context is not None:
            return self._pool(list(filter(selection(filters), context)) if filters else context)
        index = self._site.index(self._snapshot)
        return index.limited_to(selection(filters)) if filters else index

    @cached_property
    def _snapshot(self) -> Snapshot:
        return self._site.corpus().snapshot()

    @cached_property
    def _signing_key(self) -> SigningKey:
        return self._site.keyring.signing_key()

    def _scope(self, claim: Claim) -> dict[str, Any]:
        context = claim.context_documents()
        return {
            "corpus": {"name": self._snapshot.name, "version": self._snapshot.version} if context is None else None,
            "context": None if context is None else sha256("".join(document.fingerprint for document in context)),
            # As text, because a filter may hold a number that canonical JSON can't.
            "sources": [json.dumps(wanted, sort_keys=True, default=str) for wanted in claim.filters()],
        }

    def _pool(self, documents: Sequence[Document]) -> Pool:
        if not any(character.isalnum() for document in documents for character in document.text):
            raise InputError("The claim's `context` has no text to check against. Fill it in, or leave it out.")
        return Pool(documents, self._court.runtime)
