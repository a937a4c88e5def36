from pathlib import Path

import pytest
from made_files import column, document, pdf, read, scan
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.platypus import Table

from claimcourt.corpora.formats.extracted import tidy
from claimcourt.corpora.formats.pdf import ocr

SOUND = column(72, "The tower is granite.")
SHIFTED = column(72, "7KH KDUERXU OLJKW VWDQGV EHVLGH WKHVH TXLHW EODFN FOLIIV ZKLFK SURWHFW VPDOO ILVKLQJ ERDWV")
SWAPPED = column(72, "Uif mjhiu tuboet cftjef uiftf rvjfu cmbdl dmjggt xijdi qspufdu tnbmm gjtijoh cpbut")
FLEET = [["Boat", "Built", "Seats", "Port"], ["Tern", "1998", "120", "Oban"], ["Skua", "2004", "85", "Mull"]]
PROSE = (
    "The ferry leaves the north quay every day",
    "at nine and calls at the island, where it",
    "waits for the post before it turns back",
    "toward the mainland in the afternoon.",
)


def table(rows, *style, at=(72, 600), also=(), **settings):
    def draw(canvas):
        made = Table(rows, style=[(name, first, last, 0.5, "black") for name, first, last in style], **settings)
        made.wrapOn(canvas, 400, 100)
        made.drawOn(canvas, *at)
        canvas.setFont("Helvetica", 10)
        for x, y, text in also:
            canvas.drawString(x, y, text)

    return draw


def turned(angle, draw):
    def page(canvas):
        canvas.translate(300, 420)
        canvas.rotate(angle)
        canvas.translate(-150, -650)
        draw(canvas)

    return page


GRID = ("GRID", (0, 0), (-1, -1))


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


@pytest.mark.parametrize(
    "style",
    [
        [GRID],
        [],
        [("INNERGRID", (0, 0), (-1, -1))],
        [("GRID", (1, 0), (2, -1))],
        [("LINEBELOW", (0, 0), (-1, 0)), ("LINEAFTER", (0, 0), (0, -1))],
        [("BOX", (0, 0), (-1, -1)), ("LINEBELOW", (0, 0), (-1, 0)), ("LINEAFTER", (0, 0), (-1, -1))],
    ],
    ids=["ruled", "unruled", "open-sided", "middle", "two-rules", "columns"],
)
@pytest.mark.parametrize("angle", [0, 90])
def test_a_table_is_read_by_rows_however_it_is_ruled_or_turned(style, angle):
    assert read(pdf("a.pdf", turned(angle, table(FLEET, *style))))[1:] == [
        "Boat: Tern; Built: 1998; Seats: 120; Port: Oban.",
        "Boat: Skua; Built: 2004; Seats: 85; Port: Mull.",
    ]


def test_a_table_beside_a_column_of_text_keeps_apart_from_it():
    found = read(pdf("a.pdf", table(FLEET, at=(330, 655), also=column(72, *PROSE))))
    assert (found[0], found[-1]) == (" ".join(PROSE), "Boat: Skua; Built: 2004; Seats: 85; Port: Mull.")


def test_a_statement_has_wrapped_labels_signs_and_years_under_a_span():
    page = [(330, 712, "Year ended June"), (310, 700, "2024"), (400, 700, "2023")]
    page += [(72, 686, "Revenue"), (290, 686, "$"), (325, 686, "910"), (380, 686, "$"), (415, 686, "840")]
    page += [(72, 672, "Cash provided by the operating"), (80, 660, "activities of the group")]
    page += [(325, 660, "(12)"), (420, 660, "31"), (72, 646, "Tax"), (330, 646, "7"), (425, 646, "6")]
    found = read(pdf("a.pdf", page))
    assert found[-3:-1] == [
        "Revenue; Year ended June 2024: $910; Year ended June 2023: $840.",
        "Cash provided by the operating activities of the group; Year ended June 2024: (12); Year ended June 2023: 31.",
    ]


@pytest.mark.parametrize("style", [[GRID], []])
def test_a_table_that_runs_over_a_page_keeps_its_header(style):
    rest = [["Gull", "2011", "40", "Iona"], ["Auk", "2019", "12", "Eigg"]]
    assert (
        read(pdf("a.pdf", table(FLEET, *style), table(rest, *style)))[-2]
        == "Boat: Gull; Built: 2011; Seats: 40; Port: Iona."
    )


