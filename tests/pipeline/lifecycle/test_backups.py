import json
import stat
from pathlib import Path
from zipfile import ZipFile

import pytest
from launcher import Running

from claimcourt import Workspace

BEACH = "The beach is safe."


def state(workspace):
    return workspace.corpora(), workspace.claims(), workspace.checkpoint(), workspace.public_key()


def test_a_restored_workspace_is_the_same_and_goes_on(town, cli, write):
    write(".claimcourt/config.toml", 'effort = "standard"')
    write(".claimcourt/tunings/1/base/notes.txt", "kept")
    Path(".claimcourt/tunings").rename("tunings")
    town.review(town.verify(BEACH).verdict_id, overrule="REFUTED", reviewer="Desk", reason="Newer.")
    Path("tunings").rename(".claimcourt/tunings")
    assert "it holds the signing key" in cli("backup", "-o", "b.zip").stderr
    assert "Audit passed" in cli("restore", "b.zip", "--workspace", "again").stdout
    assert {stat.S_IMODE(Path(one).stat().st_mode) for one in ("b.zip", "again/keys/signing.key")} == {0o600}
    assert Path("again/tunings/1/base/notes.txt").read_text() == "kept" and Path("again/config.toml").exists()
    with Workspace("again") as again:
        assert state(again) == state(town)
        again.undo_tune()
        assert again.verify("The tower is granite.").verdict == "SUPPORTED" and again.audit_all().passed


def test_a_backup_is_of_one_moment_while_verdicts_are_sealed(town, cli):
    town.verify(BEACH)
    with Running("backup", "-o", "b.zip", pause_at=("COMMIT", 1)) as backup:
        backup.wait_until_paused()
        (backup._folder / "paused").unlink()
        for number in range(4):
            town.verify(f"The tower has {number} lamps.")
        assert backup.finish().status == 0
    cli("restore", "b.zip", "--workspace", "again")
    with Workspace("again") as again:
        assert len(again.claims()) == 1 and Path("again/checkpoint").read_text("utf-8") == again.checkpoint()


def test_a_restore_overwrites_nothing(town, cli):
    cli("backup", "-o", "b.zip")
    town.verify(BEACH)
    assert "is not empty" in cli("restore", "b.zip", status=2).stderr
    assert "inside the workspace" in cli("backup", "-o", ".claimcourt/b.zip", status=2).stderr
    assert "another workspace" in cli("restore", "b.zip", "--keys", status=2).stderr
    assert len(town.claims()) == 1


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-200])


def flipped(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)


def reaching_out(path):
    with ZipFile(path, "a") as archive:
        archive.writestr("keys/../../../outside.txt", "")


def of_a_later_release(path):
    with ZipFile(path, "w") as archive:
        archive.writestr("backup.json", json.dumps({"format": "claimcourt-backup", "version": 2}))
        archive.writestr("claimcourt.sqlite3", "")


@pytest.mark.parametrize(
    ("damage", "said"),
    [(cut_short, "damaged"), (flipped, "damaged"), (reaching_out, "damaged"), (of_a_later_release, "newer claimcourt")],
)
def test_a_bad_backup_leaves_the_folder_empty_for_a_good_one(town, cli, damage, said):
    for name in ("bad.zip", "good.zip"):
        cli("backup", "-o", name)
    damage(Path("bad.zip"))
    assert said in cli("restore", "bad.zip", "--workspace", "again", status=2).stderr
    assert not list(Path("again").glob("*")) and not Path("outside.txt").exists()
    cli("restore", "good.zip", "--workspace", "again")
