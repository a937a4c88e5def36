import math
import random
from statistics import fmean, pstdev

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcourt.provenance.watermark import choice, keys, words
from claimcourt.provenance.watermark.detector import Signal, uniform
from claimcourt.provenance.watermark.fourier import biases
from claimcourt.provenance.watermark.kinds import kind_of

KEY = bytes(range(32))
PROSE = "The ferry leaves the quay at dawn and the ferry leaves the island at dusk, when the tide is high."


def test_unmarked_text_is_standard_normal_however_much_it_repeats():
    signals = [Signal.of(PROSE * 20, random.Random(n).randbytes(32)).z for n in range(1500)]
    assert fmean(signals) == pytest.approx(0, abs=0.08)
    assert pstdev(signals) == pytest.approx(1, abs=0.06)


@pytest.mark.parametrize(
    "typed",
    [
        "It DOESN’T say “ten ferries run” here.",
        '> It doesn\'t\r\n> say "ten\r\n> ferries run" here',
        'it doesn\'t say "x" here',
    ],
)
def test_case_wrapping_and_quoted_words_change_no_pair(typed):
    assert words.distinct_pairs(typed) == {("it", "doesn't"), ("doesn't", "say")}


def test_a_cut_through_a_quotation_hides_nothing_after_it():
    assert ("on", "my") in words.distinct_pairs('of the ferry". On my reading of "Tower" it holds.')


def test_a_sentence_never_ends_inside_a_quotation():
    text = 'I cite "St. Mary. A history". He said "Go." Then it cost 1.5 m.\n\nNo stop\nhere'
    found = [text[start:end] for start, end in words.sentences(text)]
    assert found == ['I cite "St. Mary. A history".', 'He said "Go."', "Then it cost 1.5 m.", "No stop\nhere"]


def test_each_seat_verdict_and_secret_has_its_own_key():
    made = [keys.derive(secret, nonce, "ab") for secret in (b"1", b"2") for nonce in "xy"]
    assert len({key for one in made for key in one.values()}) == 8
    assert keys.recovered(keys.declared("x", made[0]), [b"2", b"1"]) == made[0]
    assert keys.recovered(keys.declared("x", made[0]), [b"2"]) == {}


@given(st.binary(min_size=1, max_size=32))
def test_the_choice_is_the_best_of_all_wordings(key):
    wording = choice.parse("{a|b|c} {d|e|f} <end>", {"end": "{g|h} z"})
    every = [f"{one} {two} {three} z" for one in "abc" for two in "def" for three in "gh"]
    assert choice.count(wording) == len(every)
    assert choice.favoured([wording], key) == [max(every, key=lambda text: Signal.of(text, key).z)]


def test_what_fills_a_blank_is_not_a_pattern():
    wording = choice.filled(choice.parse("{See|Read} $title", {}), {"title": "{a|b} <c> $d"})
    assert choice.favoured([wording], KEY)[0].endswith(" {a|b} <c> $d")


@pytest.mark.parametrize(
    ("written", "kind", "kappa"),
    [
        ("So the", "mixed", 2.0),
        ("Call run_all(x) with n=3 and k=0.5 on v2 of the", "technical", 2.5),
        ("When the boats came home that evening nobody was waiting for them on the", "prose", 1.5),
    ],
)
def test_the_bias_is_minus_kappa_cos_pi_u(written, kind, kappa):
    assert kind_of(written) == kind
    expected = -kappa * math.cos(math.pi * uniform(KEY, ("the", "quay")))
    assert biases(KEY, written, [" quay", ","]) == pytest.approx([expected, 0])


def test_a_word_in_several_tokens_gets_the_bias_of_the_whole_word():
    pieces = biases(KEY, "So the", [" har"])[0] + biases(KEY, "So the har", ["bour"])[0]
    assert pieces == pytest.approx(biases(KEY, "So the", [" harbour"])[0])


def test_the_bias_leaves_quotations_figures_and_negations_to_the_model():
    assert biases(KEY, 'It says "the', [" quay", " pier"]) == [0, 0]
    assert biases(KEY, "It is", [" not", " open"]) == [0, 0]
    assert biases(KEY, "It is", [" open", " not", " 7"])[1:] == [-math.inf, -math.inf]