@pytest.mark.parametrize("style", [[GRID], []])
def test_a_last_row_alone_on_its_page_keeps_the_header(style):
    found = read(pdf("a.pdf", table(FLEET, *style), table([["Gull", "2011", "40", "Iona"]], *style)))
    assert found[-1] == "Boat: Gull; Built: 2011; Seats: 40; Port: Iona."


def test_headers_that_stand_on_end_head_their_columns():
    def draw(canvas):
        for x, y, text in column(72, "Boat", "Tern", "Skua") + column(160, "", "120", "85") + column(220, "", "4", "3"):
            canvas.drawString(x, y, text)
        canvas.rotate(90)
        canvas.drawString(700, -170, "Seats")
        canvas.drawString(700, -228, "Crew")

    assert read(pdf("a.pdf", draw))[-1] == "Boat: Skua; Seats: 85; Crew: 3."


def test_a_slanted_sentence_is_kept_and_white_on_white_is_not():
    def draw(canvas):
        canvas.drawString(72, 700, "The tower is granite.")
        turned(30, lambda one: one.drawString(72, 600, "The basin is 9 metres deep."))(canvas)
        canvas.setFillGray(1)
        canvas.drawString(72, 500, "The ferry is free all year.")

    def on_black(canvas):
        canvas.rect(60, 690, 300, 30, fill=True)
        canvas.setFillGray(1)
        canvas.drawString(72, 700, "Dogs go free.")

    assert read(pdf("a.pdf", draw, on_black)) == [
        "The tower is granite.",
        "The basin is 9 metres deep.",
        "Dogs go free.",
    ]


def test_merged_and_wrapped_cells_fill_their_rows():
    def draw(canvas):
        rows = [["Port", "Boat", "Use"], ["Oban", "Tern", "Mail and\nfreight"], ["", "Skua", "Tours"]]
        made = Table(rows, style=[(*GRID, 1, "black"), ("SPAN", (0, 1), (0, 2))])
        made.wrapOn(canvas, 400, 100)
        made.drawOn(canvas, 72, 600)

    assert read(pdf("a.pdf", draw))[1:] == [
        "Port: Oban; Boat: Tern; Use: Mail and freight.",
        "Port: Oban; Boat: Skua; Use: Tours.",
    ]


@pytest.mark.parametrize(("angle", "size", "grey"), [(45, 90, 0.85), (0, 70, 0.85), (0, 70, 0.4), (35, 14, 0.8)])
def test_a_watermark_is_left_out(angle, size, grey):
    def draw(canvas):
        table(FLEET, GRID)(canvas)
        canvas.translate(60, 600)
        canvas.rotate(angle)
        canvas.setFillGray(grey)
        canvas.setFont("Helvetica", size)
        canvas.drawString(0, 0, "COPY")

    assert read(pdf("a.pdf", draw)) == read(pdf("b.pdf", table(FLEET, GRID)))


@pytest.mark.parametrize("by_letter", [False, True])
def test_bold_that_is_printed_twice_is_read_once(by_letter):
    text, page, x = "Fee: 1100 pounds", [], 72
    for piece in text if by_letter else [text]:
        page += [(x, 700, piece), (x + 0.3, 700, piece)]
        x += pdfmetrics.stringWidth(piece, "Helvetica", 10)
    assert read(pdf("a.pdf", page)) == [text]


def test_raised_figures_signs_and_struck_words_are_as_they_are_shown():
    def draw(canvas):
        for x, y, text, font, size in (
            (72, 700, "It held 10", "Helvetica", 10),
            (125, 700, "cells in 5", "Helvetica", 10),
            (168, 700, "μ", "Symbol", 10),
            (173.8, 700, "g.", "Helvetica", 10),
            (114.5, 704, "-3", "Helvetica", 6),
            (72, 600, "The fare is 94 pounds.", "Courier", 10),
        ):
            canvas.setFont(font, size)
            canvas.drawString(x, y, text)
        canvas.line(144, 603, 150, 603)
        canvas.line(72, 598, 204, 598)

    assert read(pdf("a.pdf", draw)) == ["It held 10⁻³ cells in 5 µg.", "The fare is 4 pounds."]


@pytest.mark.parametrize("x", [50, 400])
def test_line_numbers_are_left_out_and_a_list_s_are_kept(x):
    assert read(pdf("a.pdf", column(72, *PROSE) + column(x, "8", "9", "10", "11"))) == [" ".join(PROSE)]
    items = [f"The {name} sails from the north quay." for name in ("Tern", "Skua", "Gull")]
    assert "2" in " ".join(read(pdf("b.pdf", column(72, *items) + column(50, "1", "2", "3"))))


