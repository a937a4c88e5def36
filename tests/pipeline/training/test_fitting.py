import math
import random

import pytest

from claimcourt.pipeline.training.contrasts import Editor
from claimcourt.pipeline.training.regression import Sample, fit


def test_regression_recovers_the_odds():
    samples = [Sample({"bias": 1}, {outcome: 1.0}, "ab") for outcome in "aaab" * 50]
    weights = fit(samples, "ab", {}, 0.01)["bias"]
    assert (weights["a"] - weights["b"]) / 1e6 == pytest.approx(math.log(3), abs=0.01)


def test_a_weight_with_no_evidence_stays_at_its_prior():
    prior = {"unseen": {"a": 700_000, "b": 0}}
    assert fit([Sample({"bias": 1}, {"a": 1.0}, "ab")], "ab", prior, 1.0)["unseen"] == prior["unseen"]


def test_a_label_that_allows_two_outcomes_leaves_them_to_the_other_samples():
    targets = [{"a": 1.0}] * 4 + [{"b": 1.0, "c": 1.0}] * 4 + [{"b": 1.0}] * 3 + [{"c": 1.0}]
    weights = fit([Sample({"bias": 1}, target, "abc") for target in targets * 20], "abc", {}, 0.01)["bias"]
    odds = [math.exp((weights[outcome] - weights["c"]) / 1e6) for outcome in "ab"]
    assert odds == pytest.approx([2, 3], abs=0.03)


def edited(claim, passage=None, elsewhere=()):
    editor = Editor(passage or claim, elsewhere, random.Random(0))
    return {kind: (text, target) for kind, text, target in editor.near_misses(claim)}


def test_each_near_miss_changes_one_detail_and_none_is_supported():
    claim = "In 2019 falls rose among children in Norway."
    misses = edited(claim, elsewhere=["It rains in Chile."])
    assert misses.keys() == {"figure", "date", "stranger", "direction"}
    for text, target in misses.values():
        assert sum(a != b for a, b in zip(text.split(), claim.split(), strict=True)) == 1
        assert target[0] == 0


def test_a_bound_is_not_changed_because_it_might_still_hold():
    assert not edited("It took over 30 hours.")


def test_a_hedge_or_condition_is_dropped_and_a_detail_added():
    claim = "The tenant of the flat may sublet a room, provided that the owner agrees."
    misses = edited(claim, elsewhere=["Rent falls due without further written notice."])
    assert " may " not in misses["overstatement"][0]
    assert "owner" not in misses["condition"][0]
    assert misses["detail"][0].endswith("agrees without further written notice.")


def test_true_twins_round_fairly_and_keep_their_speaker():
    true, false = Editor("", (), random.Random(0)).rounded("Turnout fell to 18.7% overall.")
    assert "20%" in true and "20%" not in false
    passage = '"The pier will open again before the summer," said Ruiz. But Okafor said that it would not.'
    true, false = Editor(passage, (), random.Random(0)).misquoted()
    assert ("Ruiz" in true, "Okafor" in true, false) == (True, False, true.replace("Ruiz", "Okafor"))
