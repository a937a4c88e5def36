"""What lives in a workspace folder, opened piece by piece as it is needed."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from claimcourt.corpora.dates import days
from claimcourt.corpora.documents import trust_level
from claimcourt.corpora.embedding import Embedder
from claimcourt.corpora.index import CorpusIndex
from claimcourt.corpora.ingest import Ingest, IngestReport
from claimcourt.corpora.loading import Loader
from claimcourt.corpora.locks import held
from claimcourt.corpora.rows import Columns
from claimcourt.corpora.selection import SourceFilter, selection
from claimcourt.corpora.snapshot import Snapshot, unknown_document
from claimcourt.corpora.store import Corpus, corpus_names, no_corpus
from claimcourt.corpora.textfiles import codec
from claimcourt.corpora.web import is_url
from claimcourt.errors import EmbedderError, InputError
from claimcourt.pipeline.models.cache import ScoreCache
from claimcourt.pipeline.models.calibration import Calibration
from claimcourt.pipeline.models.hub import PROFILES
from claimcourt.pipeline.models.precision import Hardware, checked_device
from claimcourt.pipeline.models.runtime import Models, Runtime, local_models
from claimcourt.pipeline.run.config import Config
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.pipeline.storage.settings import write_setting
from claimcourt.pipeline.storage.tunings import Tunings
from claimcourt.provenance.reasons import LANGUAGE_SETTING

if TYPE_CHECKING:
    from claimcourt.corpora.web.client import Client


class Resources(Storage):
    """A workspace folder, with one of its corpora chosen."""

    def __init__(self, folder: Path, corpus: str, device: str | None = None) -> None:
        super().__init__(folder)
        self._device = None if device is None else checked_device(device)
        self.corpus_name = corpus
        self.tunings = Tunings(self.folder / "tunings")
        self._indexes: dict[str, CorpusIndex] = {}

    @cached_property
    def config(self) -> Config:
        return Config.load(self.folder)

    @property
    def hardware(self) -> Hardware:
        return Hardware.choose(self.config.precision, self._device or self.config.device)

    @cached_property
    def models(self) -> Models:
        return self.models_of(self.config.profile)

    def models_of(self, profile: str, precision: str | None = None) -> Models:
        return local_models(replace(self.hardware, precision=precision or self.hardware.precision), profile)

    def beside(self, folder: Path) -> Resources:
        """Another workspace, with this one's settings."""
        other = Resources(folder, self.corpus_name, self._device)
        other.config = self.config
        return other

    def close(self) -> None:
        super().close()
        self._indexes = {}

    def corpus(self, name: str | None = None) -> Corpus:
        if not self.exists:
            raise no_corpus(name or self.corpus_name, [])
        return Corpus(self.db, name or self.corpus_name)

    def ingest(
        self,
        items: Iterable[Any],
        progress: Callable[[], None] = lambda: None,
        *,
        sync: bool = False,
        columns: Columns | None = None,
        encoding: str | None = None,
        date: str | None = None,
        trust: str | None = None,
        embedder: Embedder | None = None,
        allow_private: bool = False,
    ) -> IngestReport:
        codec(encoding)
        if date is not None:
            days(date)
        trust = None if trust is None else trust_level(trust)
        self.require_writable()
        corpus = Corpus.create(self.db, self.corpus_name, self._embedder_name)
        with held(self.folder / "ingest.lock", f"ingesting into corpus {corpus.name!r}"):
            self._require_same_embedder(corpus.name)

            def is_stored(source: str, digest: str) -> bool:
                """A date may change any document."""
                return date is None and corpus.has_file(source, digest) and (not trust or trust == corpus.trust(source))

            loader = Loader(self.folder, is_stored, columns or Columns(), encoding)
            work = Ingest(corpus, embedder or self.models.embedder, date, trust)
            work.uploads = loader.uploads
            addresses: list[str] = []
            work.take(loader.read(_less_addresses(items, addresses)), progress)
            if addresses:
                self._ingest_pages(addresses, corpus, work, progress, sync, allow_private)
            work.finish_uploads(loader)
            if sync:
                work.sync(loader)
            report = work.report
            if report.added or report.changed:
                self.index()  # now, so that the first search doesn't wait for it
                corpus.note_version()
        if report.foreign and self.config.profile == "english":
            others = f" and {len(report.foreign) - 1} more are" if report.foreign[1:] else " is"
            report.warnings.append(f"{report.foreign[0]}{others} not in English, and won't be read. {LANGUAGE_SETTING}")
        return report

    def _ingest_pages(
        self,
        addresses: list[str],
        corpus: Corpus,
        work: Ingest,
        progress: Callable[[], None],
        sync: bool,
        private: bool,
    ) -> None:
        from claimcourt.pipeline.run.addresses import Addresses

        pages = Addresses(corpus, self.web_client(private, reuse=False))
        work.take(pages.read(addresses), progress)
        if sync and pages.dead:
            corpus.remove(pages.dead)
            work.report.removed += pages.dead

    def web_client(self, allow_private: bool = False, reuse: bool = True) -> Client:
        from claimcourt.pipeline.run.outside import web_client

        return web_client(self, self.config, allow_private, reuse)

    def set_trust(self, level: str, sources: Sequence[SourceFilter]) -> int:
        """All of them, or none if one of the `sources` matches nothing."""
        level, corpus = trust_level(level), self.corpus()
        self.require_writable()
        with held(self.folder / "ingest.lock", f"changing trust in corpus {corpus.name!r}"):
            labels, chosen = [label for _, label in corpus.snapshot().labels()], set[str]()
            for wanted in sources:
                if not (found := {label.id for label in filter(selection([wanted]), labels)}):
                    raise unknown_document(str(wanted), corpus.name)
                chosen |= found
            return corpus.set_trust(sorted(chosen), level)

    def remove(self, doc_ids: Iterable[str]) -> None:
        self.require_writable()
        self.corpus().remove(doc_ids)

    def reindex(self, progress: Callable[[], None]) -> bool:
        """Returns whether the corpus needed it."""
        self.corpus()
        with held(self.folder / "ingest.lock", f"reindexing corpus {self.corpus_name!r}"):
            corpus = self.corpus()
            if corpus.embedder_name == self._embedder_name:
                return False
            corpus.change_embedder(self._embedder_name, self.models.embedder, progress)
            if corpus.snapshot().info().documents:
                self.index()
        return True

    def use_profile(self, profile: str, progress: Callable[[], None]) -> None:
        if profile not in PROFILES:
            raise InputError(f"There is no profile {profile!r}. Choose one of: {', '.join(PROFILES)}.")
        write_setting(self.folder / "config.toml", "profile", profile)
        for stale in ("config", "models"):
            self.__dict__.pop(stale, None)
        self._indexes = {}
        for name in corpus_names(self.db) if self.exists else ():
            with closing(Resources(self.folder, name, self._device)) as other:
                other.reindex(progress)

    def index(self, snapshot: Snapshot | None = None) -> CorpusIndex:
        """The index of a pinned snapshot, or of the corpus as it is now."""
        snapshot = snapshot or self.corpus().snapshot()
        index = self._indexes.get(snapshot.name)
        if index is None or index.snapshot.generation != snapshot.generation:
            from claimcourt.corpora.indexing import open_index

            self._require_same_embedder(snapshot.name)
            index = self._indexes[snapshot.name] = open_index(snapshot, self._index_root(snapshot))
        return index

    def _index_root(self, snapshot: Snapshot) -> Path:
        """tantivy writes a lock file even to read, so a workspace that is read-only is searched from a copy."""
        from claimcourt.corpora.indexing import copy_index

        if not self.is_read_only:
            return self.folder / "indexes"
        with suppress(OSError):
            copy_index(snapshot, self.folder / "indexes", self.scratch / "indexes")
        for folder in filter(Path.is_dir, self.scratch.rglob("*")):
            folder.chmod(0o700)
        return self.scratch / "indexes"

    def calibration(self) -> Calibration:
        if self.config.readers == "published":
            return Calibration.published(self.config.profile)
        tuning = self.tuning()
        return Calibration.load(tuning) if tuning else Calibration.shipped(self.config.profile)

    def tuning(self) -> Path | None:
        """The newest that was made under this profile."""
        return next((one for one in self.tunings.all() if Calibration.load(one).profile == self.config.profile), None)

    def runtime(self, calibration: Calibration | None = None, reuse: bool = True) -> Runtime:
        """Without a calibration, the readers have no adapters."""
        return Runtime(self.models, ScoreCache(lambda: self.db, reuse), calibration.adapters if calibration else {})

    @property
    def _embedder_name(self) -> str:
        return str(PROFILES[self.config.profile].embedder)

    def _require_same_embedder(self, name: str) -> None:
        """Vectors from two models can't be compared."""
        stored = self.corpus(name).embedder_name
        if stored != self._embedder_name:
            back = [f' Or set profile = "{one}" again.' for one in PROFILES if str(PROFILES[one].embedder) == stored]
            raise EmbedderError(
                f"Corpus {name!r} was embedded with {stored.partition('@')[0]}, and the {self.config.profile} profile "
                f"uses another model. Run `claimcourt corpus reindex --corpus {shlex.quote(name)}`, which embeds the "
                f"stored text again and needs none of its files.{''.join(back)}"
            )


def _less_addresses(items: Iterable[Any], addresses: list[str]) -> Iterator[Any]:
    """Those are set aside, to be fetched side by side."""
    for item in items:
        if is_url(item):
            addresses.append(item)
        else:
            yield item
