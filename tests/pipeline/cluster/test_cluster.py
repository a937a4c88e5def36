import json
import logging
import socket
from pathlib import Path

import pytest
from distributed import LocalCluster

from claimcourt import Claim, ClaimcourtError, Document, Workspace
from claimcourt.pipeline.cluster.connection import Cluster

CLAIMS = ["The tower is granite.", "The ferry is free.", "The beach is safe.", "Walruses fly.", "..."]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A scheduler and two worker processes, which are told no path to any workspace."""
    folder = tmp_path_factory.mktemp("cluster")
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
        local_directory=str(folder),
        preload=[str(Path(__file__).with_name("word_models_preload.py"))],
        env={"KILLED": str(folder / "killed")},
        silence_logs=logging.CRITICAL,
    ) as running:
        yield running.scheduler_address, folder


def outcomes(verdicts):
    return [(one.id, one.verdict, one.probabilities, one.evidence, one.error) for one in verdicts]


def test_workers_give_the_verdicts_of_one_process_and_keep_nothing(town, cluster):
    claims = [*CLAIMS, Claim("The gate is open.", context="The gate is not open."), Claim(CLAIMS[2], sources="council")]
    assert outcomes(town.verify_many(claims, scheduler=cluster[0])) == outcomes(town.verify_many(claims, cache=False))
    assert town.audit_all().passed
    assert not list(cluster[1].rglob("pack-*")) + list(Path(".claimcourt").glob("pack-*"))


def test_a_worker_killed_mid_batch_loses_and_doubles_no_row(town, cluster, cli, write):
    claims = [f"The tower has {thing} {number}." for number, thing in enumerate(["lamp"] * 9 + ["axe"] + ["lamp"] * 9)]
    printed = cli("verify", write("c.txt", "\n".join(claims)), "--scheduler", cluster[0], "--json").stdout
    assert (cluster[1] / "killed").exists()
    assert [json.loads(line)["claim"] for line in printed.splitlines()] == claims
    assert ((audit := town.audit_all()).passed, audit.verdicts) == (True, len(claims))


def test_workers_read_the_pinned_corpus_and_are_sent_no_secret(town, cluster):
    town.remove("survey")
    verdicts = town.verify_many(CLAIMS[:2] * 100 + CLAIMS[2:3], scheduler=cluster[0])
    next(verdicts)
    sent = b"".join(
        path.read_bytes() for pack in cluster[1].rglob("pack-*") for path in pack.rglob("*") if path.is_file()
    )
    assert b"granite" in sent
    assert not any(secret in sent for secret in (b"Bacteria", b"PRIVATE+KEY", b"5e" * 32))
    with Workspace() as other:
        other.remove("council")
    assert list(verdicts)[-1].verdict == "SUPPORTED"


def test_ingest_embeds_on_the_workers(empty, models, cluster):
    empty.ingest([Document(f"d{n}", f"Berth w{n} is free.") for n in range(40)], scheduler=cluster[0])
    assert models.embedder.seen == []
    assert empty.search("berth w33")[0].doc_id == "d33"


def test_a_record_that_a_worker_has_bent_is_not_signed(town, cluster, monkeypatch):
    call = Cluster.call

    def bent(*arguments):
        result = call(*arguments)
        return result if isinstance(result, str) else [*result[:-1], result[-1] | {"verdict": "REFUTED"}]

    monkeypatch.setattr(Cluster, "call", bent)
    with pytest.raises(ClaimcourtError, match="was not signed"):
        list(town.verify_many(CLAIMS[:1], scheduler=cluster[0]))
    assert town.audit_all().verdicts == 0


def test_a_scheduler_that_is_not_there_is_named(town, cli, write, monkeypatch):
    monkeypatch.setattr("claimcourt.pipeline.cluster.connection._CONNECT_SECONDS", 0.2)
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{taken.getsockname()[1]}"
        assert (
            "Can't reach a Dask scheduler"
            in cli("verify", write("c.txt", CLAIMS[0]), "--scheduler", address, status=2).stderr
        )
    assert "not both" in cli("verify", "c.txt", "--scheduler", address, "--workers", 2, status=2).stderr


@pytest.mark.models
def test_local_workers_run_the_real_models(harbour):
    claims = ["The Saltmere ferry still runs on diesel."]
    [here], [there] = (harbour.verify_many(claims, effort="fast", cache=False, workers=count) for count in (None, 1))
    assert (there.verdict, there.confidence) == (here.verdict, pytest.approx(here.confidence, abs=0.05))
    assert harbour.audit(there.verdict_id).passed
