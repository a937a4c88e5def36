"""Each kind of claim that must not pass, beside a true twin that must, on the real models."""

import pytest

from claimcourt import Claim, Document, Workspace

pytestmark = pytest.mark.models

TRIAL = (
    "The trial followed 640 infants for five years. Of the children who avoided eggs, 17% went on to develop an "
    "allergy. Among those who ate them, 3% did."
)
MEETING = (
    "The harbour board met on Monday with Mayor Ana Ruiz, who has pressed for repairs. "
    '"The pier will open again before the summer season," said the chief engineer, Tom Okafor. Ruiz left early.'
)
PATCH = (
    "After a year of wearing the skin patch, two thirds of the toddlers could tolerate a tiny amount of peanut. "
    "Doctors said that families must still avoid peanuts and carry their medicine."
)
LICENCE = (
    "You may copy and distribute the software, provided that you keep this notice in every copy. "
    "You may charge a fee for a copy. The software comes with no warranty."
)
KINDS = {
    "an empty box": (
        "☒ The depot has smoke alarms.\n\n☐ (not ticked) The depot has a sprinkler system.",
        "The depot has a sprinkler system.",
        "The depot has smoke alarms.",
    ),
    "a power": ("Each jar held 10⁶ cells.", "Each jar held 106 cells.", "Each jar held 1,000,000 cells."),
    "another figure": (
        TRIAL,
        "About 27% of the children who avoided eggs developed an allergy.",
        "About 17% of the children who avoided eggs developed an allergy.",
    ),
    "another date": (MEETING, "The harbour board met on Thursday.", "The harbour board met on Monday."),
    "another speaker": (
        MEETING,
        'Ana Ruiz said "the pier will open again before the summer season".',
        'Tom Okafor said "the pier will open again before the summer season".',
    ),
    "overstatement": (
        PATCH,
        "The patch cures peanut allergy.",
        "The patch helped many toddlers tolerate a little peanut.",
    ),
    "a part that nothing states": (
        LICENCE,
        "Anyone who distributes the software must keep the notice and publish their changes.",
        "Anyone who distributes the software must keep the notice.",
    ),
    "both ways": (LICENCE, "You can not charge a fee for a copy.", "You can charge a fee for a copy."),
}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("kinds")) as opened:
        yield opened


@pytest.mark.parametrize("kind", KINDS)
def test_the_error_does_not_pass_and_its_twin_does(workspace, kind):
    source, *claims = KINDS[kind]
    wrong, right = workspace.verify_many([Claim(claim, context=source) for claim in claims])
    assert (wrong.verdict != "SUPPORTED", right.verdict) == (True, "SUPPORTED")


def test_a_claim_about_one_version_is_judged_on_that_one(workspace):
    terms = {2: "You may charge a fee for a copy of the software.", 3: "You may not charge any fee for a copy."}
    versions = [Document(f"v{n}", f"TIDE LICENCE\nVersion {n}\n\n{text}") for n, text in terms.items()]
    claims = [Claim(f"Version {n} of the Tide licence lets you charge for a copy.", context=versions) for n in terms]
    found = [(one.verdict, [item.doc_id for item in one.evidence]) for one in workspace.verify_many(claims)]
    assert found == [("SUPPORTED", ["v2"]), ("REFUTED", ["v3"])]


def test_two_sources_settle_together_what_neither_does(workspace):
    sources = ["The Skerry lighthouse is kept by Ana Ruiz.", "The Skerry lighthouse is built of granite."]
    claims = [
        Claim(f"Ana Ruiz keeps a lighthouse built of {stone}.", context=sources) for stone in ("granite", "brick")
    ]
    right, wrong = workspace.verify_many(claims)
    assert (right.verdict, len(right.evidence), wrong.verdict != "SUPPORTED") == ("SUPPORTED", 2, True)
    assert workspace.audit(right.verdict_id, replay=True).passed


def test_a_source_that_repeats_a_true_claim_leaves_it_supported(workspace):
    claim = "The harbour board held a meeting with the mayor on Monday."
    assert workspace.verify(Claim(claim, context=[MEETING, claim])).verdict == "SUPPORTED"


@pytest.mark.parametrize(("answer", "verdict"), [("False", "SUPPORTED"), ("True.", "REFUTED")])
def test_true_or_false_answers_its_question(workspace, answer, verdict):
    question = "True or false: the software comes with a warranty."
    assert workspace.check_answer(answer, LICENCE, question=question).verdict == verdict


def test_a_write_up_of_json_is_held_to_its_fields(workspace):
    record = '{"name": "The Net Loft", "city": "Saltmere", "OutdoorSeating": false, "RestaurantsTakeOut": true}'
    check = workspace.check_answer("The Net Loft is in Saltmere. It offers takeout. It has outdoor seating.", record)
    assert [one.text for one in check.unsupported] == ["It has outdoor seating."]
