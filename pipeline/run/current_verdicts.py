"""A claim's current verdict: the last in the log for the same words and scope, with any person's ruling on it.

A ruling on an earlier verdict carries over, and is stale if the verdict or the sources cited have changed since.
The `docket` table has a line for each verdict, and its `matter` column says which claim that is on.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.errors import InputError
from claimcourt.pipeline.results import verdicts
from claimcourt.pipeline.results.verdicts import HumanRuling, Verdict
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.pipeline.storage.records import intact_record, intact_reviews
from claimcourt.provenance.checks import MALFORMED
from claimcourt.provenance.entries import Entry, Review, header_of
from claimcourt.provenance.log import Log
from claimcourt.provenance.reviews import review_id
from claimcourt.provenance.verdicts import DISPUTED

LOW_CONFIDENCE = 0.7
HARMLESS_FLAGS = ("weak_mark", "tokens_estimated")
_LEAVES_PER_COMMIT = 500
_LATEST = "position = (SELECT MAX(position) FROM docket later WHERE later.matter = docket.matter)"


@dataclass(frozen=True)
class Listing:
    """One verdict in a list."""

    verdict_id: str
    claim: str
    verdict: str
    confidence: float
    flags: list[str]
    human_ruling: HumanRuling | None = None


def is_doubtful(verdict: str, confidence: float, flags: Sequence[str]) -> bool:
    return verdict == DISPUTED or confidence < LOW_CONFIDENCE or any(flag not in HARMLESS_FLAGS for flag in flags)


class CurrentVerdicts:
    """It is derived from the log, and catches up with it when opened."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._log = Log(db)
        self._catch_up()
        self._reviewed = self._log.reviewed()
        query = "SELECT DISTINCT matter FROM json_each(?) reviewed JOIN docket ON docket.id = reviewed.value"
        self._reviewed_claims = {row[0] for row in db.execute(query, (json.dumps(list(self._reviewed)),))}

    def latest(self) -> list[Listing]:
        """The last verdict on each claim, newest first."""
        return list(
            map(self._listing, self._db.execute(f"SELECT * FROM docket WHERE {_LATEST} ORDER BY position DESC"))
        )

    def listing(self, verdict_id: str) -> Listing | None:
        row = self._db.execute("SELECT * FROM docket WHERE id = ?", (verdict_id,)).fetchone()
        return self._listing(row) if row else None

    def queue(self) -> list[Listing]:
        """First those whose human ruling was made on other evidence, and then the least sure."""
        query = f"""SELECT * FROM docket WHERE (doubtful OR matter IN (SELECT value FROM json_each(?))) AND {_LATEST}
                    ORDER BY confidence, position"""
        listed = map(self._listing, self._db.execute(query, (json.dumps(list(self._reviewed_claims)),)))
        waiting = [one for one in listed if one.human_ruling is None or one.human_ruling.stale]
        return sorted(waiting, key=lambda one: one.human_ruling is None)

    def newer(self, verdict_id: str) -> str | None:
        """The last verdict on the same claim, if that is another."""
        query = f"SELECT id FROM docket WHERE matter = (SELECT matter FROM docket WHERE id = ?) AND {_LATEST}"
        return next((row[0] for row in self._db.execute(query, (verdict_id,)) if row[0] != verdict_id), None)

    def outdated(self, corpus: str, version: str) -> list[str]:
        """The last verdicts that were heard on another version of the corpus."""
        query = f"SELECT id FROM docket WHERE corpus = ? AND version != ? AND {_LATEST} ORDER BY position"
        return [row[0] for row in self._db.execute(query, (corpus, version))]

    def _listing(self, row: sqlite3.Row) -> Listing:
        human = self._human_ruling(row) if row["matter"] in self._reviewed_claims else None
        return Listing(row["id"], row["claim"], row["verdict"], row["confidence"], row["flags"].split(), human)

    def _human_ruling(self, row: sqlite3.Row) -> HumanRuling | None:
        """The last on this verdict, or else on the nearest earlier one of the same claim."""
        query = "SELECT id, outcome FROM docket WHERE matter = ? AND position <= ? ORDER BY position DESC"
        for name, outcome in self._db.execute(query, (row["matter"], row["position"])).fetchall():
            if name in self._reviewed:
                return human_ruling(intact_reviews(self._log, name)[-1], stale=outcome != row["outcome"])
        return None

    def _catch_up(self) -> None:
        query = "SELECT position, id FROM log WHERE position >= (SELECT leaves FROM docketed) ORDER BY position LIMIT ?"
        while new := self._db.execute(query, (_LEAVES_PER_COMMIT,)).fetchall():
            lines = [(position, name, *line) for position, name in new if (line := self._line(name))]
            with self._db:
                self._db.executemany("INSERT OR REPLACE INTO docket VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", lines)
                self._db.execute("UPDATE docketed SET leaves = MAX(leaves, ?)", (new[-1][0] + 1,))

    def _line(self, name: str) -> tuple[object, ...] | None:
        """None for a review, a question, or a record that is damaged."""
        entries = self._log.intact_entries(name)
        with suppress(*MALFORMED):
            if entries and header_of(entries)["kind"] == "header" and not is_question(entries):
                return _line(entries, verdicts.from_record("", header_of(entries)["claim"], name, entries))
        return None


