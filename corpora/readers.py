"""Turn files, folders and llama-index objects into documents."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claimcourt.corpora.documents import Document
from claimcourt.corpora.textfiles import Row, field_name, json_rows, lines
from claimcourt.errors import InputError

MAX_TEXT_FILE_BYTES = 50_000_000
_ID_FIELDS = ("id", "doc_id", "_id")
_TOP_HEADING = re.compile(r"\A\s*(?:---\n.*?\n---\s*)?# +([^\n]+)", re.S)


@dataclass(frozen=True)
class Failure:
    """A file or row that could not be read. The others still go in."""

    message: str


Found = Document | Failure


def read(items: Iterable[Any], workspace: Path) -> Iterator[Found]:
    """Read paths, `Document`s and llama-index `Document`s."""
    for item in items:
        if isinstance(item, Document):
            yield item
        elif isinstance(item, str | os.PathLike):
            for path in _files(Path(item), workspace):
                yield from _read_file(path, workspace) if isinstance(path, Path) else [path]
        elif hasattr(item, "get_content"):
            source = item.metadata.get("file_path") or item.metadata.get("source") or ""
            yield Document(
                item.id_, item.get_content(), str(item.metadata.get("title", "")), str(source), item.metadata
            )
        else:
            raise InputError(f"Can't ingest a {type(item).__name__}. Pass a path or a Document.")


def _files(path: Path, workspace: Path) -> Iterator[Path | Failure]:
    if not path.is_dir():
        yield path
        return
    errors: list[OSError] = []
    for folder, subfolders, names in os.walk(path, onerror=errors.append):
        subfolders[:] = sorted(n for n in subfolders if not _hidden(n) and Path(folder, n).resolve() != workspace)
        yield from (Path(folder, name) for name in sorted(names) if not _hidden(name))
    yield from (Failure(f"Can't list {error.filename}: {error.strerror}.") for error in errors)


def _hidden(name: str) -> bool:
    return name.startswith((".", "~$"))


def _read_file(path: Path, workspace: Path) -> Iterator[Found]:
    # Named from beside the workspace, so that an id doesn't depend on the current folder and survives a move.
    place = path.parent.resolve() / path.name
    source = (place.relative_to(workspace.parent) if place.is_relative_to(workspace.parent) else place).as_posix()
    reader = _READERS.get(path.suffix.lower())
    if not path.is_file():
        yield Failure(f"{path} is not a readable file. Check the path.")
    elif reader is None:
        yield Failure(f"{path} is not a supported kind of file. Save it as one of {', '.join(_READERS)}.")
    else:
        try:
            yield from reader(path, source)
        except InputError as error:
            yield Failure(str(error))


def _read_text(path: Path, source: str) -> Iterator[Found]:
    if path.stat().st_size > MAX_TEXT_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_TEXT_FILE_BYTES // 10**6} MB for one document. Split it.")
    text = "".join(lines(path))
    heading = _TOP_HEADING.match(text)
    yield Document(source, text, heading[1].strip() if heading else re.sub(r"[_-]+", " ", path.stem), source)


def _read_jsonl(path: Path, source: str) -> Iterator[Found]:
    number = 0
    for number, row in json_rows(path):
        yield Failure(str(row)) if isinstance(row, InputError) else _row_document(row, source, number)
    if not number:
        yield Failure(f"{path} is empty.")


def _row_document(row: Row, source: str, number: int) -> Found:
    fields = {field_name(name): value for name, value in row.items()}
    text, title = fields.pop("text", None), fields.pop("title", None)
    if not isinstance(text, str):
        return Failure(f'{source} line {number} needs a "text" string. Its fields are: {", ".join(row) or "none"}.')
    ids = [str(value).strip() for name in _ID_FIELDS if (value := fields.pop(name, None)) not in (None, "")]
    nested = fields.pop("metadata") if isinstance(fields.get("metadata"), dict) else {}
    return Document(ids[0] if ids else f"{source}:{number}", text, str(title or ""), source, nested | fields)


_READERS: dict[str, Callable[[Path, str], Iterator[Found]]] = {
    ".txt": _read_text,
    ".md": _read_text,
    ".markdown": _read_text,
    ".jsonl": _read_jsonl,
    ".ndjson": _read_jsonl,
}
