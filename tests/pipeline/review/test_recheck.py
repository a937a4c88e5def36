import json

import pytest

from claimcourt import Claim, Document

TOWER, FERRY = "The tower is granite.", "The ferry is free."


@pytest.mark.parametrize(
    ("change", "verdict", "documents"),
    [
        (lambda town: town.ingest(Document("tower", "The tower is not granite.")), "REFUTED", {"tower": "changed"}),
        (lambda town: town.ingest(Document("mason", "The tower is not granite.")), "DISPUTED", {"mason": "added"}),
        (lambda town: town.remove("tower"), "NOT_ENOUGH_INFO", {"tower": "removed"}),
    ],
)
def test_only_the_affected_claim_is_heard_again_and_its_document_is_named(town, cli, change, verdict, documents):
    old, _ = town.verify_many([TOWER, "Bacteria were found."])
    change(town)
    result = cli("recheck", "--json")
    row = json.loads(result.stdout)
    assert (row["old"]["verdict_id"], row["new"]["verdict"], row["documents"]) == (old.verdict_id, verdict, documents)
    assert "1 were heard again" in result.stderr
    assert town.audit(old.verdict_id).passed
    assert town.recheck().heard == 0


def test_a_change_of_trust_is_a_change(town):
    town.verify("The beach is safe.")
    town.set_trust("high", "survey")
    [change] = town.recheck().changes
    assert (change.new.verdict, change.documents) == ("REFUTED", {"survey": "changed"})


def test_a_claim_keeps_its_court_its_sources_and_its_date(town, entries):
    town.verify(Claim(TOWER, sources=["tower", "mason*"]), protocol="panel", seats=4, effort="fast", as_of="2025")
    town.ingest(
        [
            Document("other", "The tower is not granite."),
            Document("mason-late", "The tower is not granite.", metadata={"date": "2030"}),
        ]
    )
    assert town.recheck().heard == 0
    town.ingest(Document("mason", "The tower is not granite, we found."))
    [change] = town.recheck().changes
    before, after = (entries(town, one, "header")[0] for one in (change.old, change.new))
    assert all(before[name] == after[name] for name in ("protocol", "settings", "sources", "as_of"))


def test_a_human_ruling_is_kept_and_its_claim_returns_to_the_queue(town):
    old = town.verify(TOWER).verdict_id
    ruling = town.review(old, reviewer="Night desk", reason="I have been there.")
    town.ingest(Document("seals", "Seals breed in autumn."))
    assert (town.verify(TOWER).human_ruling, town.queue()) == (ruling, [])
    town.ingest(Document("tower", "The tower is not granite."))
    [returned] = town.recheck().returned
    assert (returned.verdict, returned.human_ruling.verdict, returned.human_ruling.stale) == (
        "REFUTED",
        "SUPPORTED",
        True,
    )
    assert [one.verdict_id for one in town.queue()] == [returned.verdict_id]
    assert town.verdict(old).human_ruling == ruling
    assert town.export_labels("labels.jsonl") == 0


def test_a_court_that_can_not_sit_again_is_reported(town, llm_seats, cli):
    town.verify(TOWER, seats=llm_seats("a"))
    town.remove("tower")
    assert "no seat 'a'" in cli("recheck", status=1).stderr


def test_a_source_that_only_changed_its_date_is_a_change(town):
    town.verify(TOWER, as_of="2026")
    tower = town.document("tower")
    town.ingest(Document(tower.id, tower.text, tower.title, metadata={"date": "2030"}))
    [change] = town.recheck().changes
    assert (change.new.verdict, change.documents) == ("NOT_ENOUGH_INFO", {"tower": "changed"})


def test_a_claim_whose_named_sources_are_all_gone_has_no_evidence(town):
    town.verify(Claim(TOWER, sources=["tower"]))
    town.remove("tower")
    [change] = town.recheck().changes
    assert (change.new.verdict, change.documents) == ("NOT_ENOUGH_INFO", {"tower": "removed"})
    assert town.recheck().outdated == 0
