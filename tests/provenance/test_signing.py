"""What is signed must be true."""

import json
import os
from pathlib import Path
from typing import get_args

import pytest
import stranger
from tampering import WORKSPACE, database, failures, forge, sealed_by_the_key_s_holder, statuses

from claimcourt import Claim, ClaimcourtError, Document, Workspace, audit_bundle
from claimcourt.corpora.places import Place
from claimcourt.pipeline.inputs import claims
from claimcourt.pipeline.run.sealing import Sealer
from claimcourt.provenance import coverage, leaves
from claimcourt.provenance.entries import Entry
from claimcourt.provenance.notes import SigningKey

FREE, TOWER = "The ferry is free.", "The tower is granite."
CHUNKS = [Document("a", "The gate is open. It is red."), Document("a", "The pier is long. The gate is not open.")]
OF_BOTH = Claim("The gate is open, and the pier is long.", context=CHUNKS)


def supported(entries):
    entries["ruling"]["verdict"] = "SUPPORTED"


@pytest.mark.parametrize("key", [None, SigningKey.generate()], ids=["hashes alone", "signed by the forger"])
@pytest.mark.parametrize("later", [0, 2])
def test_a_verdict_rewritten_with_its_hashes_is_neither_served_nor_signed_over(town, key, later):
    name = town.verify(FREE).verdict_id
    for number in range(later):
        town.verify(f"The tower has {number} lamps.")
    forged = forge(name, supported, key)
    for ask in (lambda: town.verify(FREE), lambda: town.verify(TOWER), lambda: town.rotate_key()):
        with pytest.raises(ClaimcourtError, match="nothing more will be signed"):
            ask()
    with pytest.raises(ClaimcourtError, match="has changed"):
        town.verdict(forged)
    assert forged not in [one.verdict_id for one in town.claims()]
    assert not town.audit(forged).passed and not town.audit_all().passed
    with database() as db:
        assert db.execute("SELECT COUNT(*) FROM log").fetchone()[0] == 1 + later


def test_a_forgery_that_an_earlier_release_signed_over_still_fails(town, monkeypatch):
    forged = forge(town.verify(FREE).verdict_id, lambda entries: entries["header"].update(created="1999-01-01"))
    with monkeypatch.context() as earlier:
        earlier.setattr("claimcourt.provenance.log.Log.require_own", lambda *_: None)
        town.verify(TOWER)
    assert "log" in failures(town.audit(forged))
    assert town.verify(FREE).verdict_id != forged


def with_reading(words):
    def change(entries):
        for entry in entries.values():
            if entry["kind"] in ("reading", "extract"):
                entry["text"] = words(entry["text"])

    return change


@pytest.mark.parametrize(
    "change",
    [
        with_reading(lambda text: "The ferry is not free, says a report that does not exist."),
        with_reading(lambda text: text.replace("Sundays", "Mondays")),
        with_reading(lambda text: f"{text} Fares were raised."),
        lambda entries: entries["header"].update(claim="The ferry is not free."),
    ],
)
def test_a_replay_of_invented_evidence_fails(town, write, change):
    name = sealed_by_the_key_s_holder(town, town.verify(FREE).verdict_id, change)
    assert "readings" in failures(town.audit(name, replay=True))
    assert name in town.audit_all().faulty
    bundle = town.render(name, "bundle")
    assert "readings" in failures(audit_bundle(write("b.json", bundle)))
    with pytest.raises(AssertionError):
        stranger.verify(json.loads(bundle), town.public_key())


@pytest.mark.parametrize(
    ("old", "new", "status"), [("40", "40", "passed"), ("40", "4000", "failed"), ("40", "55", "skipped")]
)
def test_a_table_s_row_is_held_to_its_cells(empty, old, new, status):
    table = "| Ferry | Crew |\n|---|---|\n| Heron | 40 |\n\nOthers have 55."
    empty.ingest(Document("fleet", table, "Fleet"))

    def change(entries):
        assert any("Crew: 40" in entry.get("text", "") for entry in entries.values() if entry["kind"] == "reading")
        entries["header"]["nonce"] = "another"
        with_reading(lambda text: text.replace(f"Crew: {old}", f"Crew: {new}"))(entries)

    name = sealed_by_the_key_s_holder(empty, empty.verify("The Heron ferry has a crew.").verdict_id, change)
    assert statuses(empty.audit(name))["readings"] == status


@pytest.mark.parametrize(
    ("change", "field"),
    [
        (lambda entries: entries["S1"].update(source="audited/accounts.pdf"), "path"),
        (lambda entries: entries["S1"].update(date="2031"), "date"),
        (lambda entries: entries["E1"]["quotes"][0]["place"].update(page=9), "page"),
    ],
)
def test_what_a_record_says_of_a_source_is_held_against_the_stored_document(empty, change, field):
    empty.ingest(Document("tower", TOWER, metadata={"date": "2020"}, places=(Place(page=2),)))
    name = sealed_by_the_key_s_holder(empty, empty.verify("Walruses climb the tower.").verdict_id, change)
    audit = empty.audit(name)
    assert f"the {field} of source S1" in failures(audit).get("documents", "") or "explanation" in failures(audit)
    assert name in empty.audit_all().faulty


