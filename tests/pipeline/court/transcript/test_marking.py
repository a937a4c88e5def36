import json
import re
import stat
from pathlib import Path

import pytest
from chat_double import opinion

from claimcourt import ClaimcourtError, Document, Seat
from claimcourt.pipeline.court import protocols
from claimcourt.pipeline.court.transcript.phrasebook import GROUNDS, PHRASES, SENTENCES
from claimcourt.pipeline.llm.chat import Reply
from claimcourt.pipeline.llm.local import LocalModel
from claimcourt.provenance.record import Record
from claimcourt.provenance.watermark import choice, keys, words
from claimcourt.provenance.watermark.detector import Signal

SECRET = bytes.fromhex("5e" * 32)
ARGUMENT = (
    "The harbour notice in E1 describes the tower at some length and gives its stone without any hedging. "
    'It says "The tower is granite" and nothing else in the record goes the other way.'
)


@pytest.fixture(autouse=True)
def same_keys(monkeypatch):
    """The nonce would vary with the server's port."""
    monkeypatch.setattr("claimcourt.pipeline.run.court.sha256", lambda _: "0" * 64)


@pytest.mark.parametrize("name", SENTENCES)
def test_every_sentence_has_64_wordings(name):
    bare = dict.fromkeys(("standing", "ground", "whose"), "x") | {"does": "<SUPPORTED>"}
    assert choice.count(choice.parse(SENTENCES[name], PHRASES | bare)) >= 64


def test_the_phrasebook_is_plain_ascii_and_hedges_only_where_the_ground_is_a_doubt():
    bank = " ".join(
        [*PHRASES.values(), *SENTENCES.values(), *(text for name, text in GROUNDS.items() if name != "context")]
    )
    assert bank.isascii()
    assert not re.search(r"\b(?:may|might|perhaps|seems?|clearly|surely|probably|think)\b", bank)


@pytest.mark.parametrize("protocol", ["rotating", "three-round", "panel", "free"])
def test_marks_change_nothing_but_the_wording(town, entries, protocol):
    on, off = (town.verify("The beach is safe.", protocol=protocol, seats=3, watermark=mark) for mark in (True, False))
    assert (on.probabilities, on.reason, on.evidence) == (off.probabilities, off.reason, off.evidence)
    for one, plain in zip(entries(town, on, "move"), entries(town, off, "move"), strict=True):
        assert one.pop("mark")["status"] in ("marked", "too_short")
        facts = [sorted(re.findall(r'"[^"]*"|\w*\d+%?', move.pop("text"))) for move in (one, plain)]
        assert (one, facts[0]) == (plain, facts[1])


def test_config_turns_marks_off_and_a_flag_turns_them_on(town, cli, write):
    write(".claimcourt/config.toml", "watermark = false")
    write("claims.txt", "The tower is granite.")
    for flags, marked in (([], False), (["--watermark"], True)):
        cli("verify", "claims.txt", "-o", "out.jsonl", *flags)
        audit = town.audit(json.loads(Path("out.jsonl").read_text())["verdict_id"])
        assert ("marks" in [check.name for check in audit.checks]) == marked


@pytest.mark.parametrize(
    ("title", "quoted"),
    [
        ("{Tall|Old} <it> $score", '"{Tall|Old} <it> $score"'),
        ('The "Tall" one', "\"The 'Tall' one\""),
        ("...", '"tower"'),
    ],
)
def test_a_title_is_one_quotation(empty, entries, title, quoted):
    empty.ingest(Document("tower", "The tower is granite.", title))
    text = entries(empty, empty.verify("The tower is granite."), "present")[0]["text"]
    assert quoted in text
    assert "Tall" not in words.mask(text)


@pytest.mark.models
def test_a_turn_quotes_the_sentence_that_bears_on_the_claim_and_not_the_title(harbour, entries):
    turn = entries(harbour, harbour.verify("The Saltmere ferry still runs on diesel."), "present")[0]
    assert '"It has been powered by batteries since 2023' in turn["text"]


def test_the_secret_is_private_and_no_key_reaches_a_bundle_unasked(town, monkeypatch):
    monkeypatch.delenv("CLAIMCOURT_WATERMARK_SECRET")
    name = town.verify("The tower is granite.").verdict_id
    secret, bundle = Path(".claimcourt/keys/watermark.secret"), town.render(name, "bundle", with_sources=True)
    hidden = [
        secret.read_text().strip(),
        *json.loads(town.render(name, "bundle", reveal_marks=True))["watermark_keys"].values(),
    ]
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert [one for one in hidden if one in bundle] == []
    secret.write_text("mislaid")
    with pytest.raises(ClaimcourtError, match="64 hex digits"):
        town.verify("The ferry is free.")


def test_an_endpoint_s_words_are_framed_and_its_prompts_owe_nothing_to_the_keys(town, server, llm_seats, entries):
    server.answer = lambda prompt: opinion("SUPPORTED", ("E1", ""), argument=ARGUMENT) if "verdict:" in prompt else None
    court = {"seats": ["scout", *llm_seats("a")], "protocol": "three-round"}
    verdict = town.verify("The tower is granite.", **court)
    paid = len(server.requests)
    move = next(move for move in entries(town, verdict, "argue") if move["seat"] == "a")
    assert f". {ARGUMENT} " in move["text"]
    assert (move["mark"]["of"], move["mark"]["status"]) == ("frame", "marked")
    text = " ".join(one["text"] for one in entries(town, verdict, "move"))
    found = town.attribute(text, verdict.verdict_id, method="sentences")
    assert any(ARGUMENT in text[start:end] for start, end in found.ranges["a"])
    town.verify("The tower is granite.", watermark=False, **court)
    assert len(server.requests) == paid


