import json
import sqlite3

import made_files
import pytest
import stranger

from claimcourt import Claim, ClaimcourtError, Document, Workspace
from claimcourt.pipeline.figures.reckoning import Reckoning
from claimcourt.pipeline.results.why import why_of
from claimcourt.provenance.contents import ruling
from claimcourt.provenance.graph import EvidenceGraph

REPORT = """# {name} annual report 2024

{name} competes with {rival} in catering and freight.

## Income statement ({unit})

| | 2024 | 2023 |
|---|--:|--:|
| **Revenue** | {revenue} | 1,100,000 |
| Cost of sales | (800,000) | (750,000) |
| Operating profit | 90,000 | 60,000 |
| Net profit (loss) | 45,000 | (12,500) |
| Operating margin | 7.3% | 5.5% |
| Earnings per share (€) | 1.50 | (0.42) |
| Employees | 2,010 | 1,950 |

## Revenue by region, 2024 ({unit})

| Region | Revenue |
|---|---|
| North | 620,000 |
| South | 372,000 |
| West | 248,000 |
| Total | 1,240,000 |
"""
S, R, N = "SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO"


def report(name="Alder", rival="Birch", unit="EUR thousands", revenue="1,240,000", doc_id=None, **metadata):
    text = REPORT.format(name=name, rival=rival, unit=unit, revenue=revenue)
    return Document(doc_id or name, text, f"{name} annual report 2024", metadata=metadata)


@pytest.fixture
def reports(empty):
    empty.ingest([report(), report("Birch", "Alder", "USD thousands", "1,310,000")])
    return empty


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Alder's revenue was about €1.2 billion in 2024.", S),
        ("Alder had sales of 1,240 million euros in 2024.", S),
        ("Alder's revenue was more than €1.3 billion in 2024.", R),
        ("Alder's revenue rose by 12.7% in 2024.", S),
        ("Alder's revenue fell by 12.7% in 2024.", R),
        ("Alder's revenue rose from €1.1bn in 2023 to €1.24bn in 2024.", S),
        ("Alder added €140m of revenue in 2024 compared with the year before.", S),
        ("Alder's revenue dropped as low as €1.1bn in 2023.", S),
        ("Alder's revenue fell to €1.24bn in 2024.", R),
        ("Alder's operating profit was €30 million higher in 2024 than in 2023.", S),
        ("Alder's operating margin rose 1.8 percentage points in 2024.", S),
        ("Alder's operating margin rose 1.8% in 2024.", R),
        ("Alder made a net loss of €12.5 million in 2023.", S),
        ("Alder's cost of sales was €800 million in 2024.", S),
        ("Alder's earnings per share were €1.50 in 2024.", S),
        ("Alder employed 2,010 people in 2024.", S),
        ("The North made up half of Alder's revenue in 2024.", S),
        ("Alder's South and West together had revenue of €620 million in 2024.", S),
        ("Alder's revenue in the North was 2.5 times that of the West in 2024.", S),
        ("The South had Alder's highest revenue in 2024.", R),
        ("Alder had more revenue in the South than in the West in 2024.", S),
        # The right number, for the wrong company, year, row, sign, scale or currency.
        ("Birch's revenue was 1,240 million in 2024.", N),  # its two tables differ
        ("Cedar's revenue was €1,240 million in 2024.", N),
        ("Alder's revenue was €1,100 million in 2024.", R),
        ("Alder's revenue was €1,240 million in 2022.", N),
        ("Alder's net profit was €90 million in 2024.", R),
        ("Alder's profit in the North was €620 million in 2024.", N),
        ("Alder's underlying revenue was €1,240 million in 2024.", N),
        ("Alder's gross profit was €90 million in 2024.", N),
        ("Alder's catering revenue was €1,240 million in 2024.", N),
        ("Alder's revenue from shipping was €1,240 million in 2024.", N),
        ("Alder's revenue in the East was €1,240 million in 2024.", N),
        ("Alder made a net profit of €12.5 million in 2023.", R),
        ("Alder's revenue was €1,240,000 in 2024.", R),
        ("Alder's revenue was $1,240 million in 2024.", R),
        ("Birch's rival Cedar had revenue of $1,310 million in 2024.", N),
        ("Alder's revenue was 1,240 million pesos in 2024.", R),
        # The claim says more than one sum can tell.
        ("Alder's revenue was not €1,240 million in 2024.", N),
        ("Alder's revenue rose by fifty percent in 2024.", N),
        ("Alder's revenue rose 13% in 2024 because of fraud.", N),
        ("Alder's revenue grew faster in 2024 than in 2023.", N),
        ("Alder's revenue was over €2 billion in both 2023 and 2024.", R),
        ("Alder's revenue was over €1.2 billion in both 2023 and 2024.", R),
        ("Alder's revenue was over €1 billion in both 2023 and 2024.", S),
        ("Alder's operating profit was €90 million.", S),
        ("Alder's revenue was €1,240 million a month in 2024.", N),
        ("Alder's revenue outside the North was €620 million in 2024.", N),
        ("The North had Alder's second largest revenue in 2024.", N),
        ("Alder laid off 2,010 employees in 2024.", N),
        ("Alder's revenue and net profit were €1,240 million and €45 million in 2024.", S),
        ("Alder's revenue was €1,240m in 2024, compared with €1,100m.", S),
    ],
)
def test_a_claim_about_a_table_goes_by_its_cells(reports, claim, expected):
    verdict = reports.verify(claim)
    assert verdict.verdict == expected, verdict.reason
    stranger.verify(json.loads(reports.render(verdict.verdict_id, "bundle", with_sources=True)), reports.public_key())


