"""Drafts that were handed to the desk. They live in the database, so they outlast a restart."""

from __future__ import annotations

import json
import secrets
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from claimcourt.errors import InputError, NotFoundError
from claimcourt.pipeline.drafts.findings import DraftCheck, Finding, Link
from claimcourt.pipeline.drafts.manuscripts import Manuscript, read_manuscript
from claimcourt.pipeline.drafts.statements import statements
from claimcourt.pipeline.results.verdicts import Verdict
from claimcourt.pipeline.run.current_verdicts import stored_verdict
from claimcourt.pipeline.storage.folder import Storage

MOST_SENTENCES = 2000
_KEPT = ("text", "start", "end", "line", "page", "claim", "verdict", "verdict_id", "citation", "cited")
_DRAFTS = """SELECT id, name, corpus, created, failure, total, (SELECT COUNT(*) FROM draft_findings WHERE draft = id)
             FROM drafts WHERE {} = ? ORDER BY rowid DESC"""


@dataclass(frozen=True)
class Draft:
    id: str
    name: str
    corpus: str
    created: str
    failure: str | None
    total: int
    done: int

    @property
    def status(self) -> str:
        return "failed" if self.failure else "done" if self.done >= self.total else "running"


class Drafts:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._db = storage, storage.db

    def add(self, path: Path, corpus: str) -> Draft:
        manuscript, name = read_manuscript(path), f"d{secrets.token_hex(6)}"
        if (total := sum(1 for _ in statements(manuscript))) > MOST_SENTENCES:
            raise InputError(f"A draft here has up to {MOST_SENTENCES:,} sentences, and this has {total:,}. Split it.")
        created = datetime.now(UTC).isoformat(timespec="seconds")
        with self._db as db:
            row = name, path.name, corpus, created, total, manuscript.text, path.read_bytes()
            db.execute("INSERT INTO drafts VALUES (?, ?, ?, ?, ?, NULL, ?, ?)", row)
        return self.get(name)

    def all(self, corpus: str) -> list[Draft]:
        """Newest first."""
        return [Draft(*row) for row in self._db.execute(_DRAFTS.format("corpus"), (corpus,))]

    def get(self, name: str) -> Draft:
        if row := self._db.execute(_DRAFTS.format("id"), (name,)).fetchone():
            return Draft(*row)
        raise NotFoundError("There is no such draft.")

    def remove(self, draft: Draft) -> None:
        """Its verdicts stay in the log."""
        with self._db as db:
            db.execute("DELETE FROM drafts WHERE id = ?", (draft.id,))

    def written(self, draft: Draft, folder: Path) -> Path:
        """Its file, as it was given."""
        [content] = self._db.execute("SELECT content FROM drafts WHERE id = ?", (draft.id,)).fetchone()
        (path := folder / draft.name).write_bytes(content)
        return path

    def begin(self, draft: Draft, path: Path) -> Manuscript:
        """From the top, since the corpus or the file's reader may have changed. Verdicts that still hold are reused."""
        manuscript = read_manuscript(path)
        with self._db as db:
            db.execute("DELETE FROM draft_findings WHERE draft = ?", (draft.id,))
            read = manuscript.text, sum(1 for _ in statements(manuscript)), draft.id
            db.execute("UPDATE drafts SET failure = NULL, text = ?, total = ? WHERE id = ?", read)
        return manuscript

    def note(self, draft: Draft, number: int, finding: Finding) -> bool:
        """Returns whether the draft is still there."""
        kept = {name: getattr(finding, name) for name in _KEPT}
        kept["reason"] = "" if finding.verdict_id else finding.reason
        kept["links"] = list(map(asdict, finding.links))
        kept["elsewhere"] = finding.elsewhere and finding.elsewhere.verdict_id
        with self._db as db:
            query = "INSERT OR REPLACE INTO draft_findings SELECT id, ?, ? FROM drafts WHERE id = ?"
            return db.execute(query, (number, json.dumps(kept), draft.id)).rowcount > 0

    def fail(self, draft: Draft, failure: str | None) -> None:
        with self._db as db:
            db.execute("UPDATE drafts SET failure = ? WHERE id = ?", (failure, draft.id))

    def check(self, draft: Draft) -> DraftCheck:
        """What is found so far."""
        [text] = self._db.execute("SELECT text FROM drafts WHERE id = ?", (draft.id,)).fetchone()
        rows = self._db.execute("SELECT finding FROM draft_findings WHERE draft = ? ORDER BY number", (draft.id,))
        kept = [json.loads(row[0]) for row in rows]
        names = {name for one in kept for name in (one["verdict_id"], one["elsewhere"]) if name}
        verdicts = {name: stored_verdict(self._storage, name) for name in names}
        newer = {one.superseded_by for one in verdicts.values() if one.superseded_by}
        verdicts |= {name: stored_verdict(self._storage, name) for name in newer}
        findings = [
            Finding(
                **one
                | {
                    "elsewhere": verdicts.get(one["elsewhere"]),
                    "links": [Link(**link) for link in one.get("links", ())],
                }
            )
            for one in kept
        ]
        return DraftCheck(draft.name, text, [_explained(one, verdicts) for one in findings])


def _explained(finding: Finding, verdicts: dict[str, Verdict]) -> Finding:
    if not (ruled := verdicts.get(finding.verdict_id or "")):
        return finding
    found = replace(finding, reason=ruled.reason, confidence=ruled.confidence, why=ruled.why, flags=ruled.flags)
    current = verdicts[ruled.superseded_by] if ruled.superseded_by else ruled
    if ruled.out_of_date or current.standing != ruled.standing:
        cause = "a source has changed" if ruled.out_of_date else "its claim has since had another verdict"
        said = f"Out of date: {cause}, so check the draft again. {ruled.reason}"
        return replace(found, reason=said, flags=[*ruled.flags, "out_of_date"])
    return replace(found, human_ruling=ruled.human_ruling).as_ruled()
