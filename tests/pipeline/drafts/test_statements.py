from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcourt.pipeline.drafts.manuscripts import from_text
from claimcourt.pipeline.drafts.statements import statements


def read(text):
    return list(statements(from_text(text)))


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("Alder Marine was founded in 1990. It employs 40 people.", "Alder Marine employs 40 people."),
        ("Alder Marine was sold. In 2024, the company made a loss.", "In 2024, Alder Marine made a loss."),
        ("Alder Marine was sold. The company's debt is high.", "Alder Marine's debt is high."),
        ("Alder was sold. Birch was not. Its staff are on strike.", "Birch's staff are on strike."),
        ("The Saltmere ferry links two quays. The ferry is free.", "The Saltmere ferry is free."),
        ("The tower is granite. However, it has no lamp.", "However, the tower has no lamp."),
        ("The tower is granite. It is true that tides rise.", "It is true that tides rise."),
        ("The tower was built in 1871. The pier opened that year.", "The pier opened in 1871."),
        ("# Alder annual report 2024\n\nRevenue rose 12%.", "Alder's revenue rose 12% in 2024."),
        ("Alder grew in 2023. Net profit fell 3%. It was €2m.", "Alder's net profit was €2m in 2023."),
        ("- The **tower** is [granite](a.md) [1].", "The tower is granite."),
        ("Ruiz et al. (2020) found that the tower is granite.", "The tower is granite."),
        ("I believe the pier cost 3 million pounds.", "The pier cost 3 million pounds."),
        ("Ruiz (2020) denied that the ferry is free.", "Ruiz (2020) denied that the ferry is free."),
        ("Alder grew in 2024. Revenue was €90 million a year earlier.", "Alder's revenue was €90 million in 2023."),
        ("Alder was founded in 1990. Revenue rose 12%.", "Alder's revenue rose 12%."),
        ("# Alder\n\n## Financial Highlights\n\nDemand was strong. The company grew.", "Alder grew."),
        ("Maria Ruiz founded Alder. The company grew.", "Alder grew."),
        ("Maria Ruiz leads Alder. Alder makes pumps. She was born in Lima.", "Maria Ruiz was born in Lima."),
        ("Thanks to the dam the town is dry.", "Thanks to the dam the town is dry."),
        ("## Sources\n\nThe town gets its water from the river.", "The town gets its water from the river."),
        ("Patients should take aspirin.", "Patients should take aspirin."),
    ],
)
def test_a_sentence_is_made_to_stand_alone(text, claim):
    assert read(text)[-1].claim == claim


def test_what_is_not_checked_is_listed_with_its_kind():
    text = "# Port\n\nIs it free? I think so. The view is lovely. Thanks for reading.\n\n"
    text += "```\nx = 1\n```\n\n|a|b|\n|-|-|\n|1|2|"
    kinds = ["heading", "question", "opinion", "opinion", "remark", "code", "table", "heading", "reference"]
    assert [(one.claim, one.kind) for one in read(f"{text}\n\n## References\n\n1. A book.")] == [
        (None, k) for k in kinds
    ]


@pytest.mark.parametrize(
    ("cited", "entries"),
    [
        (".[^a]", ["A note."]),
        (" [1, 2].", ["Ruiz, A. (2020). Towers.", "Second work."]),
        (" [1-2].", ["Ruiz, A. (2020). Towers.", "Second work."]),
        (" (Ruiz et al., 2020; Li 2019).", ["Ruiz et al., 2020 Ruiz, A. (2020). Towers.", "Li 2019"]),
        (" (https://example.org/a).", ["https://example.org/a"]),
        (" (doi:10.1000/x.1).", ["10.1000/x.1"]),
        (" ([source](b.pdf)).", ["b.pdf source"]),
    ],
)
def test_a_citation_goes_with_its_own_sentence(cited, entries):
    text = f"Tides rise. The tower is granite{cited} The ferry is free.\n\n[^a]: A note.\n\n"
    first, second, third = read(text + "# References\n\n1. Ruiz, A. (2020). Towers.\n2. Second work.")[:3]
    assert (first.citations, second.claim, third.citations) == ((), "The tower is granite.", ())
    assert [one.entry for one in second.citations] == entries
    assert text[second.start : second.end] == f"The tower is granite{cited}"


def test_a_date_in_brackets_is_no_citation():
    [only] = read("The pier opened late (March 2020).")
    assert (only.claim, only.citations) == ("The pier opened late (March 2020).", ())


PIECES = [
    "It",
    "Ann",
    "is",
    "runs",
    "the company",
    ".",
    "?",
    " ",
    "\n",
    "\n\n",
    "[1]",
    "[^a]",
    "(Li 2020)",
    "[a](b)",
    "# ",
]


@given(st.lists(st.sampled_from([*PIECES, "*", "- ", "(", "[", "\r\n", "|"]), max_size=25).map("".join))
def test_the_sentences_are_in_order_and_leave_out_no_word(text):
    spans = [(one.start, one.end) for one in read(text)]
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))
    assert sum(text[start:end].count("runs") for start, end in spans) == text.count("runs")
