import shutil
import signal
from pathlib import Path

import pytest
from launcher import Running, launch, rows_of

from claimcourt import Workspace

INGEST = ("ingest", "notes", "--sync")
VERIFY = ("verify", "claims.txt", "-o", "verdicts.jsonl")
SMALL_COMMITS = (("claimcourt.corpora.ingest", "_CHARS_PER_COMMIT", 40),)  # two notes in each
NOTES = {
    "ferry": "The ferry runs on Sundays.",
    "tower": "The tower is granite.",
    "beach": "The beach is not safe.",
    "market": "The market opens at dawn.",
}
VERDICTS = {
    "The ferry runs on Sundays.": "SUPPORTED",
    "The beach is safe.": "REFUTED",
    "The moon is made of cheese.": "NOT_ENOUGH_INFO",
}


@pytest.fixture(autouse=True)
def files(own_folder, models, write):
    for name, text in NOTES.items():
        write(f"notes/{name}.txt", text)
    write("claims.txt", "\n".join(VERDICTS))


def corpus_state():
    with Workspace() as workspace:
        found = [(hit.doc_id, hit.text) for hit in workspace.search("ferry tower beach market lamp")]
        return workspace.corpora(), sorted(found)


def verdict_state():
    rows = rows_of("verdicts.jsonl")
    assert [(row["claim"], row["verdict"]) for row in rows] == list(VERDICTS.items())
    with Workspace() as workspace:
        assert workspace.audit_all().passed
        assert workspace.checkpoint().splitlines()[1] == str(len(VERDICTS))
        assert all(workspace.audit(row["verdict_id"]).passed for row in rows)
    assert not Path("verdicts.jsonl.partial").exists()
    return [(row["id"], row["confidence"], row["evidence"]) for row in rows]


def points_of(steps):
    """The middle occurrence of each kind of step that writes, and the last commit."""
    kinds = sorted(set(steps) - {"SELECT", "BEGIN", "PRAGMA", "os.mkdir", "os.rmdir"})
    return [*((kind, (steps.count(kind) + 1) // 2) for kind in kinds), ("COMMIT", steps.count("COMMIT"))]


def assert_every_kill_is_recovered(command, state, **faults):
    Path(".claimcourt").mkdir(exist_ok=True)
    shutil.copytree(".claimcourt", "before")
    steps = launch(*command, **faults).steps
    undisturbed = state()
    for point in points_of(steps):
        shutil.rmtree(".claimcourt")
        shutil.copytree("before", ".claimcourt")
        Path("verdicts.jsonl").unlink(missing_ok=True)
        launch(*command, status=-signal.SIGKILL, kill_at=point, **faults)
        launch(*command, **faults)
        assert state() == undisturbed, point
    return steps, undisturbed


@pytest.mark.slow
def test_a_first_ingest_that_is_killed_ends_the_same():
    steps, (corpora, found) = assert_every_kill_is_recovered(INGEST, corpus_state, settings=SMALL_COMMITS)
    assert {"CREATE", "INSERT documents", "index words", "index vectors", "os.rename"} <= set(steps)
    assert corpora[0].documents == 4
    assert found == sorted((f"notes/{name}.txt", text) for name, text in NOTES.items())


@pytest.mark.slow
def test_an_update_that_is_killed_ends_the_same(cli, write):
    cli(*INGEST)
    write("notes/tower.txt", "The tower is brick.")
    write("notes/lamp.txt", "The lamp burns oil.")
    Path("notes/market.txt").unlink()
    _, (_, found) = assert_every_kill_is_recovered(INGEST, corpus_state)
    assert [text for _, text in found] == [NOTES["beach"], NOTES["ferry"], "The lamp burns oil.", "The tower is brick."]


@pytest.mark.slow
def test_a_batch_that_is_killed_ends_the_same(cli):
    cli(*INGEST)
    steps, _ = assert_every_kill_is_recovered(VERIFY, verdict_state)
    assert {"read", "INSERT verdict_cache", "os.rename"} <= set(steps)


def test_a_killed_batch_leaves_the_earlier_output_whole(cli, write):
    cli(*INGEST)
    write("verdicts.jsonl", "earlier\n")
    launch(*VERIFY, status=-signal.SIGKILL, kill_at=("INSERT verdict_cache", 3))
    assert Path("verdicts.jsonl").read_text() == "earlier\n"
    assert launch(*VERIFY).steps.count("INSERT verdict_cache") == 1


def test_ctrl_c_in_an_ingest_says_how_to_resume():
    stopped = launch(*INGEST, status=130, interrupt_at=("embed", 2), settings=SMALL_COMMITS)
    assert "run the same command to resume" in stopped.err
    assert launch(*INGEST).out.startswith("2 added, 0 changed, 2 unchanged")


def test_ctrl_c_in_a_batch_says_how_to_resume(cli):
    cli(*INGEST)
    assert "run the same command to resume" in launch(*VERIFY, status=130, interrupt_at=("read", 1)).err
    assert not list(Path().glob("verdicts*"))
    launch(*VERIFY)
    verdict_state()


@pytest.mark.parametrize("step", [("embed", 1), ("embed", 2)])
def test_verifying_works_during_an_ingest(cli, write, step):
    cli(*INGEST)
    for number in range(4):
        write(f"notes/lamp {number}.txt", f"The lamp {number} is made of brass.")
    with Running(*INGEST, pause_at=step, settings=SMALL_COMMITS) as ingest:
        ingest.wait_until_paused()
        launch(*VERIFY)
        assert ingest.finish().out.startswith("4 added, 0 changed, 4 unchanged")
    verdict_state()


def test_a_second_ingest_waits_and_says_for_whom():
    with Running(*INGEST, pause_at=("embed", 1)) as first:
        first.wait_until_paused()
        with Running(*INGEST) as second:
            second.wait_until_it_says(f"Waiting for process {first.pid} on ")
            assert first.finish().out.startswith("4 added, 0 changed, 0 unchanged")
            waited = second.finish()
    assert "which is ingesting into corpus 'default'" in waited.err
    assert waited.out.startswith("0 added, 0 changed, 4 unchanged")
