import json
from pathlib import Path
from urllib.parse import quote

import pytest
from made_files import pdf
from visiting import Page, finished, until

from claimcourt import Document, audit_bundle
from claimcourt.corpora import indexing

TOWER, OPEN, SHUT = "The tower is granite.", "The gate is open.", "The gate is not open."


def upload(client, name, content):
    return Page(client, "/documents").press("Add", files={"files": (name, content)})


def texts(town):
    return {one.id: one.text for one in town.documents() if one.source}


def test_documents_are_listed_searched_and_opened(client):
    assert [one["id"] for one in client.get("/v1/documents?offset=1&limit=2").json()] == ["ferry", "survey"]
    [found] = client.get("/v1/documents", params={"text": "GRANITE"}).json()
    assert found == {"id": "tower", "title": "Tower", "source": "", "trust": "normal", "characters": 43}
    assert client.get("/v1/documents/tower").json()["metadata"] == {"year": 2025}
    assert "The tower has a lamp." in Page(client, "/documents?text=lamp").follow("Tower").text()
    assert "None matches" in Page(client, "/documents?text=%25").text()
    assert [client.get(path).status_code for path in ("/v1/documents/towr", "/document?id=towr")] == [404, 404]


@pytest.mark.parametrize("name", ["../notes/a b.txt", "/etc/x#1?y=2&z", "*", "https://example.org/é%20"])
def test_any_id_is_that_document_and_no_other(client, town, name):
    town.ingest(Document(name, OPEN, "Gate"))
    home = f"/v1/documents/{quote(name, safe='')}"
    assert client.patch(home, json={"trust": "high"}).json()["trust"] == "high"
    assert client.put(home, files={"file": ("new.txt", SHUT)}).json()["changed"] == 1
    assert (client.get(home).json()["text"], town.document(name).trust) == (SHUT, "high")
    Page(client, "/documents").follow("new").press("Set", trust="low")
    assert [one.id for one in town.documents() if one.trust != "normal"] == [name]
    assert [client.delete(home).status_code for _ in range(2)] == [204, 404]
    assert len(list(town.documents())) == 4


def test_an_upload_of_a_name_that_is_taken_asks_and_an_old_answer_undoes_nothing(client, town):
    upload(client, "gate.txt", OPEN)
    assert "1 unchanged" in upload(client, "gate.txt", OPEN).text()
    asked = upload(client, "gate.txt", SHUT)
    assert "gate.txt is here already" in asked.alert and texts(town) == {"uploads/gate.txt": OPEN}
    assert "1 changed" in asked.press("Replace").text()
    upload(client, "gate.txt", "The gate is red.").press("Replace")
    assert "no longer waiting" in asked.press("Replace").text() and not Page(client, asked.path).alert
    upload(client, "gate.txt", OPEN).press("Cancel")
    upload(client, "gate.txt", SHUT).press("Keep both")
    assert texts(town) == {"uploads/gate.txt": "The gate is red.", "uploads/gate (2).txt": SHUT}


def test_the_api_replaces_unless_it_is_told_not_to(client, town):
    upload(client, "gate.txt", OPEN)
    files = [("files", ("gate.txt", SHUT)), ("files", ("other.txt", TOWER))]
    assert client.post("/v1/documents", files=files, data={"replace": "false"}).status_code == 409
    assert texts(town) == {"uploads/gate.txt": OPEN}
    assert client.post("/v1/documents", files=files).json()["changed"] == 1


@pytest.mark.parametrize("together", [False, True])
def test_a_second_csv_with_the_same_ids_keeps_the_first_s_rows(client, town, together):
    files = [("files", (f"{name}.csv", f"id,text\n1,Berth {name} is free.\n2,Quay {name} is shut.")) for name in "ab"]
    for some in [files] if together else [files[:1], files[1:]]:
        assert client.post("/v1/documents", files=some).json()["failures"] == []
    assert list(texts(town)) == ["1", "2", "uploads/b.csv#1", "uploads/b.csv#2"]
    assert texts(town)["1"] == "Berth a is free."
    assert "Removed 2 documents" in Page(client, "/document?id=2").press("Remove", whole_file="true").text()
    assert client.post("/v1/documents", files=files[1:]).json()["unchanged"] == 2
    assert list(texts(town)) == ["uploads/b.csv#1", "uploads/b.csv#2"]


