"""The workspace's append-only log: one leaf a sealed record, and a signed checkpoint after each.

Anyone who can write the database can make its hashes agree with one another. So nothing is extended, or handed out as
intact, until it has been held against a signature.
"""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from claimcourt.errors import InputError, NotFoundError, RecordError, UntrustedLogError, WorkspaceError
from claimcourt.provenance import handovers, merkle, redactions
from claimcourt.provenance.acts import REDACT, ROTATE, Act, checked_act
from claimcourt.provenance.bundle import (
    BUNDLE_FORMAT,
    ERASURE_FIELD,
    HANDOVERS_FIELD,
    REVIEWS_FIELD,
    Bundle,
    versioned,
)
from claimcourt.provenance.checks import MALFORMED
from claimcourt.provenance.entries import Entry, Review
from claimcourt.provenance.keys import Keyring
from claimcourt.provenance.leaves import StoredLeaves
from claimcourt.provenance.notes import Checkpoint, PublicKey, SigningKey
from claimcourt.provenance.record import canonical, entry_hash, id_of_leaf, seal_of, verdict_id
from claimcourt.provenance.shapes import malformation
from claimcourt.provenance.watermark.index import SentenceIndex

IS_REVIEW = """number = 0 AND body GLOB '{"action":*' AND json_valid(body)"""
_IS_ACT = """number = 0 AND body GLOB '{"act":*' AND json_valid(body)"""
_OF = "json_extract(body, '$.of')"
_ROW = "SELECT position, CAST(checkpoint AS BLOB) AS checkpoint, CAST(signer AS BLOB) AS signer FROM log"
_SHORTEST_PREFIX = 6


