"""Keep the tables that say what stands on each claim. They are derived from the log, a leaf at a time.

`docket` has a line for each verdict, and `matter` says which claim that is on. `claims` has a line for each claim.
`current_verdicts.py` states the rules, and reads them.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.pipeline.results import verdicts
from claimcourt.pipeline.results.verdicts import Verdict
from claimcourt.pipeline.run.human_rulings import ClaimRulings
from claimcourt.pipeline.run.staleness import live_state, states_read
from claimcourt.provenance.acts import REINSTATE, WITHDRAW
from claimcourt.provenance.checks import MALFORMED
from claimcourt.provenance.entries import Entry, header_of
from claimcourt.provenance.log import Log
from claimcourt.provenance.verdicts import DISPUTED

LOW_CONFIDENCE = 0.7
HARMLESS_FLAGS = ("weak_mark", "tokens_estimated")
_LEAVES_PER_COMMIT = 500
_TABLES = ("docket", "claims", "claim_sources", "docketed_corpora")
_MOVED_CORPORA = """SELECT id, name, corpora.generation, COALESCE(seen.generation, 0) FROM corpora
                    LEFT JOIN docketed_corpora seen ON corpus = id WHERE seen.generation IS NOT corpora.generation"""
_READ_WHAT_CHANGED = """SELECT DISTINCT position FROM claim_sources WHERE corpus = :name AND doc_id IN (
                            SELECT doc_id FROM documents WHERE corpus = :id AND added > :seen
                            UNION SELECT doc_id FROM documents WHERE corpus = :id AND removed > :seen)"""


def is_doubtful(verdict: str, confidence: float, flags: Sequence[str]) -> bool:
    return verdict == DISPUTED or confidence < LOW_CONFIDENCE or any(flag not in HARMLESS_FLAGS for flag in flags)


def is_question(entries: Sequence[Entry]) -> bool:
    return any("options" in entry for entry in entries if entry["kind"] == "premise")


def claim_key(header: Any) -> str:
    """A claim is its words, and where they were looked for."""
    corpus = header.get("corpus") or {}
    return sha256(json.dumps([header["claim"], corpus.get("name"), *map(header.get, ("context", "sources", "as_of"))]))


class ClaimIndex:
    def __init__(self, db: sqlite3.Connection, log: Log) -> None:
        self._db, self._log = db, log

    def is_behind(self) -> bool:
        return self._leaves() != len(self._log) or bool(self._db.execute(_MOVED_CORPORA).fetchone())

    def catch_up(self) -> None:
        """Within the caller's transaction, if there is one."""
        while self.is_behind():
            if self._db.in_transaction:
                self._step()
                continue
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                self._step()

    def _step(self) -> None:
        start, size = self._leaves(), len(self._log)
        if not 0 < start <= size:  # it is to be made again, or the log has been cut
            start = 0
            for table in _TABLES:
                self._db.execute(f"DELETE FROM {table}")
        end = min(start + _LEAVES_PER_COMMIT, size)
        query = "SELECT position, id FROM log WHERE position >= ? AND position < ? ORDER BY position"
        for position, name in self._db.execute(query, (start, end)).fetchall():
            if entries := self._log.intact_leaf(name):
                with suppress(*MALFORMED):
                    self._take(position, name, entries)
        self._db.execute("UPDATE docketed SET leaves = ?", (end,))
        for corpus, name, generation, seen in self._db.execute(_MOVED_CORPORA).fetchall():
            affected = self._db.execute(_READ_WHAT_CHANGED, {"id": corpus, "name": name, "seen": seen}).fetchall()
            for (position,) in affected:
                self._note_age(position)
            self._db.execute("INSERT OR REPLACE INTO docketed_corpora VALUES (?, ?)", (corpus, generation))

    def _take(self, position: int, name: str, entries: list[Any]) -> None:
        first = entries[0]
        if first["kind"] == "header" and not is_question(entries):
            line = _line(entries, verdicts.from_record("", first["claim"], name, entries))
            self._db.execute("INSERT INTO docket VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (position, name, *line))
            self._make_current(self._line(name), position, entries)
        elif (line := self._line(first.get("of"))) is None:
            return
        elif first["kind"] == "review":
            self._db.execute("UPDATE claims SET ruling = ? WHERE matter = ?", (position, line["matter"]))
            self._note_answer(line["matter"])
        elif first["act"] == REINSTATE:
            self._make_current(line, position)
        elif first["act"] == WITHDRAW:
            self._withdraw(line, position)
        else:  # an erasure, after which no document is what it read
            self._db.execute("UPDATE claim_sources SET state = 0 WHERE position = ?", (line["position"],))
            self._note_age(line["position"])
            self._note_answer(line["matter"])

    def _make_current(self, line: sqlite3.Row, since: int, entries: Sequence[Entry] | None = None) -> None:
        ruling = self._drop(line["matter"])
        stated = line["matter"], line["position"], since, ruling, line["verdict"], line["confidence"], line["flags"]
        self._db.execute("INSERT INTO claims VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1, 0)", (*stated, line["doubtful"]))
        read = states_read(entries or self._log.entries(line["id"]))
        query = "INSERT OR IGNORE INTO claim_sources VALUES (?, ?, ?, ?)"
        self._db.executemany(query, [(line["position"], *one) for one in read])
        self._note_age(line["position"])
        if ruling is not None:
            self._note_answer(line["matter"])

    def _withdraw(self, line: sqlite3.Row, at: int) -> None:
        """Its claim goes back to the verdict before, if there is one."""
        self._db.execute("DELETE FROM docket WHERE position = ?", (line["position"],))
        if self._db.execute("SELECT 1 FROM claims WHERE position = ?", (line["position"],)).fetchone():
            query = "SELECT * FROM docket WHERE matter = ? ORDER BY position DESC LIMIT 1"
            if earlier := self._db.execute(query, (line["matter"],)).fetchone():
                self._make_current(earlier, at)
            else:
                self._drop(line["matter"])
        self._note_answer(line["matter"])

    def _drop(self, matter: str) -> int | None:
        """Returns where the claim's last ruling is."""
        query = "DELETE FROM claims WHERE matter = ? RETURNING position, ruling"
        for position, ruling in self._db.execute(query, (matter,)).fetchall():
            self._db.execute("DELETE FROM claim_sources WHERE position = ?", (position,))
            return None if ruling is None else int(ruling)
        return None

    def _note_answer(self, matter: str) -> None:
        query = "SELECT docket.* FROM claims JOIN docket USING (position) WHERE claims.matter = ?"
        if line := self._db.execute(query, (matter,)).fetchone():
            human = ClaimRulings(self._db, self._log, matter, strict=False).on(line["id"])
            standing = human.verdict if human and not human.stale else line["verdict"]
            waiting, is_returned = human.stale if human else line["doubtful"], bool(human and human.stale)
            # One that is ruled on keeps its rank, so that a reviewer can go on from where it stood.
            query = "UPDATE claims SET standing = ?, waiting = ?, rank = rank AND NOT ? WHERE position = ?"
            self._db.execute(query, (standing, waiting, is_returned, line["position"]))

    def _note_age(self, position: int) -> None:
        read = self._db.execute("SELECT corpus, doc_id, state FROM claim_sources WHERE position = ?", (position,))
        is_old = any(live_state(self._db, corpus, doc_id) != state for corpus, doc_id, state in read.fetchall())
        query = "UPDATE claims SET out_of_date = ?1 WHERE position = ?2 AND out_of_date != ?1"
        self._db.execute(query, (is_old, position))

    def _line(self, name: str | None) -> Any:
        return self._db.execute("SELECT * FROM docket WHERE id = ?", (name,)).fetchone()

    def _leaves(self) -> int:
        return int(self._db.execute("SELECT leaves FROM docketed").fetchone()[0])


def _line(entries: Sequence[Entry], verdict: Verdict) -> tuple[object, ...]:
    header, cited = header_of(entries), {item.doc_id for item in verdict.evidence}
    corpus = header.get("corpus") or {}
    sources = sorted(one["sha256"] for one in entries if one["kind"] == "source" and one["doc_id"] in cited)
    doubtful = is_doubtful(verdict.verdict, verdict.confidence, verdict.flags)
    found = verdict.claim, verdict.verdict, verdict.confidence, " ".join(verdict.flags), doubtful
    outcome = sha256(json.dumps([verdict.verdict, sources]))
    return claim_key(header), outcome, corpus.get("name"), corpus.get("version"), *found
