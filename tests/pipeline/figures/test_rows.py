import json

import pytest
import stranger

from claimcourt import Claim
from claimcourt.pipeline.figures.chooser import Chooser, Option
from claimcourt.pipeline.training.programs import Case, Cases
from claimcourt.provenance.contents import ruling

S, R = "SUPPORTED", "REFUTED"
REGATTA = """Regatta results

| boat | club | crew | points |
|---|---|---|---|
| tern | saltmere | 4 | 31 |
| skua | saltmere | 6 | 27 |
| petrel | eastwick | 4 | 44 |
| fulmar | saltmere | 5 | 12 |
| gannet | northby | 8 | 38 |
| puffin | eastwick | 4 | 19 |
"""


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("3 boats are from the saltmere club", "5 boats are from the saltmere club"),
        ("there are 3 boats with more than 30 points", "there are 2 boats with more than 30 points"),
        ("petrel has the highest points", "gannet has the highest points"),
        ("gannet has the second highest points", "skua has the second highest points"),
        ("tern has more points than skua", "fulmar has more points than skua"),
        ("all eastwick boats have a crew of 4", "all saltmere boats have a crew of 4"),
        ("gannet is the only boat from northby", "tern is the only boat from saltmere"),
    ],
)
def test_a_program_over_the_rows_tells_a_claim_from_its_false_twin(empty, true, false):
    verdicts = list(empty.verify_many([Claim(one, context=REGATTA) for one in (true, false)]))
    assert [one.verdict for one in verdicts] == [S, R], [one.reason for one in verdicts]
    for one in verdicts:
        stranger.verify(json.loads(empty.render(one.verdict_id, "bundle", with_sources=True)), empty.public_key())


def test_a_count_shows_its_condition_and_an_audit_counts_again(empty):
    verdict = empty.verify(Claim("there are 3 boats with more than 30 points", context=REGATTA))
    assert "Of 6 rows, there are 3 where points is over 30" in verdict.reason
    entries = empty.audit(verdict.verdict_id).entries
    stranger.select(entries, kind="reckoning")[0]["sums"][0]["conditions"][0]["operands"] = ["40"]
    with pytest.raises(ValueError, match="not counted"):
        ruling(entries)


def test_the_chooser_learns_which_program_is_meant_from_verdicts_alone():
    def options(meant, other):
        return [[Option({"none": 1}), Option({"named": 1}, meant, "meant"), Option({"unnamed": 1}, other, "other")]]

    cases = Cases([Case(options(meant, other), meant, 1.0) for meant in (S, R) for other in (S, R)] * 5)
    chooser = Chooser(dict(zip(cases.names, cases.fitted(lambda name: 0.5), strict=True)), {})
    choice = chooser.choose(options(R, S))
    assert (choice.side, choice.programs(R)) == (R, ["meant"])
    assert choice.chance(R) > 0.8
