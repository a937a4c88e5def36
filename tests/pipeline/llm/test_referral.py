"""The local court hears every claim, and a language model only those that it doubts."""

import json
import re

import pytest
from chat_double import Raw, opinion
from doubles import WordReader

from claimcourt import ClaimcourtError, Document

CLEAR, DOUBTFUL, PASSAGE = "The ferry runs on Sundays.", "The tower has a light.", "The tower has a lamp."


def citing(verdict, quote=PASSAGE):
    return lambda prompt: opinion(verdict, (re.search(rf"^(E\d+): .*{PASSAGE}", prompt, re.M)[1], quote))


@pytest.fixture(autouse=True)
def unsure_readers(monkeypatch):
    scores = WordReader.scores

    def unsure(reader, passage, claim):
        return [0.1, 0.01, 0.89] if claim == DOUBTFUL and PASSAGE in passage else scores(reader, passage, claim)

    monkeypatch.setattr(WordReader, "scores", unsure)


@pytest.fixture
def llm(server):
    server.answer = citing("SUPPORTED")
    return f"{server.url}#words"


def test_only_the_doubtful_claim_costs_a_call_and_the_other_keeps_its_fitted_confidence(town, server, llm):
    alone = list(town.verify_many([CLEAR, DOUBTFUL]))
    clear, doubtful = town.verify_many([CLEAR, DOUBTFUL], llm=llm)
    assert (clear.probabilities, clear.cost.tokens, clear.flags) == (alone[0].probabilities, 0, alone[0].flags)
    assert (alone[1].verdict, doubtful.verdict, doubtful.cost.tokens) == ("NOT_ENOUGH_INFO", "SUPPORTED", 340)
    assert "referred" in doubtful.flags
    assert PASSAGE in doubtful.reason
    [prompt] = server.prompts
    assert DOUBTFUL in prompt
    assert all(town.audit(one.verdict_id).passed for one in (clear, doubtful))


def test_a_referred_verdict_is_stored_like_any_other(town, llm, caplog):
    assert town.verify(DOUBTFUL, llm=llm).verdict_id == town.verify(DOUBTFUL, llm=llm).verdict_id
    assert not caplog.records


@pytest.mark.parametrize(
    ("answer", "flag"), [(citing("SUPPORTED", "It has a light."), "citation_struck"), (lambda _: "Hm.", "seat_failed")]
)
def test_an_answer_that_does_not_stand_leaves_the_local_verdict_as_it_was(town, server, llm, answer, flag):
    server.answer = answer
    verdict = town.verify(DOUBTFUL, llm=llm)
    assert verdict.probabilities == town.verify(DOUBTFUL).probabilities
    assert {"referred", flag} <= set(verdict.flags)


def test_a_model_that_is_down_fails_only_the_doubtful_row_and_the_next_run_asks_again(town, server, llm_seats):
    [seat], server.answer = llm_seats("expert"), lambda _: Raw(503)
    assert [one.verdict for one in town.verify_many([CLEAR, DOUBTFUL], llm=seat)] == ["SUPPORTED", "ERROR"]
    server.answer = citing("SUPPORTED")
    assert [one.verdict for one in town.verify_many([CLEAR, DOUBTFUL], llm=seat)] == ["SUPPORTED", "SUPPORTED"]


def test_one_flag_is_enough_for_each_command_and_the_threshold_sets_what_is_doubtful(town, server, llm, cli, write):
    def verified(*options):
        return json.loads(cli("verify", "--claim", DOUBTFUL, "--json", *options).stdout)

    assert verified("--llm", llm)["verdict"] == "SUPPORTED"
    assert verified("--llm", llm, "--llm-below", 0.2)["cost"]["tokens"] == 0
    assert "1 SUPPORTED" in cli("check", write("draft.txt", DOUBTFUL), "--llm", llm).output
    labelled = write("labelled.jsonl", [{"claim": DOUBTFUL, "label": "SUPPORTED"}])
    assert '"accuracy": {"value": 1.0' in cli("eval", labelled, "--llm", llm, "--json").stdout
    assert "ollama:MODEL" in cli("verify", "--claim", CLEAR, "--llm", "llama3", status=2).output


def test_named_among_the_seats_it_hears_every_claim(town, server, llm):
    server.answer = lambda _: None
    verdict = town.verify(CLEAR, llm=llm, seats="scout,llm")
    assert (verdict.verdict, "referred" in verdict.flags) == ("SUPPORTED", False)
    assert verdict.cost.tokens > 0


def test_config_toml_can_name_one_of_its_seats_and_none_turns_that_off(town, server, llm, cli, write):
    write(".claimcourt/config.toml", f'llm = "expert"\n[seat.expert]\nmodel = "words"\nurl = "{server.url}"\n')
    cli("verify", write("claims.txt", f"{CLEAR}\n{DOUBTFUL}\n"))
    assert len(server.requests) == 1
    assert "NOT_ENOUGH_INFO" in cli("verify", "--claim", DOUBTFUL, "--json", "--no-cache", "--llm", "none").stdout
    cli("verify", "--claim", CLEAR, "--no-cache", "--llm", f"{server.url}#another")
    assert len(server.requests) == 1


def test_no_one_model_has_the_last_word_where_bad_seats_are_tolerated(town, llm):
    with pytest.raises(ClaimcourtError, match="Name 'llm' in `seats`"):
        town.verify(CLEAR, llm=llm, tolerate=1)


@pytest.mark.parametrize("is_in_config", [True, False])
def test_a_recheck_asks_the_model_again_only_if_config_toml_names_it(town, server, llm, cli, write, is_in_config):
    if is_in_config:
        write(".claimcourt/config.toml", f"llm = 'expert'\n[seat.expert]\nmodel = 'words'\nurl = '{server.url}'\n")
    cli("verify", "--claim", DOUBTFUL, *(() if is_in_config else ("--llm", llm)))
    town.ingest(Document("tower", f"The tower is tall. {PASSAGE}", "Tower"))
    changed = "NOT_ENOUGH_INFO" in cli("recheck").output
    assert (changed, len(server.requests)) == ((False, 2) if is_in_config else (True, 1))
