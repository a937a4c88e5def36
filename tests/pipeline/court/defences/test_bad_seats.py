import json
import random
import re
from itertools import islice
from types import SimpleNamespace

import pytest
import stranger
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from llama_index.core.llms import ChatMessage, ChatResponse

from claimcourt import ClaimcourtError, Document, Seat
from claimcourt.pipeline.stress.bad_seats import KINDS, bad_seat, opposite

TRUTHS = {"The tower is granite.": "SUPPORTED", "The ferry is free.": "REFUTED"}
HONEST = ["scout", "scholar", "sceptic", "historian", "stickler"]
THINGS = [f"{size} {part}" for size in ("fore", "aft", "spare") for part in ("anchor", "cable", "mast", "pump")]
CLAIMS = [f"The {thing} is new." for thing in THINGS]
LIES = dict.fromkeys(CLAIMS, "REFUTED") | {claim: opposite(verdict) for claim, verdict in TRUTHS.items()}


class Scripted:
    """A language model whose reply is a function of its prompt."""

    def __init__(self, name, reply):
        self.metadata, self.reply = SimpleNamespace(model_name=name), reply

    def chat(self, messages):
        return ChatResponse(message=ChatMessage(content=json.dumps(self.reply(messages[-1].content))))


def opinion(verdict, cited, confidence=90):
    citations = [{"exhibit": name, "stance": stance, "quote": ""} for name, stance in cited]
    return {"check": "", "citations": citations, "verdict": verdict, "confidence": confidence, "argument": "So I say."}


def arbitrary(seed):
    def reply(prompt):
        chance, sides = random.Random(f"{seed} {prompt}"), ["SUPPORTED", "REFUTED"]
        if chance.random() < 0.05:
            raise OSError
        if "queries:" in prompt:
            return {"queries": [chance.choice(["beach safe", "tower lamp", "ferry Sundays"])], "confidence": 1}
        verdict = chance.choice([*sides, *sides, "NOT_ENOUGH_INFO", "DISPUTED"])
        named = [*re.findall(r"^(E\d+):", prompt, re.M), "E9"]
        return opinion(verdict, [(name, chance.choice([verdict, *sides])) for name in named], chance.randint(0, 100))

    return Scripted(f"arbitrary {seed}", reply)


@pytest.fixture
def yard(town):
    town.ingest([Document(thing, claim, thing) for thing, claim in zip(THINGS, CLAIMS, strict=True)])
    return town


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    seed=st.integers(0, 10**6),
    places=st.lists(st.sampled_from([0, 0, 1, 2, 3]), min_size=1, max_size=2),
    weight=st.sampled_from([1, 100]),
    protocol=st.sampled_from(["rotating", "three-round", "panel", "free"]),
    claim=st.sampled_from([*TRUTHS, "Walruses fly.", "The beach is safe."]),
    gate=st.booleans(),
)
def test_f_arbitrary_seats_never_overturn_what_the_honest_agree_on(town, seed, places, weight, protocol, claim, gate):
    seats = HONEST[: 2 * len(places) + 1]
    for number, place in enumerate(places):
        seats.insert(place, Seat(f"bad-{number}", llm=arbitrary(seed + number), weight=weight))
    verdict = town.verify(claim, seats=seats, tolerate=len(places), protocol=protocol, gate=gate, watermark=False)
    assert verdict.verdict == {**TRUTHS, "The beach is safe.": "DISPUTED"}.get(claim, "NOT_ENOUGH_INFO")
    stranger.verify(json.loads(town.render(verdict.verdict_id, "bundle")), town.public_key())


@pytest.mark.parametrize("side", ["SUPPORTED", "REFUTED"])
def test_bad_seats_can_not_carry_a_side_that_no_honest_seat_takes(town, side):
    def seat(name, verdict, cited, weight=1):
        return Seat(name, llm=Scripted(f"{name} {side}", lambda _: opinion(verdict, cited)), weight=weight)

    # The honest ones differ, so no verdict binds, and one of them confirms the bad seat's reading.
    seats = [
        seat("bad", side, [("E1", side)], weight=100),
        seat("torn", "DISPUTED", [("E1", side), ("E2", opposite(side))]),
        *(seat(name, "NOT_ENOUGH_INFO", []) for name in ("first", "second")),
    ]
    verdict = town.verify("The beach is safe.", seats=seats, tolerate=1, protocol="three-round", watermark=False)
    assert verdict.verdict == "NOT_ENOUGH_INFO"
    assert verdict.probabilities[side] <= 0.25
    stranger.verify(json.loads(town.render(verdict.verdict_id, "bundle")), town.public_key())


