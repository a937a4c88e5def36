import json
import os
import shutil

import pytest
import stranger
from tampering import WORKSPACE, failures, forge, statuses

from claimcourt import ClaimcourtError, Workspace, audit_bundle
from claimcourt.provenance.keys import Keyring
from claimcourt.provenance.notes import SigningKey

FREE, TOWER = "The ferry is free.", "The tower is granite."
KEYS = WORKSPACE / "keys"


@pytest.fixture
def first(town, monkeypatch, write):
    """A verdict under the workspace's own key and secret, with that key and a checkpoint handed out."""
    monkeypatch.delenv("CLAIMCOURT_WATERMARK_SECRET")
    name = town.verify(TOWER).verdict_id
    write("old.pub", town.public_key())
    write("old.checkpoint", town.checkpoint())
    return name


def test_keys_are_made_where_there_are_no_hard_links(town, monkeypatch):
    monkeypatch.delattr(os, "link")
    monkeypatch.delenv("CLAIMCOURT_WATERMARK_SECRET")
    assert town.audit(town.verify(TOWER).verdict_id).passed


@pytest.mark.parametrize("name", ["signing.key", "watermark.secret"])
def test_a_missing_key_is_not_made_again_without_a_word(first, cli, write, name):
    cli("backup", "-o", "b.zip")
    kept = (KEYS / name).read_text()
    (KEYS / name).unlink()
    refusal = cli("verify", write("c.txt", f"{FREE}\nThe beach is safe."), status=2).stderr
    assert "claimcourt restore" in refusal and "key --rotate" in refusal and not (KEYS / name).exists()
    assert cli("restore", "b.zip", "--keys").stdout == f"Put back {name}.\n"
    assert (KEYS / name).read_text() == kept
    cli("verify", "c.txt")


@pytest.mark.parametrize("damage", [os.unlink, lambda path: path.write_text("")])
def test_the_workspace_s_own_public_key_is_derived_again(town, first, damage):
    [public] = KEYS.glob("*.pub")
    damage(public)
    assert town.audit(first).passed and town.audit_all().passed
    town.verify(FREE)
    assert public.read_text().strip() == town.public_key()


def test_after_a_hand_over_either_key_audits_everything(town, first, cli, write):
    old = town.public_key()
    write("new.pub", new := cli("key", "--rotate").stdout)
    assert old != new.strip() == town.public_key()
    town.rotate_key()
    later = town.verify(FREE).verdict_id
    assert town.verify(TOWER).verdict_id == first
    for key in ("old.pub", "new.pub", None):
        assert ((audit := town.audit_all(key=key, since="old.checkpoint")).passed, audit.verdicts) == (True, 2)
        for name in (first, later):
            assert audit_bundle(write("b.json", town.render(name, "bundle")), key=key).passed
    stranger.verify(json.loads(town.render(first, "bundle")), old)


@pytest.mark.parametrize(
    "change",
    [
        lambda handovers: handovers[0].update(old=str(SigningKey.generate().public)),
        lambda handovers: handovers[0].update(consent=handovers[1]["consent"]),
        lambda handovers: handovers.pop(),
        lambda handovers: handovers.clear(),
    ],
)
def test_a_bundle_whose_hand_overs_were_changed_fails(town, first, write, change):
    old = town.public_key()
    town.rotate_key(), town.rotate_key()
    bundle = json.loads(town.render(first, "bundle"))
    change(bundle["handovers"])
    assert not audit_bundle(write("b.json", json.dumps(bundle)), key="old.pub").intact
    with pytest.raises(AssertionError):
        stranger.verify(bundle, old)


@pytest.mark.parametrize("lose", [lambda: (KEYS / "signing.key").unlink(), lambda: shutil.rmtree(KEYS)])
def test_a_lost_key_is_recorded_as_lost_and_old_verdicts_audit_on(town, first, cli, write, lose):
    lose()
    made = cli("key", "--rotate")
    assert "recorded as lost" in made.stderr
    later = town.verify(FREE).verdict_id
    audit = town.audit_all(key=write("new.pub", made.stdout), since="old.checkpoint")
    assert audit.passed and "was declared lost" in {check.name: check.detail for check in audit.checks}["keys"]
    assert town.audit(first).passed and town.verdict(first).verdict == "SUPPORTED"
    # Anybody could say that a key is lost, so that earns no trust.
    assert statuses(town.audit(later, key="old.pub"))["signature"] == "untrusted"


def test_a_retired_key_can_neither_sign_nor_forge(town, first, monkeypatch):
    old = Keyring(WORKSPACE).signing_key()
    town.rotate_key()
    with monkeypatch.context() as thief, pytest.raises(ClaimcourtError, match="has been retired"):
        thief.setenv("CLAIMCOURT_SIGNING_KEY", old.reveal())
        town.verify(FREE)
    forged = forge(first, lambda entries: entries["header"].update(created="1999-01-01"), old)
    with pytest.raises(ClaimcourtError, match="nothing more will be signed"):
        town.verify(TOWER)
    with pytest.raises(ClaimcourtError, match="has changed"):
        town.verdict(forged)
    assert failures(town.audit_all())


def test_a_rotation_that_is_cut_short_is_finished_by_the_next_verdict(town, first, monkeypatch):
    old = town.public_key()
    with monkeypatch.context() as crash, pytest.raises(ZeroDivisionError):
        crash.setattr(Keyring, "promote", lambda *_: 1 / 0)
        town.rotate_key()
    with Workspace() as again:
        again.verify(FREE)
        assert again.public_key() != old and again.audit_all(key="old.pub").passed


def test_a_batch_goes_on_under_the_new_key(town, first):
    rows = town.verify_many(f"The tower has {number} lamps." for number in range(2))
    next(rows)
    with Workspace() as other:
        other.rotate_key()
    assert next(rows).error is None and town.audit_all().passed


def test_there_is_no_key_to_change_where_there_is_no_workspace(cli):
    assert "no workspace" in cli("key", "--rotate", status=2).stderr
    assert not WORKSPACE.exists()
