"""Audit a workspace's whole log, straight from its rows, and prove that it has only grown from a checkpoint."""

from __future__ import annotations

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

from claimcourt.provenance import contents, merkle
from claimcourt.provenance.checks import Check, Outcome, checked, has_passed, is_intact
from claimcourt.provenance.entries import Entry, Review, header_of
from claimcourt.provenance.log import Log
from claimcourt.provenance.notes import Checkpoint, PublicKey
from claimcourt.provenance.record import entry_name, id_of_leaf
from claimcourt.provenance.reviews import checked_reviews
from claimcourt.provenance.watermark.keys import recovered

_MOST_NAMED = 5
_CHECKS = {
    "log": "all {} verdicts are in their places, under the root of each checkpoint",
    "signatures": "every checkpoint is signed by a key that you trust",
    "leaves": "every entry matches its seal",
    "quotations": "every quotation matches its stored source",
    "rulings": "every ruling follows from its evidence",
}


@dataclass(frozen=True)
class LogAudit:
    """`faulty` has the id of each verdict that failed a check."""

    verdicts: int
    checks: list[Check]
    faulty: list[str]

    @property
    def intact(self) -> bool:
        return is_intact(self.checks)

    @property
    def passed(self) -> bool:
        return has_passed(self.checks)


class History:
    """The tree is rebuilt from the seals, so nothing that the database says of it is taken on trust."""

    def __init__(self, db: sqlite3.Connection, trusted: Sequence[PublicKey]) -> None:
        self._db = db
        self._trusted = trusted
        self._leaves = [
            merkle.leaf_hash(row[0]) for row in db.execute(f"SELECT {_raw('leaf')} FROM log ORDER BY position")
        ]
        self._subtree = cache(self._hashed)
        self._diverged = False

    def audit(self, secrets: Sequence[bytes], progress: Callable[[], None]) -> LogAudit:
        findings: dict[str, list[Check]] = defaultdict(list)
        faulty, expected = [], 0
        columns = ", ".join(f"{_raw(name)} AS {name}" for name in ("id", "leaf", "checkpoint", "signer"))
        for place, row in enumerate(self._db.execute(f"SELECT position, {columns} FROM log ORDER BY position")):
            name = row["id"].decode(errors="replace")
            checks = self._verdict(row, place, expected, secrets)
            for check in checks:
                findings[check.name].append(Check(check.name, check.status, f"verdict {name}: {check.detail}"))
            faulty += [] if is_intact(checks) else [name]
            expected = row["position"] + 1
            progress()
        findings["log"].append(checked("log", self._leftovers))
        verdicts = len(self._leaves) - len(findings["reviews"])
        summary = [_summed_up(name, findings[name], ok.format(verdicts)) for name, ok in _CHECKS.items()]
        if malformed := findings["entries"]:
            summary.append(_summed_up("entries", malformed, ""))
        if reviews := findings["reviews"]:
            summary.append(_summed_up("reviews", reviews, f"all {len(reviews)} human rulings name their verdicts"))
        if marked := findings["marks"]:
            done = sum(check.status == "passed" for check in marked)
            lacking = f"; the keys of {len(marked) - done} are not at hand" if done < len(marked) else ""
            found = _summed_up("marks", marked, f"as recorded in {done} verdicts{lacking}")
            summary.append(replace(found, status="skipped") if found.status == "passed" and not done else found)
        return LogAudit(verdicts, summary, faulty)

    def since(self, note: str) -> Outcome:
        old, size = Checkpoint.parse(note), len(self._leaves)
        signers = [key for key in self._trusted if key.name == old.origin]
        if signers and not any(_has_signed(key, note) for key in signers):
            return "failed", "the checkpoint's signature does not match its text"
        if old.size > size:
            return "failed", f"the log had {old.size} verdicts and has {size}: it was rolled back, or is another log"
        proof = merkle.consistency_proof(self._subtree, old.size, size) if old.size else []
        if not merkle.verify_consistency(old.size, size, old.root, merkle.root(self._subtree, size), proof):
            return "failed", f"the first {old.size} verdicts are not those signed: it was rewritten, or is another log"
        if not signers:
            return "untrusted", f"the checkpoint is from {old.origin}, whom you don't trust. Pass their key as --key"
        return "passed", f"the log has only grown, from {old.size} verdicts to {size}"

    def _verdict(self, row: sqlite3.Row, place: int, expected: int, secrets: Sequence[bytes]) -> list[Check]:
        query = f"SELECT {_raw('body')} FROM entries WHERE position = ? ORDER BY number"
        bodies = [body for (body,) in self._db.execute(query, (row["position"],))]
        checks = [
            checked("log", partial(self._placed, row, place, expected)),
            checked("signatures", partial(self._signed, row)),
            checked("leaves", partial(_sealed, row, bodies)),
        ]
        if checks[-1].status != "passed":
            return checks
        entries = list(map(json.loads, bodies))
        if [isinstance(one, dict) and one.get("kind") for one in entries[:1]] == ["review"]:
            return [*checks, checked("reviews", partial(self._reviewed, entries[0]))]
        if not is_intact([shaped := checked("entries", partial(contents.shapes, entries))]):
            return [*checks, shaped]
        checks.append(checked("quotations", lambda: contents.quotations(entries, self._texts(entries))))
        checks.append(checked("rulings", lambda: contents.ruling(entries)))
        if contents.is_marked(entries):
            checks.append(
                checked("marks", lambda: contents.marks(entries, recovered(header_of(entries)["watermark"], secrets)))
            )
        return checks

    def _reviewed(self, review: Review) -> Outcome:
        log = Log(self._db)
        return checked_reviews(log.entries(review["of"]), [entry for _, entry in log.reviews(review["of"])])

    def _placed(self, row: sqlite3.Row, place: int, expected: int) -> Outcome:
        if row["position"] != expected:
            return "failed", f"it is number {row['position'] + 1}, and number {expected + 1} is missing"
        if row["id"].decode() != id_of_leaf(self._leaves[place]):
            return "failed", "its seal is not the one that its id names"
        checkpoint = Checkpoint.parse(row["checkpoint"].decode())
        if checkpoint.size != row["position"] + 1:
            return "failed", f"it was sealed as number {checkpoint.size}, and is now number {row['position'] + 1}"
        # After one fault every later root differs too, which would only bury it.
        if not self._diverged and checkpoint.root != merkle.root(self._subtree, place + 1):
            self._diverged = True
            return "failed", "the log up to it does not have the root that was signed"
        return "passed", ""

    def _signed(self, row: sqlite3.Row) -> Outcome:
        signer = _parsed_key(row["signer"].decode())
        if not _has_signed(signer, row["checkpoint"].decode()):
            return "failed", "its checkpoint's signature does not match"
        return (
            ("passed", "") if signer in self._trusted else ("untrusted", f"you don't trust its signer, {signer.name}")
        )

    def _texts(self, entries: Sequence[Entry]) -> dict[str, str]:
        query = f"SELECT COALESCE((SELECT {_raw('text')} FROM texts WHERE sha256 = ?), x'')"
        digests = (entry["sha256"] for entry in entries if entry["kind"] == "source")
        return {digest: self._db.execute(query, (digest,)).fetchone()[0].decode() for digest in digests}

    def _leftovers(self) -> Outcome:
        """What a deleted verdict leaves behind in other tables, and the hashes that bundles' proofs are made from."""
        for query in (
            "SELECT 1 FROM entries WHERE position NOT IN (SELECT position FROM log)",
            "SELECT 1 FROM verdict_cache WHERE verdict_id NOT IN (SELECT id FROM log)",
            "SELECT 1 FROM log_subtrees WHERE start + size > (SELECT COALESCE(MAX(position) + 1, 0) FROM log)",
        ):
            if self._db.execute(query).fetchone():
                return "failed", "other tables refer to a verdict that is gone from the log"
        count = len(self._leaves)
        sizes = [1 << level for level in range(count.bit_length())]
        wanted = {(n, size, self._subtree(n, size)) for size in sizes for n in range(0, count - size + 1, size)}
        if not self._diverged and wanted != set(map(tuple, self._db.execute("SELECT * FROM log_subtrees"))):
            return "failed", "the stored hashes of the tree are not those of its leaves"
        return "passed", ""

    def _hashed(self, start: int, size: int) -> bytes:
        half = size // 2
        if not half:
            return self._leaves[start]
        return merkle.node_hash(self._subtree(start, half), self._subtree(start + half, half))


