import pytest

from claimcourt import Claim, Document
from claimcourt.pipeline.court.gate import allowance
from claimcourt.pipeline.court.rules import rules_for
from claimcourt.pipeline.court.seats import ROLES, roles_in
from claimcourt.pipeline.results.verdicts import quotations
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.verdicts import STANCES


def record(workspace, claim, **settings):
    verdict = workspace.verify(claim, **settings)
    entries = workspace.audit(verdict.verdict_id).entries
    return verdict, lambda kind: [entry for entry in entries if entry["kind"] == kind]


@pytest.fixture
def split_court(models, monkeypatch):
    """The large reader contradicts whatever the small one supports."""
    monkeypatch.setattr(models.readers["large"], "scores", lambda *pair: [0.01, 0.97, 0.02])


def test_every_seat_takes_every_role():
    seats = rules_for("standard").seats
    for role in ROLES:
        assert {roles_in(number, seats)[role] for number in (1, 2, 3)} == set(seats)


def test_no_debate_is_one_retrieval_and_one_reading_of_each_exhibit(town):
    verdict, entries = record(town, "The beach is safe.", debate=False)
    assert verdict.rounds == 0
    assert {exhibit["retriever"] for exhibit in entries("exhibit")} == {"pro"}
    assert [(r["exhibit"], r["seat"]) for r in entries("reading")] == [(e["id"], "scout") for e in entries("exhibit")]


def test_a_sustained_challenge_sends_the_claim_back_with_roles_rotated(town, split_court):
    verdict, entries = record(town, "The tower is granite.", effort="thorough")
    assert any(move.get("sustained") for move in entries("move"))
    judges = [move["seat"] for move in entries("move") if move["move"] == "rule"]
    assert len(set(judges[:2])) == 2
    assert verdict.probabilities["SUPPORTED"] < town.verify("The tower is granite.", debate=False).confidence


def test_every_move_rests_on_a_reading_or_rules_and_the_last_says_why_it_stops(town, split_court):
    _, entries = record(town, "The beach is safe.", effort="thorough")
    moves, readings = entries("move"), {reading["id"]: reading for reading in entries("reading")}
    argued = [move for move in moves if move["move"] != "rule"]
    assert {move["move"] for move in argued} == {"present", "challenge", "concede"}
    for move in argued:
        assert all(move[field] == readings[move["reading"]][field] for field in ("exhibit", "seat", "role", "round"))
    assert len({move["reading"] for move in argued}) == len(argued)
    # The challenge unsettles the first round, and the second fetches nothing that the first didn't have.
    rulings = [move for move in moves if move["move"] == "rule"]
    assert [(move["round"], move["stop"]) for move in rulings] == [(1, None), (2, "nothing_new")]
    assert moves[-1] == rulings[-1]


@pytest.mark.parametrize(("first_says", "shown"), [("SUPPORTED", ["quoted"]), ("NOT_ENOUGH_INFO", ["quoted", "more"])])
def test_a_citation_shows_the_words_that_were_read_its_way(first_says, shown):
    quoted, more = {"text": "quoted", "start": 0, "end": 6}, {"text": "more", "start": 7, "end": 11}

    def reading(name, says, *quotes):
        scores = dict.fromkeys(STANCES, 0) | {says: 1}
        return {"kind": "reading", "id": name, "exhibit": "E1", "quotes": list(quotes), "scores": scores}

    graph = EvidenceGraph(
        [
            {"kind": "premise", "id": "P1"},
            {"kind": "source", "id": "S1"},
            {"kind": "exhibit", "id": "E1", "premise": "P1", "source": "S1", "quotes": [quoted]},
            reading("R1", first_says, quoted),
            reading("R2", "SUPPORTED", quoted, more),
        ]
    )
    assert [quote["text"] for quote in quotations({"exhibit": "E1", "stance": "SUPPORTED"}, graph)] == shown


def test_the_respondent_fetches_what_the_opening_missed(empty):
    agreeing = [Document(f"pro{n}", "The beach is safe.") for n in range(6)]
    empty.ingest([*agreeing, Document("contra", "The beach is not safe for anyone.")])
    _, entries = record(empty, "The beach is safe.", effort="thorough")
    sources = {source["id"]: source["doc_id"] for source in entries("source")}
    assert [e["retriever"] for e in entries("exhibit") if sources[e["source"]] == "contra"] == ["contra"]


def test_copies_of_a_source_count_once(empty):
    verdict = empty.verify(Claim("The gate is open.", context=["The gate is open."] * 3))
    assert (verdict.verdict, len(verdict.evidence)) == ("SUPPORTED", 1)


def test_doubt_alone_is_never_disputed(empty, models, monkeypatch):
    for reader in models.readers.values():
        monkeypatch.setattr(reader, "scores", lambda *pair: [0.49, 0.49, 0.02])
    assert empty.verify(Claim("The gate is open.", context="The gate is ajar.")).probabilities["DISPUTED"] == 0


def test_a_dispute_quotes_both_sides(town):
    cited = {(one.doc_id, one.stance) for one in town.verify("The beach is safe.").evidence}
    assert cited == {("council", "SUPPORTED"), ("survey", "REFUTED")}


def test_the_gate_gives_more_rounds_and_seats_to_a_likelier_change():
    standard = rules_for("standard")
    chances = (0.0, standard.debate_from, standard.full_debate_from)
    granted = [allowance(chance, standard) for chance in chances]
    assert [(rounds, len(seats)) for rounds, seats in granted] == [(0, 1), (1, 2), (standard.rounds, 3)]
