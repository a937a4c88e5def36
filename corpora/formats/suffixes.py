"""The file format seam: which function reads the files with each suffix."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Protocol, get_type_hints

from claimcourt.corpora import limits
from claimcourt.corpora.documents import FORMAT_PLUGIN
from claimcourt.corpora.formats import html, office, pdf, text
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
        "docx": lambda path, _: office.read_word(path),
        "pptx": lambda path, _: office.read_slides(path),
    },
    reserved=("jsonl", "ndjson", "json", "csv", "tsv", "xlsx", "xlsm", "eml"),  # these hold many documents
)


def extract(known: Registered[Format], path: Path, encoding: str | None) -> ExtractedText:
    with known.blamed(f"on {path}"):
        extracted = known.value(path, encoding)
        if known.package:
            _check(extracted)
            extracted.metadata = json.loads(json.dumps(extracted.metadata, default=str)) | {
                FORMAT_PLUGIN: known.package
            }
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
