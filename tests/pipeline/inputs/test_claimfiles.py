import pytest

from claimcourt import Claim, ClaimcourtError
from claimcourt.pipeline.inputs import claimfiles, parsed
from claimcourt.pipeline.inputs.claimfiles import ParsedRows, read_claims, read_labelled


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", 'id,claim\n1,"Tides rise, then fall."\n2,Seals swim.\n'),
        ("c.CSV", "\ufeffID;Claim \r\n1;Tides rise, then fall.\r\n;\r\n\r\n2;Seals swim.\r\n"),
        ("c.csv", "Claims for May\n\nclaim\tid\nTides rise, then fall.\t1\nSeals swim.\t2\n"),
        ("c.csv", "claim\nTides rise, then fall.\nSeals swim.\n"),
        ("c.csv", 'Claim,Claim text\nC-001,"Tides rise, then fall."\nC-002,Seals swim.\n'),
        ("c.csv", 'Claim\nID,Statement\n1,"Tides rise, then fall."\n2,Seals swim.\n'),
        ("c.csv", 'Prepared by,Finance\nid,claim\n1,"Tides rise, then fall."\n2,Seals swim.\n'),
        ("c.csv", "sep=;\nid;claim\n1;Tides rise, then fall.\n2;Seals swim.\n"),
        ("c.jsonl", '{"claim": "C-1", "claim_text": "Tides rise, then fall."}\n{"claim": "Seals swim."}'),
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
    [
        ("c.csv", "a,b\n1,2\n", "no column headed 'claim'"),
        ("c.txt", "\n", "no rows"),
        ("c.doc", "", "Save c.doc as"),
        ("c.csv", "Claim,Text\nC-001,Tides rise.\nC-002,Seals swim.\n", "doesn't read as claims: C-001, C-002"),
        ("c.csv", "Claim\nID,Text,Owner\n1,Tides rise.,Ann\n", "doesn't read as claims: ID, 1"),
    ],
)
def test_an_unusable_file_is_refused(write, name, content, cause):
    with pytest.raises(ClaimcourtError, match=cause):
        list(read_claims(write(name, content)))


@pytest.mark.parametrize("claim", ['"Free" is what the sign says.', '"Free" means "no fare"', '"Free, it says.'])
@pytest.mark.parametrize(("name", "form"), [("c.csv", "claim\n{}\n{}\n"), ("c.tsv", "id\tclaim\n1\t{}\n2\t{}\n")])
def test_a_claim_may_open_with_a_quotation(write, name, form, claim):
    second = 'It is "late" today.'
    assert [row.text for row in read_claims(write(name, form.format(claim, second)))] == [claim, second]


def test_a_blank_id_never_repeats_a_real_one(write):
    rows = ParsedRows(read_claims(write("c.csv", "id,claim\n,Tides rise.\n1,Seals swim.\n,Gulls fly.\n")))
    assert ([row.id for row in rows], rows.repeated_ids) == (["row 2", "1", "3"], [])


@pytest.mark.parametrize("owner", ["Ann", ""])
def test_a_row_with_an_unquoted_comma_keeps_its_id_and_columns(write, owner):
    [row] = read_claims(write("c.csv", f"id,claim,owner\nC-7,Tides rise, then fall.,{owner}\n"))
    assert (row.id, row.text, row.columns) == ("C-7", "Tides rise, then fall.", {"owner": owner or None})
    assert "more cells than the header" in row.problem


def test_a_huge_claim_is_refused_and_not_copied(write):
    [row] = read_claims(write("c.csv", "claim\n" + "Tides rise. " * 100_000))
    assert len(row.text) == 201 and "1,200,000 characters, over the limit of 4,000" in row.problem


def test_labels_are_read_in_any_spelling(write):
    rows = read_labelled(write("l.csv", "claim,Label\nA.,true\nB.,Refutes\nC.,not enough info\n"))
    assert [row.label for row in rows] == ["SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO"]


def test_an_unknown_label_names_its_row(write):
    with pytest.raises(ClaimcourtError, match="row 3 has the label 'maybe'"):
        read_labelled(write("l.csv", "claim,label\nA.,true\nB.,maybe\n"))


def test_rows_that_overflow_to_disk_come_back_the_same_each_time(write, monkeypatch):
    monkeypatch.setattr(parsed, "_BYTES_IN_MEMORY", 100)
    path = write("c.jsonl", [{"claim": f"Seal {n} swims.", "note": [n]} for n in range(50)] + [{"claim": 3}])
    rows, expected = ParsedRows(read_claims(path)), list(read_claims(path))
    assert list(zip(rows, rows, strict=True)) == list(zip(expected, expected, strict=True))
    assert [row.columns for row in rows] == [row.columns for row in expected]


@pytest.mark.parametrize("command", ["verify", "decide", "eval"])
def test_a_command_parses_its_file_once(town, cli, write, monkeypatch, command):
    parsed, parse = [], claimfiles.table_records
    monkeypatch.setattr(claimfiles, "table_records", lambda file, *rest: parsed.append(file.path) or parse(file, *rest))
    row = {"claim": "The tower is granite.", "question": "What is the tower?", "options": ["granite", "wood"]}
    cli(command, write("rows.jsonl", [row | {"label": "SUPPORTED"}]), "--json")
    assert [path.name for path in parsed] == ["rows.jsonl"]


@pytest.mark.parametrize(
    ("kind", "rows"), [("csv", "id,claim\n1,It is."), ("jsonl", '{"claim": "It is.\\u0000"}'), ("json", '["It is."]')]
)
def test_rows_copied_with_their_code_fence_are_read(write, kind, rows):
    assert [one.text for one in read_claims(write(f"a.{kind}", f"```{kind}\n{rows}\n```\n"))] == ["It is."]
