import io
import time

import docx
import lxml.html
import pytest

from claimcourt import Document

DRAFT = "# Notes\n\nThe tower is **granite**. The ferry is free.\n\nIs <b>that</b> so? Walruses fly."


def finished(client, path):
    for _ in range(1200):
        page = lxml.html.fromstring(client.get(path).text)
        if not page.xpath("//*[@data-running]"):
            return page
        time.sleep(0.05)
    raise AssertionError("The draft was never finished.")


def pasted(client, text=DRAFT):
    return client.post("/drafts", data={"text": text}).headers["location"]


def verdicts(page):
    return [one.text_content().strip() for one in page.xpath("//details/summary/span")]


def test_a_pasted_draft_comes_back_marked_with_each_explanation_beside_it(client):
    page = finished(client, pasted(client))
    assert verdicts(page) == ["✓ Supported", "✗ Refuted", "? Not enough info"]
    _, first, second = page.find_class("passage")
    assert first.xpath("div/p/mark/text()") == ["The tower is granite.", "The ferry ", "is free", "."]
    assert 'The claim says "is free"; Ferry, line 1, says "is not free".' in first.text_content()
    assert "Is <b>that</b> so?" in second.text_content()


def test_an_uploaded_word_file_comes_back_as_a_marked_copy(client):
    draft = docx.Document()
    draft.add_paragraph().add_run("The ferry is free.").italic = True
    draft.save(file := io.BytesIO())
    path = client.post("/drafts", files={"file": ("a.docx", file.getvalue())}).headers["location"]
    [link] = finished(client, path).xpath("//a[contains(., 'Word file')]/@href")
    copy = docx.Document(io.BytesIO(client.get(link).content))
    assert [one.text.split(" ")[0] for one in copy.comments] == ["REFUTED"] and copy.paragraphs[0].runs[0].italic
    assert "is not free" in client.get(f"{path}/marked.html").text


def test_a_draft_follows_rulings_and_changed_sources_and_can_be_removed(client, town):
    finished(client, path := pasted(client))
    town.review(town.verify("Walruses fly.").verdict_id, reviewer="Desk", reason="They swim.", overrule="REFUTED")
    town.ingest(Document("tower", "The tower is not granite.", "Tower"))
    page = finished(client, path)
    assert verdicts(page)[2] == "✗ Refuted" and "They swim." in page.text_content()
    assert "Out of date" in page.xpath("//details[@id='n1'][@open]")[0].text_content()
    client.post(f"{path}/again")
    assert verdicts(finished(client, path))[0] == "✗ Refuted"
    client.post(f"{path}/remove")
    assert client.get(path).status_code == 404


def test_a_draft_that_a_stopped_server_left_unfinished_is_taken_up(town, serving):
    with serving() as client:
        finished(client, path := pasted(client))
    with town._resources.db as db:
        db.execute("DELETE FROM draft_findings WHERE number > 1")
    with serving() as client:
        assert client.get(f"{path}/marked.docx").status_code == 422
        assert len(verdicts(finished(client, path))) == 3


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({"data": {"text": " "}}, "Paste a draft or choose a file"),
        ({"files": {"file": ("a.docx", b"not a Word file")}}, "a.docx"),
        ({"data": {"text": "The tide is high. " * 2001}}, "up to 2,000 sentences"),
    ],
)
def test_a_draft_that_is_refused_stays_in_its_form(client, sent, message):
    answer = client.post("/drafts", **sent, follow_redirects=True)
    page = lxml.html.fromstring(answer.text)
    [alert] = page.xpath("//*[@role='alert']/text()")
    assert answer.history and message in alert and "/" not in alert
    assert page.xpath("//textarea")[0].text.strip() == sent.get("data", {}).get("text", "").strip()


def test_a_draft_says_when_a_new_document_has_changed_a_sentence_s_verdict(client, town):
    finished(client, path := pasted(client))
    town.ingest(Document("survey of the tower", "The tower is not granite."))
    town.recheck()
    assert "has since had another verdict" in finished(client, path).get_element_by_id("n1").text_content()
