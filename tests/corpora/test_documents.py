import shutil
import struct
import zipfile
from pathlib import Path

import docx
import made_files
import openpyxl
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from made_files import WORD, document, read
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from claimcourt.corpora import limits
from claimcourt.corpora.formats.pdf import ocr
from claimcourt.corpora.places import described, place_at

SAVED = Path(__file__).parent / "saved"
MATH = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
SUB = '<w:vertAlign w:val="subscript"/>'
COLOURS = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Green"/></w:ddList>'
ARTICLE = "<p>The harbour board met on Monday, and agreed to dredge the north basin before the spring tides.</p>"


def word_of(*runs):
    made = docx.Document()
    paragraph = made.add_paragraph()._p
    for run in runs:
        paragraph.append(parse_xml(run if run.startswith("<m:") else f"<w:r {WORD}>{run}</w:r>"))
    made.save("a.docx")
    return read("a.docx")


def t(text, look=""):
    return f'<w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t>'


def field(control, kind):
    opening = f'<w:fldChar w:fldCharType="begin"><w:ffData>{control}</w:ffData></w:fldChar>'
    return opening, f"<w:instrText>{kind}</w:instrText>", '<w:fldChar w:fldCharType="end"/>'


def box(ticked):
    return field(f'<w:checkBox><w:default w:val="{ticked:d}"/></w:checkBox>', "FORMCHECKBOX")


def over(top, bottom):
    parts = f"<m:num><m:r><m:t>{top}</m:t></m:r></m:num><m:den><m:r><m:t>{bottom}</m:t></m:r></m:den>"
    return f"<m:oMath {MATH}><m:f>{parts}</m:f></m:oMath>"


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        ((t("It is £"), t("9", "<w:strike/>"), t("8", "<w:dstrike/>"), t("4.")), "It is £4."),
        ((t("It is "), t("not ", "<w:vanish/>"), t("free.")), "It is free."),
        ((t("It held 10"), t("-6", '<w:vertAlign w:val="superscript"/>'), t(" g.")), "It held 10⁻⁶ g."),
        ((t("Take 5 "), t("m", '<w:rFonts w:ascii="Symbol"/>'), t("g.")), "Take 5 μg."),
        (('<w:sym w:font="Wingdings" w:char="F0FE"/>', t(" A lamp.")), "☒ A lamp."),
        ((*box(True), t(" Yes "), *box(False), t(" No")), "☒ Yes ☐ (not ticked) No"),
        ((t("It fell to "), "<w:noBreakHyphen/>", t("5.")), "It fell to -5."),
        ((t("It is 10"), t("6", '<w:position w:val="8"/>'), t(".")), "It is 10⁶."),
        ((t("It is 101"), t("2", SUB), t(" of CO"), t("2", SUB)), "It is 101₂ of CO2"),
        ((t("Colour: "), *field(COLOURS, "FORMDROPDOWN")), "Colour: Green"),
        ((t("□ It has a lamp."),), "☐ (not ticked) It has a lamp."),
        ((t("The share is "), over("1", "n+2"), t(".")), "The share is 1/(n+2)."),
    ],
)
def test_word_text_is_as_it_is_shown(runs, text):
    assert word_of(*runs) == [text]


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ([["Tern", "08:15", "Oban"], ["Skua", "09:40", "Mull"]], "Skua; 09:40; Mull."),
        ([["Boat", "Seats"], ["Tern", "120"], ["Skua", "85"]], "Boat: Skua; Seats: 85."),
        ([["Boat", "2023", "2024"], ["Tern", "12", "14"], ["Skua", "8", "5"]], "Boat: Skua; 2023: 8; 2024: 5."),
        ([["Name", "Tern"], ["Port", "Oban"], ["Seats", "120"]], "Seats: 120."),
        ([["Monday", "Soup", "Hall"], ["Tuesday", "Fish", "Yard"]], "Tuesday; Fish; Yard."),
        ([["3 May", "Survey", "Quay"], ["9 June", "Dredging", "Basin"]], "9 June; Dredging; Basin."),
        ([["Rent", "£400", "monthly"], ["Power", "£60", "yearly"]], "Power; £60; yearly."),
        ([["Tern", "Oban", "Mail"], ["Skua", "Mull", "Tours"], ["Auk", "Oban", "Fish"]], "Auk; Oban; Fish."),
        ([["Port", "Change"], ["Ayr", "+4%"], ["Mull", "n/a"], ["Oban", "-2%"]], "Port: Oban; Change: -2%."),
        ([["Fire", "Flood", "Theft"], ["Yes", "No", "No"], ["Yes"] * 3], "Fire: Yes; Flood: Yes; Theft: Yes."),
        ([["Won", "Lost", "Points"], ["1", "0", "3"], ["2"] * 3], "Won: 2; Lost: 2; Points: 2."),
    ],
)
def test_a_table_s_first_row_heads_it_only_if_it_is_a_header(write, rows, last):
    made = docx.Document()
    made_files.fill(made.add_table(len(rows), len(rows[0])), rows)
    made.save("a.docx")
    assert read("a.docx")[-1] == read(made_files.workbook("a.xlsx", A=rows))[-1] == last
    cells = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    assert read(write("a.html", f"<table>{cells}</table>"))[-1] == last


