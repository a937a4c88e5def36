"""What the pages and the API do to a corpus's documents. Whatever reads a file belongs on the models' thread."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from claimcourt.corpora.catalogue import Catalogue
from claimcourt.corpora.documents import Document
from claimcourt.corpora.ingest import IngestReport
from claimcourt.corpora.loading import Loader, Notice, Upload
from claimcourt.corpora.locks import held
from claimcourt.corpora.originals import keep_original
from claimcourt.corpora.walking import Failure
from claimcourt.errors import InputError, NotFoundError
from claimcourt.pipeline.run.resources import Resources

_UPLOADS = "uploads/"


class Library:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self.catalogue = Catalogue(resources.db, resources.corpus_name)

    def document(self, doc_id: str) -> Document:
        if not self.catalogue.listed([doc_id]):
            raise NotFoundError(f"There is no document {doc_id!r}. It may have been removed.")
        return self._resources.corpus().snapshot().document(doc_id)

    def add(self, paths: Sequence[Path], trust: str | None) -> IngestReport:
        if not paths:
            return IngestReport()
        report = self._resources.ingest(list(map(Upload, paths)), trust=trust)
        for path in (one for one in paths if not any(one.name in said for said in report.failures)):
            keep_original(self._resources.db, self._resources.corpus_name, _UPLOADS + path.name, path)
        return report

    def would_replace(self, path: Path) -> bool:
        """Not if it is the same again, as after a double click, nor if nothing in it can be read."""
        if not (earlier := self._under(path.name)):
            return False
        new = self._read(path)[0]
        return bool(new) and _contents(new) != _contents(map(self.document, earlier))

    def renamed(self, path: Path) -> Path:
        """To the first of `NAME (2)`, `NAME (3)` and so on that is free."""
        names = (f"{path.stem} ({number}){path.suffix}" for number in count(2))
        return path.rename(path.with_name(next(name for name in names if not self._under(name))))

    def replace(self, doc_id: str, path: Path) -> IngestReport:
        """It keeps its id and its trust, whatever the file is called."""
        old, (found, said) = self.document(doc_id), self._read(path)
        if failure := next((one for one in said if isinstance(one, Failure)), None):
            raise InputError(failure.message)
        if len(found) != 1:
            raise InputError(f"{path.name} holds {len(found):,} documents, so it can't take the place of one.")
        # A record must not say that these words are in a file that doesn't have them.
        source = old.source if old.source.startswith(_UPLOADS) else f"replacements/{path.name}"
        report = self._resources.ingest([replace(found[0], id=doc_id, source=source)], trust=old.trust)
        if report.failures:
            raise InputError(report.failures[0])
        keep_original(self._resources.db, self._resources.corpus_name, doc_id, path)
        warnings = [one.warning for one in said if isinstance(one, Notice)]
        return replace(report, warnings=warnings + [one for one in report.warnings if " replaces the " not in one])

    def remove(self, doc_ids: Sequence[str]) -> None:
        if doc_ids:
            self._resources.remove(doc_ids)

    def set_trust(self, doc_ids: Sequence[str], level: str) -> None:
        """By their very ids, which are never read as patterns."""
        self._resources.require_writable()
        with held(self._resources.folder / "ingest.lock", "changing trust"):
            self._resources.corpus().set_trust(doc_ids, level)

    def _under(self, name: str) -> list[str]:
        """The documents that an upload of that name would take the place of."""
        same_id = [one.id for one in self.catalogue.listed([_UPLOADS + name])]
        return sorted({*self.catalogue.ids(source=_UPLOADS + name), *same_id})

    def _read(self, path: Path) -> tuple[list[Document], list[object]]:
        found = list(Loader(self._resources.folder, lambda *_: False).read([Upload(path)]))
        return [one for one in found if isinstance(one, Document)], [*found]


def _contents(documents: Iterable[Document]) -> list[str]:
    return sorted(json.dumps([one.title, one.text, one.metadata], default=str, sort_keys=True) for one in documents)
