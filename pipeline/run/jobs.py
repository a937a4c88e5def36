"""Batches that were handed to the server. They live in the database, so a restart picks them up."""

from __future__ import annotations

import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from claimcourt.corpora.textfiles import storable
from claimcourt.errors import InputError, NotFoundError, WorkspaceError
from claimcourt.pipeline.inputs.claims import Claim, Unreadable
from claimcourt.pipeline.inputs.tables import RowFile
from claimcourt.pipeline.results import verdicts
from claimcourt.pipeline.results.verdicts import Cost, Verdict
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts, current_verdict
from claimcourt.pipeline.storage.folder import Storage

MOST_ROWS = 20_000
_JOBS = """SELECT id, name, corpus, effort, created, failure, COUNT(*), COUNT(COALESCE(verdict_id, error)), cancelled
           FROM batches JOIN batch_rows ON batch = id {} GROUP BY id ORDER BY batches.rowid DESC"""


@dataclass(frozen=True)
class Job:
    id: str
    name: str
    corpus: str
    effort: str | None
    created: str
    failure: str | None
    total: int
    done: int
    cancelled: bool

    @property
    def status(self) -> str:
        if self.done == self.total:
            return "done"
        return "cancelled" if self.cancelled else "failed" if self.failure else "running"


class KeptFile(NamedTuple):
    """An uploaded file of claims, and the columns that it was read by."""

    claim_column: str | None
    context_column: str | None
    sources_column: str | None
    content: bytes

    @classmethod
    def of(cls, file: RowFile) -> KeptFile:
        return cls(file.column, file.context_column, file.sources_column, file.path.read_bytes())

    def saved(self, path: Path) -> RowFile:
        path.write_bytes(self.content)
        return RowFile(path, self.claim_column, None, self.context_column, self.sources_column, warn=lambda _: None)


def require_few_rows(count: int) -> None:
    if not 1 <= count <= MOST_ROWS:
        raise InputError(f"A batch here has 1 to {MOST_ROWS:,} rows. Split it, or use `claimcourt verify`.")


