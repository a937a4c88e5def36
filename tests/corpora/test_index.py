import os
from pathlib import Path

import pytest

from claimcourt import Claim, Document, Workspace
from claimcourt.corpora import indexing
from claimcourt.pipeline.run.resources import Resources


@pytest.fixture
def no_rebuild(town, monkeypatch):
    monkeypatch.setattr(indexing, "_build", lambda *_: pytest.fail("the index was rebuilt"))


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


def test_a_lock_file_that_lands_while_a_draft_is_removed_does_not_stop_a_rebuild(town, monkeypatch):
    rmdir, landed = os.rmdir, []

    def with_a_late_lock(path, **options):
        if Path(path).name == "draft" and not landed:
            landed.append(Path(path, ".tantivy-meta.lock"))
            landed[0].touch()
        rmdir(path, **options)

    monkeypatch.setattr(os, "rmdir", with_a_late_lock)
    town.ingest(Document("tower", "The tower is basalt."))
    assert landed
    assert town.search("basalt")[0].doc_id == "tower"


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


@pytest.fixture
def large(empty, monkeypatch):
    """Past the size at which the index is clustered."""
    monkeypatch.setattr("claimcourt.corpora.dense.MOST_EXACT", 150)
    empty.ingest(Document(f"d{n}", f"Plot w{n} lies by field f{n % 17}, near barn b{n % 29}.") for n in range(100))
    assert not list(Path(".claimcourt").rglob("clustered.faiss"))
    empty.ingest(Document(f"d{n}", f"Plot w{n} lies by field f{n % 17}, near barn b{n % 29}.") for n in range(100, 300))
    assert list(Path(".claimcourt").rglob("clustered.faiss"))
    return empty


def test_a_large_index_takes_additions_and_a_few_removals_without_a_rebuild(large, monkeypatch):
    monkeypatch.setattr(indexing, "_build", lambda *_: pytest.fail("the index was rebuilt"))
    large.ingest([Document("seals", "Seals breed in autumn."), Document("d5", "Otters fish at dawn.")])
    large.remove("d7")
    with Workspace() as reopened:
        assert [reopened.search(query)[0].doc_id for query in ("seals", "otters", "plot w250")] == [
            "seals",
            "d5",
            "d250",
        ]
        assert not any("w5 " in hit.text or "w7 " in hit.text for hit in reopened.search("plot w5 w7", k=300))


def test_a_large_index_is_searched_within_sources_and_by_trust(large):
    assert large.verify(Claim("Plot w9 lies by field f9.", sources="d9")).evidence[0].doc_id == "d9"
    assert large.verify(Claim("Plot w9 lies by field f9.", sources="d10")).verdict == "NOT_ENOUGH_INFO"
    large.set_trust("low", "d9")
    assert [one.trust for one in large.verify("Plot w9 lies by field f9.").evidence] == ["low"]


def test_a_common_term_still_finds_its_passages_and_a_rare_one_picks_among_neighbours(empty, monkeypatch):
    monkeypatch.setattr("claimcourt.corpora.lexical._COMMON", 1)
    filler = "The harbour wall was inspected again. " * 22
    empty.ingest([Document("log", f"{filler}\n\nA walrus lay there. {filler}"), Document("other", "Bread is dear.")])
    index = Resources(Path(".claimcourt"), "default").index()
    assert {index.passage(one).document.id for one in index.by_words("harbour", 10)} == {"log"}
    best, *others = index.by_words("harbour walrus", 10)
    assert others
    assert "walrus" in index.passage(best).text


def test_removing_one_document_of_many_hides_it_and_rebuilds_nothing(empty, monkeypatch):
    monkeypatch.setattr(indexing, "_QUICK_TO_REBUILD", 50)
    empty.ingest(Document(f"d{n}", f"Plot w{n} lies by field f{n % 17}.") for n in range(100))
    built, build = [], indexing._build
    monkeypatch.setattr(indexing, "_build", lambda *given: (built.append(True), build(*given)))
    for number, rebuilds in ((7, 0), (8, 0), (9, 1)):
        empty.remove(f"d{number}")
        assert len({hit.doc_id for hit in empty.search(f"plot w{number}", k=100)} - {f"d{number}"}) == 106 - number
        assert len(built) == rebuilds
