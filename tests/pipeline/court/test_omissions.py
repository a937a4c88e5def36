import pytest

from claimcourt.pipeline.court.omissions import unstated

SOURCE = "The centre works with people aged 10-24, and does not charge them."


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("The centre cheerfully helps out local people aged 20-24.", "20-24"),
        ("The centre works with people from Jordan, patiently.", "Jordan"),
        ("The centre does not work with people, regrettably.", "does not work"),
        ("The centre does not charge visitors.", "visitors"),
        ("The centre works with people.", None),
    ],
)
def test_a_figure_name_or_denial_is_suspected_before_a_longer_paraphrase(claim, words):
    assert unstated(claim, SOURCE, None) == words


def test_a_reader_that_accepts_the_rest_outweighs_that_suspicion():
    def read(statement):
        return (0.02, 0.0, 0.98) if "lunch" in statement else (0.95, 0.0, 0.05)

    assert unstated("The Amman centre works with people, over a hot lunch.", SOURCE, read) == "over a hot lunch"
