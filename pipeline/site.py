"""What lives in a workspace folder, opened piece by piece as it is needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from claimcourt.corpora import ingest, readers
from claimcourt.corpora.index import CorpusIndex, open_index
from claimcourt.corpora.store import Corpus, Snapshot, no_corpus
from claimcourt.pipeline.archive import Archive
from claimcourt.pipeline.calibration import SHIPPED, Calibration
from claimcourt.pipeline.config import Config
from claimcourt.pipeline.models.cache import ScoreCache
from claimcourt.pipeline.models.hub import EMBEDDER
from claimcourt.pipeline.models.precision import best_precision
from claimcourt.pipeline.models.runtime import Models, Runtime, local_models
from claimcourt.pipeline.tunings import Tunings


class Site(Archive):
    """A workspace folder, with one of its corpora chosen."""

    def __init__(self, folder: Path, corpus: str) -> None:
        super().__init__(folder)
        self.corpus_name = corpus
        self.tunings = Tunings(self.folder / "tunings")
        self._indexes: dict[str, CorpusIndex] = {}

    @cached_property
    def config(self) -> Config:
        return Config.load(self.folder)

    @property
    def precision(self) -> str:
        return best_precision() if self.config.precision == "auto" else self.config.precision

    @cached_property
    def models(self) -> Models:
        return local_models(self.precision)

    def close(self) -> None:
        super().close()
        self._indexes = {}

    def corpus(self, name: str | None = None) -> Corpus:
        if not self.exists:
            raise no_corpus(name or self.corpus_name, [])
        return Corpus(self.db, name or self.corpus_name)

    def ingest(self, items: Iterable[Any], progress: Callable[[], None] = lambda: None) -> ingest.IngestReport:
        corpus = Corpus.create(self.db, self.corpus_name, str(EMBEDDER))
        report = ingest.ingest(corpus, readers.read(items, self.folder), self.models.embedder, progress)
        if report.added or report.changed:
            self.index()  # now, so that the first search doesn't wait for it
        return report

    def index(self, snapshot: Snapshot | None = None) -> CorpusIndex:
        """The index of a pinned snapshot, or of the corpus as it is now."""
        snapshot = snapshot or self.corpus().snapshot()
        index = self._indexes.get(snapshot.name)
        if index is None or index.snapshot.generation != snapshot.generation:
            index = self._indexes[snapshot.name] = open_index(snapshot, self.folder / "indexes")
        return index

    def calibration(self) -> Calibration:
        if self.config.readers == "published":
            return Calibration.published()
        return Calibration.load(self.tunings.current() or SHIPPED)

    def runtime(self, calibration: Calibration | None = None, reuse: bool = True) -> Runtime:
        """Without a calibration, the readers have no adapters."""
        return Runtime(self.models, ScoreCache(lambda: self.db, reuse), calibration.adapters if calibration else {})
