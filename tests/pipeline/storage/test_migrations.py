"""`released/` holds workspaces as earlier releases wrote them, on the word doubles."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

RELEASED = Path(__file__).parents[2] / "released"


@pytest.mark.parametrize("dump", sorted(RELEASED.glob("workspace-*.sql")), ids=lambda path: path.stem)
def test_a_released_workspace_opens_whole_and_takes_new_verdicts(empty, llm_seats, write, dump):
    Path(".claimcourt").mkdir()
    with closing(sqlite3.connect(".claimcourt/claimcourt.sqlite3")) as db:
        db.executescript(dump.read_text("utf-8"))
        [[verdict_id]] = db.execute("SELECT id FROM log")
    assert empty.audit(verdict_id, key=dump.with_suffix(".pub")).passed
    assert [document.text for document in empty.documents()] == ["The tower is granite."]
    write(".claimcourt/keys/old.pub", dump.with_suffix(".pub").read_text())
    assert not empty.rotate_key().handed_over  # the dump comes with no private key
    verdict = empty.verify("The tower is granite.", seats=llm_seats("a"))
    assert verdict.verdict == "SUPPORTED"
    assert all(empty.audit(name).passed for name in (verdict_id, verdict.verdict_id))