def test_every_signed_field_is_checked_or_said_to_be_taken_on_trust(town, cli, write):
    kinds = {get_args(one.__annotations__["kind"])[0]: one.__annotations__ for one in get_args(Entry)}
    del kinds["review"]
    assert [f"{kind}.{name}" for kind in kinds for name in kinds[kind] if not coverage.is_listed(kind, name)] == []
    name = town.verify(FREE).verdict_id
    scores, titles = "the local readers' scores", "the sources' names, titles, trust, dates and pages"
    assert {scores, titles} & set(town.audit(name).on_trust) == {scores}
    assert scores not in town.audit(name, replay=True).on_trust
    assert {titles, "the quotations"} <= set(audit_bundle(write("b.json", town.render(name, "bundle"))).on_trust)
    assert "taken on the signer's word: the local readers' scores" in " ".join(cli("audit", name).stdout.split())
    novel = sealed_by_the_key_s_holder(town, name, lambda entries: entries["S1"].update(peer_reviewed=True))
    assert "`source.peer_reviewed`" in town.audit(novel).on_trust


def test_context_documents_with_one_id_are_told_apart(empty):
    verdict = empty.verify(Claim("The gate is open.", context=CHUNKS))
    assert (verdict.verdict, {one.doc_id for one in verdict.evidence}) == ("DISPUTED", {"a", "a#2"})
    assert empty.audit_all().passed


def test_a_record_that_would_not_audit_is_not_sealed(town, monkeypatch):
    monkeypatch.setattr(claims, "_told_apart", list)
    [refused, sealed] = town.verify_many([OF_BOTH, TOWER])
    assert "nothing was sealed" in refused.error and sealed.verdict == "SUPPORTED"
    assert ((audit := town.audit_all()).passed, audit.verdicts) == (True, 1)


def test_a_record_that_was_sealed_with_a_fault_can_be_withdrawn(town, cli, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(claims, "_told_apart", list)
        earlier.setattr(Sealer, "_require_sound", lambda *_: None)
        faulty = town.verify(OF_BOTH).verdict_id
    sound = town.verify(TOWER).verdict_id
    assert "claimcourt withdraw" in cli("audit", "--all", status=1).stdout
    assert "passes its audit" in cli("withdraw", sound, "--reason", "Unwelcome.", status=2).stderr
    cli("withdraw", faulty, "--reason", "Two documents had one id.")
    assert ((audit := town.audit_all()).passed, statuses(audit)["withdrawn"]) == (True, "noted")
    assert not town.audit(faulty).passed
    assert [one.verdict_id for one in town.claims()] == [sound]


def test_a_record_that_was_changed_can_not_be_withdrawn(town, cli):
    name = town.verify(FREE).verdict_id
    with database() as db:
        db.execute("UPDATE entries SET body = replace(body, 'REFUTED', 'SUPPORTED')")
    assert "has been changed" in cli("withdraw", name, "--reason", "It fails.", status=2).stderr


def test_a_verdict_and_its_checkpoint_are_on_disk_before_it_is_returned(town, monkeypatch):
    town.public_key()
    db, synced, levels, fsync = town._resources.db, [], [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda handle: (synced.append(os.fstat(handle).st_ino), fsync(handle)))
    sound = Sealer._require_sound

    def at_the_seal(*arguments):
        levels.append(db.execute("PRAGMA synchronous").fetchone()[0])
        sound(*arguments)

    monkeypatch.setattr(Sealer, "_require_sound", at_the_seal)
    town.verify(TOWER)
    assert levels == [2]  # FULL
    assert (WORKSPACE / "checkpoint").stat().st_ino in synced


@pytest.mark.parametrize("kept", [0, 10, 60, -20, -1])
def test_a_checkpoint_that_was_cut_short_is_reported_until_it_is_deleted(town, kept):
    town.verify(TOWER)
    (path := WORKSPACE / "checkpoint").write_bytes(path.read_bytes()[:kept])
    town.verify(FREE)
    assert "is damaged" in failures(town.audit_all())["latest"]
    path.unlink()
    town.verify("The beach is safe.")
    assert statuses(town.audit_all())["latest"] == "passed"


def test_older_records_are_compressed_and_stay_as_they_were(town, monkeypatch):
    names = [town.verify(f"The tower has {number} lamps.").verdict_id for number in range(3)]
    town.review(names[0], reviewer="Desk", reason="Seen.")
    before = [(town.verdict(name), town.audit(name).entries) for name in names]
    said = town.render(names[1], "transcript")
    monkeypatch.setattr(leaves, "LOOSE_LEAVES", 0)
    town.verify(FREE)
    with database() as db:
        [[packed, size]] = db.execute("SELECT COUNT(*), MAX(length(data)) FROM packed")
        db.executescript(
            "UPDATE docketed SET leaves = 0; UPDATE sentences_indexed SET verdicts = 0; DELETE FROM sentences"
        )
    assert packed == 3 and size < len(json.dumps(before[0][1])) / 3
    with Workspace() as again:
        assert [(again.verdict(name), again.audit(name).entries) for name in names] == before
        assert again.verify("The tower has 1 lamps.").verdict_id == names[1] == again.attribute(said).verdict_id
        assert again.audit_all().passed


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE packed SET data = (SELECT data FROM packed WHERE position = 1) WHERE position = 0",
        "UPDATE packed SET data = substr(data, 1, 500) WHERE position = 0",
        "DELETE FROM packed WHERE position = 0",
        "DELETE FROM pack_dictionaries",
    ],
)
def test_damage_to_a_compressed_record_is_noticed(town, monkeypatch, script):
    monkeypatch.setattr(leaves, "LOOSE_LEAVES", 0)
    name, _ = (town.verify(claim).verdict_id for claim in (FREE, TOWER))
    with database() as db:
        db.execute(script)
    assert name in town.audit_all().faulty and not town.audit(name).intact
    assert town.verify(FREE).verdict == "REFUTED"
    assert Path(WORKSPACE, "checkpoint").read_text("utf-8") == town.checkpoint()
