import csv
import json
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from made_files import workbook

from claimcourt import Document
from claimcourt.cli import main

CLAIMS = [("007", "The tower is granite."), ("010", "The ferry is free.")]
EXPECTED = [("007", "SUPPORTED", "desk"), ("010", "REFUTED", "desk")]
ROWS = [{"ID": name, "Claim": claim, "Owner": "desk"} for name, claim in CLAIMS]
LINES = "".join(f"{name};{claim};desk\r\n" for name, claim in CLAIMS)
SAVED = {
    "a.csv": f"\ufeffClaim\r\n\r\n ID ; CLAIM ;Owner\r\n;;\r\n{LINES}",
    "a.tsv": f"id;claim;Owner\n{LINES}".replace(";", "\t"),
    "a.txt": f"id;claim;Owner\n{LINES}".replace(";", "\t"),
    "a.json": json.dumps({"claims": ROWS}, indent=1),
    "b.json": json.dumps(ROWS),
    "b.jsonl": json.dumps(ROWS, indent=1),
    "a.jsonl": "\n".join(map(json.dumps, ROWS)),
}


def found(output):
    return [(row["id"], row["verdict"], row["Owner"]) for row in map(json.loads, output.splitlines())]


@pytest.mark.parametrize("name", SAVED)
def test_a_file_or_a_pipe_gives_the_same_verdicts_with_ids_and_other_columns(town, cli, write, name):
    assert found(cli("verify", write(name, SAVED[name]), "--json").stdout) == EXPECTED
    assert found(CliRunner().invoke(main, ["verify", "-", "--json"], input=SAVED[name].encode()).stdout) == EXPECTED


def test_a_workbook_s_claims_are_found_below_a_title_on_any_sheet(town, cli):
    rows = [
        ["For review"],
        [],
        [None, "Id", "Claim", "Owner"],
        *([None, (int(name), "000"), claim, "desk"] for name, claim in CLAIMS),
    ]
    assert found(cli("verify", workbook("a.XLSX", Notes=[["Read me"]], Claims=rows), "--json").stdout) == EXPECTED


def test_one_column_keeps_its_commas(town, cli, write):
    row = json.loads(cli("verify", write("a.csv", "claim\nIt cost 1,200 pounds, or more; or less.\n"), "--json").stdout)
    assert row["claim"] == "It cost 1,200 pounds, or more; or less."


def test_an_unclear_column_is_asked_for(town, cli, write):
    write("a.csv", f"May\nid;Line;Owner\n{LINES}")
    message = cli("verify", "a.csv", status=2).stderr
    assert "Its columns are: id, Line, Owner. Name the right one with --claim-column" in message
    assert found(cli("verify", "a.csv", "--claim-column", "line", "--json").stdout) == EXPECTED


@pytest.mark.parametrize(
    ("saved", "flag"),
    [("utf-16", None), ("cp1252", None), ("utf-8", "cp1252"), ("utf-16", "utf-16"), ("utf-16-le", "utf-16-le")],
)
def test_a_file_as_excel_encodes_it(town, cli, saved, flag):
    Path("a.csv").write_bytes(SAVED["a.tsv"].replace("desk", "Zoë’s €").encode(saved))
    result = cli("verify", "a.csv", "--json", *(["--encoding", flag] if flag else []))
    assert found(result.stdout) == [(*row[:2], "Zoë’s €") for row in EXPECTED]


def test_a_context_column_is_never_silent_and_can_be_notes(town, cli, write):
    write(
        "a.csv",
        "claim,Context,Proof\nThe ferry is free.,The ferry is free.,The ferry is not free.\nThe tower is granite.\n",
    )
    result = cli("verify", "a.csv", "--json")
    first, second = map(json.loads, result.stdout.splitlines())
    assert (first["verdict"], first["checked_against"]) == ("SUPPORTED", 'its own "Context", not the corpus')
    assert "checked_against" not in second
    assert """1 of them was checked against the row's own "Context", and not the corpus""" in result.stderr
    assert "Checked against its own" in " ".join(cli("verify", "a.csv").stdout.split())
    for name, against in (("none", None), ("proof", 'its own "Proof", not the corpus')):
        row = json.loads(cli("verify", "a.csv", "--json", "--context-column", name).stdout.splitlines()[0])
        assert (row["verdict"], row.get("checked_against"), row["Context"]) == ("REFUTED", against, first["Context"])
    assert "no column 'Prof', which --context" in cli("verify", "a.csv", "--context-column", "Prof", status=2).stderr