def test_an_uploaded_pdf_has_its_own_title_and_an_erasure_takes_the_file_too(client, town):
    def titled(canvas):
        canvas.setTitle("Harbour staff in 2024")
        canvas.drawString(72, 700, "The harbour master has worked here for many years.")

    path = pdf(Path("scan_0042.pdf"), titled)
    assert upload(client, path.name, path.read_bytes()).link("Harbour staff in 2024")
    town.erase("uploads/scan_0042.pdf")
    assert not [one for one in Path(".claimcourt").rglob("*") if one.is_file() and b"%PDF" in one.read_bytes()]


@pytest.mark.parametrize(
    ("file", "said"),
    [
        (("rows.csv", "text\nIt is a.\nIt is b."), "holds 2 documents"),
        (("a.pdf", "no"), "a.pdf"),
        (("a.txt", ""), "empty"),
    ],
)
def test_a_replacement_that_can_not_be_used_changes_nothing(client, town, file, said):
    before, page = town.corpora(), Page(client, "/document?id=tower").press("Replace", files={"file": file})
    assert said in page.alert and "The tower has a lamp." in page.text() and town.corpora() == before


def test_a_verdict_whose_source_is_replaced_is_out_of_date_everywhere_until_it_is_checked_again(client, town):
    batch = client.post("/v1/batches", json={"claims": [{"claim": TOWER}]}).json()
    old = finished(client, batch)[0]["verdict_id"]
    replaced = Page(client, "/document?id=tower").press(
        "Replace", files={"file": ("t.txt", "The tower is not granite.")}
    )
    assert replaced.follow("1 verdict is out of date").text("//tbody//td[3]") == "✓ SupportedOut of date"
    page, download = Page(client, f"/verdicts/{old}"), f"/v1/batches/{batch['id']}/download?format="
    assert "tower has been changed" in page.text() and "Audit: passed, but out of date" in page.text()
    assert "outdated" in page.html.get_element_by_id("court").classes
    assert "1 out of date" in client.get(f"{download}html").text and "out_of_date" in client.get(f"{download}csv").text
    assert "Out of date" in client.get(f"/v1/verdicts/{old}/report").text
    assert [one["verdict_id"] for one in client.get("/v1/claims?out_of_date=true").json()] == [old]
    new = page.press("Check again")
    assert "The verdict has changed" in new.text() and "Refuted" in new.text("//*[@id='court']")
    assert "Out of date" not in new.text() and Page(client, page.path).link("current verdict") in new.path
    for kind in ("csv", "jsonl", "html"):
        assert "REFUTED" in (text := client.get(download + kind).text) and old not in text


def test_everything_is_checked_again_from_a_page_or_by_the_api(client, town):
    list(town.verify_many([TOWER, "The ferry is free."]))
    removing = Page(client, "/document?id=tower")
    assert "Removed tower" in removing.press("Remove").text()
    done = removing.press("Remove").press("Check again").settled()
    assert "1 heard again, and 1 changed" in done.text() and "tower (removed)" in done.text()
    upload(client, "tower.txt", TOWER)
    [change] = client.post("/v1/recheck").json()["changes"]
    assert (change["new"]["verdict"], change["documents"]) == ("SUPPORTED", {"uploads/tower.txt": "added"})
    assert client.post(f"/v1/verdicts/{change['old']['verdict_id']}/recheck").json()["verdict"] == "SUPPORTED"


def test_an_upload_during_a_batch_does_not_rebuild_the_index(client, town, gate, monkeypatch):
    monkeypatch.setattr(indexing, "_build", lambda *_: pytest.fail("the index was rebuilt"))
    batch = client.post("/v1/batches", json={"claims": [{"claim": f"The tower has lamp w{n}."} for n in range(20)]})
    until(lambda: gate.batches), gate.set()
    assert "1 added" in upload(client, "gate.txt", OPEN).text()
    assert client.get(f"/v1/batches/{batch.json()['id']}").json()["done"] < 20
    assert [row.get("error") for row in finished(client, batch.json())] == [None] * 20


def test_the_desk_hands_out_all_that_a_stranger_needs_to_audit(client, town, write):
    page = Page(client, f"/verdicts/{town.verify(TOWER).verdict_id}")
    key, bundle = (client.get(page.link(words)).text for words in ("public key", "with its sources"))
    audit = audit_bundle(write("b.json", bundle), key=write("k.pub", key), workspace="nowhere")
    assert audit.passed and "the quotations" not in audit.on_trust and json.loads(bundle)["sources"]
