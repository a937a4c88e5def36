"""The file format seam: which function reads the files with each suffix."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Protocol, get_type_hints

from claimcourt.corpora import limits
from claimcourt.corpora.documents import FORMAT_PLUGIN
from claimcourt.corpora.formats import html, latex, markup, pdf, pictures, slides, text, word
from claimcourt.corpora.formats.embedded import unread_objects
from claimcourt.corpora.formats.extracted import ExtractedText
from claimcourt.corpora.places import Place
from claimcourt.errors import InputError
from claimcourt.registry import Registered, Registry


class Format(Protocol):
    def __call__(self, path: Path, encoding: str | None, /) -> ExtractedText:
        """`encoding` is the user's, if they named one. Raises `InputError` for a file that can't be read."""


TEXT_FORMATS: dict[str, Format] = dict.fromkeys(("txt", "text"), text.read_plain)
TEXT_FORMATS |= dict.fromkeys(("md", "markdown"), text.read_markdown)
FORMATS: Registry[Format] = Registry(
    "format",
    {
        **TEXT_FORMATS,
        **dict.fromkeys(("html", "htm", "xhtml"), lambda path, _: html.read(path)),
        "pdf": lambda path, _: pdf.read(path),
        "docx": lambda path, _: word.read_word(path),
        "pptx": lambda path, _: slides.read_slides(path),
    },
    reserved=(
        "jsonl",
        "ndjson",
        "json",
        "csv",
        "tsv",
        "xlsx",
        "xlsm",
        "xls",
        "ods",
        "eml",
        "msg",
    ),  # hold many documents
)
_UNLESS_A_PLUGIN_HAS_IT: dict[str, Format] = {
    **dict.fromkeys(("docm", "dotx"), lambda path, _: word.read_word(path)),
    "doc": lambda path, _: word.read_old_word(path),
    "rtf": lambda path, _: word.read_rtf(path),
    "odt": lambda path, _: word.read_odt(path),
    "pptm": lambda path, _: slides.read_slides(path),
    "ppt": lambda path, _: slides.read_old_slides(path),
    "odp": lambda path, _: slides.read_odp(path),
    "epub": lambda path, _: markup.read_book(path),
    **dict.fromkeys(("xml", "nxml"), markup.read_xml),
    "rst": markup.read_restructured,
    **dict.fromkeys(("tex", "latex"), latex.read_latex),
    **dict.fromkeys(("srt", "vtt", "ass", "ssa"), markup.read_subtitles),
    **dict.fromkeys(pictures.SUFFIXES, lambda path, _: pictures.read(path)),
}
_SNIFFED = 2000  # bytes


def format_of(path: Path) -> Registered[Format] | None:
    """By its suffix. A file with none, such as LICENSE or LICENSE-2.0, is a PDF or text, if it starts like one."""
    suffix = path.suffix.lower().lstrip(".")
    if known := FORMATS.get(suffix):
        return known
    if suffix in _UNLESS_A_PLUGIN_HAS_IT:
        return Registered("format", suffix, _UNLESS_A_PLUGIN_HAS_IT[suffix])
    if suffix and not suffix.isdigit():
        return None
    with path.open("rb") as file:
        start = file.read(_SNIFFED)
    is_text = b"\0" not in start or start.startswith((b"\xff\xfe", b"\xfe\xff"))
    return FORMATS["pdf"] if start.startswith(b"%PDF-") else FORMATS["txt"] if is_text else None


def extract(known: Registered[Format], path: Path, encoding: str | None) -> ExtractedText:
    with known.blamed(f"on {path}"):
        extracted = known.value(path, encoding)
        if known.package:
            _check(extracted)
            extracted.metadata = json.loads(json.dumps(extracted.metadata, default=str)) | {
                FORMAT_PLUGIN: known.package
            }
        else:
            extracted.warnings += unread_objects(path)
    return extracted


def _check(extracted: ExtractedText) -> None:
    if not isinstance(extracted, ExtractedText) or not isinstance(extracted.title, str):
        raise InputError("it should return an ExtractedText, whose title is a string")
    limits.require_within("Its text", length := len(extracted.text), limits.TEXT_BYTES)
    starts, types = [place.start for place in extracted.places], get_type_hints(Place).items()
    is_typed = all(isinstance(getattr(place, name), kind) for place in extracted.places for name, kind in types)
    if not is_typed or [0, *starts, length] != sorted([0, *starts, length]):
        raise InputError("its places should be in order, within its text, and of the types that Place declares")
    if not all(0 <= table.span[0] <= table.span[1] <= length for table in extracted.tables):
        raise InputError("its tables should be within its text")