@pytest.mark.parametrize("suffix", ["doc", "rtf", "odt"])
def test_other_word_files_keep_tables_and_powers_and_lose_what_is_deleted(suffix):
    found = read(SAVED / f"rules.{suffix}")
    wanted = (
        "The fare is four pounds.",
        "Dogs go free.",
        "Boat: Tern; Built: 1998; Seats: 120.",
        "It holds 10⁶ litres.",
    )
    assert set(wanted) <= set(found) and "Bonfires" not in " ".join(found)
    assert found[found.index("1.1 Pay monthly.") + 1 :][:3] == ["A note.", "1.2 Pay by card.", "2. It ends."]


def test_an_object_that_is_not_read_is_reported(empty, write):
    with zipfile.ZipFile(shutil.copy(SAVED / "rules.odt", "."), "a") as package:
        package.writestr("Object 1/content.xml", "<chart/>")
    report = empty.ingest(["rules.odt", write("a.rtf", r"{\rtf1 It is free.{\object\objemb{\*\objdata 00}}}")])
    assert (report.added, ["object that is not read" in one for one in report.warnings]) == (2, [True, True])


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_workbooks_have_their_formats_merges_and_rows(suffix):
    found = document(SAVED / f"fleet.{suffix}")
    at = found.text.index("Port: Oban; Boat: Skua; Load: 18 kg; Since: 2024-05-02.")
    assert described(place_at(found.places, at)) == 'sheet "Fleet", row 4' and "Secret" not in found.text


@pytest.mark.parametrize("suffix", ["ppt", "odp"])
def test_other_presentations_have_their_slides(suffix):
    with zipfile.ZipFile(SAVED / "plans.zip") as packed:
        found = document(packed.extract(f"plan.{suffix}"))
    places = [described(place_at(found.places, found.text.index(one))) for one in ("starts in May", "permit is signed")]
    assert (found.title, places) == ("Harbour plan", ['slide 2, under "Dredging"'] * 2)


