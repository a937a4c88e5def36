import pytest

from claimcourt.pipeline.court.details import open_details

SPEECH = 'Mayor Ana Ruiz met the port chief, Tom Okafor. "The pier will open again by June," Okafor said.'


def found(claim, passage):
    details = (one for one in open_details(claim, passage, passage) if one.ground != "opposite")
    return [(one.ground, one.words, [rival.words for rival in one.rivals]) for one in details]


@pytest.mark.parametrize(
    ("claim", "passage", "details"),
    [
        (
            "Of abstainers, about 27% fell ill.",
            "Of 640 abstainers, 17% fell ill.",
            [("figure", "about 27%", ["17%", "about 43%"])],
        ),
        ("It opened in 1994.", "It opened in 1991, with 12 rooms.", [("date", "1994", ["1991"])]),
        ("The low was 4.5 degrees.", "The low was −4.5 degrees.", [("figure", "4.5", ["−4.5"])]),
        ("It opened in 1994.", "It opened with 12 rooms.", [("date", "1994", ["1991"])]),
        ("It was built by Lindqvist.", "It was built by Okafor.", [("name", "Lindqvist", ["Okafor", "Marlow"])]),
        ('Ruiz said "the pier will open again by June".', SPEECH, [("speaker", "Ruiz", ["Okafor"])]),
        (
            "Ana Ruiz told the Port Council that the pier will open again.",
            f"The Port Council met. {SPEECH}",
            [("speaker", "Ana Ruiz", ["Okafor"])],
        ),
        (
            'Okafor said "nobody wanted this dreadful outcome".',
            SPEECH,
            [("quotation", "nobody wanted this dreadful outcome", [])],
        ),
        ("鱼市有300个车位。", "鱼市有200个车位。", [("date", "300", ["200", "297"])]),
    ],
)
def test_a_detail_that_is_not_there_comes_with_its_rivals(claim, passage, details):
    assert found(claim, passage) == details


@pytest.mark.parametrize(
    ("claim", "passage"),
    [
        ("About 20% fell ill.", "In all, 18.7% fell ill."),
        ("Over 1,000 people came.", "It drew 1,240 people."),
        ("It cost $2.5 million.", "It cost $2,500,000."),
        ("Sales fell 4.5%.", "Change in sales: -4.5%."),
        ("It has 12 rooms.", "It has twelve rooms."),
        ("It opened on 4 November 2015.", "Opened: Nov 04, 2015."),
        ("It is run by Tom Okafor.", "Okafor runs it."),
        ("It is made in China.", "It is Chinese."),
        ("It was praised by the WHO.", "The World Health Organization praised it."),
        ("It was sold in the United States.", "It was sold in the U.S. first."),
        ("It is in Goleta, California.", "It is in Goleta, CA."),
        ("Heat it to 165°F (74°C).", "Heat it to 165 degrees."),
        ("Oil: Apply it weekly.", "Use oil weekly."),
        ("Okafor said that the pier will open again.", SPEECH),
        ("Okafor said that the pier will open again.", "Okafor met Ruiz. The pier will open again, he said."),
        ("COVID-19 spreads.", "COVID spreads."),
        ('Tom Okafor said "the pier will open again by June".', SPEECH),
    ],
)
def test_a_detail_in_another_form_is_accounted_for(claim, passage):
    assert found(claim, passage) == []


@pytest.mark.parametrize(
    ("claim", "passage", "item"),
    [
        (
            "The depot has a pump.",
            "☒ The depot has alarms. ☐ (not ticked) The depot has a pump.",
            "The depot has a pump",
        ),
        ("The depot has alarms.", "☒ The depot has alarms. ☐ (not ticked) The depot has a pump.", None),
        ("The depot has no pump.", "☐ (not ticked) The depot has a pump.", None),
        ("The depot has a pump.", "☐ The depot has a pump. Later the depot got a pump.", None),
        ("It has a pump.", "Alarms ☒ Pump ☐ (not ticked)", "Pump"),
        ("The boat is insured.", "Is the boat insured? ☐ (not ticked) Yes ☒ No", "Is the boat insured?"),
        ("The boat is insured.", "Is the boat insured? ☒ Yes ☐ (not ticked) No", None),
        ("A pump is fitted.", "Item: Pump; Fitted: ☐ (not ticked) .", "Item: Pump; Fitted"),
    ],
)
def test_words_beside_an_empty_box_support_nothing(claim, passage, item):
    assert found(claim, passage) == ([("unticked", item, [])] if item else [])
