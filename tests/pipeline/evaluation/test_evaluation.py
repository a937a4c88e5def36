import json
from pathlib import Path

import pytest

from claimcourt import Claim, Verdict
from claimcourt.pipeline.inputs.claims import LabelledClaim
from claimcourt.pipeline.results.measures import Outcome, accuracy, figures, interval

S, R, N = "SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO"


def outcome(label, verdict, confidence):
    chances = dict.fromkeys((S, R, N, "DISPUTED"), (1 - confidence) / 3) | {verdict: confidence}
    return Outcome(LabelledClaim(Claim("c"), label), Verdict("1", "c", verdict, confidence, chances, ""))


def test_measures_on_a_case_worked_by_hand():
    found = figures([outcome(S, S, 0.95), outcome(S, R, 0.75), outcome(R, R, 0.75), outcome(R, N, 0.55)])
    del found["brier"]
    assert found == pytest.approx(
        {"accuracy": 1 / 2, "macro_f1": 7 / 12, "lean": 1 / 2, "coverage": 3 / 4, "precision": 2 / 3, "ece": 0.55 / 3}
    )


def test_an_interval_narrows_with_more_claims():
    pair = [outcome(S, S, 0.9), outcome(S, R, 0.9)]
    (few_low, few_high), (low, high) = interval(accuracy, pair * 10), interval(accuracy, pair * 200)
    assert few_low < low < 0.5 < high < few_high
    assert high - low == pytest.approx(0.098, abs=0.015)


def test_eval_reports_confusion_worst_errors_and_plots(town, cli, write):
    write("l.csv", "claim,label\nThe tower is granite.,true\nThe ferry is free.,true\nWalruses vote.,NEI\n")
    report = json.loads(cli("eval", "l.csv", "--json", "--plots", "out").stdout)
    assert report["measures"]["accuracy"]["value"] == pytest.approx(2 / 3)
    assert report["confusion"][S] == {S: 1, R: 1, N: 0, "DISPUTED": 0}
    assert [mistake["claim"] for mistake in report["worst"]] == ["The ferry is free."]
    assert [path.read_bytes()[:4] for path in Path("out").iterdir()] == [b"\x89PNG"] * 2
    assert "Worst errors" in cli("eval", "l.csv").stdout


def test_a_label_never_reaches_the_court(town, write):
    rows = [{"claim": "The tower is granite.", "label": R, "evidence": [{"doc_id": "ferry"}]}]
    [mistake] = town.evaluate(write("l.jsonl", rows)).worst
    assert mistake.verdict_id == town.verify("The tower is granite.").verdict_id