class Log:
    def __init__(self, db: sqlite3.Connection, keyring: Keyring | None = None) -> None:
        """With no `keyring`, any key may have signed what is read, and only its own signer may extend the log."""
        self._db = db
        self._keyring = keyring
        self.leaves = StoredLeaves(db)

    def append(self, entries: Sequence[Entry | Act], key: SigningKey) -> str:
        """Seal the entries and return their id. The caller commits, so its own rows land with the seal."""
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")  # so that the log which is checked is the one that is extended
        self.require_own(key)
        bodies, position = list(map(canonical, entries)), len(self)
        seal = seal_of(list(map(merkle.leaf_hash, bodies)))
        name = verdict_id(seal)
        self._grow(position, entry_hash(seal))
        checkpoint = key.sign(str(Checkpoint(key.name, position + 1, merkle.root(self._subtree, position + 1))))
        row = position, name, canonical(seal).decode(), checkpoint, str(key.public)
        self._db.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?)", row)
        self.leaves.add(position, bodies)
        SentenceIndex(self._db).catch_up()
        self.leaves.pack_older(position + 1)
        return name

    def require_own(self, key: SigningKey) -> None:
        """A new root is made from the stored hashes that the last one was, so to sign it is to sign for those."""
        if (head := self._head()) is None:
            return
        if self._signed_root(head) is None:
            raise UntrustedLogError(
                "The log has been changed since its last checkpoint was signed, so nothing more will be signed. "
                "`claimcourt audit --all` says where, and `claimcourt restore` brings back a backup."
            )
        signer = PublicKey.parse(head["signer"].decode())
        if signer != key.public and not (self._keyring and signer in self._keyring.in_use()):
            raise UntrustedLogError(
                f"The log was last signed by {signer.name}, which is not a key of this workspace, so nothing more will "
                "be signed. If that key is yours, put your own copy of its public line in the workspace's keys folder, "
                "in a .pub file. Otherwise `claimcourt restore` brings back a backup."
            )

    def __len__(self) -> int:
        return int(self._db.execute("SELECT COALESCE(MAX(position) + 1, 0) FROM log").fetchone()[0])

    def last_signer(self) -> PublicKey | None:
        """As the database has it, provided that the signature is good."""
        head = self._head()
        return PublicKey.parse(head["signer"].decode()) if head and self._signed_root(head) else None

    def checkpoint(self) -> str:
        """The signed note for the log as it stands."""
        if (head := self._head()) is None:
            raise WorkspaceError("The log is empty, so there is nothing to sign yet. Verify a claim first.")
        if self._signed_root(head) is None:
            raise RecordError(
                "The log's last checkpoint is not of the log as it stands. `claimcourt audit --all` says why."
            )
        return str(head["checkpoint"].decode())

    def extends(self, earlier: Checkpoint) -> bool:
        """By the stored hashes of the tree. An audit rebuilds those."""
        return earlier.size <= len(self) and merkle.root(self._subtree, earlier.size) == earlier.root

    def resolve(self, prefix: str) -> str:
        """The full id for an id or an unambiguous start of one, in either case. A review's id gives its verdict's."""
        wanted = prefix.strip().lower()
        usable = re.fullmatch(rf"[0-9a-f]{{{_SHORTEST_PREFIX},}}", wanted)
        query = f"""SELECT id FROM log WHERE id GLOB ? AND NOT EXISTS
                    (SELECT 1 FROM entries WHERE entries.position = log.position AND {_IS_ACT}) LIMIT 2"""
        rows = self._db.execute(query, (f"{wanted}*",)).fetchall() if usable else []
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

    def acts(self, act: str, of: str | None = None) -> list[tuple[int, Act]]:
        """Those of one kind that are intact, in order, each with its position. `of` is the verdict that they name."""
        query = f"""SELECT position, id FROM entries INDEXED BY acts JOIN log USING (position)
                    WHERE {_IS_ACT} AND json_extract(body, '$.act') = ? AND {_OF} IS ? ORDER BY position"""
        rows = self._db.execute(query, (act, of)).fetchall()
        return [(position, found[0]) for position, name in rows if (found := self.intact_leaf(name))]

    def handovers(self) -> list[Act]:
        """Each is signed by the key that takes over."""
        query = "SELECT 1 FROM log WHERE position = ? AND signer = ?"
        return [one for at, one in self.acts(ROTATE) if self._db.execute(query, (at, one["new"])).fetchone()]

    def redaction(self, name: str) -> Act | None:
        return next((one for _, one in reversed(self.acts(REDACT, name))), None)

    def entries(self, name: str) -> list[Entry]:
        row = self._row(name)
        return list(map(_parsed, self.leaves.read(row["position"])[1])) if row else []

    def intact_entries(self, name: str) -> list[Entry] | None:
        """A verdict's or a review's, and None unless they are well formed and are what the workspace signed."""
        entries = self.intact_leaf(name)
        return entries if entries and entries[0]["kind"] != "act" else None

    def intact_leaf(self, name: str) -> list[Any] | None:
        """The same, for an act too."""
        if (row := self._row(name)) is None:
            return None
        bodies = self.leaves.read(row["position"])[1]
        with suppress(*MALFORMED, WorkspaceError):
            entries, seal = list(map(json.loads, bodies)), seal_of(list(map(merkle.leaf_hash, bodies)))
            if redactions.is_redacted(entries):
                if redactions.checked_redaction(entries, self.redaction(name))[0] == "failed":
                    return None
                seal = redactions.original_seal(entries)
            is_act = [entry["kind"] for entry in entries] == ["act"]
            is_sound = checked_act(entries[0])[0] == "passed" if is_act else not malformation(entries)
            if is_sound and id_of_leaf(leaf := entry_hash(seal)) == name and self._is_signed(row, leaf):
                return entries
        return None

    def bundle(self, name: str) -> Bundle:
        """The verdict as stored, with proof that it is in the log as it stands now."""
        position = self._db.execute("SELECT position FROM log WHERE id = ?", (name,)).fetchone()[0]
        seal, bodies = self.leaves.read(position)
        reviews, redacted = self.reviews(name), self.acts(REDACT, name)  # before the head, which must cover them
        head = self._db.execute("SELECT * FROM log ORDER BY position DESC LIMIT 1").fetchone()

        def inclusion(position: int) -> dict[str, Any]:
            proof = merkle.inclusion_proof(self._subtree, position, head["position"] + 1)
            return {"index": position, "proof": [node.hex() for node in proof]}

        def proven(leaves: Sequence[tuple[int, Any]]) -> list[dict[str, Any]]:
            return [{"entry": entry, "inclusion": inclusion(position)} for position, entry in leaves]

        bundle = {
            "format": BUNDLE_FORMAT,
            "version": None,
            "verdict_id": name,
            "entries": list(map(_parsed, bodies)),
            "seal": _parsed(seal),
            "inclusion": inclusion(position),
            "checkpoint": head["checkpoint"],
            "signer": head["signer"],
            "sources": {},
        }
        more = {
            REVIEWS_FIELD: proven(reviews),
            ERASURE_FIELD: next(iter(proven(redacted[-1:])), None),
            HANDOVERS_FIELD: handovers.leading_to(head["signer"], self.handovers()),
        }
        return versioned(bundle | {field: value for field, value in more.items() if value})

    def _is_signed(self, row: sqlite3.Row, leaf: bytes) -> bool:
        """By the checkpoint made when it was sealed, so that damage elsewhere in the log doesn't make it unreadable."""
        if not self._is_under(row, row["position"], leaf):
            return False
        signer = _parsed_key(row["signer"])
        if self._keyring is None or signer in self._in_use:
            return True
        if not self._ever_trusted:  # a copy without its keys. An audit says that its signer is not trusted.
            return True
        # A retired key may have been stolen, so its word counts only where the key in use has signed over it.
        head = self._head()
        if head and _parsed_key(head["signer"]) not in self._in_use:  # the key may have just been changed
            del self._in_use, self._ever_trusted
        is_own = head is not None and _parsed_key(head["signer"]) in self._in_use and signer in self._ever_trusted
        return bool(head and is_own and self._is_under(head, row["position"], leaf))

    @cached_property
    def _in_use(self) -> Sequence[PublicKey]:
        return self._keyring.in_use() if self._keyring else ()

    @cached_property
    def _ever_trusted(self) -> set[PublicKey]:
        return handovers.vouched_for(self._keyring.trusted() if self._keyring else (), Log(self._db).handovers())

    def _is_under(self, row: sqlite3.Row, position: int, leaf: bytes) -> bool:
        signed = _opened(row["signer"], row["checkpoint"])
        if signed is None or signed.size != row["position"] + 1:
            return False
        proof = merkle.inclusion_proof(self._subtree, position, signed.size)
        return merkle.verify_inclusion(leaf, position, signed.size, proof, signed.root)

    def _signed_root(self, head: sqlite3.Row) -> bytes | None:
        signed = _opened(head["signer"], head["checkpoint"])
        with suppress(WorkspaceError):
            return signed.root if signed and signed.size == head["position"] + 1 and self.extends(signed) else None
        return None

    def _head(self) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self._db.execute(f"{_ROW} ORDER BY position DESC LIMIT 1").fetchone()
        return row

    def _row(self, name: str) -> sqlite3.Row | None:
        row: sqlite3.Row | None = self._db.execute(f"{_ROW} WHERE id = ?", (name,)).fetchone()
        return row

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
        if row is None or not isinstance(row[0], bytes) or len(row[0]) != merkle.HASH_BYTES:
            raise WorkspaceError(
                f"The log has lost its hash for position {start}. Restore the workspace from a backup."
            )
        return bytes(row[0])


@lru_cache(maxsize=16)
def _parsed_key(line: bytes) -> PublicKey:
    return PublicKey.parse(line.decode())


@lru_cache(maxsize=64)
def _opened(signer: bytes, note: bytes) -> Checkpoint | None:
    with suppress(ValueError):
        return Checkpoint.parse(_parsed_key(signer).open(note.decode()))
    return None


def _parsed(body: str | bytes) -> Any:
    """A damaged row is passed on as it is, for the audit to name."""
    try:
        return json.loads(body)
    except (RecursionError, ValueError):
        return repr(body) if isinstance(body, bytes) else body
