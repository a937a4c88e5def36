import json
import socket
from datetime import datetime
from pathlib import Path

import made_files
import pytest

from claimcourt import Claim, Workspace
from claimcourt.corpora.places import described, place_at

PAGE = """<html><head><meta charset="windows-1252"><title>Fares | Harbour</title><style>.promo { display: none }
@media print { .keep { display: none } }</style><script>Scripted words.</script></head><body>
<nav><a href="/">Home</a></nav><div class="top-menu">Menu words</div>
<div><a href="/a">One</a> <a href="/b">Two</a></div>
<h1>Fares</h1><p class="keep">The caf\xe9 is <b>free</b>.<sup><a href="#n">[1]</a></sup> It is 40 m<sup>2</sup>.</p>
<p hidden>Hidden one.</p><p style="color: red; display:none">Hidden two.</p><p class="promo">Hidden three.</p>
<!-- Hidden four. --><img src="http://127.0.0.1:9/a.png"><h2>Routes</h2>
<table><caption>In pounds</caption><tr><th>Route</th><th>Fare</th><th>Day</th></tr>
<tr><td>Island</td><td rowspan="2">4</td><td>Sunday</td></tr><tr><td>Point</td><td>Monday</td></tr></table>
<footer>Copyright words</footer></body></html>"""


def placed(workspace, path, doc_id=None):
    """Each paragraph with its place."""
    assert workspace.ingest(path).failures == []
    document = workspace.document(doc_id or str(path))
    paragraphs = document.text.split("\n\n")
    return {one: described(place_at(document.places, document.text.index(one))) for one in paragraphs}


def test_word_has_insertions_notes_and_tables_and_no_deletions(empty):
    assert placed(empty, made_files.word("Règles du port.DOCX")) == {
        "Harbour rules": 'under "Harbour rules"',
        "Fares": 'under "Fares"',
        "The fare is four pounds.": 'under "Fares"',
        "Dogs go free.": 'under "Fares"',
        "Boats": 'under "Boats"',
        "Boat; Built; Seats.": 'under "Boats"',
        "Boat: Tern; Built: 1998; Seats: 120.": 'under "Boats"',
    }
    assert empty.document("Règles du port.DOCX").title == "Harbour rules"


def test_a_page_gives_its_article_and_tables_and_fetches_nothing(empty, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("something was fetched"))
    Path("a.html").write_bytes(PAGE.encode("windows-1252"))
    assert placed(empty, "a.html") == {
        "Fares": 'under "Fares"',
        "The café is free. It is 40 m².": 'under "Fares"',
        **dict.fromkeys(("Routes", "In pounds", "Route; Fare; Day."), 'under "Routes"'),
        "Route: Island; Fare: 4; Day: Sunday.": 'under "Routes"',
        "Route: Point; Fare: 4; Day: Monday.": 'under "Routes"',
    }
    assert empty.document("a.html").title == "Fares"


def test_slides_have_their_numbers_tables_and_notes(empty):
    found = placed(empty, made_files.slides("plan.pptx"))
    wanted = ("Dredging starts in May.", "Basin: North; Depth: 6 m.", "The permit is signed.")
    assert [found[one] for one in wanted] == ['slide 2, under "Dredging"'] * 3


def test_a_workbook_s_rows_stand_alone_with_values_as_they_are_shown(empty):
    rows = [
        ["Boats in service"],
        [],
        ["Code", "Load", "Since", "Fare"],
        [(7, "000"), (0.125, "0.0%"), datetime(2024, 5, 1), (4.5, '"£"0.00')],
    ]
    rows[3][2] = (rows[3][2], "d/m/yy")
    found = placed(empty, made_files.workbook("boats.xlsx", Empty=[], Fleet=rows))
    assert found["Code: 007; Load: 12.5%; Since: 2024-05-01; Fare: £4.50."] == 'sheet "Fleet", row 4'


@pytest.mark.parametrize(
    "content", ["Boat,Type,Seats\nTern,text,120\n", "\ufeffBoat;Type;Seats\r\nTern;text;120\r\n;;\r\n"]
)
def test_a_csv_without_a_text_column_is_one_table(empty, write, content):
    assert placed(empty, write("boats.csv", content))["Boat: Tern; Type: text; Seats: 120."] == "row 2"


