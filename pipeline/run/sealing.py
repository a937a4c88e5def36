"""Sign each finished record into the log, with the cache row that keeps its claim from being heard twice."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.corpora.store import keep_text, stored_text
from claimcourt.errors import RecordError
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.run.claim_index import claim_key, is_question
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts
from claimcourt.pipeline.run.scope import Scope
from claimcourt.pipeline.run.stored_sources import documents_check
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.pipeline.storage.records import mark_keys
from claimcourt.provenance import acts, contents
from claimcourt.provenance.checks import is_intact
from claimcourt.provenance.entries import Entry, header_of
from claimcourt.provenance.lookups import is_fresh
from claimcourt.provenance.redactions import is_redacted

log = logging.getLogger(__name__)

Sealed = tuple[str, list[Entry]]  # a record's id and entries
Sealing = Callable[[list[Entry]], Sealed]


class Sealer:
    def __init__(self, storage: Storage, scope: Scope, cache: bool) -> None:
        self._storage, self._scope, self._cache = storage, scope, cache

    def once(
        self, claim: Claim, header: dict[str, Any], options: Sequence[str], hear: Callable[[Sealing], Sealed]
    ) -> Sealed:
        """A record depends on `header` and `options` alone, so `hear` is called only if the log has none for them."""
        key = sha256(json.dumps([header, options], sort_keys=True))
        before = self._cached(key)
        if known := self._known(before, header):
            return self._made_current(known)
        self._storage.require_writable()  # now, so that no work is lost for want of a way to sign it
        self._storage.log.require_own(self._storage.signing_key())

        def seal(entries: list[Entry]) -> Sealed:
            with self._storage.appending() as append:
                # The same claim, in another row or another run, may have finished meanwhile.
                if (meanwhile := self._cached(key)) != before and (known := self._known(meanwhile, header)):
                    return self._made_current(known)
                db = self._storage.db
                for document in claim.context_documents() or ():
                    keep_text(db, document.text)
                self._require_sound(entries)
                later = self._heard_later(entries)  # which also notices a log that has been cut, before that grows
                verdict_id = append(entries)
                if later:
                    append([acts.act(acts.REINSTATE, of=later)])
                db.execute("INSERT OR REPLACE INTO verdict_cache VALUES (?, ?)", (key, verdict_id))
                self._note_heard(entries)
            return verdict_id, entries

        return hear(seal)

    def _made_current(self, known: Sealed) -> Sealed:
        """A stored verdict that is given again, as after a document is changed back, takes over from a later one."""
        name, entries = known
        if CurrentVerdicts(self._storage).newer(name) and not self._storage.is_read_only:
            with self._storage.appending() as append:
                if CurrentVerdicts(self._storage).newer(name) and not self._heard_later(entries):
                    append([acts.act(acts.REINSTATE, of=name)])
                    self._note_heard(entries)
        return known

    def _heard_later(self, entries: Sequence[Entry]) -> str | None:
        """A batch is pinned to the corpus as it was, and a claim may have been heard on a newer one meanwhile."""
        listings, header = CurrentVerdicts(self._storage), header_of(entries)
        if not header["corpus"] or is_question(entries):
            return None
        pinned = self._scope.snapshots[None]
        return listings.heard_later(claim_key(header), pinned.version, pinned.generation)

    def _note_heard(self, entries: Sequence[Entry]) -> None:
        for one in self._scope.snapshots.values() if header_of(entries)["corpus"] else ():
            heard = one.name, one.version, one.generation
            self._storage.db.execute("INSERT OR REPLACE INTO heard_versions VALUES (?, ?, ?)", heard)
        CurrentVerdicts(self._storage)  # which catches up, within the same commit

    def _require_sound(self, entries: Sequence[Entry]) -> None:
        """A leaf can never be taken out, so one that would fail an audit must never go in."""
        db = self._storage.db
        texts = {digest: stored_text(db, digest) or "" for digest in contents.digests(entries)}
        checks = contents.checks(entries, lambda: texts, partial(mark_keys, self._storage, entries))
        checks += documents_check(db, entries) if is_intact(checks) else []
        for check in (one for one in checks if one.status == "failed"):
            raise RecordError(f"The record would fail its audit, so nothing was sealed: {check.detail}.")

    def _cached(self, key: str) -> str | None:
        row = self._storage.db.execute("SELECT verdict_id FROM verdict_cache WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row and self._cache else None

    def _known(self, name: str | None, header: dict[str, Any]) -> Sealed | None:
        """The cache is not signed, so its word is taken only for a signed record of the same claim."""
        if name is None:
            return None
        entries = self._storage.log.intact_entries(name)
        if entries and is_record_of(entries, header):
            is_void = is_redacted(entries) or self._storage.log.acts(acts.WITHDRAW, name)
            return None if is_void or not is_fresh(entries) else (name, entries)
        log.warning("Stored verdict %s is not sound, so its claim is heard again. Run `claimcourt audit --all`.", name)
        return None


def is_record_of(entries: Sequence[Entry], header: dict[str, Any]) -> bool:
    wanted = json.loads(json.dumps(header))
    has_abstained = header_of(entries).keys() & {"language", "asks"}
    was_referred = "referral" in wanted and header_of(entries)["ruling"] == wanted["referral"]["ruling"]
    if has_abstained or was_referred:  # each has a ruling of its own
        del wanted["ruling"]
    return all(header_of(entries).get(field) == value for field, value in wanted.items())
