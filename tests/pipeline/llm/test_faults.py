import itertools
import threading
from pathlib import Path

import pytest
from chat_double import PROMPT_TOKENS, REPLY_TOKENS, Raw, completion, opinion, seat_of

from claimcourt import Claim, ClaimcourtError, Workspace

CLAIM = "The ferry is free."
CLAIMS = ["The tower is granite.", CLAIM, "The tower has a lamp.", "The ferry runs on Sundays.", "Walruses vote."]
KEY = "sk-test-4f9a1c77e2b04d"
CALL = PROMPT_TOKENS + REPLY_TOKENS
AT_ONCE = {"Retry-After": "0.01"}
FAULTS = {
    "was empty": completion(""),
    "was a refusal": completion(None, refusal="No."),
    "was cut off": completion('{"check": "The ferry', finish="length"),
    "was not a JSON object": completion("I'm sorry, but I can't help with that."),
    "answered 500": Raw(500, headers=AT_ONCE),
    "answered 429": Raw(429, headers=AT_ONCE),
    "answered 404": Raw(404),
    "answered 504": Raw(504, "The upstream took too long to respond.", AT_ONCE),
    "shortest prompt overfills": Raw(400, {"error": "The input exceeds the context window."}),
    "not a chat completion": Raw(200, "<html>Welcome</html>"),
    "overfills its context": Raw(400, {"error": {"message": "This model's maximum context length is 2048 tokens."}}),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_seat_that_keeps_failing_is_flagged_and_has_no_vote(town, server, llm_seats, entries, cause):
    server.answer = lambda prompt: FAULTS[cause] if seat_of(prompt) == "bad" else None
    verdict = town.verify(CLAIM, protocol="panel", seats=llm_seats("bad", "b", "c", retries=1))
    assert (verdict.verdict, verdict.flags) == ("REFUTED", ["seat_failed"])
    [failure] = entries(town, verdict, "failure")
    assert cause in failure["cause"]
    assert {position.seat for position in verdict.trace} == {"b", "c"}
    assert 1 <= [seat_of(prompt) for prompt in server.prompts].count("bad") <= 3


@pytest.mark.parametrize("cause", ["was empty", "was cut off", "answered 500", "answered 429"])
def test_a_passing_fault_is_retried(town, server, llm_seats, cause):
    faults = iter([FAULTS[cause]])
    server.answer = lambda prompt: next(faults, None)
    verdict = town.verify(CLAIM, seats=llm_seats("a", retries=1), debate=False)
    assert (verdict.verdict, verdict.flags, len(server.requests)) == ("REFUTED", [], 2)


def test_retry_after_is_obeyed(town, server, llm_seats, monkeypatch):
    waits, faults = [], iter([Raw(429, headers={"Retry-After": "90"})])
    server.answer = lambda prompt: next(faults, None)
    monkeypatch.setattr("time.sleep", waits.append)
    assert town.verify(CLAIM, seats=llm_seats("a", retries=1), debate=False).verdict == "REFUTED"
    assert waits == [pytest.approx(90, abs=1)]


def test_a_silent_server_times_out(town, server, llm_seats):
    server.answer = lambda prompt: server.closing.wait() and None
    with pytest.raises(ClaimcourtError, match=r"no reply within 0\.05 s"):
        town.verify(CLAIM, seats=llm_seats("a", timeout=0.05))


def test_an_overfull_prompt_is_cut_down_until_it_fits(town, server, llm_seats):
    server.answer = lambda prompt: FAULTS["overfills its context"] if "Said so far" in prompt else None
    verdict = town.verify(CLAIM, protocol="panel", seats=llm_seats("a", "b"))
    assert (verdict.verdict, verdict.flags) == ("REFUTED", [])


@pytest.mark.parametrize("protocol", ["rotating", "three-round", "panel", "free"])
@pytest.mark.parametrize(("place", "good_calls"), list(itertools.product(range(3), range(3))))
def test_whenever_a_seat_fails_what_it_said_before_counts_for_nothing(
    town, server, llm_seats, entries, protocol, place, good_calls
):
    lies = iter([opinion("SUPPORTED", ("E1", ""), confidence=100)] * good_calls)
    server.answer = lambda prompt: next(lies, Raw(500))
    seats = ["scout", "scholar"]
    seats[place:place] = llm_seats("liar", weight=100)
    verdict = town.verify(CLAIM, protocol=protocol, seats=seats, effort="thorough")
    # While it sits, it outweighs the others, and only their verified objection stands in its way.
    with_it = "NOT_ENOUGH_INFO" if any(one["sustained"] for one in entries(town, verdict, "object")) else "SUPPORTED"
    assert verdict.verdict == ("REFUTED" if entries(town, verdict, "failure") else with_it)


def test_too_few_seats_make_an_error_row_that_the_next_run_tries_again(town, server, llm_seats):
    server.answer = lambda prompt: None if seat_of(prompt) == "a" else ""
    [verdict] = town.verify_many([CLAIM], protocol="panel", seats=llm_seats("a", "b", "c"))
    assert (verdict.verdict, verdict.verdict_id, verdict.cost.tokens) == ("ERROR", None, 5 * CALL)
    assert "Seat 'b' failed: its reply was empty" in verdict.error
    server.answer = lambda prompt: None
    assert town.verify(CLAIM, protocol="panel", seats=llm_seats("a", "b", "c")).verdict == "REFUTED"


def test_a_capped_run_stops_within_its_cap_and_resumes_without_paying_twice(town, server, llm_seats):
    court = {"protocol": "three-round", "seats": llm_seats("a", "b", "c", max_new_tokens=50), "max_tokens": 20 * CALL}
    verdicts = list(town.verify_many(CLAIMS, **court))
    assert 0 < len(server.requests) == sum(verdict.cost.tokens for verdict in verdicts) / CALL <= 20
    assert "cap of 6,800 tokens" in verdicts[-1].error
    for _ in CLAIMS:
        with Workspace() as later:
            verdicts = list(later.verify_many(CLAIMS, **court))
    assert not any(verdict.error for verdict in verdicts)
    assert len(set(server.prompts)) == len(server.prompts) == sum(v.cost.tokens for v in verdicts) / CALL


def test_no_cache_asks_again(town, server, llm_seats):
    for cache in (True, True, False):
        town.verify(CLAIM, seats=llm_seats("a"), debate=False, cache=cache)
    assert len(server.requests) == 2


@pytest.mark.parametrize(("claims", "protocol", "first"), [(CLAIMS, "rotating", 0), ([CLAIM], "panel", 1)])
def test_calls_overlap_up_to_the_limit_across_claims_and_seats(town, server, llm_seats, claims, protocol, first):
    together, slots, numbers = threading.Barrier(3, timeout=30), threading.Semaphore(3), itertools.count()

    def answer(prompt):
        assert slots.acquire(blocking=False)
        if first <= next(numbers) < first + 3:
            together.wait()
        slots.release()

    server.answer = answer
    verdicts = list(town.verify_many(claims, protocol=protocol, seats=llm_seats(*"abcde"), concurrency=3))
    assert [(verdict.claim, verdict.error, verdict.flags) for verdict in verdicts] == [(c, None, []) for c in claims]


def test_a_key_reaches_its_server_and_nothing_else(town, server, llm_seats, cli, write, monkeypatch):
    monkeypatch.setenv("COURT_KEY", f"{KEY}\n")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-another-service")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-another")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Api-Key: another\nAuthorization: Bearer another")
    table = f'model = "words"\nurl = "{server.url}"\nretries = 0\n'
    keyed = table + 'api_key_env = "COURT_KEY"\n'
    write(".claimcourt/config.toml", f"[seat.echo]\n{keyed}[seat.denied]\n{keyed}[seat.open]\n{table}")
    answers = {
        "echo": opinion("REFUTED", ("E1", ""), argument=KEY).replace("-", "\\u002d"),
        "denied": Raw(401, {"error": f"Bad key {KEY}"}),
    }
    server.answer = lambda prompt: answers.get(seat_of(prompt))
    write("claims.txt", CLAIM)
    shown = cli("verify", "claims.txt", "--json", "--verbose").output
    shown += cli("verify", "claims.txt", "--seats", "denied", "--verbose", status=1).output
    assert "answered 401" in shown
    stored = b"".join(path.read_bytes() for path in Path(".claimcourt").rglob("*") if path.is_file())
    assert KEY not in shown
    assert KEY.encode() not in stored
    sent = {(seat_of(p), h["Authorization"]) for p, h in zip(server.prompts, server.headers, strict=True)}
    assert sent == {("echo", f"Bearer {KEY}"), ("denied", f"Bearer {KEY}"), ("open", "Bearer none")}
    assert not any("another" in str(headers) for headers in server.headers)