def claim_record(storage: Storage, verdict_id: str) -> tuple[str, list[Entry]]:
    name, entries = intact_record(storage, verdict_id)
    if is_question(entries):
        raise InputError(f"{name} is the decision of a question, and this takes a claim's. Export it as markdown.")
    return name, entries


def stored_verdict(storage: Storage, verdict_id: str, listings: CurrentVerdicts | None = None) -> Verdict:
    name, entries = claim_record(storage, verdict_id)
    return with_human_ruling(storage, verdicts.from_record(name, header_of(entries)["claim"], name, entries), listings)


def with_human_ruling(storage: Storage, verdict: Verdict, listings: CurrentVerdicts | None = None) -> Verdict:
    return replace(verdict, human_ruling=human_ruling_on(storage, str(verdict.verdict_id), listings))


def human_ruling_on(storage: Storage, name: str, listings: CurrentVerdicts | None = None) -> HumanRuling | None:
    listed = (listings or CurrentVerdicts(storage.db)).listing(name) if storage.log.has_reviews() else None
    return listed.human_ruling if listed else None


def standing_reviews(storage: Storage, name: str) -> list[Review]:
    """A verdict's own, or else those of an earlier hearing of its claim that came out the same."""
    if own := intact_reviews(storage.log, name):
        return own
    earlier = human_ruling_on(storage, name)
    return intact_reviews(storage.log, earlier.of) if earlier and not earlier.stale else []


def is_question(entries: Sequence[Entry]) -> bool:
    return any("options" in entry for entry in entries if entry["kind"] == "premise")


def human_ruling(review: Review, stale: bool = False) -> HumanRuling:
    stated: dict[str, Any] = {
        name: review[name] for name in ("of", "action", "verdict", "reviewer", "reason", "created", "struck")
    }
    return HumanRuling(review_id(review), **stated, stale=stale)


def _line(entries: Sequence[Entry], verdict: Verdict) -> tuple[object, ...]:
    header, cited = header_of(entries), {item.doc_id for item in verdict.evidence}
    corpus = header.get("corpus") or {}
    subject = [header["claim"], corpus.get("name"), *map(header.get, ("context", "sources", "as_of"))]
    sources = sorted(one["sha256"] for one in entries if one["kind"] == "source" and one["doc_id"] in cited)
    hashes = sha256(json.dumps(subject)), sha256(json.dumps([verdict.verdict, sources]))
    doubtful = is_doubtful(verdict.verdict, verdict.confidence, verdict.flags)
    found = verdict.claim, verdict.verdict, verdict.confidence, " ".join(verdict.flags), doubtful
    return *hashes, corpus.get("name"), corpus.get("version"), *found
