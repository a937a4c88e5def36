import math
import random

import pytest

from claimcourt.pipeline.training.contrasts import near_misses
from claimcourt.pipeline.training.regression import Sample, fit


def test_regression_recovers_the_odds():
    samples = [Sample({"bias": 1}, {outcome: 1.0}, "ab") for outcome in "aaab" * 50]
    weights = fit(samples, "ab", {}, 0.01)["bias"]
    assert (weights["a"] - weights["b"]) / 1e6 == pytest.approx(math.log(3), abs=0.01)


def test_a_weight_with_no_evidence_stays_at_its_prior():
    prior = {"unseen": {"a": 700_000, "b": 0}}
    assert fit([Sample({"bias": 1}, {"a": 1.0}, "ab")], "ab", prior, 1.0)["unseen"] == prior["unseen"]


def test_each_near_miss_changes_one_detail_and_none_is_supported():
    claim = "In 2019 falls rose among children in Norway."
    misses = dict(near_misses(claim, claim, ["Chile"], random.Random(0)))
    assert len(misses) == 4
    assert all(sum(a != b for a, b in zip(miss.split(), claim.split(), strict=True)) == 1 for miss in misses)
    assert all(target[0] == 0 for target in misses.values())


def test_a_bound_is_not_changed_because_it_might_still_hold():
    assert not list(near_misses("It took over 30 days.", "It took over 30 days.", ["Chile"], random.Random(0)))
