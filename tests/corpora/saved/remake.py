"""Makes the files beside it again, as LibreOffice saves them. Run it with tests/ on PYTHONPATH."""

import subprocess
import tempfile
import zipfile
from datetime import date
from pathlib import Path

import docx
import made_files
import openpyxl
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml

HERE = Path(__file__).parent


def rules(path):
    made = docx.Document(made_files.word(path))
    made.add_paragraph().add_run("Bonfires are allowed.").font.strike = True
    made.styles.add_style("Gone", WD_STYLE_TYPE.CHARACTER).font.strike = True
    made.add_paragraph("Boats are moored.").add_run(" Bonfires too.", "Gone")
    levels = ((0, "%1."), (1, "%1.%2"))
    forms = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="{form}"/></w:lvl>'
        for n, form in levels
    )
    numbering, word = made.part.numbering_part.element, made_files.WORD
    numbering.insert(0, parse_xml(f'<w:abstractNum {word} w:abstractNumId="90">{forms}</w:abstractNum>'))
    numbering.append(parse_xml(f'<w:num {word} w:numId="90"><w:abstractNumId w:val="90"/></w:num>'))
    for level, text in (
        (0, "Rent is due."),
        (1, "Pay monthly."),
        (None, "A note."),
        (1, "Pay by card."),
        (0, "It ends."),
    ):
        settings = made.add_paragraph(text)._p.get_or_add_pPr()
        if level is not None:
            settings.append(parse_xml(f'<w:numPr {word}><w:ilvl w:val="{level}"/><w:numId w:val="90"/></w:numPr>'))
    paragraph = made.add_paragraph("It holds 10")
    paragraph.add_run("6").font.superscript = True
    paragraph.add_run(" litres.")
    made.save(path)
    return path


def fleet(path):
    rows = [["Fleet list"], ["Port", "Boat", "Load", "Since"]]
    rows += [["Oban", "Tern", (35, '0" kg"'), (date(2023, 4, 1), "d/m/yy")]]
    rows += [[None, "Skua", (18, '0" kg"'), (date(2024, 5, 2), "d/m/yy")]]
    made = openpyxl.load_workbook(made_files.workbook(path, Fleet=rows, Notes=[["Secret"]]))
    made["Fleet"].merge_cells("A3:A4")
    made["Notes"].sheet_state = "hidden"
    made.save(path)
    return path


def save_as(source, suffix, folder):
    subprocess.run(["soffice", "--headless", "--convert-to", suffix, "--outdir", folder, source], check=True)
    return Path(folder, f"{Path(source).stem}.{suffix}")


with tempfile.TemporaryDirectory() as scratch:
    for suffix in ("doc", "rtf", "odt"):
        save_as(rules(f"{scratch}/rules.docx"), suffix, HERE)
    for suffix in ("xls", "ods"):
        save_as(fleet(f"{scratch}/fleet.xlsx"), suffix, HERE)
    with zipfile.ZipFile(HERE / "plans.zip", "w", zipfile.ZIP_DEFLATED) as packed:  # a PPT is mostly padding
        for suffix in ("ppt", "odp"):
            packed.write(save_as(made_files.slides(f"{scratch}/plan.pptx"), suffix, scratch), f"plan.{suffix}")
