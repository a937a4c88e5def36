"""A user's program, written for release 0.1.0 with its public names only. Later releases must run it unchanged.

Each part works in the current folder. It expects plain verdicts and shapes, and never a score or a wording.
"""

import asyncio
import csv
import json
from pathlib import Path

from llama_index.core import Document as LlamaDocument
from released.driving import finished, rows, run, served

from claimcourt import (
    Claim,
    ClaimcourtError,
    CourtEvaluator,
    Decision,
    Document,
    Question,
    Seat,
    Verdict,
    Workspace,
    audit_bundle,
)

TRUE, FALSE, UNKNOWN = "The ferry runs on Sundays.", "The tower is not granite.", "The mayor keeps bees."
CONFLICTING = "The beach is safe."
LABELS = {TRUE: "SUPPORTED", FALSE: "REFUTED", UNKNOWN: "NOT_ENOUGH_INFO"}
VERDICTS = {"SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO", "DISPUTED"}
QUESTION, OPTIONS = "What is the tower?", ["wood", "granite"]
FORMATS = ("bundle", "markdown", "graphml", "prov", "claimreview")
PROTOCOLS = ("rotating", "three-round", "panel", "free")
ROW = {"id", "claim", "verdict", "confidence", "probabilities", "reason", "verdict_id", "evidence", "premises", "cost"}
TOWER = "The tower is granite. The tower has a lamp."


def write_inputs():
    def jsonl(items):
        return "".join(json.dumps(item) + "\n" for item in items)

    gates = (("open", "SUPPORTED"), ("not open", "REFUTED")) * 20
    files = {
        "documents/ferry.md": f"# Ferry\n\n{TRUE} The ferry is not free.\n",
        "documents/tower.txt": TOWER,
        "notices.csv": f"Ref,Name,Body\ncouncil,Council,{CONFLICTING}\nsurvey,Survey,The beach is not safe.\n",
        "claims.csv": "Statement,label\n" + "".join(f"{claim},{label}\n" for claim, label in LABELS.items()),
        "one.csv": f"Statement,label\n{TRUE},SUPPORTED\n",
        "queries.jsonl": jsonl([{"id": "q", "query": "granite tower"}]),
        "draft.md": f"{TRUE} {FALSE}\n",
        "answers.jsonl": jsonl([{"question": "When does the ferry run?", "answer": TRUE, "context": TRUE}]),
        "questions.jsonl": jsonl([{"id": "q", "question": QUESTION, "options": OPTIONS}]),
        "gates.jsonl": jsonl(
            {"text": f"Gate {number} is open.", "context": f"Gate {number} is {state}.", "label": label}
            for number, (state, label) in enumerate(gates)
        ),
    }
    Path("documents").mkdir()
    for name, text in files.items():
        Path(name).write_text(text, "utf-8")


def text_of(name):
    return Path(name).read_text("utf-8")


def is_png(name):
    return Path(name).read_bytes().startswith(b"\x89PNG")


def refused(action):
    try:
        action()
    except ClaimcourtError as error:
        return bool(str(error))
    return False


def python_api():
    write_inputs()
    with Workspace("desk", corpus="town", device="cpu") as workspace:
        _keep_documents(workspace)
        verdict = _verify(workspace)
        _check_and_decide(workspace)
        _audit(workspace, verdict.verdict_id)
        _review(workspace)
        _measure(workspace)
    reopened = Workspace(Path("desk"), corpus="town")
    assert reopened.verdict(verdict.verdict_id).reason == verdict.reason
    reopened.close()