@pytest.mark.parametrize(
    ("top", "sentence"),
    [
        ("Boat,Trips,\n,2023,2024", "Boat: Tern; Trips 2023: 410; Trips 2024: 385."),
        ("Boat,Trips,Trips\nBoat,Summer,Winter", "Boat: Tern; Trips Summer: 410; Trips Winter: 385."),
        (",Summer,Winter\nSkua,none,few", "Tern; Summer: 410; Winter: 385."),
        ("Boat,Trips,\nSkua,12,14", "Boat: Tern; Trips: 410; 385."),
    ],
)
def test_a_header_of_two_rows_is_joined_and_a_row_of_values_is_not(empty, write, top, sentence):
    assert placed(empty, write("boats.csv", f"{top}\nTern,410,385\n"))[sentence] == "row 3"


def test_markdown_is_kept_as_it_is_with_its_headings_as_places(empty, write):
    text = "---\ntitle: x\n---\n# Port\n\n```\n# not a heading\n```\n\nOne.\n\nFares\n-----\n\nTwo."
    found = placed(empty, write("a.md", text))
    assert (found["One."], found["Two."], empty.document("a.md").text) == ('under "Port"', 'under "Fares"', text)


def test_an_email_gives_its_body_and_each_attachment_that_can_be_read(empty):
    [warning] = empty.ingest(made_files.mail(Path("note.eml"))).warnings
    assert warning.startswith("In note.eml, the attachment photos.zip is not a supported kind")
    body, attached = empty.documents()
    assert (body.title, body.metadata["from"]) == ("Café opening", "office@example.org")
    assert body.text.endswith("\n\nThe café opens in April.")
    assert (attached.id, attached.source, attached.title) == ("note.eml/_rules.docx", "note.eml", "Harbour rules")


ROWS = [{"DOI": "007", "Name": "Tower", "Abstract": "The tower is granite.", "Year": "2025"}]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", ROWS),
        ("a.json", json.dumps(ROWS, indent=2)),
        ("a.jsonl", json.dumps(ROWS, indent=2)),
        ("a.json", json.dumps({"count": 1, "papers": ROWS})),
        ("a.csv", "Papers\n\n doi ;NAME;Abstract;Year\n007;Tower;The tower is granite.;2025\n"),
    ],
)
def test_other_column_names_are_mapped_and_the_rest_can_limit_a_search(empty, cli, write, name, content):
    cli("ingest", write(name, content), "--text-column", "abstract", "--id-column", "DOI", "--title-column", "Name")
    [document] = empty.documents()
    assert (document.id, document.title, document.metadata) == ("007", "Tower", {"year": "2025"})
    assert empty.verify(Claim("The tower is granite.", sources={"Year": 2025})).verdict == "SUPPORTED"


def test_a_blank_id_is_no_id(empty, write):
    empty.ingest(write("a.jsonl", [{"id": " ", "text": "Tides rise."}, {"id": 0, "text": "Tides fall."}]))
    assert {document.id for document in empty.documents()} == {"a.jsonl:1", "0"}


def test_rows_without_the_text_field_name_the_flag(empty, write):
    assert (
        "--text-column. Its fields are: DOI, Name, Abstract, Year" in empty.ingest(write("a.jsonl", ROWS)).failures[0]
    )


