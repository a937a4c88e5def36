import pytest

from claimcourt.pipeline.court.premises import is_faithful, may_be_compound, split_premises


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


@pytest.mark.parametrize(
    ("claim", "parts", "stands"),
    [
        ("The tower is wooden and the pier is granite.", ["The tower is wooden.", "The pier is granite."], True),
        ("The tower is wooden and the pier is granite.", ["The tower is granite.", "The pier is wooden."], False),
        ("The pier, which opened in 1902, is long.", ["The pier opened in 1902.", "The pier is long."], True),
        ("The tower is wooden, or the pier is granite.", ["The tower is wooden.", "The pier is granite."], False),
        ("If the tide is high, the pier is shut.", ["The tide is high.", "The pier is shut."], False),
    ],
)
def test_a_language_model_s_split_stands_only_if_it_keeps_the_meaning(claim, parts, stands):
    assert (may_be_compound(claim) and is_faithful(parts, claim)) == stands