def _keep_documents(workspace):
    assert workspace.ingest("documents", sync=True, date="2024-01-01", progress=lambda: None).added == 2
    columns = {"text_column": "Body", "id_column": "Ref", "title_column": "Name"}
    assert workspace.ingest(Path("notices.csv"), encoding="utf-8", trust="normal", **columns).added == 2
    seals = Document("seals", "Seals rest on the pier.", "Seals", "a forum", {"year": 2025}, trust="low")
    report = workspace.ingest([seals, LlamaDocument(id_="gulls", text="Gulls nest on the roof.")])
    assert (report.added, report.changed, report.unchanged, report.failures) == (2, 0, 0, [])
    assert workspace.document("seals").metadata == {"year": 2025}
    assert workspace.set_trust("high", "gull*") == 1
    workspace.remove(["seals", "gulls"])
    assert refused(lambda: workspace.document("seals"))
    assert {one.id for one in workspace.documents()} == {
        "documents/ferry.md",
        "documents/tower.txt",
        "council",
        "survey",
    }
    assert [(one.name, one.documents) for one in workspace.corpora()] == [("town", 4)]
    assert workspace.reindex() is False
    for retriever in ("hybrid", "pro", "contra", "progressive"):
        hits = workspace.search("granite tower", 2, retriever=retriever)
        assert hits and all(workspace.document(hit.doc_id).text[hit.start : hit.end] == hit.text for hit in hits)
    assert "granite" in workspace.retriever("hybrid", k=1).retrieve("granite tower")[0].get_content()


def _verify(workspace):
    verdict = workspace.verify(TRUE, effort="standard", cache=False, as_of="2025-01-01", gate=False)
    assert isinstance(verdict, Verdict) and verdict.verdict == "SUPPORTED" and set(verdict.to_dict()) >= ROW
    assert set(verdict.probabilities) == VERDICTS and 0 < verdict.confidence <= 1
    evidence = verdict.evidence[0]
    quote = evidence.quotes[0]
    assert workspace.document(evidence.doc_id).text[quote.start : quote.end] == quote.text
    assert workspace.verify(Claim(TRUE, sources=["*tower*"]), debate=False).verdict == "NOT_ENOUGH_INFO"
    assert workspace.verify(Claim(UNKNOWN, "bees", context=[UNKNOWN])).verdict == "SUPPORTED"
    seats = ["scout", Seat("scholar"), Seat("mason", reader="scout", brief="Stonework", weight=0.5)]
    for protocol in PROTOCOLS:
        assert workspace.verify(FALSE, protocol=protocol, seats=seats).verdict == "REFUTED"
    court = {"topology": "star", "sparse": True, "quorum": 2, "concurrency": 1, "max_tokens": 1000, "tolerate": 0}
    plain = {"watermark": False, "figures": False, "defences": False}
    assert workspace.verify(TRUE, protocol="panel", seats=3, **court, **plain).verdict == "SUPPORTED"
    assert refused(lambda: workspace.verify(""))
    assert [one.verdict for one in workspace.verify_many([TRUE, Claim("")])] == ["SUPPORTED", "ERROR"]
    many = list(workspace.verify_many("claims.csv", claim_column="Statement", encoding="utf-8"))
    assert {one.claim: one.verdict for one in many} == LABELS
    return verdict


def _check_and_decide(workspace):
    draft = workspace.check("draft.md")
    assert [one.verdict for one in draft.findings] == ["SUPPORTED", "REFUTED"] and draft.fails("refuted")
    answer = workspace.check_answer(FALSE, [TOWER], question=QUESTION)
    assert answer.verdict == "REFUTED" and answer.fails("unsupported") and len(answer.unsupported) == 1
    assert [one.to_dict()["verdict"] for one in workspace.check_answers("answers.jsonl")] == ["SUPPORTED"]
    evaluator = CourtEvaluator(workspace, fail_on="refuted", effort="fast")
    assert evaluator.evaluate(response=TRUE, contexts=[TRUE]).passing
    assert not asyncio.run(evaluator.aevaluate(QUESTION, FALSE, [TOWER])).passing
    decision = workspace.decide(QUESTION, OPTIONS, use_corpus=True)
    assert isinstance(decision, Decision) and (decision.final_choice_index, decision.final_choice_text) == (
        1,
        "granite",
    )
    assert decision.to_dict()["options"] == OPTIONS and len(decision.probabilities) == 2
    for questions in ("questions.jsonl", [Question(QUESTION, "q", context=TOWER, options=OPTIONS)]):
        assert [(one.id, one.final_choice_text) for one in workspace.decide_many(questions)] == [("q", "granite")]