class Jobs:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._db = storage.db

    def add(
        self,
        name: str,
        corpus: str,
        effort: str | None,
        rows: Iterable[Claim | Unreadable],
        file: KeptFile | None = None,
    ) -> Job:
        job_id, taken = f"b{secrets.token_hex(6)}", list(islice(rows, MOST_ROWS + 1))
        require_few_rows(len(taken))
        created = datetime.now(UTC).isoformat(timespec="seconds")
        with self._storage.writing() as db:
            db.execute(
                "INSERT INTO batches VALUES (?, ?, ?, ?, ?, NULL, 0)", (job_id, storable(name), corpus, effort, created)
            )
            stored = ((job_id, number, *_stored(number, row)) for number, row in enumerate(taken, 1))
            db.executemany("INSERT INTO batch_rows VALUES (?, ?, ?, ?, ?, NULL, ?)", stored)
            if file:
                db.execute("INSERT INTO batch_files VALUES (?, ?, ?, ?, ?)", (job_id, *file))
        return self.get(job_id)

    def all(self, corpus: str) -> list[Job]:
        """Newest first."""
        return [Job(*row) for row in self._db.execute(_JOBS.format("WHERE corpus = ?"), (corpus,))]

    def get(self, job_id: str) -> Job:
        if row := self._db.execute(_JOBS.format("WHERE id = ?"), (storable(job_id).strip().lower(),)).fetchone():
            return Job(*row)
        raise NotFoundError(f"This workspace has no batch {job_id!r}.")

    def unfinished(self, job: Job) -> dict[int, Claim]:
        query = "SELECT * FROM batch_rows WHERE batch = ? AND COALESCE(verdict_id, error) IS NULL ORDER BY number"
        rows = self._db.execute(query, (job.id,))
        return {row["number"]: Claim(row["claim"], row["row_id"], **json.loads(row["given"])) for row in rows}

    def require_documents(self) -> None:
        if not self._db.execute("SELECT 1 FROM documents WHERE removed IS NULL").fetchone():
            raise WorkspaceError("There is no corpus yet. Add documents first.")

    def finish(self, job: Job, number: int, verdict: Verdict) -> None:
        with self._db as db:
            query = "UPDATE batch_rows SET verdict_id = ?, error = ? WHERE batch = ? AND number = ?"
            db.execute(query, (verdict.verdict_id, verdict.error and storable(verdict.error), job.id, number))

    def set_failure(self, job: Job, failure: str | None) -> None:
        with self._db as db:
            db.execute("UPDATE batches SET failure = ? WHERE id = ?", (failure, job.id))

    def cancel(self, job: Job) -> None:
        """The rows that are finished stay. It can be taken up again."""
        with self._storage.writing() as db:
            db.execute("UPDATE batches SET cancelled = 1 WHERE id = ?", (job.id,))

    def resume(self, job: Job) -> None:
        with self._storage.writing() as db:
            db.execute("UPDATE batches SET failure = NULL, cancelled = 0 WHERE id = ?", (job.id,))

    def is_cancelled(self, job: Job) -> bool:
        return bool(self._db.execute("SELECT cancelled FROM batches WHERE id = ?", (job.id,)).fetchone()[0])

    def verdicts(self, job: Job, offset: int = 0, limit: int = MOST_ROWS) -> Iterator[Verdict]:
        """For the rows that are finished, in order: the current verdict on each one's claim."""
        query = """SELECT * FROM batch_rows WHERE batch = ? AND COALESCE(verdict_id, error) IS NOT NULL
                   ORDER BY number LIMIT ? OFFSET ?"""
        stored, listings = self._db.execute(query, (job.id, limit, offset)).fetchall(), CurrentVerdicts(self._storage)
        return (self._verdict(row, listings) for row in stored)

    def every_row(self, job: Job) -> Iterator[tuple[Claim, Verdict | None]]:
        """With no verdict if it is still to be checked."""
        query, listings = "SELECT * FROM batch_rows WHERE batch = ? ORDER BY number", CurrentVerdicts(self._storage)
        for row in self._db.execute(query, (job.id,)).fetchall():
            claim = Claim(row["claim"], row["row_id"], columns=json.loads(row["given"])["columns"])
            yield claim, self._verdict(row, listings) if row["verdict_id"] or row["error"] is not None else None

    def _verdict(self, row: sqlite3.Row, listings: CurrentVerdicts) -> Verdict:
        if row["verdict_id"]:
            verdict = current_verdict(self._storage, row["verdict_id"], listings)
        else:
            verdict = verdicts.failed("", "", row["error"], Cost())
        return replace(verdict, id=row["row_id"], claim=row["claim"], columns=json.loads(row["given"])["columns"])

    def claims(self, job: Job) -> list[str]:
        query = "SELECT claim FROM batch_rows WHERE batch = ? ORDER BY number"
        return [row[0] for row in self._db.execute(query, (job.id,))]

    def file(self, job: Job, with_content: bool = True) -> KeptFile | None:
        columns = f"claim_column, context_column, sources_column, {'content' if with_content else 'zeroblob(0)'}"
        row = self._db.execute(f"SELECT {columns} FROM batch_files WHERE batch = ?", (job.id,)).fetchone()
        return KeptFile(*row) if row else None

    def columns(self, job: Job) -> list[str]:
        rows = self._db.execute("SELECT given FROM batch_rows WHERE batch = ? ORDER BY number", (job.id,))
        return list(dict.fromkeys(name for row in rows for name in json.loads(row[0])["columns"]))


def _stored(number: int, row: Claim | Unreadable) -> tuple[str, str, str, str | None]:
    given = {"sources": row.filters(), "context": row.context} if isinstance(row, Claim) else {}
    problem = storable(row.problem) if isinstance(row, Unreadable) else None
    row_id, fields = storable(str(number if row.id is None else row.id)), given | {"columns": dict(row.columns)}
    return row_id, storable(row.text), json.dumps(fields, default=str), problem
