"""Whether awkward files are read right, and how the cost of reading a file or a batch grows with its size."""

from __future__ import annotations

import csv
import json
import re
import shutil
import subprocess
import tempfile
import textwrap
import time
from collections.abc import Sequence
from email.message import EmailMessage
from html import escape
from itertools import cycle, islice
from pathlib import Path

import docx
import openpyxl
import pptx
from commands import claimcourt
from public_sets import arguments, rows
from reportlab.pdfgen.canvas import Canvas

from claimcourt import Workspace
from claimcourt.corpora.loading import Filed, Loader
from claimcourt.corpora.splitting import sentence_spans

EXAMPLES = Path(__file__).parents[1] / "examples"
KINDS = ("pdf", "docx", "pptx", "xlsx", "csv", "html", "md", "txt", "eml", "json", "jsonl", "xml", "rst", "tex", "srt")
SAVED_FROM = {"docx": ("doc", "rtf", "odt", "epub"), "xlsx": ("xls", "ods"), "pptx": ("ppt", "odp")}  # by LibreOffice
TEXTS = (100, 1000)
CLAIMS = (10_000, 100_000)


def save(path: Path, texts: Sequence[str]) -> None:
    """Each text is a page, slide, row or paragraph."""
    match path.suffix:
        case ".pdf":
            canvas = Canvas(str(path))
            for text in texts:
                lines = canvas.beginText(60, 740)
                lines.textLines(textwrap.wrap(text.encode("ascii", "ignore").decode(), 80))
                canvas.drawText(lines)
                canvas.showPage()
            canvas.save()
        case ".docx":
            document = docx.Document()
            for text in texts:
                document.add_paragraph(text)
            document.save(str(path))
        case ".pptx":
            deck = pptx.Presentation()
            for text in texts:
                deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = text
            deck.save(str(path))
        case ".xlsx":
            book = openpyxl.Workbook()
            for row in (("id", "text"), *enumerate(texts)):
                book.active.append(row)
            book.save(path)
        case ".csv":
            with path.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows((("id", "text"), *enumerate(texts)))
        case ".eml":
            (message := EmailMessage()).set_content("\n\n".join(texts))
            path.write_bytes(message.as_bytes())
        case ".html":
            path.write_text("".join(f"<div><h2>Part</h2><p>{escape(text)}</p></div>" for text in texts), "utf-8")
        case ".xml":
            path.write_text(f"<article>{''.join(f'<p>{escape(text)}</p>' for text in texts)}</article>", "utf-8")
        case ".rst" | ".tex":
            path.write_text("\n\n".join(re.sub(r"[^\w .,]|_", "", text) for text in texts), "utf-8")
        case ".srt":
            starts = (f"00:{second // 60:02}:{second % 60:02}" for second in range(len(texts)))
            cues = (f"1\n{at},000 --> {at},900\n{text}\n" for at, text in zip(starts, texts, strict=True))
            path.write_text("\n".join(cues), "utf-8")
        case ".json":
            path.write_text(json.dumps(texts), "utf-8")
        case ".jsonl":
            path.write_text("\n".join(json.dumps({"text": text}) for text in texts), "utf-8")
        case _:
            path.write_text("\n\n".join(f"## Part\n\n{text}" for text in texts), "utf-8")


def seconds_to_read(path: Path) -> float:
    """Into sentences. Embedding them costs the same for every kind."""
    started = time.process_time()
    for found in Loader(path.parent / "workspace", lambda *_: False).read([path]):
        if not isinstance(found, Filed):
            raise SystemExit(found)
        sentence_spans(found.document.text)
    return time.process_time() - started


def time_documents(texts: Sequence[str], folder: Path) -> None:
    for kind in KINDS:
        paths = [folder / f"{count}.{kind}" for count in TEXTS]
        for path, count in zip(paths, TEXTS, strict=True):
            save(path, texts[:count])
        compare(*paths)
        for other in SAVED_FROM.get(kind, ()) if shutil.which("soffice") else ():
            converting = ["soffice", "--headless", "--convert-to", other, "--outdir", folder, *paths]
            subprocess.run(converting, check=True, capture_output=True)
            compare(*(path.with_suffix(f".{other}") for path in paths))


def compare(smaller: Path, larger: Path) -> None:
    _, small, large = map(seconds_to_read, (smaller, smaller, larger))  # the first run imports the parser
    print(f"{smaller.suffix[1:]}: {small:.2f} s, then {large:.2f} s, {large / small:.1f} times", flush=True)


def count_read_right(folder: Path) -> None:
    """Each case says what the stored text must and must not hold, or what verdict an answer should get."""
    wrong, cases = [], rows(folder / "cases.jsonl")
    for case in cases:
        if "expect_verdict" in case:
            [row] = rows(folder / case["file"])
            with tempfile.TemporaryDirectory() as scratch, Workspace(scratch) as workspace:
                checked = workspace.check_answer(row["answer"], row["context"], question=row["question"])
            wrong += [case["file"]] * (checked.verdict != case["expect_verdict"])
            continue
        found = Loader(folder / "workspace", lambda *_: False).read([folder / case["file"]])
        lines = [line for one in found if isinstance(one, Filed) for line in one.document.text.split("\n") if line]
        text = " ".join(lines)
        is_right = (
            all(words in text for words in case["must_contain"])
            and not any(words in text for words in case["must_not_contain"])
            and all(any(all(word in line for word in words) for line in lines) for words in case["same_line"])
        )
        wrong += [case["file"]] * (not lines or not is_right)
    print(f"{len(cases) - len(wrong)} of {len(cases)} are read right", *wrong, sep="\n")


def time_batches(folder: Path) -> None:
    """The example claims over and over, so that no model runs and the rows' own cost shows."""
    workspace = ("--workspace", folder / "workspace")
    claimcourt(*workspace, "ingest", EXAMPLES / "harbour")
    claimcourt(*workspace, "verify", EXAMPLES / "claims.csv", "-o", folder / "first.jsonl")
    claims = [row["claim"] for row in rows(folder / "first.jsonl")]
    for count in CLAIMS:
        with (folder / "claims.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows((("id", "claim"), *enumerate(islice(cycle(claims), count))))
        run = claimcourt(*workspace, "verify", folder / "claims.csv", "-o", folder / "verdicts.csv")
        print(f"{count:,} claims: {run.seconds:.0f} s, {run.megabytes:.0f} MB", flush=True)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="+", choices=("misread", "documents", "batches"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if "misread" in args.parts:
            count_read_right(args.data / "misread")
        if "documents" in args.parts:
            time_documents([row["text"] for row in rows(args.data / "scifact" / "corpus.jsonl")], Path(scratch))
        if "batches" in args.parts:
            time_batches(Path(scratch))


if __name__ == "__main__":
    main()
