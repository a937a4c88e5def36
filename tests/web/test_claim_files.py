import csv
import io
import re
from datetime import datetime
from html import unescape
from pathlib import Path

import openpyxl
from made_files import workbook
from visiting import Page, finished

FREE, TOWER = "The ferry is free.", "The tower is granite."
NOTED = f"Claim,Context,Sources\n{FREE},{FREE},ask the clerk\n"


def upload(client, name, content):
    return client.post("/claim-files", files={"file": (name, content)}).headers["location"]


def words(response):
    return " ".join(unescape(re.sub("<[^>]*>", "", response.text)).split())


def started(client, preview, **chosen):
    return client.post(preview, data=chosen).headers["location"].rpartition("/")[2]


def checked(client, preview, **chosen):
    finished(client, {"id": (batch := started(client, preview, **chosen))})
    return batch


def downloaded(client, batch, kind, **more):
    return client.get(f"/v1/batches/{batch}/download", params={"format": kind, **more})


def rows_of(response):
    return list(csv.DictReader(response.content.decode("utf-8-sig").splitlines()))


def test_context_and_sources_are_notes_unless_they_are_chosen(client):
    preview = upload(client, "a.csv", NOTED)
    shown = words(client.get(preview))
    assert "1 claim from “Claim”, checked against your documents" in shown and "unread: “Context”, “Sources”" in shown
    assert client.get("/v1/batches").json() == []
    batch = checked(client, preview)
    assert rows_of(downloaded(client, batch, "annotated"))[0]["verdict"] == "REFUTED"
    assert "no longer waiting" in client.get(preview).text

    preview = upload(client, "a.csv", NOTED)
    assert "each row's own “Context”" in words(client.get(preview, params={"context": "Context"}))
    batch = checked(client, preview, context="Context")
    [row] = rows_of(downloaded(client, batch, "csv"))
    assert (row["verdict"], row["checked_against"]) == ("SUPPORTED", 'its own "Context", not the corpus')
    assert "under “Context” is checked against that" in client.get(f"/batches/{batch}").text


def test_a_missing_column_is_named_without_another_upload(client):
    preview = upload(client, "a.csv", f"Line,Owner\n{FREE},Ruiz\n")
    assert "Its columns are: Line, Owner. Type the right one under Column" in words(client.get(preview))
    assert "1 claim from “Line”" in words(client.get(preview, params={"column": "line"}))


def test_a_file_that_is_not_text_is_refused_with_no_flag_named(client):
    page = Page(client, upload(client, "a.txt", b"a\0" * 50 + b"\0" * 301))
    assert "as UTF-8" in page.alert and "--" not in page.alert and "Check them all" not in page.text()


def test_the_main_download_is_the_user_s_own_workbook(client):
    day = datetime(2025, 5, 3)
    workbook("a.xlsx", May=[["Claims for May"], ["Claim", "Due"], [FREE, (day, "d mmm yy")]], Key=[["Ask the clerk"]])
    preview = upload(client, "Café list.xlsx", Path("a.xlsx").read_bytes())
    assert "sheet \"Key\" has no column headed 'claim', and was skipped" in words(client.get(preview))
    batch = checked(client, preview)
    first = re.search(r'href="(/v1/batches/[^"]*)"', client.get(f"/batches/{batch}").text)[1]
    own, plain = client.get(first), downloaded(client, batch, "xlsx")
    book = openpyxl.load_workbook(io.BytesIO(own.content))
    assert (book.sheetnames, [cell.value for cell in book["May"][3][:3]]) == (["May", "Key"], [FREE, day, "REFUTED"])
    assert own.headers["content-disposition"].endswith("filename*=UTF-8''Caf%C3%A9%20list-checked.xlsx")
    assert openpyxl.load_workbook(io.BytesIO(plain.content)).active[2][-1].value == day


def test_a_download_of_an_unfinished_batch_says_so(client, gate):
    batch = started(client, upload(client, "a.csv", f"claim\n{FREE}\n{TOWER}\n"))
    for kind in ("annotated", "csv"):
        response = downloaded(client, batch, kind, every_row=True)
        assert "only-0-of-2" in response.headers["content-disposition"]
        assert [row["verdict"] for row in rows_of(response)] == ["NOT CHECKED YET"] * 2
    assert rows_of(downloaded(client, batch, "csv")) == []
    gate.set()


def test_verdicts_are_not_put_beside_rows_that_are_now_read_otherwise(client, monkeypatch):
    batch = checked(client, upload(client, "a.csv", NOTED))
    monkeypatch.setattr("claimcourt.pipeline.run.jobs.Jobs.claims", lambda *_: [TOWER])
    assert downloaded(client, batch, "annotated").status_code == 422


def test_erasing_a_row_s_context_takes_the_kept_file_too(client, town):
    secret = "The ferry is free, says the Quillon memo."
    town.ingest(Path(workbook("docs.xlsx", A=[["id", "text"], ["memo", secret]])))
    batch = checked(client, upload(client, "a.csv", f'claim,note\n{FREE},"{secret}"\n'), context="note")
    town.erase("memo")
    assert downloaded(client, batch, "annotated").status_code == 422
    assert b"Quillon" not in Path(".claimcourt/claimcourt.sqlite3").read_bytes()
