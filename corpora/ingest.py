"""Bring a corpus up to date with a stream of documents."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from claimcourt.corpora.dates import date_of
from claimcourt.corpora.documents import HIGH, LOW, NORMAL, Document
from claimcourt.corpora.embedding import Embedder
from claimcourt.corpora.languages import other_language
from claimcourt.corpora.loading import Filed, Found, Loader, Notice, Unchanged
from claimcourt.corpora.store import Corpus
from claimcourt.corpora.textfiles import storable
from claimcourt.corpora.walking import Failure, Skipped

_CHARS_PER_COMMIT = 200_000  # an interruption costs at most this much embedding
_RANKS = {LOW: 0, NORMAL: 1, HIGH: 2}


@dataclass
class IngestReport:
    """`removed` has the ids that a sync dropped, and `foreign` those stored that are not in English."""

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    skipped: int = 0
    removed: list[str] = field(default_factory=list)
    foreign: list[str] = field(default_factory=list)


class Ingest:
    def __init__(self, corpus: Corpus, embedder: Embedder, date: str | None = None, trust: str | None = None) -> None:
        """`date` is for the documents that state none. A file keeps the date and trust that it was last given."""
        self._trust = trust
        self._date = date
        self.report = IngestReport()
        self._corpus = corpus
        self._embedder = embedder
        self._seen: dict[str, str] = {}  # each id's fingerprint
        self._sources: dict[str, str] = {}  # and where it came from
        self._renamed: set[str] = set()  # the uploads that have had an id changed
        self.uploads: Collection[str] = ()  # the sources that are such
        self._pending: list[tuple[Document, str | None]] = []
        self._pending_chars = 0
        self._is_mostly_low = cache(corpus.is_mostly_low)

    def take(self, found: Iterable[Found], progress: Callable[[], None]) -> None:
        for item in found:
            match item:
                case Notice(warning):
                    self.report.warnings.append(warning)
                    continue
                case Skipped(warning):
                    self.report.skipped += 1
                    self.report.warnings += [warning] if warning else []
                    continue
                case Failure(message):
                    self.report.failures.append(message)
                case Unchanged(doc_id):
                    self.report.unchanged += doc_id not in self._seen
                    self._seen[doc_id] = (self._corpus.current(doc_id) or [""])[0]
                case Filed(document, digest):
                    self._take(_storable(document), digest)
                case Document():
                    self._take(self._told_apart(_storable(item)), None)
            progress()
        self._commit()

    def sync(self, loader: Loader) -> None:
        """Drop what came from under the paths given and is no longer there. A file that can't be read keeps its own."""
        roots = set(map(PurePosixPath, loader.roots))

        def is_gone(source: str) -> bool:
            path = PurePosixPath(source)
            beneath = [root for root in roots & {path, *path.parents} if root.is_absolute() == path.is_absolute()]
            return bool(beneath) and (source in loader.whole or _is_missing(loader.workspace.parent / source))

        filed = self._corpus.from_files()
        self._drop([doc_id for doc_id, source in filed if doc_id not in self._seen and is_gone(source)])

    def finish_uploads(self, loader: Loader) -> None:
        """An upload replaces the whole of an earlier one of its name."""
        held = (doc_id for source in sorted(loader.uploads & loader.whole) for doc_id in self._corpus.ids_in(source))
        self._drop([doc_id for doc_id in held if doc_id not in self._seen])

    def _drop(self, doc_ids: list[str]) -> None:
        if doc_ids:
            self._corpus.remove(doc_ids)
            self.report.removed += doc_ids

    def _told_apart(self, document: Document) -> Document:
        """Spreadsheets number their rows alike, so an upload's row never takes the id of another file's."""
        if document.source not in self.uploads or document.id == document.source:
            return document
        own = f"{document.source}#{document.id}"
        holder = self._sources.get(document.id, (self._corpus.current(document.id) or ("", document.source))[1])
        if holder == document.source and not self._corpus.current(own):
            return document
        if holder != document.source and document.source not in self._renamed:
            self._renamed.add(document.source)
            said = f"{document.source} has ids that other documents have, so its own are named like {own!r}."
            self.report.warnings.append(said)
        return replace(document, id=own)

    def _take(self, document: Document, digest: str | None) -> None:
        given = self._date or (self._corpus.date(document.id) if document.id == document.source else None)
        if given and not date_of(document):
            document = replace(document, metadata={**document.metadata, "date": given})
        document = replace(document, trust=self._trust_of(document))
        report, where = self.report, f" in {document.source}" if document.source not in ("", document.id) else ""
        if document.id in self._seen:
            if self._seen[document.id] != document.fingerprint:
                report.failures.append(
                    f"The id {document.id!r}{where} is used twice. The first is kept: rename the other."
                )
            return
        self._seen[document.id], self._sources[document.id] = document.fingerprint, document.source
        fingerprint, source, stored_digest = self._corpus.current(document.id) or (None, document.source, None)
        if fingerprint == document.fingerprint:
            report.unchanged += 1
            if digest not in (None, stored_digest):
                self._corpus.note_digest(document.id, digest)
        elif not any(map(str.isalnum, document.text)):
            report.failures.append(f"{document.id}{where} is empty.")
        elif source != document.source and _RANKS[document.trust] < _RANKS[self._corpus.trust(document.id) or LOW]:
            report.failures.append(
                f"{document.id!r}{where} has the id of a more trusted document, which is kept. "
                "Rename it, or remove that one first."
            )
        else:
            if source != document.source:
                report.warnings.append(f"{document.id!r}{where} replaces the document with that id from {source}.")
            report.changed += bool(fingerprint)
            report.added += not fingerprint
            report.foreign += [document.id] if other_language(document.text) else []
            self._pending.append((document, digest))
            self._pending_chars += len(document.text)
            if self._pending_chars >= _CHARS_PER_COMMIT:
                self._commit()

    def _trust_of(self, document: Document) -> str:
        """A file can't gain trust by taking another document's id, or by adding a row."""
        if self._trust or document.trust != NORMAL:
            return self._trust or document.trust
        before = self._corpus.trust(document.id)
        if before == LOW or (before and (self._corpus.current(document.id) or ())[1:2] == (document.source,)):
            return before
        return LOW if document.source in self._low_sources and self._is_mostly_low(document.source) else NORMAL

    @cached_property
    def _low_sources(self) -> set[str]:
        return self._corpus.low_sources()

    def _commit(self) -> None:
        if self._pending:
            self._corpus.put(self._pending, self._embedder)
        self._pending, self._pending_chars = [], 0


def _storable(item: Document) -> Document:
    places = tuple(
        replace(one, heading=one.heading and storable(one.heading), sheet=one.sheet and storable(one.sheet))
        for one in item.places
    )
    tables = tuple(
        replace(one, headings=list(map(storable, one.headings)), columns=list(map(storable, one.columns)))
        for one in item.tables
    )
    named = {name: storable(getattr(item, name)) for name in ("id", "text", "title", "source")}
    return Document(**named, metadata=item.metadata, places=places, tables=tables, trust=item.trust)


def _is_missing(path: Path) -> bool:
    """A folder that can't be looked into may still hold it."""
    try:
        path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return True
    except OSError:
        pass
    return False