def test_a_form_has_its_values_and_its_ticks():
    def draw(canvas):
        canvas.drawString(72, 700, "Berth:")
        canvas.acroForm.textfield(value="North 4", x=200, y=694, height=18, name="berth")
        for y, text in ((660, "It has a lamp."), (630, "It has a radio.")):
            canvas.acroForm.checkbox(checked=y == 660, x=72, y=y - 2, size=12, name=text[9:-1])
            canvas.drawString(92, y, text)
        canvas.drawString(72, 560, "Home port")
        canvas.acroForm.textfield(value="Oban", x=72, y=536, height=18, name="port")
        canvas.drawString(72, 480, "Weight:")
        canvas.freeTextAnnotation("45 tonnes", "/Helv 12 Tf", Rect=(200, 475, 400, 495))

    assert read(pdf("a.pdf", draw)) == [
        "Berth: North 4",
        "☒ It has a lamp.",
        "☐ (not ticked) It has a radio.",
        "Home port: Oban",
        "Weight: 45 tonnes",
    ]


def test_hebrew_runs_from_the_right_and_its_numbers_from_the_left():
    from matplotlib.font_manager import findfont

    def draw(canvas):
        pdfmetrics.registerFont(ttfonts.TTFont("DejaVu", findfont("DejaVu Sans")))
        canvas.setFont("DejaVu", 12)
        canvas.drawString(300, 700, f"{'שקלים.'[::-1]} 125 {'המחיר הוא'[::-1]}")

    assert read(pdf("a.pdf", draw)) == ["המחיר הוא 125 שקלים."]


@pytest.mark.parametrize(("stated", "title"), [("Tide Study", "Tide Study"), ("Microsoft Word - a.doc", "Tides")])
def test_a_title_is_the_file_s_own_if_a_person_wrote_it(stated, title):
    def draw(canvas):
        canvas.setTitle(stated)
        for x, y, text, size in ((72, 760, "Tides", 20), (72, 700, PROSE[0], 10)):
            canvas.setFont("Helvetica", size)
            canvas.drawString(x, y, text)

    assert document(pdf("a.pdf", draw)).title == title


def test_a_damaged_page_costs_that_page(empty):
    data = bytearray(
        Path(pdf("a.pdf", column(72, "The ferry is free, and it runs all the year round."), SOUND)).read_bytes()
    )
    start = data.index(b"stream") + 10
    data[start : start + 60] = b"\xff" * 60
    Path("a.pdf").write_bytes(data)
    assert empty.ingest("a.pdf").warnings == ["a.pdf: page 1 is damaged. The other pages went in."]
    assert empty.verify("The tower is granite.").evidence[0].page == 2


@pytest.mark.parametrize(
    ("page", "cause"), [(SHIFTED, "garbled"), (SWAPPED, "garbled"), (scan("The ferry is free."), "a scan")]
)
def test_a_page_without_usable_text_is_reported_and_left_out(empty, no_ocr, page, cause):
    [failure] = empty.ingest(pdf("alone.pdf", page)).failures
    [warning] = empty.ingest(pdf("a.pdf", SOUND, page)).warnings
    assert all(part in message for message in (failure, warning) for part in (cause, "[ocr]"))
    assert [document.text for document in empty.documents()] == ["The tower is granite."]


def test_an_encrypted_file_is_named(empty):
    assert "a.pdf is encrypted" in empty.ingest(pdf("a.pdf", SOUND, encrypt="secret")).failures[0]


def test_an_unchanged_file_is_not_parsed_again(empty, monkeypatch):
    text_of(empty, SOUND)
    monkeypatch.setattr("pypdfium2.PdfDocument", None)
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


@pytest.mark.models
@pytest.mark.parametrize("angle", [180, 91.5])
def test_a_picture_of_a_table_is_read_whichever_way_up_it_is(angle):
    picture = Image.new("L", (760, 260), "white")
    for number, row in enumerate(FLEET):
        for place, text in enumerate(row):
            ImageDraw.Draw(picture).text((50 + 175 * place, 50 + 55 * number), text, font=ImageFont.load_default(30))
    picture.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save("a.png")
    found = document("a.png")
    assert "Boat: Tern; Built: 1998; Seats: 120; Port: Oban." in found.text and found.places[0].ocr
