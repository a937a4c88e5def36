"""Sign each finished record into the log, with the cache row that keeps its claim from being heard twice."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.corpora.store import keep_text
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.run.scope import Scope
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.provenance.entries import Entry, header_of
from claimcourt.provenance.log import Log
from claimcourt.provenance.notes import SigningKey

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
            return known
        signing_key = self._signing_key  # now, so that no work is lost for want of it

        def seal(entries: list[Entry]) -> Sealed:
            # The same claim, in another row, may have finished meanwhile.
            if (meanwhile := self._cached(key)) != before and (known := self._known(meanwhile, header)):
                return known
            with self._storage.db as db:
                for document in claim.context_documents() or ():
                    keep_text(db, document.text)
                verdict_id = Log(db).append(entries, signing_key)
                db.execute("INSERT OR REPLACE INTO verdict_cache VALUES (?, ?)", (key, verdict_id))
                for one in self._scope.snapshots.values() if header["corpus"] else ():
                    heard = one.name, one.version, one.generation
                    db.execute("INSERT OR REPLACE INTO heard_versions VALUES (?, ?, ?)", heard)
            self._storage.witness.follow(self._storage.log)
            return verdict_id, entries

        return hear(seal)

    def _cached(self, key: str) -> str | None:
        row = self._storage.db.execute("SELECT verdict_id FROM verdict_cache WHERE key = ?", (key,)).fetchone()
        return str(row[0]) if row and self._cache else None

    def _known(self, name: str | None, header: dict[str, Any]) -> tuple[str, list[Entry]] | None:
        """The cache is not signed, so its word is taken only for a sound record of the same claim."""
        if name is None:
            return None
        entries = self._storage.log.intact_entries(name)
        if entries and is_record_of(entries, header):
            return name, entries
        log.warning("Stored verdict %s is not sound, so its claim is heard again. Run `claimcourt audit --all`.", name)
        return None

    @cached_property
    def _signing_key(self) -> SigningKey:
        return self._storage.keyring.signing_key()


def is_record_of(entries: Sequence[Entry], header: dict[str, Any]) -> bool:
    wanted = json.loads(json.dumps(header))
    if header_of(entries).keys() & {"language", "asks"}:  # the court abstained, which has a ruling of its own
        del wanted["ruling"]
    return all(header_of(entries).get(field) == value for field, value in wanted.items())