_parsed_key = cache(PublicKey.parse)


def _raw(column: str) -> str:
    """As bytes, whatever type or encoding somebody has left there."""
    return f"CAST({column} AS BLOB)"


def _has_signed(key: PublicKey, note: str) -> bool:
    try:
        return bool(key.open(note))
    except ValueError:
        return False


def _sealed(row: sqlite3.Row, bodies: Sequence[bytes]) -> Outcome:
    """Entries are stored in canonical form, so their bytes are hashed as they are."""
    seal, leaves = json.loads(row["leaf"]), list(map(merkle.leaf_hash, bodies))
    if len(leaves) != len(seal["leaves"]):
        return "failed", f"{len(seal['leaves'])} entries were sealed, but there are {len(leaves)}"
    for number, (leaf, sealed) in enumerate(zip(leaves, seal["leaves"], strict=True)):
        if leaf.hex() != sealed:
            return "failed", f"{entry_name(number, json.loads(bodies[number]))} is not what was sealed"
    if merkle.root(merkle.in_memory(leaves), len(leaves)).hex() != seal["root"]:
        return "failed", "the seal's root is not the root of its leaves"
    return "passed", ""


def _summed_up(name: str, checks: Sequence[Check], otherwise: str) -> Check:
    for status in ("failed", "untrusted"):
        if details := [check.detail for check in checks if check.status == status]:
            more = f"; and {len(details) - _MOST_NAMED} more" if details[_MOST_NAMED:] else ""
            return Check(name, status, "; ".join(details[:_MOST_NAMED]) + more)
    return Check(name, "passed", otherwise)
