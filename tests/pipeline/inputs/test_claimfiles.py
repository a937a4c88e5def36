import pytest

from claimcourt import Claim, ClaimcourtError
from claimcourt.pipeline.inputs import claimfiles
from claimcourt.pipeline.inputs.claimfiles import ParsedRows, read_claims, read_labelled


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", 'id,claim\n1,"Tides rise, then fall."\n2,Seals swim.\n'),
        ("c.CSV", "\ufeffID;Claim \r\n1;Tides rise, then fall.\r\n;\r\n\r\n2;Seals swim.\r\n"),
        ("c.csv", "Claims for May\n\nclaim\tid\nTides rise, then fall.\t1\nSeals swim.\t2\n"),
        ("c.csv", "claim\nTides rise, then fall.\nSeals swim.\n"),
        ("c.txt", "Tides rise, then fall.\n\n  Seals swim.  \n"),
        ("c.jsonl", '{"id": 1, "claim": "Tides rise, then fall."}\n\n{"Id": "2", "CLAIM": "Seals swim."}'),
    ],
)
def test_however_it_was_saved(write, name, content):
    found = [(claim.id, claim.text) for claim in read_claims(write(name, content))]
    assert found == [("1", "Tides rise, then fall."), ("2", "Seals swim.")]


@pytest.mark.parametrize(
    ("name", "row", "cause"),
    [
        ("c.jsonl", "{broken", "not valid JSON"),
        ("c.jsonl", "[" * 100_000, "nested too deeply"),
        ("c.jsonl", '{"text": "x"}', 'no "claim" field'),
        ("c.jsonl", '{"claim": 3}', "should be text"),
        ("c.jsonl", '{"claim": "x", "context": 3}', "`context` should be text"),
        ("c.csv", "id,claim\n1,Tides rise, then fall.", "more cells than the header"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_names_its_cause_and_the_next_is_read(write, name, row, cause):
    bad, good = read_claims(write(name, row + ("\n2,Fine." if name == "c.csv" else '\n{"claim": "Fine."}')))
    assert cause in bad.problem
    assert isinstance(good, Claim)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("c.csv", "a,b\n1,2\n", "no column headed 'claim'"), ("c.txt", "\n", "no rows"), ("c.xls", "", "Save c.xls as")],
)
def test_an_unusable_file_is_refused(write, name, content, cause):
    with pytest.raises(ClaimcourtError, match=cause):
        list(read_claims(write(name, content)))


def test_labels_are_read_in_any_spelling(write):
    rows = read_labelled(write("l.csv", "claim,Label\nA.,true\nB.,Refutes\nC.,not enough info\n"))
    assert [row.label for row in rows] == ["SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO"]


def test_an_unknown_label_names_its_row(write):
    with pytest.raises(ClaimcourtError, match="row 3 has the label 'maybe'"):
        read_labelled(write("l.csv", "claim,label\nA.,true\nB.,maybe\n"))


def test_rows_that_overflow_to_disk_come_back_the_same_each_time(write, monkeypatch):
    monkeypatch.setattr(claimfiles, "_BYTES_IN_MEMORY", 100)
    path = write("c.jsonl", [{"claim": f"Seal {n} swims.", "note": [n]} for n in range(50)] + [{"claim": 3}])
    rows, expected = ParsedRows(read_claims(path)), list(read_claims(path))
    assert list(zip(rows, rows, strict=True)) == list(zip(expected, expected, strict=True))
    assert [row.columns for row in rows] == [row.columns for row in expected]


@pytest.mark.parametrize("command", ["verify", "decide", "eval"])
def test_a_command_parses_its_file_once(town, cli, write, monkeypatch, command):
    parsed, parse = [], claimfiles.table_records
    monkeypatch.setattr(claimfiles, "table_records", lambda path, *rest: parsed.append(path) or parse(path, *rest))
    row = {"claim": "The tower is granite.", "question": "What is the tower?", "options": ["granite", "wood"]}
    cli(command, write("rows.jsonl", [row | {"label": "SUPPORTED"}]), "--json")
    assert [path.name for path in parsed] == ["rows.jsonl"]