def _audit(workspace, verdict_id):
    Path("desk.pub").write_text(workspace.public_key())
    Path("kept.checkpoint").write_text(workspace.checkpoint(), "utf-8")
    audit = workspace.audit(verdict_id, key="desk.pub", replay=True, since="kept.checkpoint")
    assert audit.passed and audit.intact and {one.name: one.status for one in audit.checks}["replay"] == "passed"
    assert (audit.entries[0]["kind"], audit.entries[0]["claim"]) == ("header", TRUE)
    assert json.loads(json.dumps(audit.entries)) == audit.entries
    assert workspace.audit_all(key="desk.pub", since="kept.checkpoint").passed
    assert "source" in {one.kind for one in workspace.blame(verdict_id).decisive}
    assert all("Sundays" in workspace.render(verdict_id, format) for format in FORMATS)
    workspace.export(verdict_id, "bundle.json", with_sources=True, reveal_marks=True)
    assert audit_bundle("bundle.json", key="desk.pub").passed
    assert audit_bundle("bundle.json", workspace="desk", replay=True).passed
    stranger = audit_bundle("bundle.json")
    assert stranger.intact and not stranger.passed
    workspace.export(verdict_id, "said.txt", format="transcript", names=False)
    attribution = workspace.attribute(text_of("said.txt"), verdict_id, method="auto")
    assert attribution.verdict_id == verdict_id and attribution.spans
    workspace.report(verdict_id, "report.html")
    assert "Sundays" in text_of("report.html")


def _review(workspace):
    disputed = workspace.verify(CONFLICTING)
    assert disputed.verdict == "DISPUTED" and disputed.verdict_id in [one.verdict_id for one in workspace.queue()]
    first = workspace.review(disputed.verdict_id, reviewer="Desk", reason="Newer.", overrule="REFUTED")
    assert workspace.verdict(disputed.verdict_id).human_ruling == first
    second = workspace.review(disputed.verdict_id, reviewer="Desk", reason="Old.", strike="E1", after=first.id)
    assert (second.of, second.struck) == (disputed.verdict_id, ["E1"])
    assert workspace.export_labels("labels.jsonl") == 1
    workspace.ingest(Document("mayor", UNKNOWN))
    changes = [(one.new.claim, one.old.verdict, one.new.verdict) for one in workspace.recheck().changes]
    assert changes == [(UNKNOWN, "NOT_ENOUGH_INFO", "SUPPORTED")]
    workspace.remove("mayor")


def _measure(workspace):
    evaluation = workspace.evaluate("claims.csv", claim_column="Statement")
    assert evaluation.claims == 3 and evaluation.confusion["REFUTED"]["REFUTED"] == 1 and evaluation.to_dict()
    stress = workspace.stress("one.csv", attacks=["restated"], effort="fast", claim_column="Statement")
    assert stress.claims == 1 and stress.attacks and stress.to_dict()
    tuning = workspace.tune("gates.jsonl", claim_column="text")
    assert tuning.labels == 40 and "brier" in tuning.before and "brier" in tuning.after
    assert refused(workspace.undo_tune) != tuning.kept


def commands():
    write_inputs()
    assert "claimcourt" in run("--version") and "verify" in run("--help")
    _keep_documents_by_command()
    verdict_id = _verify_by_command()
    _check_and_decide_by_command()
    _audit_by_command(verdict_id)
    _review_by_command()
    _measure_by_command()


def _keep_documents_by_command():
    run("--workspace .claimcourt --corpus default --device cpu --verbose ingest documents --sync --date 2024-01-01")
    run("ingest notices.csv --text-column Body --id-column Ref --title-column Name --trust high --encoding utf-8")
    run("corpus trust normal council survey")
    run("corpus reindex")
    assert [(one["name"], one["documents"]) for one in rows("corpus list")] == [("default", 4)]
    assert {one["trust"] for one in rows("corpus show")} == {"normal"}
    assert run("corpus show council").strip() == CONFLICTING
    assert "granite" in run("search 'granite tower' -k 1 --retriever pro")
    [found] = rows("search --queries queries.jsonl --encoding utf-8")
    assert (found["id"], found["hits"][0]["doc_id"]) == ("q", "documents/tower.txt")


