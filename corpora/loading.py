"""Turn files, folders and llama-index objects into documents."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits, walking, workbooks
from claimcourt.corpora.documents import Document
from claimcourt.corpora.formats import mail
from claimcourt.corpora.formats.extracted import ExtractedText
from claimcourt.corpora.formats.pdf import ocr
from claimcourt.corpora.formats.sheets import add_sheet
from claimcourt.corpora.formats.suffixes import TEXT_FORMATS, extract, format_of
from claimcourt.corpora.formats.version import parsers_version
from claimcourt.corpora.grids import Grid, csv_grid
from claimcourt.corpora.legibility import is_gibberish
from claimcourt.corpora.records import Table, json_records, jsonl_records, listed
from claimcourt.corpora.rows import Columns, row_documents
from claimcourt.corpora.textfiles import ENCODING_REMEDY
from claimcourt.corpora.walking import Failure, Skipped
from claimcourt.errors import InputError

KINDS = "PDF, an Office or OpenDocument file, CSV, HTML, EPUB, Markdown, text, email, a picture, XML, JSON or JSONL"


@dataclass(frozen=True)
class Filed:
    """A document from a file. A `digest` is given where it can spare reading the file again."""

    document: Document
    digest: str = ""


@dataclass(frozen=True)
class Unchanged:
    doc_id: str


@dataclass(frozen=True)
class Notice:
    warning: str


@dataclass(frozen=True)
class Upload:
    """A file that is kept only for a moment, so that its documents go by its name and no sync looks for it."""

    path: Path


Found = Document | Filed | Unchanged | Failure | Skipped | Notice
_Read = Document | Failure | Notice


@dataclass
class Loader:
    """`is_stored` tells whether a source is in the corpus with that digest."""

    workspace: Path
    is_stored: Callable[[str, str], bool]
    columns: Columns = field(default_factory=Columns)
    encoding: str | None = None
    roots: list[str] = field(default_factory=list, init=False)  # each path that was given
    whole: set[str] = field(default_factory=set, init=False)  # each file that was read without a fault
    uploads: set[str] = field(default_factory=set, init=False)

    def read(self, items: Iterable[Any]) -> Iterator[Found]:
        """Paths, `Document`s and llama-index `Document`s."""
        for item in items:
            if isinstance(item, Document):
                yield item
            elif isinstance(item, Upload):
                self.uploads.add(source := f"uploads/{item.path.name}")
                yield from (_unplaced(found, item.path) for found in self._file(item.path, source))
            elif isinstance(item, str | os.PathLike):
                if Path(item).exists():
                    self.roots.append(walking.source_name(Path(item), self.workspace))
                for named in walking.named_files(Path(item), self.workspace):
                    yield from self._file(*named) if isinstance(named, tuple) else [named]
            elif hasattr(item, "get_content"):
                source = item.metadata.get("file_path") or item.metadata.get("source") or ""
                title = str(item.metadata.get("title", ""))
                yield Document(item.id_, item.get_content(), title, str(source), item.metadata)
            else:
                raise InputError(f"Can't ingest a {type(item).__name__}. Pass a path or a Document.")

    def _file(self, path: Path, source: str) -> Iterator[Found]:
        sound = True
        try:
            if not path.is_file():
                raise InputError(f"{path} is not a readable file. Check the path.")
            digest = _digest(path, self.encoding)
            if digest and self.is_stored(source, digest):
                yield Unchanged(source)
                return
            for found in self._contents(path, source, 0):
                sound &= not isinstance(found, Failure)
                yield Filed(found, digest) if isinstance(found, Document) else found
        except InputError as error:
            yield Failure(str(error))
        except OSError as error:
            yield Failure(f"Can't read {path}: {error.strerror}. Check its permissions.")
        else:
            self.whole |= {source} if sound else set()

    def _contents(self, path: Path, source: str, depth: int) -> Iterator[_Read]:
        suffix, found = path.suffix.lower(), False
        if known := format_of(path):
            is_empty = not path.stat().st_size and known.name not in TEXT_FORMATS
            contents = iter(()) if is_empty else _finished(extract(known, path, self.encoding), path, source)
        elif suffix in (".jsonl", ".ndjson"):
            records = jsonl_records(path, self.columns.for_text, self.encoding)
            contents = row_documents(records, source, self.columns, placed=False)
        elif suffix == ".json":
            records = json_records(path, self.columns.for_text, self.encoding)
            contents = row_documents(records, source, self.columns, placed=False)
        elif suffix in (".csv", ".tsv"):
            contents = self._grids([csv_grid(path, self.columns.for_text, self.encoding)], path, source)
        elif suffix in workbooks.SUFFIXES:
            grids = workbooks.workbook_grids(path, as_printed=True) if path.stat().st_size else ()
            contents = self._grids((grid for grid in grids if not grid.hidden), path, source)
        elif suffix in (".eml", ".msg"):
            contents = self._mail(path, source, depth)
        else:
            raise InputError(f"{path} is not a supported kind of file. Save it as {KINDS}.")
        for one in contents:
            found = True
            if isinstance(one, Document) and is_gibberish(one.text):
                named = path if one.id == source else f"{one.id!r} in {path}"
                one = Failure(f"{named} is not readable text. {ENCODING_REMEDY}")
            yield one
        if not found:
            raise InputError(f"{path} is empty.")

    def _grids(self, grids: Iterable[Grid], path: Path, source: str) -> Iterator[_Read]:
        """With a text column, each row is a document. Without one, the table is."""
        extracted = ExtractedText()
        for grid in grids:
            table = Table(grid, path.name, self.columns.for_text, self.columns.fit)
            if table.column:
                yield from row_documents(table.records(), source, self.columns, placed=True)
            else:
                if self.columns.text and table.likely_header:
                    missing = f"{path} has no column {self.columns.text!r}, so it is read as one table"
                    extracted.warnings.append(f"{missing}. Its columns are: {listed(table.likely_header)}.")
                add_sheet(extracted, table.rows, grid.sheet, path)
            yield from map(Notice, grid.warnings)
        if extracted.text:
            yield from _finished(extracted, path, source)

    def _mail(self, path: Path, source: str, depth: int) -> Iterator[_Read]:
        """Each attachment is a document of its own, named under the message."""
        if depth > limits.MAIL_DEPTH:
            raise InputError(f"{path} is over the limit of {limits.MAIL_DEPTH} messages inside one another.")
        extracted, attachments = (mail.read_outlook if path.suffix.lower() == ".msg" else mail.read)(path)
        yield from _finished(extracted, path, source)
        for name, data in attachments.items():
            with tempfile.TemporaryDirectory() as folder:
                try:
                    Path(folder, name).write_bytes(data)
                    contents = list(self._contents(Path(folder, name), f"{source}/{name}", depth + 1))
                except InputError as error:
                    contents = [Notice(str(error))]
            for one in contents:
                if isinstance(one, Document):
                    yield replace(one, source=source)
                else:
                    said = one.message if isinstance(one, Failure) else one.warning
                    yield Notice(f"In {path}, the attachment {said.replace(folder + os.sep, '')}")


def _unplaced(found: Found, path: Path) -> Found:
    match found:
        case Filed(document):
            return document
        case Failure(said) | Notice(said):
            return type(found)(said.replace(f"{path.parent}{os.sep}", ""))
    return found


def _finished(extracted: ExtractedText, path: Path, source: str) -> Iterator[_Read]:
    yield from map(Notice, extracted.warnings)
    title = extracted.title or re.sub(r"[_-]+", " ", path.stem)
    yield Document(
        source, extracted.text, title, source, extracted.metadata, tuple(extracted.places), tuple(extracted.tables)
    )


def _digest(path: Path, encoding: str | None) -> str:
    """Of all that its one document depends on. Empty for a file that may hold several."""
    if not (known := format_of(path)):
        return ""
    is_text = known.name in TEXT_FORMATS
    limits.require_within(str(path), path.stat().st_size, limits.TEXT_BYTES if is_text else limits.FILE_BYTES)
    setting = f"{known.package} {encoding} {ocr.is_installed():d}"
    with path.open("rb") as file:
        return f"{parsers_version()} {setting} {hashlib.file_digest(file, 'sha256').hexdigest()}"
