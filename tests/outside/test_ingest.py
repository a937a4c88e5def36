import hashlib
import io

import pytest
from reportlab.pdfgen.canvas import Canvas
from web_double import HTML, article

from claimcourt import Workspace


@pytest.fixture(autouse=True)
def quick(configure, models):
    configure()


def test_a_page_is_stored_with_its_address_time_and_hash(site, cli):
    site.pages |= {"/old": (301, {"Location": "/fares"}, ""), "/fares": article("The ferry is free.", "Fares")}
    assert "1 added" in cli("ingest", f"{site.url}/old#top", f"{site.url}/old").output
    [page] = Workspace().documents()
    assert (page.id, page.title, page.text, page.trust) == (f"{site.url}/old", "Fares", "The ferry is free.", "low")
    proof = page.metadata["claimcourt.fetched"]
    assert proof["sha256"] == hashlib.sha256(site.pages["/fares"].encode()).hexdigest()
    assert (proof["url"], proof["time"][-6:]) == (f"{site.url}/fares", "+00:00")


def test_ingesting_again_notices_a_change_in_the_text_alone(empty, site):
    address, site.pages["/a"] = f"{site.url}/a", article("The ferry is free.")
    empty.ingest(address, trust="normal", date="2024")
    assert empty.verify("The ferry is free.").verdict == "SUPPORTED"
    site.pages["/a"] = article("The ferry is free.", head="<script>advert(2)</script>")
    assert empty.ingest(address).unchanged == 1
    site.pages["/a"] = article("The ferry is not free.")
    assert (empty.ingest(address).changed, empty.document(address).trust) == (1, "normal")
    assert [one.new.verdict for one in empty.recheck().changes] == ["REFUTED"]


def test_a_failure_keeps_the_stored_page_and_only_a_sync_drops_a_dead_one(empty, site):
    address, site.pages["/a"] = f"{site.url}/a", article("The ferry is free.")
    empty.ingest(address)
    for page in (article("We use cookies. Accept all cookies to go on."), (503, {}, "")):
        site.pages["/a"] = page
        report = empty.ingest(address, sync=True)
        assert (len(report.failures), empty.document(address).text) == (1, "The ferry is free.")
    del site.pages["/a"]
    assert not empty.ingest(address).removed
    assert empty.ingest(address, sync=True).removed == [address]


def test_each_kind_of_reply_is_read_as_its_file_would_be(empty, site):
    canvas = Canvas(pdf := io.BytesIO())
    canvas.drawString(72, 720, "The tower is granite.")
    canvas.save()
    pages = {
        "/get": ({"Content-Type": "application/octet-stream"}, pdf.getvalue(), "The tower is granite."),
        "/a.php": ({"Content-Type": "text/html; charset=koi8-r"}, article("Паром").encode("koi8-r"), "Паром"),
        "/b": ({"Content-Type": "text/plain; charset=ISO-8859-1"}, "It costs €4.".encode("cp1252"), "It costs €4."),
        "/c.md": ({"Content-Type": "text/plain"}, b"# Tower\n\nIt is tall.", "# Tower\n\nIt is tall."),
        "/d": ({}, article("No type was given.").encode(), "No type was given."),
    }
    site.pages |= {path: (200, headers, body) for path, (headers, body, _) in pages.items()}
    assert not empty.ingest([site.url + path for path in pages]).failures
    assert [empty.document(site.url + path).text for path in pages] == [text for *_, text in pages.values()]
    assert empty.document(f"{site.url}/get").places[0].page == 1


def test_what_cannot_be_ingested_is_named_and_the_rest_go_in(site, other_site, cli, write):
    site.pages |= {
        "/app": "<html><body><div id=app></div></body></html>",
        "/b": (200, {"Content-Type": "video/mp4"}, "x"),
    }
    site.pages["/away"] = 302, {"Location": f"{other_site.url}/x"}, ""
    addresses = [f"{site.url}/{path}" for path in ("app", "b", "away", "gone")]
    said = cli("ingest", *addresses, "http://me:secret@127.0.0.1:1/", write("a.txt", "Text."), status=1).output
    assert "1 added, 0 changed, 0 unchanged, 0 skipped, 5 failed" in said
    assert all(cause in said for cause in ("--allow-private", "404 Not Found", "password"))
    assert "secret" not in said
    assert not other_site.seen
    other_site.pages["/x"] = 200, HTML, article("Here.")
    assert "1 added" in cli("ingest", addresses[2], "--allow-private").output
    assert "does not exist" in cli("ingest", "missing.txt", status=2).output


def test_a_page_cannot_bring_in_a_file_of_this_machine(empty, site, write):
    own = write("own.tex", "Salaries are secret.").resolve()
    entity = f'<!DOCTYPE a [<!ENTITY own SYSTEM "{own.as_uri()}">]>'
    pages = {
        "/a.tex": rf"\documentclass{{article}}\begin{{document}}It is open. \input{{{own.as_posix()}}}\end{{document}}",
        "/b.rst": f"It is open.\n\n.. include:: {own}\n\n.. raw:: html\n   :file: {own}\n",
        "/c.xml": f"{entity}<a><p>It is open. &own;</p></a>",
    }
    site.pages |= {path: (200, {"Content-Type": "text/plain"}, text) for path, text in pages.items()}
    empty.ingest([site.url + path for path in pages])
    texts = [one.text for one in empty.documents()]
    assert texts
    assert not any("secret" in text for text in texts)