def test_what_a_style_hides_and_a_form_only_prompts_is_left_out():
    made = docx.Document()
    made.styles.add_style("Unseen", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    made.add_paragraph("The ferry is free.", "Unseen")
    prompt = f"<w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent><w:r>{t('Click here')}</w:r></w:sdtContent>"
    made.add_paragraph("Name:")._p.append(parse_xml(f"<w:sdt {WORD}>{prompt}</w:sdt>"))
    made.save("a.docx")
    assert read("a.docx") == ["Name:"]


def test_a_second_table_on_a_sheet_is_told_by_its_bold_or_by_words_among_figures():
    figures = [["Shop", "Q1", "Q2"], ["Ayr", 5, 6], ["Oban", 7, 8], ["Shop", "Staff", "Vans"], ["Ayr", 1, 2]]
    words = [["Name", "Role"], ["Ann", "Chair"], [], ["Room", "Floor"], ["Hall", "Ground"]]
    book = openpyxl.load_workbook(made_files.workbook("a.xlsx", A=figures, B=words))
    for cell in book["B"][4]:
        cell.font = openpyxl.styles.Font(bold=True)
    book.save("a.xlsx")
    assert {"Shop: Ayr; Staff: 1; Vans: 2.", "Room: Hall; Floor: Ground."} <= set(read("a.xlsx"))


def test_a_slide_is_read_by_columns_with_every_kind_of_chart():
    made = pptx.Presentation()
    shapes = made.slides.add_slide(made.slide_layouts[6]).shapes
    for x, y, text in ((0, 0, "Kept"), (5, 0, "Sold"), (0, 1, "The Tern"), (5, 1, "The Skua")):
        shapes.add_textbox(x * 10**6, y * 10**6, 4 * 10**6, 900_000).text = text
    (shares := CategoryChartData(number_format="0%")).categories = ["May", "June"]
    shares.add_series("Full", (0.25, 0.5))
    (points := XyChartData()).add_series("Depth").add_data_point(3, 7.5)
    for kind, data in ((XL_CHART_TYPE.PIE, shares), (XL_CHART_TYPE.XY_SCATTER, points)):
        made.slides.add_slide(made.slide_layouts[6]).shapes.add_chart(kind, 0, 0, 10**6, 10**6, data)
    made.save("a.pptx")
    found = read("a.pptx")
    assert found[:4] == ["Kept", "The Tern", "Sold", "The Skua"]
    assert "Full; May: 25%; June: 50%." in found and "7.5" in found[-1]


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ("<p>It is <del>9</del><span style='text-decoration: line-through'>8</span>4 pounds.</p>", "It is 4 pounds."),
        ("<p><input type=checkbox> It has a lamp.</p>", "☐ (not ticked) It has a lamp."),
        ("<p>It held 10<sup><i>−3</i></sup> g.</p>", "It held 10⁻³ g."),
        ("<ol type=a start=2><li><p>The owner pays.</p></li></ol>", "b. The owner pays."),
        ("<div role=tabpanel hidden>Dogs go free.</div>", "Dogs go free."),
        ("<style>p.a{display:none} #b{display:block} .a{color:red}</style><p class=a id=b>Shown.</p>", "Shown."),
        ("<style>#b{display:none} .a{display:block}</style><p class=a id=b>Hidden.</p>", None),
        ("<button aria-expanded=false>?</button><div hidden>Dogs go free.</div>", "Dogs go free."),
        ("<style>.faq-answer{display:none}</style><p class=faq-answer>Dogs go free.</p>", "Dogs go free."),
        ("<style>.a{visibility:hidden} i{visibility:visible}</style><p class=a>Not <i>shown.</i></p>", "shown."),
        ("<style>.a{opacity:0} p.a{animation:fade 1s}</style><p class=a>Shown.</p>", "Shown."),
        ("<section><h2>12 Comments</h2><p>The basin was never dredged.</p></section>", None),
        ("<div class='related-party'>The board lent 4,000 pounds.</div>", "The board lent 4,000 pounds."),
        ("<div class='nav-per-share'>It rose to 12.5 pence.</div>", "It rose to 12.5 pence."),
        ("<div class='cookie-banner'>We use cookies to improve your stay on this site.</div>", None),
        (f"<section class='comments-area'>{'<p>The basin was never dredged at all.</p>' * 9}</section>", None),
    ],
)
def test_a_page_is_read_as_a_person_sees_it(write, markup, kept):
    assert read(write("a.html", f"<main>{ARTICLE}{markup}</main>"))[1:] == ([kept] if kept else [])


LATEX = r"""\documentclass{article}\newcommand{\boat}{Tern}\title{Tides}\begin{document}\maketitle
\section{Fares}\label{a} The \boat{} takes 5\% \sout{less}more\cite{b}, % but not in winter
or $10^{-3}$ of it.\iffalse Never. \fi

\begin{tabular}{lr}\hline Boat & Seats \\ \hline Skua & 85 \\ \end{tabular}\end{document}"""
RESTRUCTURED = """Tides
=====

.. a comment

.. include:: other.txt

The :class:`Tern` is **free**.

====  =====
Boat  Seats
====  =====
Skua  85
====  =====
"""
CUES = "1\n00:01:02,000 --> 00:01:03,000\n<i>The ferry</i>\n\n2\n00:01:03,000 --> 00:01:04,000\nis free.\n"


