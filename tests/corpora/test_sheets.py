from datetime import datetime, timedelta
from pathlib import Path

import openpyxl
import pytest
from made_files import read, workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from claimcourt.corpora import limits, pace
from claimcourt.corpora.workbooks import workbook_grids

SHOWN = [
    (1200, r"_-* #,##0.00\ _€_-", "1,200.00"),
    (3.5, "#,##0.0_)_%", "3.5"),
    (12, '"R$" #,##0.00', "R$ 12.00"),
    (12, "[$HK$-C04]#,##0", "HK$12"),
    (420, "[$CHF-807] #,##0", "CHF 420"),
    (35, '0 "kg"', "35 kg"),
    (4_500_000, '0.0,,"m"', "4.5m"),
    (2500, '[>999999]0.0,,"M";[>999]0.0,"K";0', "2.5K"),
    (-5, "#,##0;(#,##0)", "(5)"),
    (-5, "0;[Red]0", "-5"),
    (0.125, "0.0%", "12.5%"),
    (1.5, "# ?/?", "1 1/2"),
    (5, ";;;", ""),
    (0.1 + 0.2, "General", "0.3"),
    (datetime(2024, 5, 1), "d/m/yy", "2024-05-01"),
    (datetime(2024, 5, 1), "mmm-yy", "May 2024"),
    (timedelta(hours=36), "[h]:mm", "36:00:00"),
]


def test_a_number_is_what_excel_shows():
    path = workbook(Path("a.xlsx"), A=[[form, (value, form)] for value, form, _ in SHOWN])
    rows = [cells for grid in workbook_grids(path) for _, cells in grid.rows]
    assert rows == [[form, text] for _, form, text in SHOWN]


def test_merged_cells_are_repeated_and_struck_ones_left_out():
    rows = [["Farm", "Crop", "Area"], ["Hill", "Oats", 4], [None, "Rye", 6], ["Vale", "Flax", 9]]
    book = openpyxl.load_workbook(workbook("a.xlsx", A=rows))
    book["A"].merge_cells("A2:A3")
    book["A"]["C4"].font = Font(strike=True)
    book["A"]["B2"] = CellRichText(TextBlock(InlineFont(strike=True), "Wheat"), "Oats")
    book["A"]["C2"] = CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "3"))
    book.save("a.xlsx")
    assert read("a.xlsx")[1:] == [
        "Farm: Hill; Crop: Oats; Area: 10³.",
        "Farm: Hill; Crop: Rye; Area: 6.",
        "Farm: Vale; Crop: Flax.",
    ]


@pytest.mark.parametrize(
    ("content", "sentence"),
    [
        ("Prepared by,Finance\nBoat,Built,Seats\nTern,1998,120\n", "Boat: Tern; Built: 1998; Seats: 120."),
        (
            "Prepared by,Finance,,\nDate,2024-03-01,,\nBoat,Kind,Port,Flag\nTern,Tug,Oban,UK\n",
            "Boat: Tern; Kind: Tug; ",
        ),
        ("Prepared by,Finance\nBoat,Seats\nTern,120\nSkua,80\n", "Boat: Tern; Seats: 120."),
        ("Prepared by,Finance\n\n,2023,2024\nTern,410,385\n", "Tern; 2023: 410; 2024: 385."),
        ("Month,Calls,Text\nMay,90,250\nJune,80,300\n", "Month: May; Calls: 90; Text: 250."),
        ("Boat,Trips\nTern,4\n\nCrew\nBoat,Hands\nTern,9\n", "Boat: Tern; Hands: 9."),
        ("Boat,Trips,Crew\nTern,4,2\n\nPort,Berths\nOban,9\n", "Port: Oban; Berths: 9."),
        ("Boat,Trips,,Port,Berths\nTern,4,,Oban,9\nSkua,5,,Mull,3\n", "Port: Oban; Berths: 9."),
        ("Boat,Trips\n\nTern,4\n\nGull,unknown\n\nSkua,5\n", "Boat: Skua; Trips: 5."),
    ],
)
def test_each_row_is_under_its_own_header(write, content, sentence):
    assert any(one.startswith(sentence) for one in read(write("a.csv", content)))


def test_formulas_without_results_are_reported(empty):
    [warning] = empty.ingest(workbook("a.xlsx", A=[["Boat", "Seats"], ["Tern", "=100+20"]])).warnings
    assert "formulas with no saved result" in warning


def test_a_table_with_too_many_rows_is_refused(empty, write, monkeypatch):
    monkeypatch.setattr(limits, "TABLE_ROWS", 3)
    assert "over the limit of 3 rows" in empty.ingest(write("a.csv", "a,b\n" + "1,2\n" * 3)).failures[0]


def test_a_slow_file_reports_its_progress(write, monkeypatch, cli, town):
    monkeypatch.setattr(pace, "_FIRST_AFTER", 0)
    monkeypatch.setattr(pace, "_THEN_EVERY", 0)
    assert "a.csv: 1 rows read so far" in cli("verify", write("a.csv", "claim\nThe ferry is free.\n")).stderr


def test_a_row_of_units_goes_into_the_header(write):
    found = read(write("a.csv", "Boat,Load,Fee,Crew\n,kg,$,-\nTern,35,4,2\n"))
    assert found[-1] == "Boat: Tern; Load (kg): 35; Fee ($): 4; Crew: 2."
