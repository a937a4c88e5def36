"""Small files of each kind, made as their usual programs make them."""

import io
import struct
from email.message import EmailMessage
from pathlib import Path

import docx
import openpyxl
import pptx
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from claimcourt.corpora.loading import Filed, Loader

WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def document(path):
    [found] = Loader(Path("workspace"), lambda *_: False).read([path])
    assert isinstance(found, Filed), found
    return found.document


def read(path):
    """The paragraphs that would be stored."""
    return document(path).text.split("\n\n")


def pdf(path, *pages, **settings):
    """Each page lists (x, y, text) or (x, y, text, size), in the order drawn, or is a function of the canvas."""
    canvas = Canvas(str(path), **settings)
    for page in pages:
        for x, y, text, *size in () if callable(page) else page:
            canvas.setFont("Helvetica", *(size or [10]))
            canvas.drawString(x, y, text)
        if callable(page):
            page(canvas)
        canvas.showPage()
    canvas.save()
    return path


def column(x, *lines, top=700):
    return [(x, top - 12 * place, line) for place, line in enumerate(lines)]


def scan(text):
    def draw(canvas):
        picture = Image.new("L", (1240, 1754), "white")
        ImageDraw.Draw(picture).text((120, 200), text, font=ImageFont.load_default(40))
        canvas.drawImage(ImageReader(picture), 0, 0, 595, 842)

    return draw


def word(path):
    """With a heading, tracked changes, a footnote and a table."""
    made = docx.Document()
    made.add_heading("Harbour rules", 0)
    made.add_heading("Fares", 1)
    paragraph = made.add_paragraph("The fare is ")._p
    for part in (
        f'<w:del {WORD} w:id="1" w:author="a"><w:r><w:delText>nine</w:delText></w:r></w:del>',
        f'<w:ins {WORD} w:id="2" w:author="a"><w:r><w:t>four</w:t></w:r></w:ins>',
        f'<w:r {WORD}><w:t xml:space="preserve"> pounds.</w:t><w:footnoteReference w:id="2"/></w:r>',
    ):
        paragraph.append(parse_xml(part))
    note = '<w:footnote w:id="2"><w:p><w:r><w:t>Dogs go free.</w:t></w:r></w:p></w:footnote>'
    notes = f"<w:footnotes {WORD}>{note}</w:footnotes>"
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
    made.part.relate_to(
        Part(PackURI("/word/footnotes.xml"), kind, notes.encode(), made.part.package),
        "http://schemas.openxmlformats.org/officeDocument/2006/relationships/footnotes",
    )
    made.add_heading("Boats", 1)
    fill(made.add_table(2, 3), [["Boat", "Built", "Seats"], ["Tern", "1998", "120"]])
    made.save(path)
    return path


def slides(path):
    made = pptx.Presentation()
    for title, body in (("Harbour plan", "A review"), ("Dredging", "Dredging starts in May.")):
        slide = made.slides.add_slide(made.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    fill(slide.shapes.add_table(2, 2, 0, 5_000_000, 900, 900).table, [["Basin", "Depth"], ["North", "6 m"]])
    slide.notes_slide.notes_text_frame.text = "The permit is signed."
    made.save(path)
    return path


def workbook(path, **sheets):
    """A cell may be (value, number format)."""
    made = openpyxl.Workbook()
    made.remove(made.active)
    for name, rows in sheets.items():
        sheet = made.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for place, given in enumerate(row, 1):
                cell = sheet.cell(number, place)
                cell.value, cell.number_format = given if isinstance(given, tuple) else (given, "General")
    made.save(path)
    return path


def mail(path):
    made = EmailMessage()
    made["Subject"], made["From"], made["Date"] = "Café opening", "office@example.org", "Tue, 4 Mar 2025 10:00:00 +0000"
    made.set_content("The café opens\nin April.", charset="iso-8859-1")
    made.add_attachment(word(io.BytesIO()).getvalue(), "application", "octet-stream", filename="../rules.docx")
    made.add_attachment(b"PK", "application", "zip", filename="photos.zip")
    path.write_bytes(made.as_bytes())
    return path


def compound(path, tree):
    """An OLE file, from a dict of streams and of dicts. The streams must fit in 128 sectors of 64 bytes."""
    free, end, entries, small, links = 0xFFFFFFFF, 0xFFFFFFFE, [], bytearray(), []

    def add(name, content, sibling):
        entries.append(None)
        place, child, start, size = len(entries) - 1, free, end, 0
        if isinstance(content, dict):
            for one in sorted(content, key=lambda one: (len(one), one.upper()), reverse=True):
                child = add(one, content[one], child)
        else:
            start, size, count = len(links), len(content), -(-len(content) // 64)
            links.extend([*range(start + 1, start + count), end])
            small.extend(content.ljust(64 * count, b"\0"))
        kind = 5 if not place else 1 if isinstance(content, dict) else 2
        entries[place] = [name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, sibling, child, start, size]
        return place

    add("Root Entry", tree, free)
    first = 2 + -(-len(entries) // 4)
    last = first + -(-len(small) // 512)
    entries[0][-2:] = first, len(small)
    table = [0xFFFFFFFD, end, *range(3, first), end, *range(first + 1, last), end]
    header = struct.pack(
        "<8s16x5H10x9I", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, 1, 2, 0, 4096, 1, 1, end, 0, 0
    )
    listed = b"".join(struct.pack("<64sHBB3I36xIQ", *one) for one in entries)
    sectors = [struct.pack(f"<{len(one)}I", *one).ljust(512, b"\xff") for one in (table, links)]
    sectors += [one.ljust(-(-len(one) // 512) * 512, b"\0") for one in (listed, bytes(small))]
    Path(path).write_bytes(header.ljust(512, b"\xff") + b"".join(sectors))


def fill(table, rows):
    for number, row in enumerate(rows):
        for place, text in enumerate(row):
            table.cell(number, place).text = text
