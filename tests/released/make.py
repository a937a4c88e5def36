"""Record a release: a workspace made on its real models, its bundles, what it answered, and its surface.

cd tests && PYTHONPATH=CHECKOUT_OF_THE_RELEASE python -m released.make released/VERSION
"""

import base64
import hashlib
import json
import os
import shutil
import sys
import tempfile
from contextlib import chdir
from dataclasses import asdict
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from released import surface
from released.driving import finished, served

from claimcourt import Claim, Document, Workspace

FILES = {
    "ferry.md": "# Island ferry\n\nThe island ferry runs on Sundays. A crossing takes forty minutes.\n",
    "tower.txt": "The signal tower is built of granite. Its lamp was lit in 1904.\n",
    "landings.csv": "Port,2023,2024\nAldwick,120,150\nBrayle,80,60\n",
    "notices.jsonl": (
        '{"id": "council", "title": "Council notice", "text": "North Beach is safe for swimming.", "year": 2024}\n'
        '{"id": "survey", "title": "Water survey", "text": "North Beach is not safe for swimming.", "year": 2025}\n'
    ),
}
HEARINGS = {
    "rotating": ("The island ferry runs on Sundays.", {"gate": False}),
    "three-round": ("The signal tower is built of wood.", {"protocol": "three-round", "seats": 3}),
    "panel": ("The lamp of the signal tower was lit in 1904.", {"protocol": "panel", "seats": 3}),
    "free": ("A ferry crossing takes forty minutes.", {"protocol": "free", "seats": 2}),
    "disputed": ("North Beach is safe for swimming.", {}),
    "unknown": ("The mayor keeps bees.", {"debate": False}),
    "table": (Claim("Aldwick had 30 more landings in 2024 than in 2023.", sources="*landings*"), {}),
    "context": (Claim("The library opens at nine.", context="The library opens at nine every weekday."), {}),
    "removed source": ("The fish market closes at noon.", {}),
}
BUNDLES = {
    "plain": ("three-round", {}),
    "with-sources": ("table", {"with_sources": True}),
    "with-marks": ("rotating", {"reveal_marks": True}),
    "with-review": ("disputed", {}),
}


def write_test_keys(folder):
    """Both are public, and say so."""
    name, seed = "test-key-not-a-secret", b"a test key, which is no secret.."
    public = Ed25519PrivateKey.from_private_bytes(seed).public_key().public_bytes_raw()
    key_id = hashlib.sha256(f"{name}\n\x01".encode() + public).hexdigest()[:8]
    folder.mkdir(parents=True)
    (folder / "signing.key").write_text(f"PRIVATE+KEY+{name}+{key_id}+{base64.b64encode(bytes([1]) + seed).decode()}\n")
    (folder / "watermark.secret").write_text("7e57" * 16 + "\n")


def add_documents(workspace):
    Path("documents").mkdir()
    for name, text in FILES.items():
        Path("documents", name).write_text(text)
    workspace.ingest("documents")
    workspace.ingest(Document("market", "The fish market closes at noon.", "Fish market"), date="2024-03-01")
    workspace.ingest(Document("forum", "Somebody saw seals near the pier.", "Forum"), trust="low")


def run_batch(client):
    claims = [{"id": "a", "claim": "The signal tower is built of granite."}, {"id": "b", "claim": "?"}]
    batch = finished(client, client.post("/v1/batches", json={"name": "Monday", "claims": claims}).json()["id"])
    return {"job": batch, "rows": client.get(f"/v1/batches/{batch['id']}/verdicts").json()}


def tune(workspace):
    cases = (("open", "SUPPORTED"), ("closed", "REFUTED"))
    labelled = [
        {"claim": f"Gate {number} is open.", "context": f"Gate {number} is {state}.", "label": label}
        for number, (state, label) in enumerate(cases * 20)
    ]
    Path("labelled.jsonl").write_text("".join(json.dumps(row) + "\n" for row in labelled))
    report = workspace.tune("labelled.jsonl")
    assert (report.kept, report.method) == (True, "recalibration"), report


def record(out):
    write_test_keys(Path("workspace/keys"))
    Path("workspace/config.toml").write_text('effort = "standard"\ndevice = "cpu"\n')
    with Workspace("workspace") as workspace:
        add_documents(workspace)
        ids = {name: workspace.verify(claim, **court).verdict_id for name, (claim, court) in HEARINGS.items()}
        (out / "earlier.checkpoint").write_text(workspace.checkpoint(), "utf-8")
        workspace.remove("market")
        decision = workspace.decide("What is the signal tower built of?", ["wood", "granite"])
        workspace.review(ids["disputed"], reviewer="Test desk", reason="The survey is newer.", overrule="REFUTED")
    batch = served("--workspace workspace serve", run_batch)
    with Workspace("workspace") as workspace:
        tune(workspace)
        ids["tuned"] = workspace.verify("The island ferry does not run on Sundays.", gate=False).verdict_id
        for name, (heard, options) in BUNDLES.items():
            workspace.export(ids[heard], out / f"{name}.json", **options)
        workspace.export(ids["rotating"], out / "transcript.txt", format="transcript", names=False)
        (out / "signer.pub").write_text(workspace.public_key() + "\n")
        return {
            "corpora": [asdict(corpus) for corpus in workspace.corpora()],
            "documents": [asdict(document) for document in workspace.documents()],
            "verdicts": {name: workspace.verdict(verdict_id).to_dict() for name, verdict_id in ids.items()},
            "decision": decision.to_dict(),
            "queue": [listing.verdict_id for listing in workspace.queue()],
            "batch": batch,
            "checkpoint": workspace.checkpoint(),
        }


def main(out):
    for variable in ("CLAIMCOURT_SIGNING_KEY", "CLAIMCOURT_WATERMARK_SECRET"):
        os.environ.pop(variable, None)
    out.mkdir()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        (out / "answers.json").write_text(json.dumps(record(out), indent=1) + "\n")
        shutil.copytree("workspace", out / "workspace", ignore=shutil.ignore_patterns("*.lock", "*.holder"))
        surface.write(out / "surface.json")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
