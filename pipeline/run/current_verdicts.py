"""What stands on a claim. Every list, total, filter, download and report goes by this.

- A claim is its words, and where they were looked for.
- Its current verdict is the one last given for it: newly sealed, or stored and reinstated by a leaf of the log.
  A batch that began before the corpus changed never takes the place of one that was heard after.
- Its human ruling is the last on any of its verdicts that had the same outcome: that verdict, on those cited sources.
  Failing that it is the last of all, which is stale.
- Its standing answer is the human ruling's, unless there is none or that is stale. Then it is the current verdict's.
- A verdict is out of date while a document that it read is changed or gone.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from claimcourt.errors import InputError
from claimcourt.pipeline.results import verdicts
from claimcourt.pipeline.results.verdicts import HumanRuling, Verdict, standing_answer
from claimcourt.pipeline.run.claim_index import ClaimIndex, claim_key, is_question
from claimcourt.pipeline.run.human_rulings import ClaimRulings
from claimcourt.pipeline.run.staleness import changed_sources
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.pipeline.storage.records import changed_record, intact_record
from claimcourt.provenance.entries import Entry, Review, header_of
from claimcourt.provenance.log import Log

CLAIMS = "claims JOIN docket USING (position)"
LISTED = "docket.id, claims.matter, claim, verdict, claims.confidence, claims.flags, ruling, out_of_date"
QUEUE_ORDER = "rank, claims.confidence, claims.position"


@dataclass(frozen=True)
class Listing:
    """One claim in a list, with its current verdict. `standing` is the answer that counts."""

    verdict_id: str
    claim: str
    verdict: str
    confidence: float
    flags: list[str]
    human_ruling: HumanRuling | None = None
    out_of_date: bool = False
    standing: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "standing", standing_answer(self.verdict, self.human_ruling))


class CurrentVerdicts:
    """It catches up with the log and the corpora when opened."""

    def __init__(self, storage: Storage) -> None:
        self.db = storage.db
        self._log = Log(self.db, storage.keyring)
        if ClaimIndex(self.db, self._log).is_behind():
            self.db = storage.derived
            self._log = Log(self.db, storage.keyring)
            ClaimIndex(self.db, self._log).catch_up()

    def latest(self, ruled: bool = False) -> list[Listing]:
        """Each claim, or each with a human ruling, the one last answered first."""
        where = "WHERE ruling IS NOT NULL" if ruled else ""
        return list(map(self.listed, self.db.execute(f"SELECT {LISTED} FROM {CLAIMS} {where} ORDER BY since DESC")))

    def has_any(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM claims").fetchone())

    def queue(self, offset: int = 0, limit: int = -1) -> list[Listing]:
        """First those whose human ruling was made on other evidence, and then the least sure."""
        query = f"SELECT {LISTED} FROM {CLAIMS} WHERE waiting ORDER BY {QUEUE_ORDER} LIMIT ? OFFSET ?"
        return list(map(self.listed, self.db.execute(query, (limit, offset)).fetchall()))

    def waiting(self, besides: str | None = None) -> int:
        """How many claims are in the queue, besides that of one verdict."""
        own = self._claim(besides)
        total = self.db.execute("SELECT COUNT(*) FROM claims INDEXED BY claims_in_the_queue WHERE waiting").fetchone()
        return int(total[0]) - bool(own and own["waiting"])

    def next_in_queue(self, verdict_id: str) -> str | None:
        """After where its claim stands, or stood until it was ruled on. From the end it goes round to the start."""
        own = self._claim(verdict_id)
        place = (own["rank"], own["confidence"], own["position"]) if own else (-1, 0, 0)
        for side in "><":
            query = f"SELECT id FROM {CLAIMS} WHERE waiting AND ({QUEUE_ORDER}) {side} (?, ?, ?) ORDER BY {QUEUE_ORDER}"
            if found := self.db.execute(f"{query} LIMIT 1", place).fetchone():
                return str(found[0])
        return None

    def newer(self, verdict_id: str) -> str | None:
        """The current verdict on the same claim, if that is another."""
        own = self._claim(verdict_id)
        return str(own["id"]) if own and own["id"] != verdict_id else None

    def heard_later(self, matter: str, version: str, generation: int) -> str | None:
        """The claim's current verdict, if that was heard on a later state of its corpus than the one given."""
        query = f"""SELECT id FROM {CLAIMS} JOIN heard_versions USING (corpus, version)
                    WHERE claims.matter = ? AND version != ? AND generation > ?"""
        row = self.db.execute(query, (matter, version, generation)).fetchone()
        return str(row[0]) if row else None

    def predating(self, corpus: str, version: str) -> int:
        """How many current verdicts were heard on another version of the corpus, or are out of date all the same."""
        query = f"SELECT COUNT(*) FROM {CLAIMS} WHERE corpus = ? AND (version != ? OR out_of_date)"
        return int(self.db.execute(query, (corpus, version)).fetchone()[0])

    def open_to_change(self, corpus: str, version: str, last_addition: int) -> list[str]:
        """Those of them that read what has changed, that saw only part of a crowd, or that predate a document."""
        query = f"""SELECT id FROM {CLAIMS} LEFT JOIN heard_versions USING (corpus, version)
                    WHERE corpus = ? AND (out_of_date OR version != ?
                        AND (COALESCE(generation, 0) < ? OR instr(claims.flags, 'crowded'))) ORDER BY position"""
        return [row[0] for row in self.db.execute(query, (corpus, version, last_addition))]

    def out_of_date(self, corpus: str) -> int:
        query = f"SELECT COUNT(*) FROM {CLAIMS} WHERE out_of_date AND corpus = ?"
        return int(self.db.execute(query, (corpus,)).fetchone()[0])

    def rulings(self, verdict_id: str) -> ClaimRulings:
        row = self.db.execute("SELECT matter FROM docket WHERE id = ?", (verdict_id,)).fetchone()
        return ClaimRulings(self.db, self._log, row[0] if row else "")

    def listed(self, row: sqlite3.Row) -> Listing:
        """From the columns in `LISTED`."""
        is_ruled = row["ruling"] is not None
        human = ClaimRulings(self.db, self._log, row["matter"]).on(row["id"]) if is_ruled else None
        found = row["claim"], row["verdict"], row["confidence"], row["flags"].split()
        return Listing(row["id"], *found, human, bool(row["out_of_date"]))

    def as_it_stands(self, verdict: Verdict, entries: Sequence[Entry]) -> Verdict:
        """With all that has happened to it since it was sealed."""
        name = str(verdict.verdict_id)
        human, is_old = self.rulings(name).on(name), bool(changed_sources(self.db, entries))
        return replace(verdict, human_ruling=human, out_of_date=is_old, superseded_by=self.newer(name))

    def _claim(self, verdict_id: str | None) -> Any:
        query = f"SELECT claims.*, id FROM {CLAIMS} WHERE claims.matter = (SELECT matter FROM docket WHERE id = ?)"
        return self.db.execute(query, (verdict_id,)).fetchone()


