"""SmolLM2, in this process and behind a real server. It is too small to judge well, so no test expects it to."""

import json
import os
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from claimcourt import Claim, ClaimcourtError, Seat
from claimcourt.pipeline.llm.chat import Marking, OverfullError, Prompt
from claimcourt.pipeline.llm.local import LocalModel, Steering, model_folder
from claimcourt.provenance.watermark.detector import Signal

pytestmark = pytest.mark.models

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION, OPTIONS = "What is the capital of France?", ["Paris", "Rome"]


@pytest.fixture(scope="module")
def folder():
    return model_folder(MODEL)


@pytest.fixture
def real_server(folder, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", folder, "--device", "cpu", "--dtype", "float32"]
    environment = os.environ | {"HF_HUB_DISABLE_UPDATE_CHECK": "1", "HF_HUB_OFFLINE": "1"}
    with (
        (tmp_path / "server.log").open("w") as log,
        subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)], env=environment, stdout=log, stderr=log
        ) as process,
    ):
        try:
            for _ in range(600):
                assert process.poll() is None, (tmp_path / "server.log").read_text()
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.3)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def test_a_real_server_s_replies_and_token_counts_reach_the_record(town, folder, real_server, entries):
    from transformers import AutoTokenizer

    seat = Seat("counsel", model=str(folder), url=real_server, max_new_tokens=24)
    verdict = town.verify("The ferry is free.", seats=["scout", "scholar", seat])
    calls, tokenizer = entries(town, verdict, "call"), AutoTokenizer.from_pretrained(folder)
    assert calls
    for call in calls:
        assert call["reply"]
        assert not call["tokens"]["estimated"]
        assert call["tokens"]["prompt"] > len(tokenizer(call["prompt"])["input_ids"])
        assert 0 < call["tokens"]["reply"] <= 24
    assert verdict.cost.tokens == sum(call["tokens"]["prompt"] + call["tokens"]["reply"] for call in calls)
    # This server ignores the schema, and nothing fits in so few tokens: the readers must rule without it.
    assert (verdict.verdict, verdict.flags) == ("REFUTED", ["seat_failed"])


def test_a_local_model_writes_valid_json_and_contacts_no_host(empty, folder, entries, monkeypatch):
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    complete, heard = LocalModel.complete, []

    def overheard(model, prompt):
        """A claim that fails leaves no record to read the replies from."""
        heard.append(reply := complete(model, prompt))
        return reply

    monkeypatch.setattr(LocalModel, "complete", overheard)
    seats, source = [Seat("counsel", model=MODEL, max_new_tokens=200)], "The gate is open."
    [verdict] = empty.verify_many([Claim(source, context=source)], seats=seats, debate=False)
    assert verdict.cost.tokens == sum(reply.prompt_tokens + reply.reply_tokens for reply in heard) > 0
    opinion = json.loads(heard[0].text)
    assert list(opinion) == ["check", "citations", "verdict", "confidence", "argument"]
    assert opinion["verdict"] in verdict.probabilities and 0 <= opinion["confidence"] <= 100
    assert all((set(one), one["exhibit"]) == ({"exhibit", "stance", "quote"}, "E1") for one in opinion["citations"])
    # It often misquotes. The claim must fail if it did, and only then.
    backed = {one["stance"] for one in opinion["citations"] if one["quote"].lower().strip(" .") in source.lower()}
    needed = {"NOT_ENOUGH_INFO": set(), "DISPUTED": {"SUPPORTED", "REFUTED"}}.get(
        opinion["verdict"], {opinion["verdict"]}
    )
    assert (verdict.verdict != "ERROR") == (needed <= backed)
    assert ("No seat gave an answer that stands" in verdict.reason) == (verdict.verdict == "ERROR")
    decision = empty.decide(QUESTION, OPTIONS, seats=seats, debate=False)
    replies = {tuple(json.loads(call["reply"])) for call in entries(empty, decision, "call")}
    assert replies == {("check", "verdict", "confidence", "argument")}
    assert (set(decision.flags) - {"weak_mark"}, attempts) == ({"no_evidence"}, [])


def test_a_real_model_is_asked_about_a_doubtful_claim(town, folder, entries):
    referee = Seat("small", model=str(folder), max_new_tokens=96)
    verdict = town.verify("The ferry runs on Sundays.", llm=referee, llm_below=1, watermark=False)
    assert "referred" in verdict.flags
    assert json.loads(entries(town, verdict, "call")[0]["reply"])["verdict"]


def test_the_bias_marks_a_local_model_s_argument_and_nothing_before_it(folder):
    key, text = bytes(range(32)), {"type": "string", "minLength": 180, "maxLength": 200}
    schema = {"type": "object", "properties": {"verdict": {"enum": ["yes", "no"]}, "argument": text}}
    prompt = Prompt(
        "You are a guide.",
        "Are harbours good places to visit? Say why.",
        schema | {"required": ["verdict", "argument"], "additionalProperties": False},
    )
    model = LocalModel(Seat("a", model=MODEL, max_new_tokens=90), "float32")
    plain, marked = (
        json.loads(model.complete(replace(prompt, marking=one)).text) for one in (None, Marking(key.hex()))
    )
    assert marked["verdict"] == plain["verdict"]
    assert [Signal.of(one["argument"], key).status == "marked" for one in (plain, marked)] == [False, True]


def test_a_seat_words_its_reply_apart_from_a_rival_on_the_same_model(folder):
    model = LocalModel(Seat("a", model=MODEL, max_new_tokens=16, diversity_penalty=10), "float32")
    alone = model.complete(Prompt("Reply in JSON.", QUESTION, {"type": "string"}))
    assert model.complete(Prompt("Reply in JSON.", QUESTION, {"type": "string"}, (alone.text,))).text != alone.text
    with pytest.raises(OverfullError):
        model.complete(Prompt("", "word " * 9000, {}))


@pytest.mark.parametrize(("allowed", "penalty"), [(5000, 0.5), (4, 0.0)])
def test_the_penalty_falls_on_prose_and_never_on_a_label(allowed, penalty):
    import torch

    class Matcher:
        def compute_logit_bias(self):
            return bytes([200] * allowed)

    scores = Steering(Matcher(), 1, [[2], [2]], 0.5)(torch.zeros(1, 1), torch.zeros(1, allowed))
    assert scores[0, :4].tolist() == [0, 0, -penalty, 0]


def test_a_folder_that_holds_no_model_stops_the_batch(town):
    Path("nothing").mkdir()
    with pytest.raises(ClaimcourtError, match="as a chat model"):
        list(town.verify_many(["The ferry is free."], seats=[Seat("a", model="nothing")]))