def _verify_by_command():
    [row] = rows(f"verify --claim '{TRUE}' --no-gate --no-cache --effort standard --as-of 2025-01-01")
    assert row["verdict"] == "SUPPORTED" and set(row) >= ROW
    assert "REFUTED" in run(f"verify --claim '{FALSE}' --no-debate --fail-on refuted", status=4)
    for court in (
        "--protocol panel --seats scout,scholar,sceptic --topology chain --sparse --gate --max-tokens 1000",
        "--protocol free --seats 2 --no-sparse --no-defences --no-watermark --no-figures --concurrency 1",
        "--protocol three-round --tolerate 1 --defences --watermark --figures",
    ):
        assert rows(f"verify --claim '{TRUE}' {court}")[0]["verdict"] == "SUPPORTED"
    assert rows("verify -", stdin=f"{TRUE}\n")[0]["verdict"] == "SUPPORTED"
    for name in ("verdicts.xlsx", "verdicts.jsonl", "verdicts.csv"):
        run(f"verify claims.csv --claim-column Statement --encoding utf-8 --out {name}")
    written = csv.DictReader(Path("verdicts.csv").read_text("utf-8-sig").splitlines())
    assert {one["claim"]: one["verdict"] for one in written} == LABELS
    assert [json.loads(line)["label"] for line in text_of("verdicts.jsonl").splitlines()] == list(LABELS.values())
    run("verify missing.csv", status=2)
    return row["verdict_id"]


def _check_and_decide_by_command():
    assert [one["verdict"] for one in rows("check draft.md --fail-on refuted", status=4)] == ["SUPPORTED", "REFUTED"]
    run("check draft.md -o draft.html --effort fast --as-of 2025-01-01")
    assert "Sundays" in text_of("draft.html")
    assert rows("check answers.jsonl --fail-on unsupported --no-debate")[0]["verdict"] == "SUPPORTED"
    assert rows(f"decide '{QUESTION}' --option wood --option granite")[0]["final_choice_text"] == "granite"
    run("decide questions.jsonl --protocol three-round --seats 3 -o decisions.jsonl")
    assert json.loads(text_of("decisions.jsonl"))["final_choice_index"] == 1
    run("decide questions.jsonl --no-corpus", status=2)  # it takes a language model


def _audit_by_command(verdict_id):
    Path("desk.pub").write_text(run("key"))
    Path("kept.checkpoint").write_text(run("checkpoint"), "utf-8")
    assert rows(f"audit {verdict_id} --replay")[0]["passed"]
    assert rows("audit --all --since kept.checkpoint --key desk.pub")[0]["passed"]
    assert rows(f"blame {verdict_id}")[0]["verdict"] == "SUPPORTED"
    run(f"export {verdict_id} --with-sources --reveal-marks -o bundle.json")
    run("audit bundle.json --key desk.pub --workspace elsewhere")
    run("audit bundle.json --workspace elsewhere", status=3)
    Path("forged.json").write_text(text_of("bundle.json").replace("Sundays", "Mondays"), "utf-8")
    run("audit forged.json", status=1)
    assert all("Sundays" in run(f"export {verdict_id} --format {format}") for format in FORMATS)
    run(f"export {verdict_id} --format transcript --no-names -o said.txt")
    assert rows("attribute said.txt")[0]["verdict_id"] == verdict_id
    assert rows("attribute - --verdict bundle.json --method index", stdin=text_of("said.txt"))[0]["spans"]
    run("report verdicts.csv -o batch.html")
    run(f"report {verdict_id}")
    assert "granite" in text_of("batch.html") and "Sundays" in text_of("report.html")


def _review_by_command():
    disputed = rows(f"verify --claim '{CONFLICTING}'")[0]["verdict_id"]
    assert disputed in [one["verdict_id"] for one in rows("review")]
    run("review --walk --name Desk", stdin="q\n")
    after = ""
    for action in ("--confirm", "--strike E1", "--overrule REFUTED"):
        [ruling] = rows(f"review {disputed} {action} --name Desk --reason Checked. {after}")
        after = f"--after {ruling['id']}"
    assert rows(f"review {disputed}")[0]["human_ruling"]["verdict"] == "REFUTED"
    run("review --export labels.jsonl")
    assert json.loads(text_of("labels.jsonl"))["label"] == "REFUTED"
    run("corpus remove survey")
    assert [(one["claim"], one["new"]["verdict"]) for one in rows("recheck")] == [(CONFLICTING, "SUPPORTED")]


