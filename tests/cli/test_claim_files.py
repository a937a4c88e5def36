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
    write("a.csv", f"May\nid;Statement;Owner\n{LINES}")
    message = cli("verify", "a.csv", status=2).stderr
    assert "Its columns are: id, Statement, Owner. Name the right one with --claim-column" in message
    assert found(cli("verify", "a.csv", "--claim-column", "statement", "--json").stdout) == EXPECTED


def test_other_bytes_name_the_encoding_flag(town, cli):
    Path("a.csv").write_bytes(SAVED["a.tsv"].encode("utf-16"))
    assert "--encoding" in cli("verify", "a.csv", status=2).stderr
    assert found(cli("verify", "a.csv", "--encoding", "utf-16", "--json").stdout) == EXPECTED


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
    for command in (["verify", "--claim", "The tower is granite."], ["search", "tower"]):
        shown = " ".join(cli(*command).stdout.split())
        assert 'under "Port [red]x[/red] \\x1b[2J"' in shown
        assert "\x1b" not in shown
