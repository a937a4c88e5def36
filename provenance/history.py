"""Audit a workspace's whole log, straight from its rows, and prove that it has only grown from a checkpoint."""

from __future__ import annotations

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from claimcourt.provenance import acts, contents, handovers, merkle, redactions
from claimcourt.provenance.acts import Act
from claimcourt.provenance.checks import Check, Outcome, checked, has_passed, is_intact
from claimcourt.provenance.entries import Entry, Review, header_of
from claimcourt.provenance.log import Log
from claimcourt.provenance.notes import Checkpoint, PublicKey
from claimcourt.provenance.record import entry_name, id_of_leaf
from claimcourt.provenance.reviews import checked_reviews
from claimcourt.provenance.watermark.keys import recovered

MoreChecks = Callable[[Sequence[Entry]], list[Check]]

_MOST_NAMED = 5
_ALWAYS = {
    "log": "all {} verdicts are in their places, under the root of each checkpoint",
    "signatures": "every checkpoint is signed by a key that you trust",
    "leaves": "every entry matches its seal",
    "quotations": "every quotation matches its stored source",
    "rulings": "every ruling follows from its evidence",
}
_IF_MADE = {
    "entries": "",
    "readings": "what the readers were shown is what is quoted, in {} verdicts",
    "explanation": "the reason is made from the evidence, in {} verdicts",
    "documents": "titles, trust, dates and pages are as they were stored, in {} verdicts",
    "reviews": "all {} human rulings name their verdicts",
    "marks": "as recorded in {} verdicts",
    "acts": "all {} erasures, changes of key, reinstatements and withdrawals are well formed",
}
_UNCHECKED = {"marks": "the keys of {} are not at hand"}
_NOTED = ("erasures", "withdrawn", "keys")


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
        self._log = Log(db)
        self._trusted = handovers.vouched_for(trusted, self._log.handovers())
        self._retired: set[PublicKey] = set()
        self._leaves = list(self._log.leaves.hashes())
        self._subtree = cache(self._hashed)
        self._diverged = False

    def audit(self, secrets: Sequence[bytes], more: MoreChecks, progress: Callable[[], None]) -> LogAudit:
        """`more` makes the checks of a verdict that take the workspace's corpora."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        findings: dict[str, list[Check]] = defaultdict(list)  # all but those that passed or were skipped
        faulty, expected = [], 0
        columns = ", ".join(f"{_raw(name)} AS {name}" for name in ("id", "checkpoint", "signer"))
        for place, row in enumerate(self._db.execute(f"SELECT position, {columns} FROM log ORDER BY position")):
            name = row["id"].decode(errors="replace")
            checks = self._leaf(row, place, expected, secrets, more)
            for check in checks:
                counts[own := "rulings" if check.name == "ruling" else check.name][check.status] += 1
                if check.status not in ("passed", "skipped"):
                    about = "" if own in ("erasures", "keys") and check.status == "noted" else f"verdict {name}: "
                    findings[own].append(Check(own, check.status, about + check.detail))
            faulty += [] if is_intact(checks) else [name]
            expected = row["position"] + 1
            progress()
        findings["log"].append(checked("log", self._leftovers))
        verdicts = len(self._leaves) - counts["reviews"].total() - counts["acts"].total()
        summary = [_summed_up(name, findings[name], ok.format(verdicts)) for name, ok in _ALWAYS.items()]
        for name in (name for name in (*_IF_MADE, *_NOTED) if counts[name]):
            done, skipped = counts[name]["passed"], counts[name]["skipped"]
            lacking = "; " + _UNCHECKED.get(name, "{} can't be checked").format(skipped) if skipped else ""
            found = _summed_up(name, findings[name], _IF_MADE.get(name, "").format(done) + lacking)
            summary.append(replace(found, status="skipped") if found.status == "passed" and not done else found)
        return LogAudit(verdicts, summary, faulty)

    def since(self, note: str) -> Outcome:
        old, size = Checkpoint.parse(note), len(self._leaves)
        signers = [key for key in self._trusted if key.name == old.origin]
        if signers and not any(key.has_signed(note) for key in signers):
            return "failed", "the checkpoint's signature does not match its text"
        if old.size > size:
            return "failed", f"the log had {old.size} verdicts and has {size}: it was rolled back, or is another log"
        proof = merkle.consistency_proof(self._subtree, old.size, size) if old.size else []
        if not merkle.verify_consistency(old.size, size, old.root, merkle.root(self._subtree, size), proof):
            return "failed", f"the first {old.size} verdicts are not those signed: it was rewritten, or is another log"
        if not signers:
            return "untrusted", f"the checkpoint is from {old.origin}, whom you don't trust. Pass their key as --key"
        return "passed", f"the log has only grown, from {old.size} verdicts to {size}"

    def _leaf(
        self, row: sqlite3.Row, place: int, expected: int, secrets: Sequence[bytes], more: MoreChecks
    ) -> list[Check]:
        name, (seal, bodies) = row["id"].decode(errors="replace"), self._log.leaves.read(row["position"])
        checks = [
            checked("log", partial(self._placed, row, place, expected)),
            checked("signatures", partial(self._signed, row)),
            checked("leaves", partial(self._sealed, name, seal, bodies, place)),
        ]
        if checks[-1].status != "passed":
            return checks
        entries = list(map(json.loads, bodies))
        match [isinstance(one, dict) and one.get("kind") for one in entries]:
            case ["review"]:
                return [*checks, checked("reviews", partial(self._reviewed, entries[0]))]
            case ["act"]:
                checks.append(checked("acts", partial(self._acted, entries[0], row)))
                return [*checks, *(self._notes(entries[0]) if is_intact(checks) else ())]
        texts = partial(self._texts, entries)
        found = contents.checks(entries, texts, lambda: recovered(header_of(entries)["watermark"], secrets))
        found += more(entries) if is_intact(found) else []
        if not is_intact(found) and (withdrawals := self._log.acts(acts.WITHDRAW, name)):
            fault = next(check.detail for check in found if check.status == "failed")
            return [*checks, Check("withdrawn", "noted", f"{fault}. Withdrawn at {withdrawals[0][1]['created']}")]
        return [*checks, *found]

    def _reviewed(self, review: Review) -> Outcome:
        own = [entry for _, entry in self._log.reviews(review["of"])]
        return checked_reviews(self._log.entries(review["of"]), own)

    def _acted(self, act: Act, row: sqlite3.Row) -> Outcome:
        if act["act"] == acts.ROTATE and act["new"] != row["signer"].decode():
            return "failed", "this hand-over is not signed by the key that takes over"
        return acts.checked_act(act)

    def _notes(self, act: Act) -> list[Check]:
        if act["act"] == acts.ERASE:
            return [Check("erasures", "noted", f"{', '.join(map(str, act['documents']))} at {act['created']}")]
        if act["act"] != acts.ROTATE:
            return []
        old, new = _parsed_key(act["old"]), _parsed_key(act["new"])
        if new in self._trusted and new != old:
            self._retired.add(old)
        how = "handed over to" if act["consent"] else "was declared lost, and replaced by"
        lost = ", and the watermark secret was declared lost" * act["secret_lost"]
        return [Check("keys", "noted", f"{old.name} {how} {new.name} at {act['created']}{lost}")]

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
        if not signer.has_signed(row["checkpoint"].decode()):
            return "failed", "its checkpoint's signature does not match"
        if signer in self._retired:
            return "failed", f"it is signed by {signer.name}, which had been retired"
        return (
            ("passed", "") if signer in self._trusted else ("untrusted", f"you don't trust its signer, {signer.name}")
        )

    def _sealed(self, name: str, stored_seal: bytes, bodies: Sequence[bytes], place: int) -> Outcome:
        """Entries are stored in canonical form, so their bytes are hashed as they are."""
        seal, leaves = json.loads(stored_seal), list(map(merkle.leaf_hash, bodies))
        if merkle.leaf_hash(stored_seal) != self._leaves[place]:
            return "failed", "its seal is not the one in the log"
        if len(leaves) != len(seal["leaves"]):
            return "failed", f"{len(seal['leaves'])} entries were sealed, but there are {len(leaves)}"
        if any(b'"erased":' in body for body in bodies):
            entries: list[Any] = list(map(json.loads, bodies))
            if redactions.is_redacted(entries):
                status, detail = redactions.checked_redaction(entries, self._log.redaction(name))
                if status == "failed":
                    return status, detail
                leaves = list(map(redactions.sealed_leaf, entries))
        for number, (leaf, sealed) in enumerate(zip(leaves, seal["leaves"], strict=True)):
            if leaf.hex() != sealed:
                return "failed", f"{entry_name(number, json.loads(bodies[number]))} is not what was sealed"
        if merkle.root(merkle.in_memory(leaves), len(leaves)).hex() != seal["root"]:
            return "failed", "the seal's root is not the root of its leaves"
        return "passed", ""

    def _texts(self, entries: Sequence[Entry]) -> dict[str, str]:
        query = f"SELECT COALESCE((SELECT {_raw('text')} FROM texts WHERE sha256 = ?), x'')"
        return {one: self._db.execute(query, (one,)).fetchone()[0].decode() for one in contents.digests(entries)}

    def _leftovers(self) -> Outcome:
        """What a deleted verdict leaves behind in other tables, and the hashes that bundles' proofs are made from."""
        for query in (
            "SELECT 1 FROM entries WHERE position NOT IN (SELECT position FROM log)",
            "SELECT 1 FROM packed WHERE position NOT IN (SELECT position FROM log)",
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


def _summed_up(name: str, checks: Sequence[Check], otherwise: str) -> Check:
    for status in ("failed", "untrusted", "noted"):
        if details := [check.detail for check in checks if check.status == status]:
            more = f"; and {len(details) - _MOST_NAMED} more" if details[_MOST_NAMED:] else ""
            return Check(name, status, "; ".join(details[:_MOST_NAMED]) + more)
    return Check(name, "passed", otherwise)