def _measure_by_command():
    assert rows("eval claims.csv --claim-column Statement --plots plots")[0]["claims"] == 3
    assert [is_png(plot) for plot in Path("plots").iterdir()] == [True, True]
    assert rows("stress one.csv --claim-column Statement --attack silent --plot stress.png")[0]["claims"] == 1
    assert is_png("stress.png")
    [tuning] = rows("tune gates.jsonl --claim-column text")
    run("tune --undo", status=0 if tuning["kept"] else 2)


def fetching():
    assert run("models fetch --profile english")


def routes():
    served("serve --token a-token-for-tests-only --allow-host desk.example.org", _visit)


def _visit(client):
    def ask(method, path, status=200, **request):
        response = client.request(method, path, **request)
        assert response.status_code == status, (path, response.text)
        return response.json() if response.headers["content-type"] == "application/json" else response.content

    assert client.get("/v1/queue").status_code == 401
    client.headers["Authorization"] = "Bearer a-token-for-tests-only"
    assert "/v1/verify" in ask("GET", "/v1/openapi.json")["paths"]
    texts = {"ferry.txt": TRUE, "tower.txt": TOWER, "council.txt": CONFLICTING, "survey.txt": "The beach is not safe."}
    files = [("files", (name, text.encode())) for name, text in texts.items()]
    assert ask("POST", "/v1/documents", files=files, data={"trust": "normal"})["added"] == 4
    [hit] = ask("POST", "/v1/search", json={"query": "granite tower", "k": 1, "retriever": "pro"})
    assert hit["doc_id"] == "uploads/tower.txt"

    asked = {"claim": TRUE, "id": "a", "sources": ["uploads/*"], "effort": "fast", "debate": False, "as_of": "2025"}
    row = ask("POST", "/v1/verify", json=asked)
    assert (row["id"], row["verdict"]) == ("a", "SUPPORTED") and set(row) >= ROW
    assert ask("POST", "/v1/verify", 422, json={"claim": ""})["error"]
    findings = ask("POST", "/v1/check", json={"text": f"{TRUE} {FALSE}"})["findings"]
    assert [one["verdict"] for one in findings] == ["SUPPORTED", "REFUTED"]
    assert (
        ask("POST", "/v1/check", json={"text": FALSE, "context": TOWER, "question": QUESTION})["verdict"] == "REFUTED"
    )

    batch = ask("POST", "/v1/batches", 202, json={"name": "Monday", "claims": [{"claim": one} for one in LABELS]})["id"]
    assert finished(client, batch) == ask("GET", f"/v1/batches/{batch}")
    assert [(one["id"], one["status"], one["done"]) for one in ask("GET", "/v1/batches")] == [(batch, "done", 3)]
    assert [one["verdict"] for one in ask("GET", f"/v1/batches/{batch}/verdicts?offset=1&limit=1")] == ["REFUTED"]
    for format, expected in (("csv", b"REFUTED"), ("jsonl", b"REFUTED"), ("html", b"granite"), ("xlsx", b"PK")):
        assert expected in ask("GET", f"/v1/batches/{batch}/download?format={format}")

    disputed = ask("POST", "/v1/verify", json={"claim": CONFLICTING})["verdict_id"]
    assert disputed in [one["verdict_id"] for one in ask("GET", "/v1/queue?offset=0&limit=10")]
    body = {"reviewer": "Desk", "reason": "Newer.", "overrule": "REFUTED"}
    ruling = ask("POST", f"/v1/verdicts/{disputed}/rulings", 201, json=body)
    assert ask("POST", f"/v1/verdicts/{disputed}/rulings", 409, json=body)["error"]
    assert ask("GET", f"/v1/verdicts/{disputed}/rulings") == [ruling]
    assert ask("GET", f"/v1/verdicts/{disputed}")["human_ruling"] == ruling
    assert b"beach" in ask("GET", f"/v1/verdicts/{disputed}/report")
    Path("served.json").write_text(json.dumps(ask("GET", f"/v1/verdicts/{disputed}/bundle?with_sources=true")))
    assert audit_bundle("served.json").passed
    assert ask("GET", "/v1/verdicts/0123456789ab", 404)["error"]
