"""What somebody could do who can write a workspace's database, or who holds its key as well."""

import json
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

from claimcourt.provenance import merkle
from claimcourt.provenance.keys import Keyring
from claimcourt.provenance.log import Log
from claimcourt.provenance.notes import Checkpoint
from claimcourt.provenance.record import canonical, seal_over, verdict_id

WORKSPACE = Path(".claimcourt")


@contextmanager
def database(folder=WORKSPACE):
    with closing(sqlite3.connect(Path(folder, "claimcourt.sqlite3"))) as db, db:
        db.row_factory = sqlite3.Row
        yield db


def forge(name, change, key=None):
    """Rewrite a verdict, and every hash that depends on it. With a `key`, sign the checkpoints from there anew."""
    with database() as db:
        entries = Log(db).entries(name)
        change({entry["id"]: entry for entry in entries})
        [[position]], seal = db.execute("SELECT position FROM log WHERE id = ?", (name,)), seal_over(entries)
        rows = [(canonical(entry).decode(), position, number) for number, entry in enumerate(entries)]
        db.executemany("UPDATE entries SET body = ? WHERE position = ? AND number = ?", rows)
        forged = verdict_id(seal)
        db.execute("UPDATE log SET id = ?, leaf = ? WHERE position = ?", (forged, canonical(seal).decode(), position))
        db.execute("UPDATE verdict_cache SET verdict_id = ? WHERE verdict_id = ?", (forged, name))
        db.execute("UPDATE docketed SET leaves = 0")
        subtree = merkle.in_memory(list(Log(db).leaves.hashes()))
        for start, size in db.execute("SELECT start, size FROM log_subtrees").fetchall():
            query = "UPDATE log_subtrees SET hash = ? WHERE start = ? AND size = ?"
            db.execute(query, (subtree(start, size), start, size))
        for later in range(position, len(Log(db))) if key else ():
            note = key.sign(str(Checkpoint(key.name, later + 1, merkle.root(subtree, later + 1))))
            db.execute("UPDATE log SET checkpoint = ?, signer = ? WHERE position = ?", (note, str(key.public), later))
    return forged


def sealed_by_the_key_s_holder(workspace, name, change):
    entries = json.loads(workspace.render(name, "bundle"))["entries"]
    change({entry["id"]: entry for entry in entries})
    with database() as db:
        return Log(db).append(entries, Keyring(WORKSPACE).signing_key())


def statuses(audit):
    return {check.name: check.status for check in audit.checks}


def failures(audit):
    return {check.name: check.detail for check in audit.checks if check.status == "failed"}
