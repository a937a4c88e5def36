import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimcourt import Document
from claimcourt.corpora.formats.extracted import ExtractedText
from claimcourt.corpora.formats.tables import add_table
from claimcourt.corpora.tables import cell_text

FILING = """<table>
<tr><td></td><td></td><td colspan="7">Year Ended December 31,</td></tr>
<tr><td></td><td></td><td colspan="2">2023</td><td></td><td></td><td colspan="2">2022</td><td></td></tr>
<tr><td></td><td></td><td colspan="7">(in thousands)</td></tr>
<tr><td>Net revenue</td><td></td><td>$</td><td>1,459</td><td></td><td></td><td>$</td><td>1,360</td><td></td></tr>
<tr><td>Other:</td><td></td><td></td><td></td><td></td><td></td><td></td><td></td><td></td></tr>
<tr><td>Interest</td><td></td><td colspan="2">(17</td><td>)</td><td></td><td></td><td>(17</td><td>)</td></tr>
<tr><td>Margin</td><td></td><td></td><td>24.7</td><td>%</td><td></td><td colspan="2">—</td><td>%</td></tr>
</table>"""
BARE = """| Year Ended December 31, |
| 2023 | 2022 |
| (in thousands) |
| Net revenue | $ | 1,459 | \u200b | $ | 1,360 |
| Other: |
| Interest | (17 | ) | (17 | ) |
| Margin | 24.7 | % | — | % |"""
MARKDOWN = """| | | | | | | |
|-|-|-|-|-|-|-|
| | Year Ended December 31, | | | | | |
| (in thousands) | 2023 | | | 2022 | | |
| Net revenue | $ | 1,459 | | $ | 1,360 | |
| Other: | | | | | | |
| Interest | | (17 | ) | | (17 | ) |
| Margin | | 24.7 | % | | — | % |"""


def shapes(document):
    return [
        [
            list(table.columns),
            *([cell_text(document.text, one) for one in row.cells][: len(table.columns)] for row in table.rows),
        ]
        for table in document.all_tables
    ]


def from_grid(rows, **options):
    add_table(extracted := ExtractedText(), enumerate(rows), **options)
    return Document("grid", extracted.text, tables=extracted.tables)


@pytest.mark.parametrize(("name", "content"), [("a.html", FILING), ("a.txt", BARE), ("a.md", MARKDOWN)])
def test_a_filing_s_table_has_one_shape_in_any_markup(empty, write, name, content):
    empty.ingest(write(name, content))
    assert shapes(*empty.documents()) == [
        [
            ["(in thousands)", "Year Ended December 31, 2023", "Year Ended December 31, 2022"],
            ["Net revenue", "$1,459", "$1,360"],
            ["Other:", "", ""],
            ["Interest", "(17)", "(17)"],
            ["Margin", "24.7%", "—%"],
        ]
    ]


def test_header_rows_without_their_empty_cells_are_spread_over_the_figures():
    text = "| North | South |\n| Item | 2024 | 2023 | 2024 | 2023 |\n"
    text += "| Sales | 1 | 2 | 3 | 4 |\n| Fees | 5 | 6 | 7 | 8 |\n| Tax | 9 |"
    [[columns, sales, _, tax]] = shapes(Document("a", text))
    assert columns == ["Item", "North 2024", "North 2023", "South 2024", "South 2023"]
    assert (sales, tax) == (["Sales", "1", "2", "3", "4"], ["Tax", "", "", "", ""])  # no column is guessed for the 9


def test_tables_stacked_in_one_sheet_each_have_their_own_years():
    rows = [["", "2024", "2023"], ["Sales", "5", "4"], [], ["", "2022", "2021"], ["Sales", "3", "2"]]
    assert shapes(from_grid(rows)) == [rows[:2], rows[3:]]


def test_sparse_or_equal_columns_with_names_of_their_own_stay_apart():
    rows = [
        ["Entry", "Debit", "Credit", "Note", "Limit", "Cap"],
        ["Rent", "50", "", "", "9", "9"],
        ["Sale", "", "70", "", "8", "8"],
    ]
    assert shapes(from_grid(rows, headed=True)) == [rows]


CELLS = st.sampled_from(["", "", "$", "%", ")", "(5", "1,200", "2023", "—", "Sales", "Total:", "(in millions)"])


@given(st.lists(st.lists(CELLS, max_size=6), max_size=7), st.booleans())
def test_any_grid_keeps_its_amounts_and_gives_spans_within_their_rows(rows, ruled):
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines[1:1] = ["|" + "-|" * len(rows[0])] if ruled and rows else []
    grid = from_grid(rows)
    assert ("1,200" in grid.text) == any("1,200" in row for row in rows)
    for table in (*grid.all_tables, *Document("a", "\n".join(lines)).all_tables):
        assert all(row.start <= start <= end <= row.end for row in table.rows for start, end in row.cells)
