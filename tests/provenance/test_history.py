import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from claimcourt import Document, Workspace

DATABASE = ".claimcourt/claimcourt.sqlite3"
DROP = """DELETE FROM verdict_cache WHERE verdict_id = (SELECT id FROM log WHERE position = {0});
          DELETE FROM entries WHERE position = {0}; DELETE FROM log WHERE position = {0};"""
SWAP = "".join(
    f"UPDATE {table} SET position = {new} WHERE position = {old};"
    for table in ("log", "entries")
    for old, new in ((1, 99), (2, 1), (99, 2))
)
ROLL_BACK = DROP.format(4) + "DELETE FROM log_subtrees WHERE start + size > 4;"


@pytest.fixture
def names(town):
    return [town.verify(f"The tower has {n} lamps.").verdict_id for n in range(5)]


def edit(script):
    with closing(sqlite3.connect(DATABASE)) as db:
        db.executescript(script)


def failures(result):
    return {check.name: check.detail for check in result.checks if check.status == "failed"}


def test_a_sound_workspace_passes_every_check(names, cli):
    found = json.loads(cli("audit", "--all", "--json").stdout)
    assert (found["verdicts"], found["faulty"], {check["status"] for check in found["checks"]}) == (5, [], {"passed"})


@pytest.mark.parametrize(
    ("script", "check", "culprit"),
    [
        (DROP.format(0), "log", 1),
        (DROP.format(2), "log", 3),
        (DROP.format(2) + "UPDATE log SET position = position - 1 WHERE position > 2", "log", 3),
        (DROP.format(4), "log", None),
        (ROLL_BACK, "latest", None),
        ("DELETE FROM verdict_cache; DELETE FROM entries; DELETE FROM log; DELETE FROM log_subtrees", "latest", None),
        (SWAP, "log", 2),
        ("UPDATE entries SET body = replace(body, 'lamps', 'bells') WHERE position = 3", "leaves", 3),
        ("UPDATE entries SET body = x'ff' WHERE position = 3 AND number = 1", "leaves", 3),
        ("DELETE FROM entries WHERE position = 3 AND number = 2", "leaves", 3),
        ("UPDATE log SET leaf = 'null' WHERE position = 1", "log", 1),
        ("UPDATE log SET checkpoint = (SELECT checkpoint FROM log WHERE position = 0) WHERE position = 1", "log", 1),
        ("UPDATE log SET signer = 7 WHERE position = 1", "signatures", 1),
        ("UPDATE log_subtrees SET hash = zeroblob(32) WHERE size = 2", "log", None),
        ("UPDATE texts SET text = replace(text, 'lamp', 'bell')", "quotations", 0),
    ],
)
def test_an_edit_in_sqlite_is_noticed(town, names, cli, script, check, culprit):
    edit(script)
    assert "Audit FAILED" in cli("audit", "--all", status=1).stdout
    result = town.audit_all()
    assert check in failures(result)
    assert culprit is None or names[culprit] in result.faulty


@pytest.mark.parametrize("script", [ROLL_BACK, "UPDATE log SET checkpoint = 'x'", "UPDATE log_subtrees SET hash = 'x'"])
def test_a_damaged_log_gives_no_checkpoint(names, cli, script):
    edit(script)
    assert cli("checkpoint", status=2).stdout == ""


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE verdict_cache SET verdict_id = (SELECT id FROM log WHERE position = 1)",
        "UPDATE entries SET body = replace(body, 'REFUTED', 'SUPPORTED') WHERE position = 0",
    ],
)
def test_a_stored_verdict_that_was_swapped_or_edited_is_not_served(town, script):
    for claim in ("The ferry is free.", "The tower is granite."):
        town.verify(claim)
    edit(script)
    again = town.verify("The ferry is free.")
    assert again.verdict == "REFUTED"
    assert town.audit(again.verdict_id).passed


def test_a_later_verdict_does_not_cover_a_rollback(town, names):
    edit(ROLL_BACK)
    for claim in ("The ferry is free.", "The beach is safe."):
        town.verify(claim)
    assert "rewritten" in failures(town.audit_all())["latest"]


@pytest.mark.parametrize(
    "saved", [str, lambda note: "\ufeff\n" + note.replace("\n", " \r\n").strip()], ids=["as is", "mailed"]
)
def test_a_log_that_has_only_grown_extends_each_of_its_checkpoints(town, cli, write, saved):
    for number in range(5):
        town.verify(f"The tower has {number} lamps.")
        write(f"{number}.checkpoint", saved(cli("checkpoint").stdout))
    for number in range(5):
        assert f"from {number + 1} verdicts to 5" in cli("audit", "--since", f"{number}.checkpoint").stdout


@pytest.mark.parametrize(("more", "cause"), [(0, "rolled back"), (1, "rewritten"), (3, "rewritten")])
def test_the_key_s_holder_cannot_rewrite_the_log_past_a_checkpoint(town, names, write, more, cause):
    write("kept", town.checkpoint())
    edit(ROLL_BACK)
    Path(".claimcourt/checkpoint").unlink()
    for number in range(more):
        town.verify(f"The ferry has {number} decks.")
    assert town.audit_all().passed
    assert cause in failures(town.audit_all(since="kept"))["since"]
    assert "since" in failures(town.audit(names[0], since="kept"))


def test_a_checkpoint_must_be_whole_and_signed(town, names, cli, write):
    note = town.checkpoint()
    assert "does not match" in cli("audit", "--since", write("a", note.replace("\n5\n", "\n4\n")), status=1).stdout
    assert "not a signed checkpoint" in cli("audit", "--since", write("b", note.split("—")[0]), status=2).stderr
    cli("audit", "--since", write("c", note), "--key", write("other.pub", Workspace("other").public_key()), status=3)


@pytest.mark.parametrize("arguments", [[], ["--all", "abcdef"], ["--all", "--replay"]])
def test_audit_wants_one_target(names, cli, arguments):
    assert "VERDICT_ID" in cli("audit", *arguments, status=2).stderr


def test_an_empty_log_has_no_checkpoint(town, cli):
    assert "Verify a claim first" in cli("checkpoint", status=2).stderr


def test_a_moved_workspace_still_passes(town, names):
    town.close()
    shutil.move(".claimcourt", "moved")
    assert Workspace("moved").audit_all().passed


def test_a_source_that_has_changed_or_gone_is_noted_and_fails_nothing(town):
    name = town.verify("The beach is safe.").verdict_id
    town.remove("survey")
    town.ingest(Document("council", "The beach is closed.", "Council"))
    result = town.audit(name)
    assert result.passed
    assert result.checks[-1].status == "noted"
    assert all(part in result.checks[-1].detail for part in ("(survey) has gone", "(council) has changed"))


def test_replay_reads_again_and_names_a_reading_that_differs(town, models, monkeypatch):
    name = town.verify("The beach is safe.", seats=3).verdict_id
    assert town.audit(name, replay=True).checks[-2].status == "passed"
    monkeypatch.setattr(models.readers["large"], "scores", lambda passage, claim: [0.4, 0.3, 0.3])
    detail = failures(town.audit(name, replay=True))["replay"]
    assert "(scholar on E1)" in detail
    assert "scout" not in detail
