import json

import pytest
import stranger

from claimcourt import Claim

S, R, N = "SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO"


def table(title, *rows, over="Year Ended December 31,"):
    """As a filing has it: signs and brackets in cells of their own, spacers, and years under a spanning header."""

    def figure(text):
        sign, closer = "$" * text.startswith("$"), text[len(text.rstrip(")%")) :]
        return f"<td></td><td>{sign}</td><td>{text.lstrip('$').rstrip(')%')}</td><td>{closer}</td>"

    years = "".join(f'<td></td><td colspan="3">{year}</td>' for year in (2023, 2022))
    body = "".join(f"<tr><td>{name}</td>{''.join(map(figure, figures))}</tr>" for name, *figures in rows)
    return f'<p>{title}</p><table><tr><td></td><td colspan="8">{over}</td></tr><tr><td></td>{years}</tr>{body}</table>'


REVENUE = ("Net revenue", "$1,459,875", "$1,312,040")
FILING = "".join(
    [
        "<title>Tolvan annual report</title><p>Tolvan makes pumps. Amounts in tables are in thousands.</p>",
        table("Selected financial data", REVENUE, ("Net income", "88,310", "71,955")),
        table(
            "Statements of operations",
            REVENUE,
            ("Gross profit", "360,263", "301,118"),
            ("Interest expense", "(17,420)", "(15,006)"),
            ("Net income", "$88,310", "$71,955"),
        ),
        table(
            "Balance sheets",
            ("Cash", "$52,700", "$47,310"),
            ("Inventories", "214,530", "190,402"),
            ("Total assets", "$905,118", "$861,744"),
            over="December 31,",
        ),
        table(
            "Statements of cash flows",
            ("Net income", "$88,310", "$71,955"),
            ("Changes in operating assets and liabilities:",),
            ("Inventories", "(24,128)", "(8,771)"),
            ("Accounts payable", "6,402", "3,918"),
        ),
        table(
            "Segment results",
            ("Marine",),
            ("Revenue", "$610,200", "$540,750"),
            ("Selling expenses", "48,115", "44,002"),
            ("Mining",),
            ("Revenue", "$849,675", "$771,290"),
            ("Selling expenses", "61,380", "58,221"),
        ),
        "<p>Advertising costs were $12.0 million in 2023, compared to $9.6 million in 2022.</p>",
    ]
)


@pytest.fixture
def filing(empty, write):
    empty.ingest(write("10-k.html", FILING))
    return empty


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Gross profit was $360.3 million in 2023.", S),
        ("Gross profit was $301.1 million in 2023.", R),
        # The scale is stated once, far from the table.
        ("Interest expense was $17.4 million in 2023.", S),
        ("Interest expense was $19.4 million in 2023.", R),
        # Three tables have it.
        ("Net income was $88.3 million in 2023.", S),
        ("Net income was $98.3 million in 2023.", R),
        # The cash flow has a row of the same name.
        ("Inventories were $214.5 million at the end of 2023.", S),
        ("Inventories were $190.4 million at the end of 2023.", R),
        ("Marine revenue was $610.2 million in 2023.", S),
        ("Marine revenue was $849.7 million in 2023.", R),
        # Two tables, running text, and two steps.
        ("Net income was 9.8% of total assets in 2023.", S),
        ("Advertising costs rose 25% in 2023.", S),
        ("Advertising costs fell 25% in 2023.", R),
        ("Gross profit as a percentage of net revenue rose by 1.7 percentage points from 2022 to 2023.", S),
        ("Goodwill was $214.5 million in 2023.", N),
    ],
)
def test_a_claim_about_a_filing_goes_by_the_right_row(filing, claim, expected):
    verdict = filing.verify(claim)
    assert verdict.verdict == expected, verdict.reason
    assert verdict.confidence < 1
    stranger.verify(json.loads(filing.render(verdict.verdict_id, "bundle", with_sources=True)), filing.public_key())


def test_the_reason_names_the_cell_and_the_evidence_quotes_the_note_on_its_scale(filing):
    verdict = filing.verify("Interest expense was $17.4 million in 2023.")
    assert "Interest expense, Year Ended December 31, 2023 is (17,420) thousand dollars" in verdict.reason
    assert any("in thousands" in quote.text for quote in verdict.evidence[0].quotes)


def test_figures_that_match_but_for_an_unstated_scale_are_no_contradiction(empty, write):
    empty.ingest(write("10-k.html", FILING.replace("Amounts in tables are in thousands.", "")))
    verdict = empty.verify("Interest expense was $17.4 million in 2023.")
    assert verdict.verdict == N
    assert "figures_unclear" in verdict.flags
    assert "doesn't state its scale" in verdict.reason
    assert verdict.confidence < 0.97


def test_confidence_follows_how_plainly_the_claim_names_the_cell(filing):
    plain, undated = (filing.verify(f"Gross profit was $360.3 million{when}.") for when in (" in 2023", ""))
    assert plain.verdict == undated.verdict == S
    assert plain.confidence > undated.confidence


@pytest.mark.models
def test_the_real_models_keep_a_list_in_its_order_and_allow_for_about(harbour):
    listed = "In 2023, pump sales and valve sales rose 5% and 9%, respectively."
    rough = "Exports made up 18.7% of the mill's output in 2023."
    expected = [
        ("In 2023, pump sales and valve sales rose 9% and 5%, respectively.", listed, R),
        ("Valve sales rose 5% in 2023.", listed, R),
        ("Valve sales rose 9% in 2023.", listed, S),
        ("Exports made up about 20% of the mill's output in 2023.", rough, S),
        ("Exports made up about 30% of the mill's output in 2023.", rough, R),
    ]
    verdicts = harbour.verify_many([Claim(claim, context=text) for claim, text, _ in expected], debate=False)
    assert [one.verdict for one in verdicts] == [verdict for _, _, verdict in expected]
