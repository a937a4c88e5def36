import json

from claimcourt import Document


def decisive(result):
    return {
        (one.kind, one.description.partition(":")[0], one.verdict) for one in result.decisive if one.kind == "source"
    }


def test_a_verdict_depends_on_its_only_source(town, cli):
    name = town.verify("The tower is granite.").verdict_id
    assert decisive(town.blame(name)) == {("source", "tower", "NOT_ENOUGH_INFO")}
    assert "The verdict depends on source S1" in cli("blame", name).stdout


def test_of_two_sources_that_agree_neither_is_decisive(town):
    town.ingest(Document("guide", "Visitors learn that the old tower is solid granite.", "Guide"))
    assert decisive(town.blame(town.verify("The tower is granite.").verdict_id)) == set()


def test_a_dispute_falls_to_the_side_that_is_left(town):
    result = town.blame(town.verify("The beach is safe.", effort="thorough").verdict_id)
    assert result.verdict == "DISPUTED"
    assert decisive(result) == {("source", "council", "REFUTED"), ("source", "survey", "SUPPORTED")}


def test_every_source_challenge_and_seat_is_tried(town, entries, cli):
    verdict = town.verify("The beach is safe.", effort="thorough")
    wanted = [one["id"] for kind in ("source", "challenge") for one in entries(town, verdict, kind)]
    removals = json.loads(cli("blame", verdict.verdict_id, "--json").stdout)["removals"]
    assert "challenge" in {one["kind"] for one in removals}
    assert sorted(one["id"] for one in removals) == sorted([*wanted, "scout", "scholar", "sceptic"])


def test_a_decision_without_evidence_depends_on_its_only_seat(empty, llm_seats):
    decision = empty.decide("Which is larger?", ["a whale", "a wren"], seats=llm_seats("a"))
    assert [(one.id, one.verdict) for one in empty.blame(decision.verdict_id).decisive] == [("a", "NOT_ENOUGH_INFO")]
