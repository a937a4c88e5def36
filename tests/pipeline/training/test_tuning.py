import json

import pytest

from claimcourt import Claim, ClaimcourtError, Workspace
from claimcourt.pipeline.training import tuning


def gates(count, labels=("SUPPORTED", "REFUTED")):
    states = ("open", "not open")
    return [
        {"claim": f"Gate {n} is open.", "context": f"Gate {n} is {states[n % 2]}.", "label": labels[n % 2]}
        for n in range(count)
    ]


@pytest.fixture
def timid(models, monkeypatch):
    """Readers that lean the right way, but only just."""
    for reader in models.readers.values():
        monkeypatch.setattr(reader, "scores", lambda text, _: [0.05, 0.25, 0.7] if "not" in text else [0.25, 0.05, 0.7])


def test_a_better_calibration_is_kept_and_can_be_undone(empty, timid, cli, write):
    claim = Claim("Gate 99 is open.", context="Gate 99 is open.")
    before = empty.verify(claim)
    report = json.loads(cli("tune", write("l.jsonl", gates(50)), "--json").stdout)
    assert (report["kept"], report["method"], report["held_out"]) == (True, "recalibration", 50)
    assert report["after"]["brier"] < report["before"]["brier"]
    after = empty.verify(claim)
    assert after.probabilities["SUPPORTED"] > before.probabilities["SUPPORTED"]
    cli("tune", "--undo")
    assert empty.verify(claim) == before
    assert empty.audit(after.verdict_id).passed
    assert "nothing to undo" in cli("tune", "--undo", status=2).stderr


def test_decisive_labels_do_not_teach_it_to_decide_without_evidence(empty, write):
    empty.tune(write("l.jsonl", gates(60)))
    assert empty.verify(Claim("Walruses vote.", context="Gate 1 is open.")).verdict == "NOT_ENOUGH_INFO"


def test_a_result_that_is_no_better_is_not_kept(empty, write, monkeypatch):
    def spoiled(heard, parameters):
        return [one.outcome({name: {**table, "premise": {}} for name, table in parameters.items()}) for one in heard]

    monkeypatch.setattr(tuning, "cross_validated", spoiled)
    assert not empty.tune(write("l.jsonl", gates(40))).kept
    with pytest.raises(ClaimcourtError, match="has not been tuned"):
        empty.undo_tune()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (gates(10), "there are 10"),
        (gates(10) * 6, "there are 10"),
        (gates(50, ("SUPPORTED", "SUPPORTED")), "one class"),
        (gates(50) + gates(1, ("REFUTED",)), "differ in label"),
    ],
)
def test_labels_that_cannot_teach_are_refused(empty, write, rows, cause):
    with pytest.raises(ClaimcourtError, match=cause):
        empty.tune(write("l.jsonl", rows))


@pytest.mark.models
def test_an_adapter_learns_a_house_term(write, monkeypatch):
    """The shipped readers can't know that in this office green and red files are the approved ones."""
    monkeypatch.setattr(tuning, "_ADAPTER_PACE", 1.5)
    monkeypatch.setattr(tuning, "_HELD_OUT_FROM_ADAPTER", 0.1)
    write(".claimcourt/config.toml", 'effort = "fast"')
    # Several to a label, so that no recalibration of the old readings can tell them apart.
    colours = {"green": "SUPPORTED", "blue": "REFUTED", "red": "SUPPORTED", "white": "REFUTED"}
    rows = [
        {"claim": f"File {n} is approved.", "context": f"File {n} is {colour}.", "label": label}
        for n, (colour, label) in enumerate([*colours.items()] * 60)
    ]
    with Workspace() as workspace:
        report = workspace.tune(write("l.jsonl", rows))
        assert (report.kept, report.method) == (True, "adapter")
        for colour, label in colours.items():
            assert workspace.verify(Claim("File 900 is approved.", context=f"File 900 is {colour}.")).verdict == label