def test_a_sources_column_of_notes_gets_one_message(town, cli, write):
    write(
        "a.csv", "claim,Sources,File\nThe ferry is free.,Ask the clerk,tower\nThe tower is granite.,Phone call,tower\n"
    )
    [message] = cli("verify", "a.csv", status=2).stderr.splitlines()
    assert "'Ask the clerk'. If it holds notes, pass --sources-column none" in message
    for name, verdict in (("none", "REFUTED"), ("file", "NOT_ENOUGH_INFO")):
        result = cli("verify", "a.csv", "--json", "--sources-column", name)
        assert [json.loads(line)["verdict"] for line in result.stdout.splitlines()] == [verdict, "SUPPORTED"]
    write("b.csv", "claim,Sources\nThe ferry is free.,fery\nThe tower is granite.,tower\n")
    assert "1 failed on their sources" in cli("verify", "b.csv", status=1).stderr


def test_every_sheet_of_claims_is_read_and_any_other_is_named(town, cli):
    sheets = {
        name: [[name], [claim]] for name, (_, claim) in zip(("Claim", "Claims", "Statement"), CLAIMS * 2, strict=False)
    }
    legend = [["Column", "Meaning"], ["Claim", "What the draft says"], ["ID", "Its number"], ["owner", "Who checks it"]]
    result = cli("verify", workbook("a.xlsx", Legend=legend, Totals=[["Done", 3]], **sheets), "--json")
    assert [json.loads(line)["sheet"] for line in result.stdout.splitlines()] == list(sheets)
    assert (
        """sheet "Legend", what is under 'claim' doesn't read as claims: ID, owner. That sheet was""" in result.stderr
    )
    assert """sheet "Totals" has no column headed 'claim', and was skipped""" in result.stderr


def test_a_column_named_like_ours_is_kept_beside_it(town, cli, write):
    row = json.loads(
        cli("verify", write("a.csv", "claim,Verdict,,note,note\nThe ferry is free.,true,x,a,b"), "--json").stdout
    )
    assert [row[name] for name in ("verdict", "input_Verdict", "column 3", "note", "note (5)")] == [
        "REFUTED",
        "true",
        "x",
        "a",
        "b",
    ]


@pytest.mark.parametrize("out", ["out.csv", "out.xlsx"])
def test_a_spreadsheet_has_the_quotation_and_its_place_and_no_formula(empty, cli, write, out):
    empty.ingest(write("port.md", "# Port\n\n## Tower\n\nThe tower is granite."))
    own = {"=sum": "=1+1", "sign": "+44 20", "at": " @home\x1b[2J", "loss": "-5"}
    cli(
        "verify",
        write("a.jsonl", [{"id": "007", "claim": "-The tower is granite."}, {"claim": "A lamp.", **own}]),
        "-o",
        out,
    )
    if out.endswith(".csv"):
        with Path(out).open(encoding="utf-8-sig", newline="") as file:
            first, second = csv.DictReader(file)
        assert [second[name] for name in ("'=sum", "sign", "at", "loss")] == [
            "'=1+1",
            "'+44 20",
            "' @home\x1b[2J",
            "-5",
        ]
    else:
        header, *rows = sheet = list(openpyxl.load_workbook(out).active)
        first, second = ({name.value: cell.value for name, cell in zip(header, row, strict=True)} for row in rows)
        assert "f" not in {cell.data_type for row in sheet for cell in row}
        assert [second[name] for name in own] == ["=1+1", "+44 20", " @home\\x1b[2J", "-5"]
    assert (first["id"], first["source"], first["place"].partition(";")[0]) == ("007", "port.md", 'under "Tower"')
    assert "The tower is granite." in first["quotation"]


def test_codes_and_markup_in_a_place_are_shown(empty, cli, write):
    empty.ingest([write("a.md", "# Port [red]x[/red] \x1b[2J\n\nThe tower is granite."), Document("b", "A lamp.")])
    empty.ingest(write("c.md", "# Notes\n\n## Port [red]x[/red] \x1b[2J\n\nThe quay is open."))
    for command in (["verify", "--claim", "The quay is open."], ["search", "tower"]):
        shown = " ".join(cli(*command).stdout.split())
        assert 'under "Port [red]x[/red] \\x1b[2J"' in shown
        assert "\x1b" not in shown
