"""`0.1.0/` holds a workspace and bundles that the first release made on its real models. See `make.py`."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from released.driving import rows, served

from claimcourt import Document, Workspace, audit_bundle

RELEASE = Path(__file__).with_name("0.1.0")
KEY = RELEASE / "signer.pub"
ANSWERS = json.loads((RELEASE / "answers.json").read_text("utf-8"))
VERDICTS = ANSWERS["verdicts"]
SEALED = {name: row["verdict_id"] for name, row in (VERDICTS | {"decision": ANSWERS["decision"]}).items()}
TUNING = json.loads((RELEASE / "workspace/tunings/1/calibration.json").read_text("utf-8"))["ruling"]


@pytest.fixture
def old(monkeypatch):
    monkeypatch.delenv("CLAIMCOURT_WATERMARK_SECRET")
    shutil.copytree(RELEASE / "workspace", ".claimcourt")
    with Workspace() as workspace:
        yield workspace


def as_released(now, then):
    """`now` as JSON, without any field that has been added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: as_released(now[name], then[name]) for name in then if name in now}
    if isinstance(now, list | tuple) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_released, now, then))
    return now


def statuses(audit):
    return {check.name: check.status for check in audit.checks}


def is_tuned(workspace, verdict_id):
    """Whether the tuning's weights are among those that the verdict was ruled by."""
    header = json.loads(workspace.render(verdict_id, "bundle"))["entries"][0]
    tuned = (json.dumps(table["premise"], sort_keys=True) for table in TUNING["parameters"].values())
    return all(weights in json.dumps(header, sort_keys=True) for weights in tuned)


def test_it_opens_whole(old):
    now = {
        "corpora": [asdict(corpus) for corpus in old.corpora()],
        "documents": [asdict(document) for document in old.documents()],
        "verdicts": {name: old.verdict(SEALED[name]).to_dict() for name in VERDICTS},
        "queue": [listing.verdict_id for listing in old.queue()],
        "checkpoint": old.checkpoint(),
    }
    then = {name: ANSWERS[name] for name in now}
    assert as_released(now, then) == then
    assert old.public_key() == KEY.read_text().strip()
    assert old.export_labels("labels.jsonl") == 1


def test_its_batch_job_is_still_served(old, models):
    def visit(client):
        [job] = client.get("/v1/batches").json()
        return {"job": job, "rows": client.get(f"/v1/batches/{job['id']}/verdicts").json()}

    assert as_released(served("serve", visit), ANSWERS["batch"]) == ANSWERS["batch"]


def test_its_verdicts_audit(old):
    for name, verdict_id in SEALED.items():
        audit = old.audit(verdict_id, key=KEY, since=RELEASE / "earlier.checkpoint")
        assert audit.passed, (name, audit.checks)
        assert statuses(audit)["ruling"] == "passed"
    assert old.audit_all(key=KEY, since=RELEASE / "earlier.checkpoint").passed


def test_its_verdicts_can_still_be_explained(old):
    for name, row in VERDICTS.items():
        assert old.blame(SEALED[name]).verdict == row["verdict"]
        old.report(SEALED[name], "report.html")
        assert row["claim"] in Path("report.html").read_text("utf-8")
        for format in ("markdown", "graphml", "prov", "claimreview"):
            assert row["claim"] in old.render(SEALED[name], format)


def test_its_marks_are_still_found(old):
    transcript = (RELEASE / "transcript.txt").read_text("utf-8")
    assert old.attribute(transcript).verdict_id == SEALED["rotating"]
    with Workspace("elsewhere") as stranger:
        assert stranger.attribute(transcript, RELEASE / "with-marks.json", method="sentences").spans


@pytest.mark.parametrize(
    ("name", "shown"),
    [("plain", "ruling"), ("with-sources", "quotations"), ("with-marks", "marks"), ("with-review", "reviews")],
)
def test_its_bundles_audit_with_no_workspace(name, shown):
    audit = audit_bundle(RELEASE / f"{name}.json", key=KEY)
    assert audit.passed
    assert statuses(audit)[shown] == "passed"


def test_its_log_grows_under_its_tuning(old, models):
    assert is_tuned(old, SEALED["tuned"]) and not is_tuned(old, SEALED["rotating"])
    Path("last.checkpoint").write_text(ANSWERS["checkpoint"], "utf-8")
    with Workspace(corpus="words") as workspace:  # the doubles' vectors can't be compared with the stored ones
        workspace.ingest(Document("pier", "The pier is open."))
        tuned = workspace.verify("The pier is open.")
        workspace.undo_tune()
        untuned = workspace.verify("The pier is open.")
    assert (tuned.verdict, untuned.verdict) == ("SUPPORTED", "SUPPORTED")
    assert is_tuned(old, tuned.verdict_id) and not is_tuned(old, untuned.verdict_id)
    earlier = VERDICTS["disputed"]["human_ruling"]["id"]
    old.review(SEALED["disputed"], reviewer="Test desk", reason="It is out of date.", strike="E1", after=earlier)
    assert old.audit_all(key=KEY, since="last.checkpoint").passed


@pytest.mark.models
def test_its_readings_recur(old):
    for name, verdict_id in SEALED.items():
        [audit] = rows(f"audit {verdict_id} --replay")
        [replay] = [check for check in audit["checks"] if check["name"] == "replay"]
        assert replay["status"] == "passed", (name, replay)


@pytest.mark.models
def test_its_corpus_takes_new_documents_and_claims(old):
    assert old.reindex() is False
    assert old.ingest(Document("pier", "The pier was closed in March.")).added == 1
    claims = {"The pier was closed in March.": "SUPPORTED", "The signal tower is built of brick.": "REFUTED"}
    heard = list(old.verify_many(list(claims)))
    assert {one.claim: one.verdict for one in heard} == claims
    assert all(is_tuned(old, one.verdict_id) and old.audit(one.verdict_id).passed for one in heard)
