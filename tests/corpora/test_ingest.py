from pathlib import Path

import pytest

from claimcourt import ClaimcourtError, Document, Workspace
from claimcourt.plugins import ExtractedText


def test_a_folder_of_text_markdown_and_jsonl(empty, write):
    write("docs/Tide_table.TXT", "High water is at noon.")
    write("docs/deep/fares.md", "\ufeff# Fares\r\n\r\nDogs go free.")
    write("docs/rows.jsonl", [{"ID": 7, "Title": "Row", "Text": "A row.", "year": 2020}])
    write("docs/.hidden.txt", "Secret.")
    assert empty.ingest("docs").added == 3
    assert [(d.id, d.title) for d in empty.documents()] == [
        ("7", "Row"),
        ("docs/Tide_table.TXT", "Tide table"),
        ("docs/deep/fares.md", "Fares"),
    ]
    assert empty.document("7").metadata == {"year": 2020}


def test_unchanged_content_is_not_embedded_again(empty, models, write):
    write("a.txt", "High water is at noon.")
    empty.ingest("a.txt")
    version = empty.corpora()[0].version
    models.embedder.seen.clear()
    assert empty.ingest("a.txt").unchanged == 1
    assert (models.embedder.seen, empty.corpora()[0].version) == ([], version)


def test_a_changed_document_replaces_the_old_one_and_old_verdicts_still_audit(town):
    verdict = town.verify("The tower is granite.")
    assert town.ingest(Document("tower", "The tower is brick.", "Tower")).changed == 1
    assert [hit.text for hit in town.search("tower granite") if hit.doc_id == "tower"] == ["The tower is brick."]
    audit = town.audit(verdict.verdict_id)
    assert audit.passed
    assert {check.name for check in audit.checks if check.status != "passed"} == {"sources"}


def test_a_file_is_read_again_when_its_parser_has_changed_and_old_verdicts_still_audit(empty, write, monkeypatch):
    write("a.html", "<p>The ferry is <s>not</s> free.</p>")
    with monkeypatch.context() as earlier:
        earlier.setattr("claimcourt.corpora.loading.parsers_version", lambda: "2")
        earlier.setattr("claimcourt.corpora.formats.html.read", lambda *_: ExtractedText("The ferry is not free."))
        empty.ingest("a.html")
    before = empty.verify("The ferry is free.")
    assert (empty.ingest("a.html").changed, empty.ingest("a.html").unchanged) == (1, 1)
    assert (before.verdict, empty.verify("The ferry is free.").verdict) == ("REFUTED", "SUPPORTED")
    assert empty.audit(before.verdict_id).passed


def test_bad_files_and_rows_are_named_and_the_rest_go_in(empty, write):
    write("docs/rows.jsonl", '{"id": 1, "text": "Fine."}\n{broken\n{"id": 2}\n{"id": 1, "text": "Other."}\n')
    write("docs/blank.txt", " \n")
    write("docs/picture.psd", "x")
    Path("docs/cyrillic.txt").write_bytes("Паром ходит.".encode("cp1251"))
    report = empty.ingest("docs")
    assert report.added == 1
    causes = (
        "is empty",
        "not readable text",
        "not a supported kind",
        "line 2 is not valid JSON",
        '"text"',
        "used twice",
    )
    assert all(cause in failure for cause, failure in zip(causes, report.failures, strict=True))


def test_lone_surrogates_and_nul_keep_their_places(empty):
    empty.ingest(Document("odd", "a\ud800b\0c tide"))
    assert empty.document("odd").text == "a\ufffdb\ufffdc tide"


def test_removing_an_unknown_id_removes_nothing(town):
    with pytest.raises(ClaimcourtError, match="no document 'nope'"):
        town.remove(["ferry", "nope"])
    assert town.corpora()[0].documents == 4


def test_the_version_depends_on_content_and_not_on_history(town):
    with Workspace(corpus="other") as other:
        other.ingest([Document("gone", "Passing."), *reversed(list(town.documents()))])
        other.remove("gone")
        assert len({corpus.version for corpus in other.corpora()}) == 1
        assert other.search("safe beach") == town.search("safe beach")
