import pytest

from claimcourt.pipeline.court.premises import split_premises


@pytest.mark.parametrize(
    ("claim", "premises"),
    [
        ("The tower was built in 1871 and is 31 m tall.", ["The tower was built in 1871.", "The tower is 31 m tall."]),
        ("The ferry is new. It carries cars.", ["The ferry is new.", "The ferry carries cars."]),
        ("The port is busy, but the town is quiet.", ["The port is busy.", "The town is quiet."]),
    ],
)
def test_a_compound_claim_splits(claim, premises):
    assert split_premises(claim) == premises


@pytest.mark.parametrize(
    "claim",
    [
        "The port handles timber and grain.",
        "The film was written and directed by one studio.",
        "The survey showed that the beach is dirty and is closed.",
        "If the wind is high and the tide is low, the ferry waits.",
    ],
)
def test_a_claim_whose_parts_do_not_stand_alone_stays_whole(claim):
    assert split_premises(claim) == [claim]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("The tower is granite and has a lamp.", "SUPPORTED"),
        ("The tower is granite and has a moat.", "NOT_ENOUGH_INFO"),
        ("The tower is granite, and the ferry is free.", "REFUTED"),
    ],
)
def test_a_claim_is_supported_only_if_each_premise_is(town, claim, verdict):
    found = town.verify(claim)
    assert (found.verdict, found.premises[0].verdict, found.premises[1].verdict) == (verdict, "SUPPORTED", verdict)