@pytest.mark.parametrize(
    ("name", "content", "last"),
    [
        ("a.tex", LATEX, ["Fares", "The Tern takes 5% more, or 10⁻³ of it.", "Boat: Seats.", "Boat: Skua; Seats: 85."]),
        ("a.rst", RESTRUCTURED, ["Tides", "The Tern is free.", "Boat: Seats.", "Boat: Skua; Seats: 85."]),
        ("a.tex", "The fare is 1234 pence. " * 99, [("The fare is 1234 pence. " * 99).strip()]),
        ("a.srt", CUES, ["The ferry is free."]),
        (
            "a.vtt",
            "WEBVTT\n\nNOTE odd\n\nx\n01:02.000 --> 01:03.000\n<v Clerk>It is free.\n\n"
            "y\n01:04.000 --> 01:05.000\nYes.\n",
            ["Clerk: It is free.", "Yes."],
        ),
        (
            "a.xml",
            "<fleet><boat id='1'><name>Tern</name></boat><boat id='2'><name>Skua</name></boat></fleet>",
            ["id: 1; name: Tern.", "id: 2; name: Skua."],
        ),
        (
            "a.xml",
            "<sec><title>Fares</title><p>It is <b>free</b> for 10<sup>3</sup>.</p></sec>",
            ["Fares", "It is free for 10³."],
        ),
        ("a.md", "It is ~~9~~4, `~~a~~`.\n\n- [ ] A lamp", ["It is 4, `~~a~~`.", "- ☐ (not ticked) A lamp"]),
        ("LICENSE", "Use it freely.", ["Use it freely."]),
        ("LICENSE-2.0", "Use it freely.", ["Use it freely."]),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_marked_up_text_is_read_as_it_would_be_shown(write, name, content, last):
    write("other.txt", "Not to be read.")
    assert read(write(name, content)) == last


def test_a_line_too_long_for_restructured_text_is_named(empty, write):
    assert "a line over the limit" in empty.ingest(write("a.rst", "word " * 3000)).failures[0]


def test_xml_reads_no_other_file(write):
    secret = write("other.txt", "Not to be read.").resolve().as_uri()
    assert "Not to" not in document(write("a.xml", f'<!DOCTYPE p [<!ENTITY e SYSTEM "{secret}">]><p>A &e; b</p>')).text


def test_a_book_has_its_chapters_in_order_with_its_styles():
    with zipfile.ZipFile("a.epub", "w") as book:
        book.writestr("META-INF/container.xml", '<container><rootfile full-path="b/book.opf"/></container>')
        items = '<item id="x" href="one%20.xhtml"/><item id="y" href="two.xhtml"/>'
        book.writestr(
            "b/book.opf", f'<package><title>Tides</title>{items}<itemref idref="y"/><itemref idref="x"/></package>'
        )
        book.writestr("b/one .xhtml", '<html><body><p>It held 10<span class="up">6</span>.</p></body></html>')
        book.writestr("b/two.xhtml", "<html><head><title/></head><body><h1>Spring</h1></body></html>")
        book.writestr("b/style.css", ".up { vertical-align: super }")
    assert (read("a.epub"), document("a.epub").title) == (["Spring", "It held 10⁶."], "Tides")


def test_an_outlook_message_gives_its_body_and_attachment(empty):
    def texts(**values):
        """A stream for each, and the table that lists them after a header."""
        tags = {
            int(name[1:], 16) << 16 | (0x102 if isinstance(one, bytes) else 0x1F): one for name, one in values.items()
        }
        streams = {
            f"__substg1.0_{tag:08X}": one if tag & 0x100 else one.encode("utf-16-le") for tag, one in tags.items()
        }
        return streams, b"".join(struct.pack("<IIQ", tag, 6, 0) for tag in tags)

    own, listed = texts(
        x001A="IPM.Note", x0037="Fares", x1000="The café is free.", x0C1A="Office", x0C1F="o@example.org"
    )
    attached, its = texts(x3707="tower.txt", x3701=b"The tower is granite.")
    attached["__properties_version1.0"] = bytes(8) + its + struct.pack("<IIQ", 0x37050003, 6, 1)
    own |= {"__properties_version1.0": struct.pack("<8x4I8x", 0, 1, 0, 1) + listed, "__nameid_version1.0": {}}
    made_files.compound("a.msg", own | {"__attach_version1.0_#00000000": attached})
    assert empty.ingest("a.msg").failures == []
    body, attachment = empty.documents()
    assert (body.title, body.text.split("\n\n")[1], attachment.text) == (
        "Fares",
        "The café is free.",
        "The tower is granite.",
    )


def test_what_cannot_be_read_is_named_with_its_cause(empty, write, monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    damaged = [f"a.{suffix}" for suffix in ("doc", "ppt", "xls", "rtf", "odt", "ods", "odp", "epub", "msg", "srt")]
    causes = dict.fromkeys(damaged, "is damaged") | {"a.xml": "not valid XML", "a.png": "[ocr]", "a": "not a supported"}
    for name, cause in causes.items():
        [failure] = empty.ingest(write(name, "\0 neither")).failures
        assert name in failure and cause in failure


@pytest.mark.parametrize("name", ["rules.odt", "rules.rtf", "fleet.ods"])
def test_too_much_markup_is_refused_before_it_is_parsed(empty, monkeypatch, name):
    monkeypatch.setattr(limits, "TAGS", 50)
    paths = [shutil.copy(SAVED / name, "."), made_files.word("a.docx"), made_files.slides("a.pptx")]
    assert ["over the limit of 50 tags" in one for one in empty.ingest(paths).failures] == [True] * 3
