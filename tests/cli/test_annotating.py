import csv
import shutil
import subprocess
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from made_files import workbook

from claimcourt import Document

OURS = ["verdict", "confidence", "reason", "quotation", "place"]
LINK = "https://example.org/tower"


@pytest.fixture
def register(town):
    """With a title, a table, a formula and its result, a link, a chart, hidden columns and a second sheet."""
    with xlsxwriter.Workbook("register.xlsx") as book:
        sheet, day, money = (
            book.add_worksheet("May"),
            *(book.add_format({"num_format": f}) for f in ("d mmm yy", "£0.00")),
        )
        sheet.merge_range("A1:E1", "Claims for May")
        sheet.add_table("A3:E5", {"columns": [{"header": one} for one in ("Claim", "Due", "Fee", "Twice", "Link")]})
        for row, claim in enumerate(("The tower is granite.", "The ferry is free."), 3):
            sheet.write(row, 0, claim)
            sheet.write_datetime(row, 1, datetime(2025, 5, row), day)
            sheet.write(row, 2, 4.125, money)
            sheet.write_formula(row, 3, f"=C{row + 1}*2", None, 8.25)
        sheet.write_url("E4", LINK, string="page")
        sheet.set_column("F:XFD", None, None, {"hidden": True})
        (chart := book.add_chart({"type": "bar"})).add_series({"values": "=May!$C$4:$C$5"})
        sheet.insert_chart("A8", chart)
        book.add_worksheet("Notes").write("A1", "Ask the clerk")
    return Path("register.xlsx")


def test_a_workbook_comes_back_as_it_was_with_five_more_columns(register, cli):
    assert "Wrote register-checked.xlsx" in cli("verify", register, "--annotate").stderr
    before, after = zipfile.ZipFile(register), zipfile.ZipFile("register-checked.xlsx")
    assert {name for name in before.namelist() if before.read(name) != after.read(name)} == {
        "xl/worksheets/sheet1.xml",
        "xl/tables/table1.xml",
        "xl/styles.xml",
    }
    sheet = openpyxl.load_workbook("register-checked.xlsx", data_only=True)["May"]
    header, first, second = sheet.iter_rows(min_row=3, values_only=True)
    assert (list(header[5:]), first[:5]) == (OURS, ("The tower is granite.", datetime(2025, 5, 3), 4.125, 8.25, "page"))
    assert (second[5], second[8:]) == ("REFUTED", ("The ferry is not free.", "ferry, line 1")) and 0.5 < second[6] <= 1
    assert (sheet["E4"].hyperlink.target, sheet.tables["Table1"].ref) == (LINK, "A3:J5")
    assert [name for name, size in sheet.column_dimensions.items() if size.hidden] == ["K"]


def test_plain_results_keep_the_types_and_links_of_the_user_s_cells(register, cli):
    cli("verify", register, "-o", "out.xlsx")
    header, first, _ = openpyxl.load_workbook("out.xlsx").active
    row = {name.value: cell for name, cell in zip(header, first, strict=True)}
    assert [row[name].value for name in ("Due", "Fee", "Twice")] == [datetime(2025, 5, 3), 4.125, 8.25]
    assert (row["Fee"].number_format, row["Link"].hyperlink.target, header[0].value) == ("£0.00", LINK, "id")


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_opens_the_results(register, town, cli, tmp_path):
    town.ingest(Document("=1+1", "The tower is granite."))
    town.remove("tower")
    cli("verify", register, "--annotate", "-o", "annotated.xlsx")
    cli("verify", register, "-o", "plain.xlsx")
    profile, as_shown = (
        f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}",
        "csv:Text - txt - csv (StarCalc):44,34,76",
    )
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", as_shown, "annotated.xlsx", "plain.xlsx"], check=True
    )
    annotated, plain = (
        list(csv.reader(Path(f"{name}.csv").read_text("utf-8").splitlines())) for name in ("annotated", "plain")
    )
    own = ["3 May 25", "£4.13", "8.25", "page"]
    assert (
        annotated[3][1:6] == [*own, "SUPPORTED"] and annotated[3][6].endswith("%") and annotated[3][9] == "=1+1, line 1"
    )
    assert (plain[1][2], plain[1][-4:]) == ("SUPPORTED", own)


def test_a_csv_keeps_its_separator_title_and_own_verdict_column(town, cli, write):
    write("a.csv", "For May\n\nclaim;Verdict;Context;Change\nThe ferry is free.;true;The ferry is free.;-5%\n")
    cli("verify", "a.csv", "--annotate")
    title, blank, header, row = csv.reader(Path("a-checked.csv").read_text("utf-8-sig").splitlines(), delimiter=";")
    assert (title, blank, header[4], row[3:5]) == (["For May"], [], "verdict (2)", ["-5%", "SUPPORTED"])
    assert row[8] == 'Checked against its own "Context", not the corpus'
    cli("verify", "a.csv", "--annotate", "-o", "a.xlsx")
    assert [cell.value for cell in openpyxl.load_workbook("a.xlsx").active[4]][3:5] == ["-5%", "SUPPORTED"]


def test_each_sheet_gets_its_own_verdicts(town, cli):
    workbook(
        "a.xlsx",
        A=[["Claim"], ["The ferry is free."]],
        B=[[], [None, "Statement"], [], [None, "The tower is granite."]],
    )
    cli("verify", "a.xlsx", "--annotate")
    book = openpyxl.load_workbook("a-checked.xlsx")
    assert (book["A"]["B2"].value, book["B"]["C2"].value, book["B"]["C4"].value) == ("REFUTED", "verdict", "SUPPORTED")


def test_what_cannot_be_annotated_is_refused_before_any_work(register, cli, write):
    assert "ends in .xlsx" in cli("verify", register, "--annotate", "-o", "a.csv", status=2).stderr
    assert "Only a spreadsheet" in cli("verify", write("a.txt", "The ferry is free."), "--annotate", status=2).stderr
    assert "would overwrite" in cli("verify", register, "--annotate", "-o", register, status=2).stderr


def test_a_cell_that_is_cut_says_so(town, cli, write):
    result = cli("verify", write("a.jsonl", [{"claim": "The ferry is free.", "note": "🙂" * 20_000}]), "-o", "out.xlsx")
    note = openpyxl.load_workbook("out.xlsx").active[2][-1].value
    assert note.endswith("[cut from 20,000 characters, which is more than a cell holds]") and "was cut" in result.stderr
    assert len(note.encode("utf-16-le")) <= 2 * 32_767