def claim_record(storage: Storage, verdict_id: str) -> tuple[str, list[Entry]]:
    name, entries = intact_record(storage, verdict_id)
    if is_question(entries):
        raise InputError(f"{name} is the decision of a question, and this takes a claim's. Export it as markdown.")
    return name, entries


def stored_verdict(storage: Storage, verdict_id: str, listings: CurrentVerdicts | None = None) -> Verdict:
    """That very one, even if it has been superseded."""
    return _verdict(listings or CurrentVerdicts(storage), *claim_record(storage, verdict_id))


def current_verdict(storage: Storage, verdict_id: str, listings: CurrentVerdicts) -> Verdict:
    """The current one on the same claim."""
    name, entries = claim_record(storage, verdict_id)
    if newer := listings.newer(name):
        matter, (name, entries) = claim_key(header_of(entries)), claim_record(storage, newer)
        if claim_key(header_of(entries)) != matter:  # the index is not signed
            raise changed_record(name)
    return _verdict(listings, name, entries)


def standing_reviews(storage: Storage, name: str) -> list[Review]:
    """The rulings on a verdict's claim, up to the one that stands on it. There are none if that is stale."""
    rulings = CurrentVerdicts(storage).rulings(name)
    last = rulings.on(name)
    return rulings.up_to_the_last_on(name) if last and not last.stale else []


def why_out_of_date(storage: Storage, name: str, entries: Sequence[Entry]) -> str:
    """A sentence, or nothing if the verdict is current and its sources are as they were."""
    if newer := CurrentVerdicts(storage).newer(name):
        return f"Out of date: the claim has been heard again, and its current verdict is {newer}."
    changes = [f"{source['doc_id']} has been {fate}" for source, fate in changed_sources(storage.db, entries)]
    return f"Out of date: since this was checked, {', '.join(changes)}." if changes else ""


def _verdict(listings: CurrentVerdicts, name: str, entries: Sequence[Entry]) -> Verdict:
    return listings.as_it_stands(verdicts.from_record(name, header_of(entries)["claim"], name, entries), entries)
