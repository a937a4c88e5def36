from pathlib import Path

import pytest
from made_files import column, pdf, scan
from reportlab.platypus import Table

from claimcourt.corpora.formats import ocr
from claimcourt.corpora.formats.extracted import tidy

SOUND = column(72, "The tower is granite.")
SHIFTED = column(72, "7KH KDUERXU OLJKW VWDQGV EHVLGH WKHVH TXLHW EODFN FOLIIV ZKLFK SURWHFW VPDOO ILVKLQJ ERDWV")


@pytest.fixture
def no_ocr(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)


def text_of(workspace, *pages):
    assert workspace.ingest(pdf("a.pdf", *pages)).failures == []
    return workspace.document("a.pdf").text


def test_two_columns_drawn_row_by_row_are_read_one_after_the_other(empty):
    left = column(
        72,
        "The ferry leaves the north quay every",
        "morning and calls at the island, where",
        "it waits for the post before it turns",
    )
    right = column(
        320,
        "back toward the mainland at noon.",
        "No other boat makes that crossing in",
        "winter, when the sound is rough.",
    )
    drawn = [line for pair in zip(left, right, strict=True) for line in pair]
    assert text_of(empty, drawn) == " ".join(text for _, _, text in left + right)


def test_a_broken_word_is_rejoined_and_a_compound_keeps_its_hyphen(empty):
    lines = (
        "A well-known pilot guides each inter-",
        "national vessel past the very well-",
        "known reef and the cold Anglo-",
        "Dutch sound.",
    )
    assert text_of(empty, column(72, *lines)).endswith(
        "international vessel past the very well-known reef and the cold Anglo-Dutch sound."
    )


def test_ligatures_are_undone():
    assert tidy("e\ufb03cient \ufb02eet") == "efficient fleet"


def test_a_sentence_runs_over_a_page_past_its_header_footnote_and_number(empty):
    def page(number, *body):
        return [(72, 810, f"Harbour Review, sheet {number + 10}"), *body, (300, 30, str(number))]

    first = page(1, (72, 150, "After many years of argument the old tower was"), (72, 110, "See the minutes.", 7))
    text = text_of(
        empty, first, page(2, (72, 740, "rebuilt in granite. It has a lamp.")), page(3, (72, 400, "The ferry is free."))
    )
    assert text.split("\n\n") == [
        "After many years of argument the old tower was rebuilt in granite. It has a lamp.",
        "See the minutes.",
        "The ferry is free.",
    ]
    [evidence] = empty.verify("The ferry is free.").evidence
    assert (evidence.source, evidence.page, evidence.place.partition(";")[0]) == ("a.pdf", 3, "page 3")


def test_a_ruled_table_is_read_by_rows(empty):
    def draw(canvas):
        table = Table(
            [["Boat", "Built", "Seats"], ["Tern", "1998", "120"]], style=[("GRID", (0, 0), (-1, -1), 1, "black")]
        )
        table.wrapOn(canvas, 400, 100)
        table.drawOn(canvas, 72, 600)

    assert "Boat: Tern; Built: 1998; Seats: 120." in text_of(empty, draw)


def test_a_damaged_page_costs_that_page(empty):
    data = bytearray(
        Path(pdf("a.pdf", column(72, "The ferry is free, and it runs all the year round."), SOUND)).read_bytes()
    )
    start = data.index(b"stream") + 10
    data[start : start + 60] = b"\xff" * 60
    Path("a.pdf").write_bytes(data)
    assert empty.ingest("a.pdf").warnings == ["a.pdf: page 1 is damaged. The other pages went in."]
    assert empty.verify("The tower is granite.").evidence[0].page == 2


@pytest.mark.parametrize(("page", "cause"), [(SHIFTED, "garbled"), (scan("The ferry is free."), "a scan")])
def test_a_page_without_usable_text_is_reported_and_left_out(empty, no_ocr, page, cause):
    [failure] = empty.ingest(pdf("alone.pdf", page)).failures
    [warning] = empty.ingest(pdf("a.pdf", SOUND, page)).warnings
    assert all(part in message for message in (failure, warning) for part in (cause, "[ocr]"))
    assert [document.text for document in empty.documents()] == ["The tower is granite."]


def test_an_encrypted_file_is_named(empty):
    assert "a.pdf is encrypted" in empty.ingest(pdf("a.pdf", SOUND, encrypt="secret")).failures[0]


def test_an_unchanged_file_is_not_parsed_again(empty, monkeypatch):
    text_of(empty, SOUND)
    monkeypatch.setattr("pdfplumber.open", None)
    assert empty.ingest("a.pdf").unchanged == 1


@pytest.mark.models
def test_a_scan_is_read_by_ocr_once_that_is_installed_and_its_quotations_say_so(empty, monkeypatch):
    pdf("a.pdf", SOUND, scan("The ferry runs on Sundays."))
    with monkeypatch.context() as patch:
        patch.setattr(ocr, "is_installed", lambda: False)
        empty.ingest("a.pdf")
    assert empty.ingest("a.pdf").changed == 1
    verdict = empty.verify("The ferry runs on Sundays.")
    quote = verdict.evidence[0].quotes[-1]
    assert (quote.text, quote.place, verdict.flags) == ("The ferry runs on Sundays.", "page 2, read by OCR", ["ocr"])
