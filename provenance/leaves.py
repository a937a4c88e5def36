"""How the log's leaves lie in the database: the newest as rows of text, and older verdicts compressed.

Packing changes no byte that was hashed. It keeps pace with sealing, and so also shrinks an earlier release's log.
"""

from __future__ import annotations

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from claimcourt.provenance import merkle
from claimcourt.provenance.checks import MALFORMED

LOOSE_LEAVES = 100
_PACKED_PER_APPEND = 4
_PACK_FORMAT = 1  # zlib over the seal and the entries, a line each
_COURT = ("models", "ruling", "settings")  # of a header: most of it, and the same in a whole batch
_DICTIONARY_BYTES = 32_768  # all that zlib can look back


class StoredLeaves:
    """Everything is read as bytes, whatever type or encoding somebody has left there."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._dictionary = lru_cache(maxsize=8)(self._stored_dictionary)

    def add(self, position: int, bodies: Sequence[bytes]) -> None:
        rows = [(position, number, body.decode()) for number, body in enumerate(bodies)]
        self._db.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)

    def read(self, position: int) -> tuple[bytes, list[bytes]]:
        """Its seal and its entries. One statement, so that it sees a leaf whole while another process packs it."""
        query = """SELECT -2, CAST(data AS BLOB), dictionary FROM packed WHERE position = :at
                   UNION ALL SELECT -1, CAST(leaf AS BLOB), NULL FROM log WHERE position = :at
                   UNION ALL SELECT number, CAST(body AS BLOB), NULL FROM entries WHERE position = :at ORDER BY 1"""
        rows = self._db.execute(query, {"at": position}).fetchall()
        lines: list[bytes] = [row[1] for row in rows] or [b""]
        if rows and rows[0][2] is not None:
            try:
                lines = zlib.decompressobj(zdict=self._dictionary(rows[0][2])).decompress(rows[0][1]).split(b"\n")
            except zlib.error:
                lines = [b""]
        return lines[0], lines[1:]

    def hashes(self) -> Iterator[bytes]:
        """Of each seal, in order. A packed leaf's row has the hash in place of the seal."""
        query = "SELECT CAST(leaf AS BLOB), typeof(leaf) = 'blob' FROM log ORDER BY position"
        return (leaf if is_hash else merkle.leaf_hash(leaf) for leaf, is_hash in self._db.execute(query))

    def rewrite(self, position: int, bodies: Sequence[bytes]) -> None:
        """Other entries under the same seal, for an erasure."""
        seal, _ = self.read(position)
        was_packed = self._db.execute("DELETE FROM packed WHERE position = ?", (position,)).rowcount
        self._db.execute("DELETE FROM entries WHERE position = ?", (position,))
        self._db.execute("UPDATE log SET leaf = ? WHERE position = ?", (seal.decode(errors="replace"), position))
        self.add(position, bodies)
        if was_packed:
            self._pack(position)

    def pack_older(self, size: int) -> None:
        start = self._db.execute("SELECT leaves FROM packing").fetchone()[0]
        if positions := range(start, min(start + _PACKED_PER_APPEND, size - LOOSE_LEAVES)):
            for position in positions:
                self._pack(position)
            self._db.execute("UPDATE packing SET leaves = ?", (positions.stop,))

    def _pack(self, position: int) -> None:
        """Not a review or an act, which are looked up by their text, nor a record whose header is damaged."""
        seal, bodies = self.read(position)
        court = b""
        with suppress(*MALFORMED):
            header = json.loads(bodies[0])
            stated = {name: header[name] for name in _COURT}
            court = json.dumps(stated, separators=(",", ":")).encode()[-_DICTIONARY_BYTES:]
        if not court or any(b"\n" in line for line in (seal, *bodies)):
            return
        name = hashlib.sha256(court).hexdigest()[:16]
        self._db.execute("INSERT OR REPLACE INTO pack_dictionaries VALUES (?, ?)", (name, court))
        packer = zlib.compressobj(zdict=court)
        data = packer.compress(b"\n".join([seal, *bodies])) + packer.flush()
        self._db.execute("INSERT OR REPLACE INTO packed VALUES (?, ?, ?, ?)", (position, _PACK_FORMAT, name, data))
        self._db.execute("DELETE FROM entries WHERE position = ?", (position,))
        # Not UPDATE, after which SQLite would leave the row alone on a page that is all but empty.
        query = "INSERT OR REPLACE INTO log SELECT position, id, ?, checkpoint, signer FROM log WHERE position = ?"
        self._db.execute(query, (merkle.leaf_hash(seal), position))

    def _stored_dictionary(self, name: str) -> bytes:
        row = self._db.execute("SELECT CAST(data AS BLOB) FROM pack_dictionaries WHERE name = ?", (name,)).fetchone()
        return bytes(row[0]) if row else b""
