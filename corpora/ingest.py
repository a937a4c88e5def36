"""Bring a corpus up to date with a stream of documents."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from claimcourt.corpora.documents import Document
from claimcourt.corpora.embedding import Embedder
from claimcourt.corpora.readers import Failure, Found
from claimcourt.corpora.splitting import sentence_spans
from claimcourt.corpora.store import Corpus
from claimcourt.corpora.textfiles import storable

_CHARS_PER_COMMIT = 200_000  # an interruption costs at most this much embedding


@dataclass
class IngestReport:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def ingest(corpus: Corpus, found: Iterable[Found], embedder: Embedder, progress: Callable[[], None]) -> IngestReport:
    report = IngestReport()
    seen: dict[str, str] = {}
    pending: list[Document] = []
    pending_chars = 0
    for item in found:
        if isinstance(item, Failure):
            report.failures.append(item.message)
        elif _needs_storing(document := _storable(item), corpus, seen, report):
            pending.append(document)
            pending_chars += len(document.text)
        if pending_chars >= _CHARS_PER_COMMIT:
            corpus.put(pending, embedder)
            pending, pending_chars = [], 0
        progress()
    if pending:
        corpus.put(pending, embedder)
    return report


def _storable(item: Document) -> Document:
    return Document(storable(item.id), storable(item.text), storable(item.title), storable(item.source), item.metadata)


def _needs_storing(document: Document, corpus: Corpus, seen: dict[str, str], report: IngestReport) -> bool:
    """Count the document in the report under what will happen to it."""
    where = f" in {document.source}" if document.source not in ("", document.id) else ""
    if document.id in seen:
        if seen[document.id] != document.fingerprint:
            report.failures.append(f"The id {document.id!r}{where} is used twice. The first is kept: rename the other.")
        return False
    seen[document.id] = document.fingerprint
    fingerprint, source = corpus.current(document.id) or (None, document.source)
    if fingerprint == document.fingerprint:
        report.unchanged += 1
        return False
    if not sentence_spans(document.text.lstrip()[:1000]):
        report.failures.append(f"{document.id}{where} is empty.")
        return False
    if source != document.source:
        report.warnings.append(f"{document.id!r}{where} replaces the document with that id from {source}.")
    if fingerprint:
        report.changed += 1
    else:
        report.added += 1
    return True