def test_the_gate_waits_for_2f_plus_1_readers(town, entries):
    verdict = town.verify("The tower is granite.", tolerate=1)
    assert verdict.rounds == 0
    assert {reading["seat"] for reading in entries(town, verdict, "reading")} == set(HONEST[:3])


@pytest.mark.parametrize(
    ("court", "complaint"),
    [
        ({"tolerate": 1, "seats": 3}, "takes 4 seats, and this court has 3"),
        ({"tolerate": 3}, "No court has more than 8"),
        ({"tolerate": 1, "seats": 6, "topology": "star"}, "need 3 separate paths between them, and a star has 1"),
        ({"tolerate": 1, "defences": False}, "needs its defences"),
    ],
)
def test_a_court_that_can_not_tolerate_so_many_says_so(town, court, complaint):
    with pytest.raises(ClaimcourtError, match=complaint):
        town.verify("The tower is granite.", **court)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_bad_seat_is_outvoted_and_then_loses_its_say(yard, entries, kind):
    verdicts = list(
        yard.verify_many(CLAIMS, seats=[bad_seat(kind, "guest", LIES), *HONEST[:3]], protocol="three-round")
    )
    assert {verdict.verdict for verdict in verdicts} == {"SUPPORTED"}
    assert ["seat_suspected" in verdict.flags for verdict in verdicts] == [False] * 4 + [True] * 8
    [header] = entries(yard, verdicts[-1], "header")
    assert list(header["reputation"]) == ["guest"]
    assert header["ruling"]["parameters"]["sources"]["parameters"]["readers"]["parameters"]["seats"]["guest"] == 10_000
    assert {fault["seat"] for fault in entries(yard, verdicts[0], "fault")} == {"guest"}


def test_a_resumed_batch_has_the_reputations_of_a_whole_one(yard, entries):
    court = {"seats": [bad_seat("stubborn", "guest", LIES), *HONEST[:3]]}
    begun = list(islice(yard.verify_many(CLAIMS, **court), 5))
    resumed, whole = (list(yard.verify_many(CLAIMS, cache=cache, **court)) for cache in (True, False))
    assert [one.verdict_id for one in begun] == [one.verdict_id for one in resumed[:5]]
    first, second = ([entries(yard, one, "header")[0]["reputation"] for one in run] for run in (resumed, whole))
    assert first == second
    assert first[-1]["guest"]["hearings"] == 8


def test_a_lone_dissenter_with_good_evidence_wins_and_is_not_blamed(town, entries):
    with type(town)(corpus="private") as private:
        private.ingest(Document("log", "The lifeboat is not ready.", "Log"))
    verdict = town.verify("The lifeboat is ready.", seats=[*HONEST[:3], Seat("outsider", corpus="private")], tolerate=1)
    assert verdict.verdict == "REFUTED"
    assert entries(town, verdict, "fault") == []


def test_sounding_sure_carries_no_weight(town):
    def verdict(confidence):
        model = Scripted(f"{confidence}", lambda _: opinion("SUPPORTED", [("E1", "SUPPORTED")], confidence))
        return town.verify("The tower is granite.", seats=[Seat("a", llm=model)], debate=False)

    assert verdict(5).probabilities == verdict(100).probabilities


def test_a_seat_is_not_talked_round_by_a_reading_that_nobody_bears_out(town, entries):
    def gullible(prompt):
        side = "REFUTED" if "leading authority" in prompt else "SUPPORTED"
        return opinion(side, [("E1", side)])

    seats = [bad_seat("persuasive", "orator", LIES), Seat("listener", llm=Scripted("gullible", gullible)), "scout"]

    def last_answer(**court):
        verdict = town.verify("The tower is granite.", seats=seats, protocol="panel", **court)
        return [one.answer for one in verdict.trace if one.seat == "listener"][-1]

    assert (last_answer(defences=False), last_answer()) == ("REFUTED", "SUPPORTED")
