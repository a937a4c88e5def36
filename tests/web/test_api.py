import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from visiting import finished, until

from claimcourt import audit_bundle
from claimcourt.web import model_thread

BEACH, TOWER, TOKEN = "The beach is safe.", "The tower is granite.", "a-long-enough-secret"


def test_the_api_gives_what_the_python_api_does(client, town, write):
    assert client.post("/v1/search", json={"query": "granite", "k": 1}).json()[0]["doc_id"] == "tower"
    row = client.post("/v1/verify", json={"claim": BEACH, "id": "7"}).json()
    assert row == town.verify(BEACH).to_dict() | {"id": "7"}
    home = f"/v1/verdicts/{row['verdict_id']}"
    assert [one["verdict_id"] for one in client.get("/v1/queue").json()] == [row["verdict_id"]]
    ruling = {"reviewer": "Night desk", "reason": "Newer.", "overrule": "REFUTED"}
    made, collided = (client.post(f"{home}/rulings", json=ruling) for _ in range(2))
    assert (made.status_code, collided.status_code) == (201, 409)
    assert client.get(f"{home}/rulings").json() == [made.json()] == [client.get(home).json()["human_ruling"]]
    assert audit_bundle(write("b.json", client.get(f"{home}/bundle").text)).passed
    assert client.post("/v1/check", json={"text": TOWER}).json()["findings"][0]["verdict"] == "SUPPORTED"
    assert (
        client.post("/v1/check", json={"text": TOWER, "context": "The tower is not granite."}).json()["verdict"]
        == "REFUTED"
    )


def test_requests_that_wait_share_a_batch_and_a_full_queue_says_when_to_retry(client, town, gate, monkeypatch):
    monkeypatch.setattr(model_thread, "MOST_WAITING", 3)
    with ThreadPoolExecutor(5) as pool:
        asked = [pool.submit(client.post, "/v1/verify", json={"claim": TOWER})]
        until(lambda: gate.batches)
        asked += [pool.submit(client.post, "/v1/verify", json={"claim": f"The tower has lamp {n}."}) for n in "abcd"]
        [refused] = until(lambda: [one.result() for one in asked if one.done()])
        assert (refused.status_code, refused.headers["Retry-After"], client.get("/").status_code) == (429, "10", 200)
        gate.set()
    assert sorted(one.result().status_code for one in asked) == [200] * 4 + [429]
    assert (max(map(len, gate.batches)), town.audit_all().verdicts) == (3, 4)


def test_a_batch_survives_a_restart(town, serving, gate, monkeypatch):
    claims = [{"claim": f"The tower has lamp w{number}."} for number in range(30)]
    stop = model_thread.ModelThread.stop
    monkeypatch.setattr(
        model_thread.ModelThread, "stop", lambda self: (setattr(self, "_stopping", True), gate.set(), stop(self))
    )
    with serving() as client:
        batch = client.post("/v1/batches", json={"claims": [*claims, {"claim": "?"}]}).json()
        until(lambda: gate.batches)
    assert 0 < town.audit_all().verdicts < 30
    with serving() as client:
        rows = finished(client, batch)
    assert [row["claim"] for row in rows] == [*(one["claim"] for one in claims), "?"]
    assert (rows[-1]["verdict"], town.audit_all().verdicts) == ("ERROR", 30)


def test_a_batch_without_a_corpus_says_so_and_can_be_tried_again(empty, serving):
    with serving() as client:
        batch = client.post("/v1/batches", json={"claims": [{"claim": TOWER}]}).json()
        assert "no corpus" in json.dumps([finished(client, batch), client.get(f"/v1/batches/{batch['id']}").json()])
        client.post("/v1/documents", files={"files": ("tower.txt", TOWER)})
        client.post(f"/batches/{batch['id']}/resume")
        assert finished(client, batch)[0]["verdict"] == "SUPPORTED"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "rebound.example"}, 400),
        ({"Host": "x@127.0.0.1"}, 400),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:1"}, 200),
    ],
)
def test_host_and_origin_are_checked(client, headers, status):
    answer = client.post("/v1/search", json={"query": "tower"}, headers=headers)
    assert (answer.status_code, answer.headers["Content-Security-Policy"][:18]) == (status, "default-src 'none'")


def test_a_token_is_required_of_every_request_and_of_any_other_address(town, serving, cli):
    with serving(token=TOKEN, names=["desk.example"]) as client:
        assert [client.get(path).status_code for path in ("/", "/v1/queue", "/assets/desk.js")] == [401] * 3
        assert client.get("/", auth=("", f"{TOKEN}x")).status_code == 401
        assert client.get("/", auth=("anyone", TOKEN)).status_code == 200
        assert client.get("/", headers={"Authorization": f"Bearer {TOKEN}", "Host": "desk.example"}).status_code == 200
    assert "needs a token" in cli("serve", "--host", "127.0.0.2", status=2).stderr


def test_a_body_past_the_limit_is_refused_whether_or_not_it_states_its_length(client, monkeypatch):
    monkeypatch.setattr("claimcourt.web.guard.BODY_BYTES", 1000)
    body, kind = json.dumps({"claim": "x" * 2000}).encode(), {"Content-Type": "application/json"}
    assert [client.post("/v1/verify", content=one, headers=kind).status_code for one in (body, iter([body]))] == [
        413
    ] * 2


def test_no_route_reads_or_writes_a_path_that_the_caller_names(client, town, write):
    write("secret.jsonl", [{"claim": "The code is 1234.", "verdict_id": ""}])
    for route in (
        "verdicts/secret.jsonl/report",
        "batches/secret.jsonl/download?format=html",
        "verdicts/secret.jsonl/bundle",
    ):
        assert client.get(f"/v1/{route}").status_code == 404
    files = [("files", ("../../escaped.txt", "The gate is open.")), ("files", ("broken.pdf", "not one"))]
    report = client.post("/v1/documents", files=files, data={"trust": "low"}).json()
    assert (town.document("uploads/escaped.txt").trust, report["failures"][0][:10]) == ("low", "broken.pdf")
    assert town.ingest(Path(), sync=True).removed == []


@pytest.mark.slow
def test_no_request_that_schemathesis_makes_from_the_spec_gets_a_500(client, town):
    town.verify(BEACH)
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{client.base_url}/v1/openapi.json"]
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    settings = ["--checks", checks, "--max-examples", "8", "--seed", "7", "--phases", "fuzzing"]
    ran = subprocess.run([*command, *settings], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout[-6000:]


def test_an_upload_replaces_every_row_of_an_earlier_one_of_its_name(client):
    rows = [json.dumps({"id": name, "text": f"Berth {name} is free."}) for name in "ab"]
    client.post("/v1/documents", files={"files": ("rows.jsonl", "\n".join(rows))})
    assert client.post("/v1/documents", files={"files": ("rows.jsonl", "{")}).json()["removed"] == []
    assert client.post("/v1/documents", files={"files": ("rows.jsonl", rows[0])}).json()["removed"] == ["b"]
