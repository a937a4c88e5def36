import itertools
import re

import networkx as nx
import pytest
from chat_double import opinion, seat_of

from claimcourt import Claim, Document, Seat, Workspace
from claimcourt.pipeline.court.seats import LOCAL_READERS
from claimcourt.pipeline.court.topology import network
from claimcourt.pipeline.llm.chat import estimated_tokens

PROTOCOLS = ("rotating", "three-round", "panel", "free")
TOPOLOGIES = ("full", "chain", "star", "tree")
NAMES = list("abcdef")
SIX = list(LOCAL_READERS)[:6]


def test_the_eight_local_seats_read_in_eight_ways():
    assert len({(reader.model, reader.adapted, reader.views[0]) for reader in LOCAL_READERS.values()}) == 8


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("court", [{}, {"seats": 8}, {"seats": 6, "topology": "tree", "sparse": True}], ids=str)
def test_local_seats_reach_the_four_verdicts_under_every_protocol(town, protocol, court):
    claims = ["The tower is granite.", "The ferry is free.", "The beach is safe.", "Walruses vote."]
    verdicts = list(town.verify_many(claims, protocol=protocol, **court))
    assert [verdict.verdict for verdict in verdicts] == ["SUPPORTED", "REFUTED", "DISPUTED", "NOT_ENOUGH_INFO"]
    assert all(town.audit(verdict.verdict_id).passed for verdict in verdicts)


@pytest.mark.parametrize("size", range(2, 9))
def test_each_topology_has_its_shape(size):
    shapes = {name: network(name, list(LOCAL_READERS)[:size]) for name in TOPOLOGIES}
    assert nx.density(shapes.pop("full")) == 1
    assert all(nx.is_tree(shape) and len(shape) == size for shape in shapes.values())
    assert nx.diameter(shapes["chain"]) == shapes["star"].degree["scout"] == size - 1
    assert max(degree for _, degree in shapes["tree"].degree) <= 3


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_a_seat_s_prompt_holds_only_what_it_may_hear(town, server, llm_seats, protocol, topology):
    """Each seat has a word that only it says, and an exhibit that only it holds and never cites."""
    seats = []
    for name in NAMES:
        with Workspace(corpus=name) as own:
            own.ingest(Document("note", f"The beach has file-of-{name}."))
        seats += llm_seats(name, corpus=name)
    server.answer = lambda p: (
        None if "\nqueries:" in p else opinion("NOT_ENOUGH_INFO", argument=f"word-of-{seat_of(p)}")
    )
    town.verify("The beach is safe.", protocol=protocol, topology=topology, seats=seats, effort="thorough")
    heard = nx.DiGraph()
    for prompt in server.prompts:
        assert set(re.findall(r"file-of-(\w)", prompt)) <= {seat_of(prompt)}
        heard.add_edges_from((seat_of(prompt), speaker) for speaker in re.findall(r"word-of-(\w)", prompt))
    heard.remove_edges_from(list(nx.selfloop_edges(heard)))
    used, allowed = (set(map(frozenset, graph.edges)) for graph in (heard, network(topology, NAMES)))
    assert used == allowed or (protocol == "rotating" and set() < used < allowed)  # its jurors may speak only once


def planted(town, holder):
    with Workspace(corpus="private") as own:
        own.ingest(Document("tower", "The vault is empty."))
    return [Seat(name, corpus="private" if name == holder else None) for name in SIX]


@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_a_detail_in_one_seat_s_corpus_travels_one_hop_a_round(town, entries, topology):
    verdict = town.verify("The vault is empty.", protocol="panel", topology=topology, seats=planted(town, SIX[4]))
    first_read = {r["seat"]: r["round"] for r in reversed(entries(town, verdict, "reading")) if "vault" in r["text"]}
    assert first_read == nx.shortest_path_length(network(topology, SIX), SIX[4])
    assert [(one.doc_id, one.corpus, one.quotes[0].text) for one in verdict.evidence] == [
        ("tower", "private", "The vault is empty.")
    ]


