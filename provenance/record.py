"""The entries of one verdict, and the seal that closes them. docs/record.md describes both."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import rfc8785

from claimcourt.errors import RecordError
from claimcourt.provenance import merkle
from claimcourt.provenance.entries import ID_PREFIXES, Entry, header_of

Seal = dict[str, Any]

RECORD_FORMAT = 1
MILLION = 1_000_000
_ID_DIGITS = 12
_ROUNDS_BETWEEN_CHECKS = 5


def millionths(value: float) -> int:
    """Scores are recorded as integers, which every JSON library reads back exactly."""
    return round(value * MILLION)


def canonical(value: Any) -> bytes:
    return rfc8785.dumps(value)


def entry_hash(entry: Entry | Seal) -> bytes:
    return merkle.leaf_hash(canonical(entry))


def seal_over(entries: Sequence[Entry]) -> Seal:
    return seal_of([entry_hash(entry) for entry in entries])


def seal_of(leaves: Sequence[bytes]) -> Seal:
    """Listing each leaf, and not only the root, is what lets an audit name the entry at fault."""
    tree_root = merkle.root(merkle.in_memory(leaves), len(leaves))
    return {"kind": "seal", "leaves": [leaf.hex() for leaf in leaves], "root": tree_root.hex()}


def verdict_id(seal: Seal) -> str:
    return id_of_leaf(entry_hash(seal))


def id_of_leaf(leaf: bytes) -> str:
    return leaf.hex()[:_ID_DIGITS]


def entry_name(number: int, entry: Any) -> str:
    if not isinstance(entry, dict):
        return f"entry {number}"
    return f"entry {number} ({' '.join(dict.fromkeys(str(entry.get(key)) for key in ('kind', 'id')))})"


class Record:
    """A verdict's entries before they are sealed."""

    def __init__(self, **header: Any) -> None:
        self.entries: list[Entry] = []
        self._counts: Counter[str] = Counter()
        self._leaves: list[bytes] = []
        self._round: int | None = None
        self._rounds = 0
        self.add("header", format=RECORD_FORMAT, **header)

    def add(self, kind: str, **fields: Any) -> Any:
        if kind == "move" and fields["round"] != self._round:
            if self._rounds and self._rounds % _ROUNDS_BETWEEN_CHECKS == 0:
                self.check()
            self._round, self._rounds = fields["round"], self._rounds + 1
        self._counts[kind] += 1
        name = f"{ID_PREFIXES[kind]}{self._counts[kind]}" if kind in ID_PREFIXES else kind
        entry: Any = {"kind": kind, "id": name, **fields}
        self.entries.append(entry)
        self._leaves.append(entry_hash(entry))
        return entry

    def put_in_force(self, ruling: dict[str, Any]) -> None:
        """The one change that an unsealed record allows: its header names another ruling."""
        self.check()
        header = header_of(self.entries)
        header["ruling"] = ruling
        self._leaves[0] = entry_hash(header)

    def check(self) -> None:
        """That the tree still has the leaves that it was given."""
        for number, (entry, leaf) in enumerate(zip_longest(self.entries, self._leaves)):
            if entry is None or entry_hash(entry) != leaf:
                raise RecordError(
                    f"Entry {number} of the record changed during the hearing, so nothing was sealed. Run it again."
                )

    def count(self, kind: str) -> int:
        return self._counts[kind]
