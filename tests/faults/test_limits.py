import io
import json
import os
import zipfile
from pathlib import Path

import pytest
from launcher import launch, rows_of

from claimcourt.corpora import limits
from claimcourt.pipeline.inputs.claims import MAX_CLAIM_CHARS, MAX_CONTEXT_CHARS
from claimcourt.provenance.bundle import MAX_BUNDLE_BYTES

SPARE_MEMORY = 180_000_000  # less than the files that are refused by their size alone
SHEET = "xl/worksheets/sheet1.xml"


def capped(*arguments, status):
    return launch(*arguments, status=status, spare_memory=SPARE_MEMORY)


def refusal_of(name):
    ended = capped("ingest", name, status=1)
    assert ended.out == "0 added, 0 changed, 0 unchanged, 0 skipped, 1 failed\n"
    assert name in ended.err
    return ended.err


def sparse(name, size):
    Path(name).touch()
    os.truncate(name, size)
    return name


def bomb(name, member, size):
    with (
        zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package,
        package.open(member, "w") as file,
    ):
        for _ in range(size // 10**6 + 1):
            file.write(b" " * 10**6)
    return name


def repacked(original, name, member, change):
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as package:
        for one in source.namelist():
            package.writestr(one, change(source.read(one).decode()) if one == member else source.read(one))
    return name


def workbook(name, rows):
    from openpyxl import Workbook

    Workbook().save(blank := io.BytesIO())
    return repacked(
        blank, name, SHEET, lambda xml: f"{xml[: xml.index('>') + 1]}<sheetData>{rows}</sheetData></worksheet>"
    )


def nested_mail(depth):
    return "From: Ann\nContent-Type: message/rfc822\n\n" * depth + "From: Ann\n\nThe ferry runs on Sundays.\n"


@pytest.mark.parametrize("name", ["big.pdf", "big.docx", "big.pptx", "big.xlsx"])
def test_a_file_that_is_too_large(name):
    assert "over the limit of 500 MB" in refusal_of(sparse(name, limits.FILE_BYTES + 1))


@pytest.mark.parametrize("name", ["big.txt", "big.md", "big.html", "big.json", "big.eml", "big.jsonl", "big.csv"])
def test_a_text_or_a_line_that_is_too_long(name):
    assert "over the limit of 50 MB" in refusal_of(sparse(name, 8 * limits.TEXT_BYTES))


def test_an_office_file_that_unpacks_to_too_much_text():
    bomb("bomb", "word/document.xml", limits.UNPACKED_BYTES)
    for name in ("bomb.docx", "bomb.pptx", "bomb.xlsx"):
        os.link("bomb", name)
        assert f"Unpacked, the text of {name} is over the limit of 200 MB" in refusal_of(name)


def test_an_office_file_that_unpacks_to_too_much_else():
    with zipfile.ZipFile("bomb.pptx", "w") as package:
        package.writestr("ppt/media/image1.png", b"")
        package.infolist()[0].file_size = 2 * limits.FILE_BYTES + 1  # stated, to spare compressing a gigabyte
    assert "Unpacked, bomb.pptx is over the limit of 1000 MB" in refusal_of("bomb.pptx")


def test_a_pdf_with_too_many_pages():
    import pypdfium2

    with pypdfium2.PdfDocument.new() as document:
        for _ in range(limits.PAGES + 1):
            document.new_page(100, 100).close()
        document.save("long.pdf")
    assert "over the limit of 10,000 pages" in refusal_of("long.pdf")


def test_a_deck_with_too_many_slides():
    from pptx import Presentation

    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[0])
    deck.save(short := io.BytesIO())

    def repeat_the_slide(xml):
        start, end = xml.index("<p:sldId "), xml.index("</p:sldIdLst>")
        return xml[:start] + xml[start:end] * (limits.PAGES + 1) + xml[end:]

    assert "over the limit of 10,000 slides" in refusal_of(
        repacked(short, "long.pptx", "ppt/presentation.xml", repeat_the_slide)
    )


