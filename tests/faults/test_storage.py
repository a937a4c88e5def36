import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from launcher import Running, launch, rows_of

from claimcourt import Workspace

WORKSPACE = Path(".claimcourt")
VERIFY = ("verify", "claims.txt", "-o", "verdicts.jsonl")
VERDICTS = {"The ferry runs on Sundays.": "SUPPORTED", "The tower is not granite.": "REFUTED"}


@pytest.fixture(autouse=True)
def ingested(own_folder, models, cli, write):
    write("notes/ferry.txt", "The ferry runs on Sundays.")
    write("notes/tower.txt", "The tower is granite.")
    write("claims.txt", "\n".join(VERDICTS))
    launch("ingest", "notes")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_works(cli, *options):
    cli(*VERIFY, *options)
    assert {row["claim"]: row["verdict"] for row in rows_of("verdicts.jsonl")} == VERDICTS
    cli("audit", "--all", *options)


def make_read_only(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(path.stat().st_mode & ~0o222)


def make_writable(folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(path.stat().st_mode | 0o200)


@pytest.mark.parametrize("largest_file", [1_000, 40_000, 150_000])
def test_a_full_disk_stops_an_ingest_and_damages_nothing(cli, write, largest_file):
    write("more.jsonl", [{"id": f"pier {n}", "text": f"The pier {n} has {n * 7} of the moorings."} for n in range(200)])
    assert "disk space" in launch("ingest", "more.jsonl", status=2, largest_file=largest_file).err
    assert_works(cli)
    cli("ingest", "more.jsonl")
    with Workspace() as workspace:
        assert workspace.corpora()[0].documents == 202
        assert workspace.search("The pier 77 has 539 of the moorings.")[0].doc_id == "pier 77"


@pytest.mark.parametrize("largest_file", [1_000, 40_000, 100_000])
def test_a_full_disk_stops_a_batch_and_damages_nothing(cli, write, largest_file):
    write("verdicts.jsonl", "earlier\n")
    assert "disk space" in launch(*VERIFY, status=2, largest_file=largest_file).err
    assert Path("verdicts.jsonl").read_text() == "earlier\n"
    assert_works(cli)
    assert cli("checkpoint").stdout.splitlines()[1] == "2"


@pytest.mark.parametrize("name", ["verdicts.jsonl", "verdicts.csv", "verdicts.xlsx"])
def test_a_disk_that_fills_under_the_output_leaves_the_earlier_one(cli, write, name):
    cli(*VERIFY)
    write("many.txt", "The ferry runs on Sundays.\n" * 300)
    write(name, "earlier\n")
    assert "disk space" in launch("verify", "many.txt", "-o", name, status=2, largest_file=40_000).err
    assert Path(name).read_text() == "earlier\n"
    assert not list(Path().glob("*.partial*"))


def test_a_disk_that_fills_as_a_workbook_is_saved_gives_the_message_alone(cli):
    cli(*VERIFY)
    Path("full.xlsx").symlink_to("/dev/full")
    assert "disk space" in launch("verify", "claims.txt", "-o", "full.xlsx", status=2).err


def test_a_second_run_with_the_same_output_is_refused_and_the_first_s_file_is_whole(write):
    with Running(*VERIFY, pause_at=("read", 1)) as first:
        first.wait_until_paused()
        other = write("other.txt", "The tower is granite.")
        assert "Another run is writing" in launch("verify", other, "-o", "verdicts.jsonl", status=2).err
        assert first.finish().status == 0
    assert {row["claim"]: row["verdict"] for row in rows_of("verdicts.jsonl")} == VERDICTS
    assert not list(Path().glob("*.partial*"))


def test_a_disk_that_fills_under_the_index_says_so(cli, write):
    write("more.jsonl", [{"id": f"pier {n}", "text": f"The pier {n} has {n * 7} of the moorings."} for n in range(100)])
    launch("ingest", "more.jsonl")
    shutil.rmtree(WORKSPACE / "indexes")
    refusal = launch("search", "ferry", status=2, largest_file=40_000).err
    assert "Can't write the index" in refusal and "disk space" in refusal
    assert_works(cli)


@pytest.mark.parametrize("command", [("ingest", "claims.txt"), VERIFY])
def test_a_read_only_workspace_says_so_and_is_untouched(cli, command):
    make_read_only(WORKSPACE)
    before = contents(WORKSPACE)
    assert "permissions" in launch(*command, status=2, obey_permissions=True).err
    assert contents(WORKSPACE) == before
    make_writable(WORKSPACE)
    assert_works(cli)


@pytest.mark.parametrize("is_released", [False, True])
def test_a_read_only_workspace_is_audited_exported_searched_and_backed_up_untouched(cli, root, is_released):
    cli(*VERIFY)
    if is_released:  # whose database would have to be migrated
        shutil.rmtree(WORKSPACE)
        shutil.copytree(root / "tests/released/0.1.0/workspace", WORKSPACE)
        name = json.loads((root / "tests/released/0.1.0/answers.json").read_text("utf-8"))["queue"][0]
    else:
        name = rows_of("verdicts.jsonl")[0]["verdict_id"]
    make_read_only(WORKSPACE)
    before = contents(WORKSPACE)
    commands = {
        ("audit", "--all"): "Audit passed",
        ("export", name, "--with-sources"): "claimcourt-bundle",
        ("review", name): "Exhibits",
        ("backup", "-o", "b.zip"): "",
    }
    for command, said in (commands if is_released else commands | {("search", "tower"): "granite"}).items():
        assert said in launch(*command, obey_permissions=True).out
    assert contents(WORKSPACE) == before
    make_writable(WORKSPACE)
    assert "Audit passed" in cli("restore", "b.zip", "--workspace", "again").stdout


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, path.stat().st_size // 2)])
def test_an_index_with_any_file_deleted_or_cut_short_is_rebuilt(cli, damage):
    def index_files():
        return sorted(filter(Path.is_file, WORKSPACE.glob("indexes/*/*/**/*")), key=lambda path: path.name[::-1])

    found = cli("search", "granite tower", "--json").stdout
    assert "The tower is granite." in found
    assert {"dense.faiss", "manifest.json", "meta.json"} <= {path.name for path in index_files()}
    shutil.copytree(WORKSPACE / "indexes", "sound")
    for path in index_files():
        damage(path)
        assert cli("search", "granite tower", "--json").stdout == found, path
        shutil.rmtree(WORKSPACE / "indexes")
        shutil.copytree("sound", WORKSPACE / "indexes")


def test_a_moved_workspace_keeps_its_verdicts_and_takes_more(cli):
    launch(*VERIFY)
    before = [row["verdict_id"] for row in rows_of("verdicts.jsonl")]
    Path("far away").mkdir()
    moved = WORKSPACE.rename("far away/bücher 100%")
    shutil.rmtree("notes")
    assert_works(cli, "--workspace", moved)
    assert [row["verdict_id"] for row in rows_of("verdicts.jsonl")] == before
    with Workspace(moved) as workspace:
        assert workspace.verify("The tower is granite.").verdict == "SUPPORTED"
        assert workspace.audit_all().passed
    assert not WORKSPACE.exists()


@pytest.mark.parametrize(
    "command", [("ingest", "notes"), VERIFY, ("search", "ferry"), ("audit", "--all"), ("checkpoint",)]
)
def test_a_workspace_from_a_later_release_is_refused_untouched(cli, command):
    with closing(sqlite3.connect(WORKSPACE / "claimcourt.sqlite3")) as db:
        db.execute("PRAGMA user_version = 9999")
    before = contents(WORKSPACE)
    assert "needs a newer claimcourt" in cli(*command, status=2).stderr
    assert contents(WORKSPACE) == before