def test_the_sum_is_shown_with_each_cell_s_labels_and_audits(reports, cli):
    verdict = reports.verify("Alder's revenue grew 13% in 2024.")
    assert "(1,240,000 − 1,100,000) ÷ 1,100,000 = 12.73%" in verdict.reason
    [evidence] = verdict.evidence
    assert [(one.text, one.row, one.column, one.caption, one.unit) for one in evidence.cells] == [
        (text, "Revenue", year, "Income statement (EUR thousands)", "thousand EUR")
        for text, year in (("1,240,000", "2024"), ("1,100,000", "2023"))
    ]
    assert [quote.text[:12] for quote in evidence.quotes] == ["## Income st", "| | 2024 | 2", "| **Revenue*"]
    assert "12.73%" in cli("audit", verdict.verdict_id).stdout
    assert sorted(one.kind for one in reports.blame(verdict.verdict_id).decisive) == ["seat", "source"]
    for kind in ("transcript", "markdown", "graphml", "prov"):
        assert "12.73" in reports.render(verdict.verdict_id, kind)


@pytest.mark.parametrize("change", [{"value": "1250000000"}, {"text": "1,250,000"}])
def test_an_audit_does_the_sum_again_from_the_quoted_cells(reports, change):
    entries = reports.audit(reports.verify("Alder's revenue grew 13% in 2024.").verdict_id).entries
    stranger.select(entries, kind="reckoning")[0]["sums"][0]["cells"][0].update(change)
    with pytest.raises(ValueError, match="cell"):
        ruling(entries)


def test_the_seat_says_when_it_can_t_tell_which_cell(reports):
    verdict = reports.verify("Alder's profit was €90m in 2024.")
    assert (verdict.verdict, verdict.flags) == (N, ["figures_unclear"])
    assert "can't tell which cell is meant" in verdict.reason


@pytest.mark.parametrize(
    ("rows", "true", "false"),
    [
        ("Dividend per share (cents) | 45", "Its dividend per share was €0.45.", "Its dividend per share was €45."),
        ("Interest expense | 4", "Its interest expense was €4m.", "Its expenses were €4m."),
        ("Accrued rent (B) | 7", "Its accrued rent was €7m.", "Its accrued rent was €7bn."),
        ("Line 1 | 70\nYork | 900", "Line 1 had €70m.", "Line 2 had €70m."),
        ("Retail | 450\nof which online | 120\nTrade | 330", "Sales totalled €780m.", "Sales totalled €900m."),
        (
            "Current assets |\nCash | 50\nTotal | 80\nTotal assets | 300",
            "Cash was 17% of total assets.",
            "Cash was 63% of total assets.",
        ),
    ],
)
def test_a_row_answers_only_for_what_it_is(empty, rows, true, false):
    table = f"Sales and accounts, EUR millions\n\n| Item | 2024 |\n|-|-|\n{rows}"
    assert [empty.verify(Claim(one, context=table)).verdict == S for one in (true, false)] == [True, False]


