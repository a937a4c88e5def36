import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from claimcourt import Document
from claimcourt.provenance.percentages import percent


def jsonl(text):
    return [json.loads(line) for line in text.splitlines()]


def test_verify_writes_the_contract_s_fields(town, cli, write):
    result = cli("verify", write("c.jsonl", [{"id": 17, "claim": "The ferry is free."}]), "-o", "out.jsonl")
    [row] = jsonl(Path("out.jsonl").read_text())
    fields = "id claim verdict confidence probabilities reason verdict_id evidence premises rounds flags cost why"
    assert list(row) == fields.split()
    assert list(row["evidence"][0]) == [
        "doc_id",
        "title",
        "source",
        "page",
        "stance",
        "score",
        "quotes",
        "place",
        "trust",
        "flags",
    ]
    assert (row["id"], row["verdict"], result.stdout) == ("17", "REFUTED", "")
    assert "1 REFUTED" in result.stderr


def test_a_broken_line_is_an_error_row_and_status_1(town, cli, write):
    write("c.jsonl", '{oops\n{"claim": "The tower is granite."}\n')
    result = cli("verify", "c.jsonl", "--json", status=1)
    assert [row["verdict"] for row in jsonl(result.stdout)] == ["ERROR", "SUPPORTED"]
    assert "line 1 is not valid JSON" in result.stderr


def test_a_formula_stays_text_in_a_spreadsheet(town, cli, write):
    cli("verify", write("c.txt", "=SUM(A1) is granite.\n"), "-o", "out.csv")
    with Path("out.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["claim"] == "'=SUM(A1) is granite."


def test_markup_and_control_codes_stay_text_on_a_terminal(town, cli):
    town.ingest(Document("odd", "The gate is open [/bold] \x1b[2J today.", "[red]Gate"))
    shown = cli("verify", "--claim", "The gate is open.").stdout
    assert "[red]Gate" in shown
    assert "[/bold] \\x1b[2J" in shown


def test_one_claim_reads_like_an_answer(town, cli):
    shown = cli("verify", "--claim", "The ferry is free.").stdout
    assert shown.startswith("REFUTED (")
    assert "“The ferry is not free.”" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("verify", "--claim", "Tides rise."), "claimcourt ingest"),
        (("search", "tides"), "claimcourt ingest"),
        (("verify", "--claim", " "), "The claim is empty"),
        (("audit", "9f2c41d07a6b"), "There is no workspace"),
        (("audit", "missing.json"), "Check the path"),
        (("verify",), "Give either"),
    ],
)
def test_before_any_ingest_errors_give_the_next_step_and_create_nothing(models, cli, arguments, message):
    assert message in cli(*arguments, status=2).stderr
    assert not list(Path().iterdir())


def test_an_unknown_id_or_corpus(town, cli):
    assert "has no verdict 'abcdef'" in cli("audit", "abcdef", status=2).stderr
    assert "--corpus: default" in cli("search", "x", "--corpus", "nope", status=2).stderr


def test_a_model_that_cannot_be_fetched(cli, write, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", offline)
    assert "Can't fetch the model sentence-transformers/" in cli("models", "fetch", status=2).stderr


def test_a_failed_run_leaves_the_old_output_whole(models, cli, write):
    write("out.csv", "precious")
    cli("verify", write("c.txt", "Tides rise."), "-o", "out.csv", status=2)
    assert Path("out.csv").read_text() == "precious"


def test_corpus_commands(models, cli, write):
    assert "1 added" in cli("ingest", write("a.txt", "Tides rise."), write("b.txt", ""), status=1).stdout
    assert jsonl(cli("corpus", "list", "--json").stdout)[0]["documents"] == 1
    assert cli("corpus", "show", "a.txt").stdout == "Tides rise.\n"
    cli("corpus", "remove", "a.txt")
    assert "is empty" in cli("search", "tides", status=2).stderr


def test_search_prints_a_line_a_query(town, cli, write):
    write("q.jsonl", [{"id": "a", "claim": "granite"}, {"id": "b", "query": "Sundays"}])
    rows = jsonl(cli("search", "--queries", "q.jsonl", "--json", "-k", "1").stdout)
    assert [(row["id"], [hit["doc_id"] for hit in row["hits"]]) for row in rows] == [("a", ["tower"]), ("b", ["ferry"])]


def test_a_stranger_audits_a_bundle(town, cli, write, monkeypatch):
    cli("export", town.verify("The ferry is free.").verdict_id, "--format", "bundle", "-o", "v.json")
    write("away/signer.pub", cli("key").stdout)
    monkeypatch.chdir("away")
    shown = cli("audit", "../v.json", "--key", "signer.pub").stdout
    assert all(link in shown for link in ("Premise P1", "Quotation", "Source ferry", "not checked against sources"))
    assert "not trusted" in cli("audit", "../v.json", status=3).stdout
    assert [path.name for path in Path().iterdir()] == ["signer.pub"]
    write("forged.json", Path("../v.json").read_text().replace("is not free", "is free"))
    assert "FAILED" in cli("audit", "forged.json", "--key", "signer.pub", status=1).stdout


@pytest.mark.parametrize("arguments", [["--help"], ["audit", "v1-sample.json", "--key", "v1-sample.pub"]])
def test_help_and_audit_load_no_heavy_library(root, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "claimcourt", *arguments]
    imports = subprocess.run(
        command, cwd=root / "provenance/rulings", capture_output=True, text=True, check=True
    ).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "click" in loaded
    assert not loaded & {"torch", "faiss", "transformers", "llama_index"}


def test_a_claim_typed_in_the_file_s_place_is_pointed_to_its_option(cli):
    assert "put --claim before it" in cli("verify", "The sky is blue.", status=2).output
    assert "put --claim before it" in cli("verify", "The sky is blue. " * 30, status=2).output
    assert "--claim" not in cli("verify", "missing.csv", status=2).output


@pytest.mark.parametrize(("confidence", "shown"), [(0.804, "80%"), (0.997, "99%"), (1.0, "99%")])
def test_no_verdict_is_shown_as_certain(confidence, shown):
    assert percent(confidence) == shown