def test_each_bad_file_is_named_with_its_cause_and_the_rest_go_in(models, cli, write):
    whole = Path(made_files.word("whole.docx")).read_bytes()
    bad = {
        "a.pdf": (b"", "is empty"),
        "b.pdf": (b"%PDF-1.4 broken", "is damaged"),
        "c.docx": (whole[:900], "is damaged"),
        "d.xlsx": (b"\xd0\xcf\x11\xe0" + bytes(600), "is encrypted"),
        "e.html": (b"<script>x</script>", "is empty"),
        "f.pages": (b"x", "is not a supported kind"),
        "g.csv": ("Порт,Суда\nСеверный,3".encode("cp1251"), "is not readable text"),
        "h.pptx": (whole, "is damaged"),
        "i.json": (b'{"text": ', "is not valid JSON"),
    }
    for name in ("good.txt", "~$whole.docx", ".hidden/a.txt", "Thumbs.db"):
        write(f"docs/{name}", "Tides rise.")
    for name, (content, _) in bad.items():
        Path("docs", name).write_bytes(content)
    Path("docs/loop").symlink_to("..")
    Path("docs/knot").symlink_to("knot")
    result = cli("ingest", "docs", "--workspace", "docs/workspace", status=1)
    assert [name for name, (_, cause) in bad.items() if f"{name} {cause}" not in result.stderr] == []
    assert result.stdout == "1 added, 0 changed, 0 unchanged, 6 skipped, 9 failed\n"


def test_a_folder_of_several_encodings_is_read_whichever_is_named(empty, cli, write):
    Path("docs").mkdir()
    for name in ("cp1252", "utf-8", "utf-8-sig", "utf-16"):
        Path("docs", f"{name}.txt").write_bytes("The café’s fare is €4.".encode(name))
    for flags in ([], ["--encoding", "windows-1252"]):
        cli("ingest", "docs", *flags)
        assert [document.text for document in empty.documents()] == ["The café’s fare is €4."] * 4


@pytest.mark.parametrize(
    ("text", "name"), [("Паром ходит по воскресеньям.", "cp1251"), ("渡轮每周日运行。", "gb18030")]
)
def test_another_encoding_is_read_when_it_is_named(empty, cli, text, name):
    Path("a.txt").write_bytes(text.encode(name))
    assert "--encoding" in cli("ingest", "a.txt", status=1).stderr
    assert "no encoding 'rot13'" in cli("ingest", "a.txt", "--encoding", "rot13", status=2).stderr
    cli("ingest", "a.txt", "--encoding", name)
    assert empty.document("a.txt").text == text


def test_sync_drops_only_what_is_gone_from_the_paths_given(town, cli, write):
    for name in ("docs/a/notes.txt", "docs/b/notes.txt", "docs/spoilt.txt", "other/notes.txt"):
        write(name, f"The notes are in {name}.")
    write("docs/rows.jsonl", [{"id": name, "text": f"Row {name}."} for name in "xy"])
    assert town.ingest(["docs", "other"]).added == 6
    for name in ("docs/a/notes.txt", "other/notes.txt"):
        Path(name).unlink()
    Path("docs/spoilt.txt").write_bytes(bytes(range(9)))
    write("docs/rows.jsonl", [{"id": "x", "text": "Row x."}])
    assert town.ingest("docs").removed == []
    assert cli("ingest", "docs", "--sync", status=1).stdout.splitlines() == [
        "Removed docs/a/notes.txt",
        "Removed y",
        "0 added, 0 changed, 2 unchanged, 0 skipped, 1 failed, 2 removed",
    ]
    assert town.ingest(".", sync=True).removed == ["other/notes.txt"]


@pytest.mark.models
def test_every_shared_document_ingests_and_answers_with_its_place(public_data):
    expected = {
        "The Rol-top nut is made of cadmium-plated steel.": ("SUPPORTED", "amt_handbook_sample.pdf", "page 1"),
        "DPR achieves lower Top-5 accuracy than BM25.": ("REFUTED", "multi-column-2p.pdf", "page 2"),
        "Docling converts PDF documents to Markdown.": ("SUPPORTED", "ocr_test.pdf", "page 1, read by OCR"),
        "The United States Trustee appoints standing trustees.": (
            "SUPPORTED",
            "handbook-1p.docx",
            'under "A. PURPOSE"',
        ),
        "The word duck comes from Old English.": ("SUPPORTED", "wiki_duck.html", 'under "Etymology"'),
    }
    with Workspace() as workspace:
        assert workspace.ingest(public_data / "documents").added == 8
        for verdict in workspace.verify_many(expected, debate=False):
            best = verdict.evidence[0]
            assert (verdict.verdict, Path(best.source).name, best.place.partition(";")[0]) == expected[verdict.claim]