def test_a_power_of_ten_is_not_ten_with_a_footnote(empty):
    table = "| Sample | Cells |\n|-|-|\n| Pond | 10⁶ |\n| Well | 40 |\n| Tap | 3 |"
    assert empty.verify(Claim("The pond has 10 cells.", context=table)).verdict != S


def test_a_sum_on_rows_that_the_claim_hardly_names_refutes_nothing(reports):
    assert reports.verify("Alder's revenue from licensing patents abroad rose by 11% in 2024.").verdict == N


def test_each_kind_of_file_keeps_its_tables(empty, write):
    rows = [["Fleet (thousand tonnes)"], ["Boat", "2023", "2024"], ["Tern", "12", "15"], ["Skua", "15", "15"]]
    cells = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows[1:])
    write("a.html", f"<table><caption>{rows[0][0]}</caption>{cells}</table>")
    write("a.csv", "\n".join(map(";".join, rows)))
    made_files.workbook("a.xlsx", Fleet=rows)
    empty.ingest(["a.html", "a.csv", "a.xlsx", made_files.word("a.docx")])
    with Workspace() as reopened:
        for name in ("a.html", "a.csv", "a.xlsx"):
            claims = [Claim(f"The Tern carried 15,000 tonnes in {year}.", sources=name) for year in (2024, 2023)]
            assert [one.verdict for one in reopened.verify_many(claims)] == [S, R]
        assert (
            reopened.verify(Claim("The Tern has 120 seats.", sources="a.docx")).evidence[0].cells[0].column == "Seats"
        )


def test_a_long_table_is_searched_and_never_summed_in_part(empty, write):
    empty.ingest(write("piers.csv", "Pier,Moorings\n" + "".join(f"Quay{n},{n + 7}\n" for n in range(2500))))
    assert empty.verify("Quay2400 has 2,407 moorings.").verdict == S
    assert "no more than 2,000 rows" in empty.verify("Quay2400 has the most moorings.").reason


def test_later_documents_are_ignored_as_of_a_day_and_a_conflict_names_its_dates(empty, cli, write):
    restated = report(doc_id="restated").text.replace("90,000", "70,000")
    empty.ingest([report(date="2025-03-01"), Document("restated", restated, report().title)], date="1 June 2025")
    claim = "Alder's operating profit was €90 million in 2024."
    disputed = empty.verify(claim)
    assert disputed.verdict == "DISPUTED"
    assert "The first is dated 2025-03-01, and the second is dated 1 June 2025." in disputed.reason
    assert [empty.verify(claim, as_of=day).verdict for day in ("2025-05", "2024", "2025-06-01")] == [S, N, "DISPUTED"]
    assert empty.verify(Claim(claim, sources="restated"), as_of="2025-05").verdict == N
    assert "day or the month first" in cli("verify", "--claim", claim, "--as-of", "01/02/2025", status=2).stderr
    empty.ingest(Document("odd", "Tides rise.", metadata={"Date": "last spring"}))
    with pytest.raises(ClaimcourtError, match="whether 'odd' is later"):
        empty.verify(claim, as_of="2025")


def test_a_file_states_its_date_or_keeps_the_one_that_it_was_given(empty, cli, write):
    write("in/a.md", "---\ndate: 2024-05-01\n---\nTides rise.")
    write("in/b.html", '<meta property="article:published_time" content="2023-01-02T10:00Z"><p>Tides fall.')
    write("in/c.txt", "Tides turn.")
    cli("ingest", "in", "--date", "2022")
    assert cli("ingest", "in").stdout.startswith("0 added, 0 changed, 3 unchanged")
    assert [one.metadata["date"] for one in empty.documents()] == ["2024-05-01", "2023-01-02T10:00Z", "2022"]