@pytest.fixture
def reworded(town, server, llm_seats, entries, models, monkeypatch):
    """The one move of a seat whose every rewording is `change` of its argument. The reader has one `entailment`."""

    def move(change, entailment=0.95, confidence=90, **court):
        def answer(prompt):
            if "rewording:" not in prompt:
                return opinion("SUPPORTED", ("E1", ""), argument=ARGUMENT)
            salted = ARGUMENT.replace(
                "describes the", " ".join(chr(ord("a") + len(server.requests)) + c for c in "abcdef")
            )
            return json.dumps({"rewording": change(salted), "confidence": confidence})

        server.answer = answer
        monkeypatch.setattr(models.readers["base"], "scores", lambda *_: [entailment, 0, 1 - entailment])
        seats = llm_seats("a", wordings=6, max_new_tokens=200)
        verdict = town.verify("The tower is granite.", seats=seats, debate=False, **court)
        [header] = entries(town, verdict, "header")
        return entries(town, verdict, "argue")[0], keys.recovered(header["watermark"], [SECRET])["a"]

    return move


def test_the_best_of_several_wordings_marks_an_endpoint_s_own_prose(reworded, server):
    move, key = reworded(lambda text: text.replace("is granite", "was granite"))
    assert move["mark"]["of"] == "argument"
    assert move["mark"]["z"] / 1e6 > Signal.of(ARGUMENT, key).z + 0.1
    assert move["argument"].endswith(ARGUMENT.partition(". ")[2])  # every other wording altered its quotation
    assert len(server.requests) == 1 + 5 * move["mark"]["attempts"]


@pytest.mark.parametrize(
    "doubt",
    [
        {"change": lambda text: text.replace("E1", "E2")},
        {"change": lambda text: text.replace("gives", "may give")},
        {"change": str, "entailment": 0.5},
        {"change": str, "confidence": 10},
        {"change": str, "max_tokens": 700},
    ],
)
def test_a_rewording_in_any_doubt_or_past_the_cap_leaves_the_argument_as_it_was(reworded, doubt):
    assert reworded(**doubt)[0]["argument"] == ARGUMENT


@pytest.fixture
def local_model(monkeypatch):
    """Its replies, by attempt, are whatever `write` makes of the key."""

    def seat(write):
        def complete(_, prompt):
            marking = prompt.marking
            return Reply(write(bytes.fromhex(marking.key), marking.attempt), 10, 10)

        monkeypatch.setattr(LocalModel, "description", {"kind": "double"})
        monkeypatch.setattr(LocalModel, "complete", complete)
        return [Seat("a", model="double")]

    return seat


def prose(key, strong):
    drafts = (
        " ".join(f"{'abcdefghij'[n % 10]}{'klmnopqrst'[n // 10]}{c}" for c in "abcdefghijklmnopqrstuvwxyz")
        for n in range(100)
    )
    if strong:
        return choice.favoured(
            [choice.parse(" ".join(f"{{{c}a|{c}b|{c}c|{c}d}}" for c in "abcdefghijklmnopqrstuvwxyz"), {})], key
        )[0]
    return min(drafts, key=lambda text: Signal.of(text, key).z)


@pytest.mark.parametrize(("strong_from", "attempts", "status"), [(0, 1, "marked"), (1, 2, "marked"), (9, 3, "weak")])
def test_a_weak_turn_is_renegotiated_at_most_twice_and_then_flagged(
    town, local_model, entries, strong_from, attempts, status
):
    seats = local_model(
        lambda key, attempt: opinion("SUPPORTED", ("E1", ""), argument=prose(key, attempt >= strong_from))
    )
    verdict = town.verify("The tower is granite.", seats=seats, debate=False)
    [move] = entries(town, verdict, "argue")
    assert (move["mark"]["attempts"], move["mark"]["status"], verdict.cost.tokens) == (attempts, status, 20 * attempts)
    assert verdict.flags == ["weak_mark"] * (status == "weak")


def test_a_renegotiation_that_changes_the_answer_is_not_taken(town, local_model):
    seats = local_model(lambda key, n: opinion("REFUTED" if n else "SUPPORTED", ("E1", ""), argument=prose(key, n)))
    verdict = town.verify("The tower is granite.", seats=seats, debate=False)
    assert (verdict.verdict, verdict.flags) == ("SUPPORTED", ["weak_mark"])


def test_a_turn_too_short_to_tell_is_called_that(town, server, llm_seats, entries):
    server.answer = lambda prompt: opinion("SUPPORTED", ("E9", "")) if "verdict:" in prompt else None
    verdict = town.verify("The tower is granite.", seats=["scout", "scholar", *llm_seats("a")], protocol="three-round")
    assert {move["mark"]["status"] for move in entries(town, verdict, "argue") if move["seat"] == "a"} == {"too_short"}
    assert "weak_mark" not in verdict.flags


def test_a_running_record_checks_itself_every_five_rounds():
    record = Record(claim="The tower is granite.")
    for number in range(1, 6):
        record.add("move", round=number)["text"] = "added afterwards"
    with pytest.raises(ClaimcourtError, match="Entry 1 of the record changed"):
        record.add("move", round=6)


def test_a_record_that_changed_is_not_sealed_and_the_batch_goes_on(town, monkeypatch):
    def careless(steps):
        protocols.hold_debate(steps)
        if "ferry" in steps.debate.premise["text"]:
            steps.debate.graph["R1"]["scores"]["SUPPORTED"] += 1

    monkeypatch.setattr("claimcourt.pipeline.run.road.hold_debate", careless)
    spoilt, sound = town.verify_many(["The ferry is free.", "The tower is granite."], gate=False)
    assert (spoilt.verdict, sound.verdict, town.audit_all().verdicts) == ("ERROR", "SUPPORTED", 1)
    assert "changed during the hearing" in spoilt.error
