import sqlite3
from pathlib import Path

import pytest

from claimcourt import Claim, ClaimcourtError, Document, Workspace

CLAIMS = ["The tower is granite.", "The ferry is free.", "The beach is safe.", "Walruses vote."]


def test_the_four_verdicts_come_in_input_order(town):
    assert [v.verdict for v in town.verify_many(CLAIMS)] == ["SUPPORTED", "REFUTED", "DISPUTED", "NOT_ENOUGH_INFO"]


def test_a_row_that_fails_is_an_error_and_the_rest_go_on(town, models, monkeypatch):
    read = models.readers["base"].read
    monkeypatch.setattr(
        models.readers["base"], "read", lambda p, adapter: 1 / 0 if "free" in str(p) else read(p, adapter)
    )
    verdicts = list(town.verify_many(["  ", "The ferry is free.", "x" * 5000, "The tower is granite."]))
    assert [verdict.verdict for verdict in verdicts] == ["ERROR", "ERROR", "ERROR", "SUPPORTED"]
    assert "empty" in verdicts[0].error
    assert "over the limit" in verdicts[2].error


def test_an_interrupted_batch_resumes(town, models):
    first = next(town.verify_many(CLAIMS))
    models.readers["base"].seen.clear()
    with Workspace() as later:
        assert next(iter(list(later.verify_many(CLAIMS)))) == first
    assert CLAIMS[0] not in {claim for _, claim in models.readers["base"].seen}


def test_a_verdict_is_reused_only_for_the_same_corpus_models_and_settings(town, write):
    claim = CLAIMS[0]
    names = [town.verify(claim).verdict_id]
    assert town.verify(f" {claim}\n").verdict_id == names[0]
    names += [town.verify(claim, **other).verdict_id for other in ({"effort": "fast"}, {"debate": False})]
    names.append(town.verify(Claim(claim, sources="tower")).verdict_id)
    town.ingest(Document("new", "Seals swim."))
    names.append(town.verify(claim).verdict_id)
    write(".claimcourt/config.toml", 'readers = "published"')
    names.append(Workspace().verify(claim).verdict_id)
    assert len(set(names)) == len(names)


def test_no_cache_reads_again(town, models):
    first = town.verify(CLAIMS[0])
    models.readers["base"].seen.clear()
    assert town.verify(CLAIMS[0], cache=False).verdict_id != first.verdict_id
    assert models.readers["base"].seen


def test_a_batch_keeps_to_the_corpus_as_it_began(town):
    batch = town.verify_many(CLAIMS[:2])
    next(batch)
    Workspace().remove("ferry")
    assert next(batch).verdict == "REFUTED"


@pytest.mark.parametrize(("sources", "verdict"), [("council", "SUPPORTED"), (["sur*"], "REFUTED")])
def test_sources_limit_the_search(town, sources, verdict):
    assert town.verify(Claim("The beach is safe.", sources=sources)).verdict == verdict


def test_sources_can_filter_on_metadata(town):
    assert town.verify(Claim(CLAIMS[0], sources={"Year": "2025"})).verdict == "SUPPORTED"
    assert town.verify(Claim(CLAIMS[0], sources={"year": 2024})).verdict == "NOT_ENOUGH_INFO"
    with pytest.raises(ClaimcourtError, match="matches `sources`"):
        town.verify(Claim(CLAIMS[0], sources={"year": 1}))


def test_a_context_needs_no_corpus_and_audits(empty):
    verdict = empty.verify(Claim("The gate is open.", context="Rain fell. " * 500 + "The gate is not open."))
    assert verdict.verdict == "REFUTED"
    assert {check.status for check in empty.audit(verdict.verdict_id).checks} == {"passed"}


def test_a_workspace_from_a_later_release_is_left_alone(town):
    with sqlite3.connect(".claimcourt/claimcourt.sqlite3") as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(ClaimcourtError, match="needs a newer claimcourt"):
        Workspace().corpora()


def test_a_moved_workspace_still_works(town):
    verdict = town.verify(CLAIMS[0])
    town.close()
    moved = Workspace(Path(".claimcourt").rename("elsewhere"))
    assert moved.verify(CLAIMS[0]) == verdict
    assert moved.audit(verdict.verdict_id).passed


def test_claims_of_a_list_share_the_ranker_s_and_the_embedder_s_batches(town, models, monkeypatch):
    ranked, embedded = [], []
    rank, embed = models.ranker.rank, models.embedder.embed
    monkeypatch.setattr(models.ranker, "rank", lambda pairs: ranked.append(set(dict(pairs))) or rank(pairs))
    monkeypatch.setattr(models.embedder, "embed", lambda texts: embedded.append(set(texts)) or embed(texts))
    list(town.verify_many(CLAIMS))
    assert ranked[0] == embedded[0] == set(CLAIMS)