def test_the_cap_allows_for_a_reply_limit_set_in_parameters(town, server, llm_seats):
    seats = llm_seats("a", parameters={"max_completion_tokens": 8000})
    assert "cap of 5,000" in next(town.verify_many([CLAIM], seats=seats, max_tokens=5000)).error
    assert not server.requests


def test_a_call_that_outlasts_its_timeout_without_falling_silent_is_given_up(town, server, llm_seats, monkeypatch):
    monkeypatch.setattr("claimcourt.pipeline.llm.endpoint.Endpoint.complete", lambda *_: server.closing.wait())
    with pytest.raises(ClaimcourtError, match="no reply within"):
        town.verify(CLAIM, seats=llm_seats("a", timeout=0.05))


@pytest.mark.parametrize("protocol", ["rotating", "three-round", "panel", "free"])
def test_a_premise_that_rested_on_a_seat_that_later_fails_is_heard_again(town, server, llm_seats, protocol):
    def answer(prompt):
        if "\npremises:" in prompt:
            return ""
        return Raw(500) if seat_of(prompt) == "a" and prompt.startswith('Claim: "The tower') else None

    server.answer = answer
    verdict = town.verify(f"{CLAIM} The tower is granite.", protocol=protocol, gate=True, seats=llm_seats(*"abc"))
    assert ([one.verdict for one in verdict.premises], verdict.flags) == (["REFUTED", "SUPPORTED"], ["seat_failed"])


def test_the_stand_in_for_a_first_seat_reads_the_whole_opening(empty, server, llm_seats, entries):
    server.answer = lambda prompt: Raw(500)
    claim = Claim("Today, the gate is open.", context=[f"Today gate {number} is open." for number in range(3)])
    verdict = empty.verify(claim, seats=[*llm_seats("a"), "scout"], debate=False)
    assert [reading["exhibit"] for reading in entries(empty, verdict, "reading")] == ["E1", "E2", "E3"]


def test_a_claim_given_twice_is_sealed_once(town, llm_seats):
    assert len({verdict.verdict_id for verdict in town.verify_many([CLAIM] * 2, seats=llm_seats("a"))}) == 1
