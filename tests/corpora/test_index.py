from pathlib import Path

import pytest

from claimcourt import Document, Workspace
from claimcourt.corpora import index


@pytest.fixture
def no_rebuild(town, monkeypatch):
    monkeypatch.setattr(index, "_build", lambda *_: pytest.fail("the index was rebuilt"))


def test_opening_does_not_rebuild(town, no_rebuild):
    with Workspace() as reopened:
        assert reopened.search("granite")[0].doc_id == "tower"


def test_an_addition_is_caught_up_without_a_rebuild(town, no_rebuild):
    town.ingest(Document("seals", "Seals breed in autumn."))
    assert town.search("seals")[0].doc_id == "seals"


def test_a_damaged_index_is_rebuilt(town):
    next(Path(".claimcourt").rglob("dense.faiss")).write_bytes(b"junk")
    with Workspace() as reopened:
        assert reopened.search("granite")[0].doc_id == "tower"


def test_a_removed_document_is_not_found(town):
    town.remove("tower")
    assert "tower" not in {hit.doc_id for hit in town.search("granite tower")}


def test_the_end_of_a_long_document_is_searchable(town):
    text = "The tide came in again. " * 4000 + "A walrus slept on the slipway."
    town.ingest(Document("log", text))
    hit = town.search("walrus")[0]
    assert "walrus" in hit.text
    assert text[hit.start : hit.end] == hit.text


@pytest.mark.parametrize("query", ["tower's lamp", 'tower AND (lamp: "', "tower* -lamp^2 [a TO z]"])
def test_query_syntax_is_only_text(town, query):
    assert town.search(query)[0].doc_id == "tower"