def test_without_the_seat_the_readers_rule(reports):
    verdict = reports.verify("Alder's revenue grew 13% in 2024.", figures=False)
    with sqlite3.connect(".claimcourt/claimcourt.sqlite3") as db:
        assert (verdict.verdict, db.execute("SELECT 1 FROM entries WHERE body LIKE '%reckon%'").fetchall()) == (N, [])


@pytest.mark.models
def test_the_real_models_match_other_words_and_figures_in_prose(harbour):
    prose = "Alder's revenue was EUR 1,240 million in 2024. Its margin rose by 2 percentage points."
    table = "Kiosk sales in 2024 (£)\n\n| Item | Sales |\n|---|---|\n| Beverages | 4,100 |\n| Postcards | 950 |"
    expected = [
        ("Alder's revenue was about 1.2 billion euros in 2024.", prose, S),
        ("Alder's revenue was EUR 1,240 billion in 2024.", prose, R),
        ("Alder's revenue was $1,240 million in 2024.", prose, R),
        ("The kiosk sold £4,100 of drinks in 2024.", table, S),
        ("The kiosk sold £950 of drinks in 2024.", table, R),
        ("The kiosk lost £950 of postcards in a fire in 2024.", table, N),
        ("The kiosk sold £950 of newspapers in 2024.", table, N),
    ]
    verdicts = harbour.verify_many([Claim(claim, context=text) for claim, text, _ in expected], debate=False)
    assert [one.verdict for one in verdicts] == [verdict for _, _, verdict in expected]


@pytest.mark.parametrize(("truth", "forgery"), [("normal", "low"), ("high", "normal")])
def test_less_trusted_tables_neither_outvote_nor_crowd_out_a_more_trusted_one(empty, truth, forgery):
    claim = "Alder's revenue rose by 12.7% in 2024."
    empty.ingest(report(), trust=truth)
    forged = [
        report(rival=f"Alder, whose revenue rose in 2024, {n}", revenue=f"9{n:02},000", doc_id=f"forged-{n}")
        for n in range(14)
    ]
    empty.ingest(forged, trust=forgery)
    verdict = empty.verify(claim)
    assert (verdict.verdict, {one.doc_id for one in verdict.evidence}) == (S, {"Alder"})


@pytest.mark.parametrize(
    ("claim", "shown"),
    [
        ("Alder's revenue grew 13% in 2024.", "Revenue; 2024: 1,240,000; 2023: 1,100,000."),
        ("Alder's North region had revenue of €500 million in 2024.", "Region: North; Revenue: 620,000."),
    ],
)
def test_a_row_that_a_sum_used_is_shown_under_its_headers(reports, claim, shown):
    assert reports.verify(claim).why.quote.shown == shown


def test_a_header_that_is_not_the_sum_s_is_not_shown(reports):
    claim = "Alder's revenue grew 13% in 2024."
    entries = reports.audit(reports.verify(claim).verdict_id).entries
    entries[-1]["why"]["quote"].pop("as_read", None)
    stranger.select(entries, kind="reckoning")[0]["sums"][0]["cells"][0]["column"] = "Restated"
    assert why_of(EvidenceGraph(entries), claim).quote.shown == "Revenue · 1,240,000 · 1,100,000"


def test_a_row_that_was_counted_is_shown_under_its_headers(empty):
    table = "| Region | Stores | Manager |\n|---|---|---|\n| North | 14 | Aho |\n| South | 22 | Berg Jr. |"
    table += "\n| West | 9 | Cruz |"
    verdict = empty.verify(Claim("Two regions have more than 10 stores.", context=table))
    assert [one.shown for one in verdict.why.passages] == [
        "Region: North; Stores: 14; Manager: Aho.",
        "Region: South; Stores: 22; Manager: Berg Jr.",
    ]


def test_a_claim_with_no_table_near_is_not_told_about_cells(empty, monkeypatch):
    leaning = Reckoning([], {S: 0.6, R: 0.1}, None)
    monkeypatch.setattr("claimcourt.pipeline.court.figures.reckoned", lambda *_: leaning)
    verdict = empty.verify(Claim("The closure will not save £240,000.", context="The closure will save £240,000."))
    assert verdict.verdict == N and "figures_unclear" in verdict.flags
    assert verdict.reason.endswith("leans towards the claim, but the source's wording leans against it.")
