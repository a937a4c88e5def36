"""Model outputs kept on disk, so that nothing is computed twice."""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from claimcourt.corpora.embedding import Vectors

T = TypeVar("T")


class NoCache:
    def scores(self, model: str, inputs: Sequence[T], compute: Callable[[list[T]], Any]) -> list[Vectors]:
        return [np.asarray(row, "<f4").reshape(-1) for row in compute(list(inputs))]


class ScoreCache:
    def __init__(self, db: Callable[[], sqlite3.Connection], reuse: bool = True) -> None:
        """Without `reuse`, earlier runs' scores are ignored, and fresh ones replace them."""
        self._db = db
        self._reuse = reuse

    def scores(self, model: str, inputs: Sequence[T], compute: Callable[[list[T]], Any]) -> list[Vectors]:
        """`model` names everything besides the input that a score depends on."""
        keys = [hashlib.sha256(json.dumps([model, one]).encode()).digest() for one in inputs]
        known = {key: found for key in keys if (found := self._stored(key))}
        missing = {key: one for key, one in zip(keys, inputs, strict=True) if key not in known}
        if missing:
            rows = compute(list(missing.values()))
            fresh = {key: np.asarray(row, "<f4").tobytes() for key, row in zip(missing, rows, strict=True)}
            self._keep(fresh)
            known |= fresh
        return [np.frombuffer(known[key], "<f4") for key in keys]

    def _keep(self, fresh: dict[bytes, bytes]) -> None:
        """Without waiting for the disk, since a score that a power cut loses is only worked out again."""
        db = self._db()
        usual = db.execute("PRAGMA synchronous").fetchone()[0]
        db.execute("PRAGMA synchronous = NORMAL")
        try:
            with db:
                db.executemany("INSERT OR REPLACE INTO score_cache VALUES (?, ?)", fresh.items())
        finally:
            db.execute(f"PRAGMA synchronous = {usual}")

    def _stored(self, key: bytes) -> bytes | None:
        row = self._reuse and self._db().execute("SELECT scores FROM score_cache WHERE key = ?", (key,)).fetchone()
        return row["scores"] if row else None
