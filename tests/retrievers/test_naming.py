import pytest

from claimcourt import Document
from claimcourt.retrievers.naming import siblings_of_the_named

LICENCES = [
    Document("two", "TIDE PUBLIC LICENCE\nVersion 2, June 1991\n\nYou may charge a fee."),
    Document("three", "TIDE PUBLIC LICENCE\nVersion 3, 29 June 2007\n\nUnlike version 2, it bars fees."),
]
FILES = [Document(f"TPL-{n}.0.txt", "Terms follow.", source=f"legal/TPL-{n}.0.txt") for n in (2, 3)]
REPORTS = [Document(str(year), "Revenue rose.", f"Annual report {year}") for year in (2022, 2023)]
DEALS = [Document(name, f"{name} pays monthly.", f"{name} supply agreement") for name in ("Alder", "Birch")]
NEWS = [Document(str(count), "It was the worst in years.", f"Storm closes {count} roads") for count in (12, 14)]


@pytest.mark.parametrize(
    ("documents", "claim", "left_out"),
    [
        (LICENCES, "Version 2 of the licence lets you charge a fee.", {"three"}),
        (LICENCES, "The Tide licence v3.0 bars any fee.", {"two"}),
        (LICENCES, "The licence lets you charge 2 fees.", set()),
        (LICENCES, "Version 3 bars the fees that version 2 allows.", set()),
        (FILES, "TPLv2 lets you charge a fee.", {"TPL-3.0.txt"}),
        (FILES, "TPL-3 lets you charge a fee.", {"TPL-2.0.txt"}),
        (REPORTS, "The 2022 annual report says that revenue rose.", {"2023"}),
        (REPORTS, "Revenue rose in 2022.", set()),
        (DEALS, "Alder must pay each month.", {"Birch"}),
        (DEALS, "Alder pays sooner than Birch.", set()),
        (DEALS, "The buyer must pay each month.", set()),
        (NEWS, "A storm closes 12 roads in the county today.", set()),
    ],
)
def test_only_a_name_sets_a_sibling_aside(documents, claim, left_out):
    assert siblings_of_the_named(claim, [], documents) == left_out


def test_a_less_trusted_document_sets_no_other_aside():
    planted = Document("Alder", "Alder pays weekly.", "Alder supply agreement", trust="low")
    assert not siblings_of_the_named("Alder must pay each week.", [], [planted, DEALS[1]])


def test_a_claim_is_heard_on_the_version_that_it_names(empty):
    texts = {2: "Under the Tide licence version 2 fees are allowed.", 3: "Tide licence version 2 fees are not allowed."}
    empty.ingest([Document(f"v{number}", text, f"Tide licence version {number}") for number, text in texts.items()])
    named = empty.verify("Tide licence version 2 fees are allowed.")
    assert (named.verdict, [one.doc_id for one in named.evidence]) == ("SUPPORTED", ["v2"])
    assert empty.verify("Tide licence fees are allowed.").verdict == "DISPUTED"
