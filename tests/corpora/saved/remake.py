"""Makes the files beside it again, as LibreOffice saves them. Run it with tests/ on PYTHONPATH."""

import subprocess
import tempfile
import zipfile
from datetime import date
from pathlib import Path

import docx
import made_files
import openpyxl

HERE = Path(__file__).parent


def rules(path):
    made = docx.Document(made_files.word(path))
    made.add_paragraph().add_run("Bonfires are allowed.").font.strike = True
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
