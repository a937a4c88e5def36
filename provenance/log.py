"""The workspace's append-only log: one leaf a sealed verdict, and a signed checkpoint after each."""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from claimcourt.errors import InputError, NotFoundError, RecordError, WorkspaceError
from claimcourt.provenance import merkle
from claimcourt.provenance.bundle import BUNDLE_FORMAT, BUNDLE_VERSION, REVIEWS_FIELD, Bundle, versioned
from claimcourt.provenance.entries import Entry, Review
from claimcourt.provenance.notes import Checkpoint, PublicKey, SigningKey
from claimcourt.provenance.record import canonical, entry_hash, seal_of, verdict_id
from claimcourt.provenance.shapes import malformation
from claimcourt.provenance.watermark.index import SentenceIndex

IS_REVIEW = """number = 0 AND body GLOB '{"action":*' AND json_valid(body)"""
_OF = "json_extract(body, '$.of')"
_SHORTEST_PREFIX = 6


class Log:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def append(self, entries: Sequence[Entry], key: SigningKey) -> str:
        """Seal the entries and return the verdict's id. The caller commits, so its own rows land with the seal."""
        bodies = list(map(canonical, entries))
        seal = seal_of(list(map(merkle.leaf_hash, bodies)))
        name = verdict_id(seal)
        # Choosing the position inside the write is what keeps two processes from taking the same one.
        position = self._db.execute(
            "INSERT INTO log SELECT COALESCE(MAX(position) + 1, 0), ?, ?, '', ? FROM log RETURNING position",
            (name, canonical(seal).decode(), str(key.public)),
        ).fetchall()[0][0]
        rows = [(position, number, body.decode()) for number, body in enumerate(bodies)]
        self._db.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)
        self._grow(position, entry_hash(seal))
        checkpoint = Checkpoint(key.name, position + 1, merkle.root(self._subtree, position + 1))
        self._db.execute("UPDATE log SET checkpoint = ? WHERE position = ?", (key.sign(str(checkpoint)), position))
        SentenceIndex(self._db).catch_up()
        return name

    def __len__(self) -> int:
        return int(self._db.execute("SELECT COALESCE(MAX(position) + 1, 0) FROM log").fetchone()[0])

    def checkpoint(self) -> str:
        """The signed note for the log as it stands."""
        row = self._db.execute("SELECT position, checkpoint, signer FROM log ORDER BY position DESC LIMIT 1").fetchone()
        if row is None:
            raise WorkspaceError("The log is empty, so there is nothing to sign yet. Verify a claim first.")
        with suppress(TypeError, ValueError):
            signed = Checkpoint.parse(PublicKey.parse(row["signer"]).open(row["checkpoint"]))
            if signed.size == row["position"] + 1 and self.extends(signed):
                return str(row["checkpoint"])
        raise RecordError(
            "The log's last checkpoint is not of the log as it stands. `claimcourt audit --all` says why."
        )

    def extends(self, earlier: Checkpoint) -> bool:
        """By the stored hashes of the tree. An audit rebuilds those."""
        return earlier.size <= len(self) and merkle.root(self._subtree, earlier.size) == earlier.root

    def resolve(self, prefix: str) -> str:
        """The full id for an id or an unambiguous start of one, in either case. A review's id gives its verdict's."""
        wanted = prefix.strip().lower()
        usable = re.fullmatch(rf"[0-9a-f]{{{_SHORTEST_PREFIX},}}", wanted)
        rows = (
            self._db.execute("SELECT id FROM log WHERE id GLOB ? LIMIT 2", (f"{wanted}*",)).fetchall() if usable else []
        )
        if len(rows) > 1:
            raise InputError(f"More than one verdict starts with {prefix!r}. Give the whole id.")
        if not rows:
            raise NotFoundError(
                f"This workspace has no verdict {prefix!r}. Use a `verdict_id` from the output of `claimcourt verify`, "
                "and check --workspace."
            )
        first = self._db.execute(
            f"SELECT {_OF} FROM entries JOIN log USING (position) WHERE id = ? AND {IS_REVIEW}", tuple(rows[0])
        )
        return str((first.fetchone() or rows[0])[0])

    def reviews(self, name: str) -> list[tuple[int, Review]]:
        """A verdict's, in order, each with its position in the log."""
        query = (
            f"SELECT position, body FROM entries INDEXED BY reviews WHERE {IS_REVIEW} AND {_OF} = ? ORDER BY position"
        )
        return [(position, json.loads(body)) for position, body in self._db.execute(query, (name,))]

    def has_reviews(self) -> bool:
        return bool(self._db.execute(f"SELECT 1 FROM entries INDEXED BY reviews WHERE {IS_REVIEW}").fetchone())

    def reviewed(self) -> set[str]:
        return {row[0] for row in self._db.execute(f"SELECT {_OF} FROM entries INDEXED BY reviews WHERE {IS_REVIEW}")}

    def entries(self, name: str) -> list[Entry]:
        return list(map(_parsed, self._bodies(name)))

    def intact_entries(self, name: str) -> list[Entry] | None:
        """None unless they are well formed, and those that the id is a hash of. An audit says who signed them."""
        bodies = self._bodies(name)
        intact = verdict_id(seal_of(list(map(merkle.leaf_hash, bodies)))) == name
        return entries if intact and not malformation(entries := list(map(_parsed, bodies))) else None

    def bundle(self, name: str) -> Bundle:
        """The verdict as stored, with proof that it is in the log as it stands now."""
        row = self._db.execute("SELECT * FROM log WHERE id = ?", (name,)).fetchone()
        reviews = self.reviews(name)  # before the head, which must cover them
        head = self._db.execute("SELECT * FROM log ORDER BY position DESC LIMIT 1").fetchone()

        def inclusion(position: int) -> dict[str, Any]:
            proof = merkle.inclusion_proof(self._subtree, position, head["position"] + 1)
            return {"index": position, "proof": [node.hex() for node in proof]}

        bundle = {
            "format": BUNDLE_FORMAT,
            "version": BUNDLE_VERSION,
            "verdict_id": name,
            "entries": self.entries(name),
            "seal": _parsed(row["leaf"]),
            "inclusion": inclusion(row["position"]),
            "checkpoint": head["checkpoint"],
            "signer": head["signer"],
            "sources": {},
        }
        proven = [{"entry": entry, "inclusion": inclusion(position)} for position, entry in reviews]
        return versioned(bundle | {REVIEWS_FIELD: proven}) if proven else bundle

    def _bodies(self, name: str) -> list[bytes]:
        query = "SELECT CAST(body AS BLOB) FROM entries JOIN log USING (position) WHERE id = ? ORDER BY number"
        return [body for (body,) in self._db.execute(query, (name,))]

    def _grow(self, start: int, node: bytes) -> None:
        size = 1
        while True:
            self._db.execute("INSERT INTO log_subtrees VALUES (?, ?, ?)", (start, size, node))
            if not (start // size) & 1:
                return
            start -= size
            node = merkle.node_hash(self._subtree(start, size), node)
            size *= 2

    def _subtree(self, start: int, size: int) -> bytes:
        row = self._db.execute("SELECT hash FROM log_subtrees WHERE start = ? AND size = ?", (start, size)).fetchone()
        if row is None or not isinstance(row["hash"], bytes):
            raise WorkspaceError(
                f"The log has lost its hash for position {start}. Restore the workspace from a backup."
            )
        return bytes(row["hash"])


def _parsed(body: str | bytes) -> Any:
    """A damaged row is passed on as it is, for the audit to name."""
    try:
        return json.loads(body)
    except (RecursionError, ValueError):
        return repr(body) if isinstance(body, bytes) else body