def test_a_sheet_with_too_many_cells():
    rows = "".join(f'<row r="{n}"><c r="XFD{n}"><v>1</v></c></row>' for n in range(1, 10))
    fewer = (("claimcourt.corpora.limits", "TABLE_CELLS", 100_000),)  # the cells are counted as they are read
    ended = launch("ingest", workbook("wide.xlsx", rows), status=1, spare_memory=SPARE_MEMORY, settings=fewer)
    assert "wide.xlsx has a sheet over the limit of 100,000 cells" in ended.err


@pytest.mark.parametrize("name", ["deep.json", "deep.jsonl"])
@pytest.mark.parametrize("depth", [limits.JSON_DEPTH + 1, 1_000_000])
def test_json_that_is_nested_too_deeply(write, name, depth):
    write(name, '{"text": "The ferry runs.", "more": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}")
    assert "nested too deeply (the limit is 100 levels)" in refusal_of(name)


@pytest.mark.parametrize("depth", [limits.HTML_DEPTH + 1, 100_000])
def test_html_that_is_nested_too_deeply(write, depth):
    write("deep.html", "<div>" * depth + "The ferry runs.")
    assert "nested too deeply (the limit is 250 levels)" in refusal_of("deep.html")


def test_mail_that_is_nested_too_deeply(write):
    write("deep.eml", nested_mail(limits.MAIL_DEPTH + 1))
    assert "over the limit of 10 messages inside one another" in launch("ingest", "deep.eml").err


def test_a_very_long_mail_header_is_cut_even_inside_an_address_and_the_message_is_read(empty, write):
    empty.ingest(write("all.eml", f"To: {'ann@example.org, ' * 100_000}\n\nThe ferry runs."))
    document = empty.document("all.eml")
    assert document.text.endswith("The ferry runs.") and len(document.metadata["to"]) <= limits.MAIL_HEADER_CHARS


def test_nesting_up_to_the_limits_is_read(write):
    inner = limits.JSON_DEPTH - 1
    write("in/deep.json", '{"text": "The ferry runs.", "more": ' + "[" * inner + "]" * inner + "}")
    write("in/deep.html", "<div>" * (limits.HTML_DEPTH - 3) + "The ferry runs.")
    write("in/deep.eml", nested_mail(limits.MAIL_DEPTH))
    assert launch("ingest", "in").out.startswith(f"{3 + limits.MAIL_DEPTH} added")


def test_a_claim_or_context_that_is_too_long_fails_its_own_row_only(write):
    fact = "The ferry runs on Sundays."
    write(
        "claims.jsonl",
        [
            {"claim": "a" * (MAX_CLAIM_CHARS + 1), "context": fact},
            {"claim": fact, "context": "a" * (MAX_CONTEXT_CHARS + 1)},
            {"claim": fact, "context": fact},
        ],
    )
    launch("verify", "claims.jsonl", "-o", "verdicts.jsonl", status=1, spare_memory=2 * SPARE_MEMORY)
    long_claim, long_context, sound = rows_of("verdicts.jsonl")
    assert "4,001 characters, over the limit of 4,000" in long_claim["error"]
    assert "over the limit of 1,000,000 characters" in long_context["error"]
    assert sound["verdict"] == "SUPPORTED"


@pytest.mark.parametrize("name", ["claims.txt", "claims.csv", "claims.json", "claims.jsonl"])
def test_a_file_of_claims_with_too_long_a_line(name):
    assert "over the limit of 50 MB" in capped("verify", sparse(name, 8 * limits.TEXT_BYTES), status=2).err


def test_a_bundle_that_is_too_large():
    assert "over the limit of 200 MB" in capped("audit", sparse("big.json", MAX_BUNDLE_BYTES + 1), status=2).err


def test_a_bundle_that_is_nested_too_deeply(write):
    write("deep.json", json.dumps({"entries": None}).replace("null", "[" * 1_000_000))
    assert "deep.json is not a bundle" in capped("audit", "deep.json", status=2).err
