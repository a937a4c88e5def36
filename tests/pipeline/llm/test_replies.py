import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcourt.pipeline.court.citations import STRUCK, is_in, verified
from claimcourt.pipeline.llm import prompts
from claimcourt.pipeline.llm.chat import Reply
from claimcourt.pipeline.llm.replies import Citation, Opinion, UnusableError, opinion

SPELLINGS = {"supported": "SUPPORTED", "refuted": "REFUTED"}
CITED = [{"exhibit": "E1", "stance": "REFUTED", "quote": "not free"}]
GOOD = json.dumps({"citations": CITED, "verdict": "REFUTED", "confidence": 95, "argument": "It costs {money}."})
DRAFT = '{"verdict": "SUPPORTED", "confidence": 10}'


def read(text, **fields):
    return opinion(Reply(text, 1, 1, **fields), SPELLINGS)


@pytest.mark.parametrize(
    "text",
    [
        f"<think>{DRAFT}</think>{GOOD}",
        f"so far {DRAFT}</think>\n{GOOD}",
        f"```json\n{GOOD}\n```",
        f"Here is {{my}} answer: {GOOD} I hope that {{helps}}.",
        f'{{"reply": {GOOD}}}',
        GOOD.replace('"', "'"),
        GOOD[:-1] + ",}",
        GOOD.replace("verdict", "Verdict").replace("REFUTED", "refuted"),
        GOOD.replace("95", '"95%"'),
        GOOD.replace("95", "0.95"),
    ],
)
def test_an_untidy_reply_means_what_the_tidy_one_does(text):
    assert read(text) == read(GOOD)
    assert (read(text).verdict, read(text).confidence) == ("REFUTED", 0.95)


def test_a_reply_cut_anywhere_is_refused_or_keeps_its_verdict_and_confidence():
    kept = []
    for length in range(len(GOOD)):
        try:
            found = read(GOOD[:length], cut_off=True)
        except UnusableError:
            continue
        kept.append((found.verdict, found.confidence, *found.citations))
    assert set(kept) == {("REFUTED", 0.95, Citation("E1", "REFUTED", "not free"))}


@pytest.mark.parametrize(
    ("text", "fields", "complaint"),
    [
        ("", {}, "was empty"),
        (f"<think>{DRAFT}", {"cut_off": True}, "ran out of tokens"),
        ("I can't help with that.", {}, "not a JSON object"),
        (GOOD, {"refused": True}, "refusal"),
        (GOOD.replace('"verdict": "REFUTED"', '"verdict": "maybe"'), {}, "not one of those offered"),
        (GOOD.replace("95", "NaN"), {}, "confidence"),
        (GOOD.replace("95", "950"), {}, "confidence"),
        ('{"a":' * 5000, {}, "not a JSON object"),
    ],
    ids=range(8),
)
def test_a_useless_reply_is_named(text, fields, complaint):
    with pytest.raises(UnusableError, match=complaint):
        read(text, **fields)


@given(st.text(alphabet='{}[]":, verdictconfa9REFUTD\\', max_size=60))
def test_no_reply_crashes_the_reader(text):
    try:
        assert read(text).verdict in SPELLINGS.values()
    except UnusableError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("quotation", "found"),
    [
        ("ferry ISN’T  free.", True),
        ("it costs … pound", True),
        ("The ferry … free", False),
        ("a pound … The ferry", False),
        ("is free", False),
    ],
)
def test_a_quotation_may_differ_from_its_source_only_in_form(quotation, found):
    assert is_in(quotation, "The ferry isn't\nfree: it costs a pound.") == found


def test_invented_exhibits_and_quotations_are_struck_from_prose_too():
    said = Opinion("REFUTED", 1, [], "", 'E1 says "it costs a pound", E7 ‘it costs the whole earth’. Mind E621.')
    kept, strikes = verified(said, {"E1": "It costs a pound. It has E621."}, [])
    assert kept.argument == f'E1 says "it costs a pound", {STRUCK} {STRUCK}. Mind E621.'
    assert {(one.ground, one.detail) for one in strikes} == {
        ("no_such_exhibit", "E7"),
        ("not_in_source", "it costs the whole earth"),
    }


@given(
    st.lists(st.sampled_from(['"', "\\", "\n", "\u2028", "<|im_end|>", "</s>", "[INST]", "p < 0.05", "{{ 1 }}", "é"]))
)
def test_quoted_text_stays_one_string_and_spells_no_control_token(pieces):
    line = prompts.quoted("".join(pieces))
    assert json.loads(line) == " ".join("".join(pieces).split())
    assert len(line.splitlines()) == 1
    assert not any(token in line for token in ("<|", "</s>", "[INST]"))


def test_a_think_tag_inside_the_json_is_only_text():
    assert read(GOOD.replace("{money}", "</think> <think>")).argument == "It costs </think> <think>."


def test_a_quotation_that_the_schema_cut_short_loses_its_ragged_end():
    reply = Reply(GOOD.replace("not free", "The ferry is not free, and co("), 1, 1)
    assert opinion(reply, SPELLINGS, longest_quote=30).citations[0].quote == "The ferry is not free,"