def test_a_panel_needs_no_shared_corpus_when_its_seats_have_their_own(empty):
    assert empty.verify("The vault is empty.", protocol="panel", seats=planted(empty, "scholar")).verdict == "SUPPORTED"


def test_three_rounds_begin_in_isolation_and_end_with_a_judge_who_hears_them_all(town, entries):
    verdict = town.verify("The beach is safe.", protocol="three-round", seats=4)
    *stated, judged = entries(town, verdict, "argue")
    assert [(move["round"], len(move["heard"])) for move in stated] == [(0, 0)] * 4 + [(1, 4)] * 4 + [(2, 8)] * 4
    assert (judged["role"], judged["heard"], verdict.rounds) == ("judge", [move["id"] for move in stated], 3)


def test_a_panel_reports_its_dissent(town, models, monkeypatch, entries):
    monkeypatch.setattr(models.readers["large"], "scores", lambda *pair: [0.01, 0.01, 0.98])
    verdict = town.verify("The tower is granite.", protocol="panel", seats=["scout", "historian", "critic"])
    assert verdict.verdict == "SUPPORTED"
    assert [(one.seat, one.answer) for one in verdict.dissent] == [("critic", "NOT_ENOUGH_INFO")]
    assert {move["seat"] for move in entries(town, verdict, "challenge")} == {"critic"}
    assert entries(town, verdict, "rule")[-1]["stop"] == "stable"


def test_in_a_free_debate_the_seat_with_news_speaks_first_and_roles_follow_findings(town):
    verdict = town.verify("The vault is empty.", protocol="free", seats=planted(town, SIX[5]))
    assert [(one.seat, one.role) for one in verdict.trace[:2]] == [("scout", "witness"), (SIX[5], "claimant")]


def test_a_sparse_debate_has_three_speakers_a_short_digest_and_five_rounds(town, server, llm_seats, entries):
    both = ["SUPPORTED", "REFUTED"]
    # One cycle a seat, so that the order in which calls arrive changes nothing.
    sides = {name: itertools.cycle(both[:: -1 if name in "bdfh" else 1]) for name in "abcdefgh"}

    def wavering(prompt):
        if "\nqueries:" in prompt:
            return None
        return opinion(next(sides[seat_of(prompt)]), ("E1", ""), argument="On and on, " * 100)

    server.answer = wavering
    court = {"protocol": "panel", "seats": llm_seats(*"abcdefgh"), "sparse": True, "gate": False}
    verdict = town.verify(Claim("The gate is open.", context="The gate is ajar."), defences=False, **court)
    rounds = [position.round for position in verdict.trace if position.role != "judge"]
    assert max(map(rounds.count, rounds)) == 3
    assert verdict.rounds == 5
    digests = [re.findall(r"^Round .*\n", prompt, re.M) for prompt in server.prompts]
    assert max(map(len, digests)) == 6
    assert max(estimated_tokens("".join(lines)) for lines in digests) <= 500


def test_a_sparse_debate_ends_once_the_speakers_agree(town, entries):
    verdict = town.verify("The tower is granite.", protocol="panel", seats=8, sparse=True, gate=False)
    assert (verdict.rounds, entries(town, verdict, "rule")[-1]["stop"]) == (1, "converged")
    assert len({reading["seat"] for reading in entries(town, verdict, "reading")}) == 3


def test_the_gate_seats_more_for_a_doubtful_claim(town, models, monkeypatch, entries):
    def seated(claim):
        return len(entries(town, town.verify(claim, protocol="panel"), "gate")[0]["seats"])

    assert seated("The tower is granite.") == 3
    monkeypatch.setattr(models.readers["base"], "scores", lambda *pair: [0.35, 0.35, 0.3])
    assert seated("The tower has a lamp.") > 3
