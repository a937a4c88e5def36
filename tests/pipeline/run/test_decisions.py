import csv
import json
from pathlib import Path

import pytest
from chat_double import opinion, seat_of

from claimcourt import ClaimcourtError, Question, audit_bundle
from claimcourt.pipeline.court.stances import statement
from claimcourt.pipeline.models.calibration import shipped_adapters
from claimcourt.pipeline.models.nli import Adapter

QUESTION, OPTIONS = "What is the tower?", ["brick", "granite", "wood"]


@pytest.mark.parametrize("protocol", ["rotating", "three-round", "panel", "free"])
@pytest.mark.parametrize("names", ["", "abc"], ids=["local", "models"])
def test_the_court_chooses_on_a_quotation_or_declines(town, llm_seats, protocol, names):
    court = {"protocol": protocol, "seats": llm_seats(*names) or 3}
    chosen, declined = (town.decide(QUESTION, options, **court) for options in (OPTIONS, ["brick", "wood"]))
    assert (chosen.final_choice_index, chosen.final_choice_text, chosen.flags) == (1, "granite", [])
    assert "The tower is granite." in [quote.text for quote in chosen.evidence[0].quotes]
    assert chosen.confidence == max(chosen.probabilities) > 0.5
    assert (declined.final_choice_index, declined.final_choice_text, declined.evidence) == (None, None, [])
    assert all(town.audit(one.verdict_id).passed for one in (chosen, declined))


def test_options_that_are_equally_backed_are_declined(empty):
    question = Question("What is the gate?", options=["open", "red"], context="The gate is open and red.")
    assert empty.decide(question).final_choice_index is None


@pytest.mark.parametrize("protocol", ["rotating", "three-round", "panel", "free"])
def test_with_no_corpus_models_decide_and_the_result_says_so(empty, llm_seats, protocol):
    decision = empty.decide(QUESTION, OPTIONS, protocol=protocol, seats=["scout", *llm_seats("a", "b")])
    assert (decision.final_choice_text, decision.flags, decision.evidence) == ("brick", ["no_evidence"], [])
    assert decision.reasoning.startswith("No evidence was consulted")
    empty.export(decision.verdict_id, "decision.json")
    assert audit_bundle("decision.json").passed


@pytest.mark.parametrize(("votes", "chosen"), [("AAB", "granite"), ("AAA", "brick")])
def test_the_judge_outweighs_a_majority_but_not_every_seat(empty, server, llm_seats, votes, chosen):
    server.answer = lambda prompt: opinion("Granite" if "expert judge" in prompt else votes[int(seat_of(prompt))])
    assert empty.decide(QUESTION, OPTIONS, protocol="three-round", seats=llm_seats(*"012")).final_choice_text == chosen


def test_with_no_corpus_and_no_model_the_error_names_both_remedies(empty, cli):
    result = cli("decide", QUESTION, "--option", "brick", "--option", "wood", status=2)
    assert "claimcourt ingest" in result.stderr
    assert "language model" in result.stderr
    assert not Path(".claimcourt").exists()


@pytest.mark.parametrize(
    ("options", "problem"),
    [(["a"], "2 to 26"), ("ab", "2 to 26"), (range(27), "2 to 26"), (["a", " "], "empty"), (["a", "A"], "twice")],
)
def test_unusable_options_are_refused(town, options, problem):
    with pytest.raises(ClaimcourtError, match=problem):
        town.decide(QUESTION, options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.jsonl", [{"question": QUESTION, "options": OPTIONS, "answer": 0}]),
        ("q.csv", f"question,options\n{QUESTION},brick; granite; wood\n"),
        (
            "q.csv",
            f"\ufeffMy quiz\r\n\r\nQuestion;Option 1;Option 2;Option 3;Option 4\r\n{QUESTION};brick;granite;wood;\r\n",
        ),
        ("q.csv", f"question,option 3,option 1,option 2,y\n{QUESTION},wood,brick,granite,0\n"),
        ("q.tsv", f"question\tA\tB\tC\n{QUESTION}\tbrick\tgranite\twood\n"),
    ],
)
def test_a_file_of_questions_is_read_however_its_options_are_laid_out(town, cli, write, name, content):
    row = json.loads(cli("decide", write(name, content), "--json").stdout)
    assert (row["options"], row["final_choice_index"], row["final_choice_text"]) == (OPTIONS, 1, "granite")
    assert {"reasoning", "confidence", "verdict_id"} <= row.keys()


def test_a_row_without_options_fails_alone(town, cli, write):
    rows = [{"question": QUESTION}, {"question": QUESTION, "options": ["=1+1", "granite"]}]
    cli("decide", write("q.jsonl", rows), "-o", "out.csv", status=1)
    failed, decided = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert "q.jsonl line 1: give the options" in failed["error"]
    assert decided["final_choice_text"] == "granite"
    assert "Option A: =1+1" in cli("audit", decided["verdict_id"]).stdout


@pytest.mark.parametrize(
    ("question", "option", "expected"),
    [
        ("Who built the tower?", "Masons", "Masons built the tower."),
        ("The firm which built it was founded when?", "1871", "The firm which built it was founded 1871."),
        ("They say that it is brick. What is the tower?", "granite", "granite is the tower."),
        ("Does the ferry run?", "No", "the ferry run."),
        ("What should we do?", "The lamp should be replaced.", "The lamp should be replaced."),
    ],
)
def test_an_option_is_read_as_a_statement(question, option, expected):
    assert statement(question, option) == expected


@pytest.mark.parametrize("options", [["Java", "C++", "Go"], ["15", "1.5"], ["40", "-40"], ["A+", "B+", "A-"]], ids=str)
def test_a_model_may_answer_with_the_option_s_own_text(empty, server, llm_seats, options):
    server.answer = lambda prompt: opinion(options[1])
    assert empty.decide(QUESTION, options, seats=["scout", *llm_seats("a")], debate=False).final_choice_index == 1


@pytest.mark.models
def test_a_question_is_read_with_the_first_edition_and_replays(harbour):
    decision = harbour.decide("What powers the Saltmere ferry?", ["diesel", "batteries"])
    header = json.loads(harbour.render(decision.verdict_id, "bundle"))["entries"][0]
    assert decision.final_choice_text == "batteries"
    assert header["models"]["large_adapter"] == Adapter.at(shipped_adapters("english-1")["large"]).digest
    checks = harbour.audit(decision.verdict_id, replay=True).checks
    assert [check.status for check in checks if check.name == "replay"] == ["passed"]
