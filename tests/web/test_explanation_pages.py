import io
from pathlib import Path

import lxml.html
import made_files
from PIL import Image

from claimcourt import Document


def opened(client, path):
    answer = client.get(path)
    assert answer.status_code == 200, answer.text
    return lxml.html.fromstring(answer.text)


def source_of(client, verdict):
    [link] = opened(client, f"/verdicts/{verdict.verdict_id}").xpath("//*[@id='court']//figure//a/@href")
    assert link.endswith("#deciding")
    return link.partition("#")[0]


def test_a_verdict_s_page_leads_with_the_words_that_differ_and_folds_the_rest(client, town):
    page = opened(client, f"/verdicts/{town.verify('The ferry is free.').verdict_id}")
    assert page.xpath("//h1/mark/text() | //*[@id='court']//mark/text()") == ["is free", "is not free"]
    assert page.get_element_by_id("court").text_content().count("%") == 1
    assert len(page.xpath("//main/details[not(@open)]/summary/h2")) == 4


def test_a_source_opens_at_the_deciding_passage_without_its_markup(client, town):
    text = "# Quay\n\nThe crane is **old**, and it stands at the far end of the long stone\nquay.\n\n"
    town.ingest(Document("quay", f"{text}| Berth | Depth |\n|---|---|\n| A | 4 |\n\nThe [crane](x) lifts *timber*."))
    page = opened(client, source_of(client, town.verify("The crane lifts timber.")))
    [source] = page.find_class("source")
    assert page.get_element_by_id("deciding").text == "The crane lifts timber."
    assert "The crane is old, and it stands at the far end of the long stone quay." in source.text_content()
    assert [one.text_content() for one in source.xpath("h2 | .//td")] == ["Quay", "Berth", "Depth", "A", "4"]


def test_a_pdf_has_page_markers_and_its_own_page_highlighted_until_the_file_changes(client, town):
    made_files.pdf(
        "a.pdf", [(72, 500, "Gulls nest on the roof.")], [(72, 700, "Tides rise."), (72, 200, "The quay is not open.")]
    )
    town.ingest("a.pdf")
    link = source_of(client, town.verify("The quay is open."))
    page = opened(client, link)
    assert [one.text for one in page.find_class("turning")] == ["Page 1", "Page 2"]
    picture = Image.open(io.BytesIO(client.get(page.xpath("//img/@src")[0]).content))
    _, top, _, bottom = picture.convert("HSV").getchannel("S").getbbox()
    assert 190 < 842 * (1 - bottom / picture.height) < 842 * (1 - top / picture.height) < 215
    made_files.pdf("a.pdf", [(72, 500, "Something else.")])
    assert not opened(client, link).xpath("//img") and client.get(f"{link}/page.png").status_code == 404


def test_an_uploaded_pdf_keeps_its_pages_for_as_long_as_its_text(client, town):
    made_files.pdf("a.pdf", [(72, 500, "The quay is not open.")])
    client.post("/v1/documents", files={"files": ("b.pdf", Path("a.pdf").read_bytes())})
    link = source_of(client, town.verify("The quay is open."))
    assert client.get(f"{link}/page.png").content.startswith(b"\x89PNG")
