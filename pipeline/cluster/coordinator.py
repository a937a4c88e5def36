"""Hand a batch's hearings, or an ingest's embedding, to the workers, and check what comes back."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from claimcourt.corpora.documents import sha256
from claimcourt.corpora.embedding import Vectors
from claimcourt.corpora.store import stored_text
from claimcourt.errors import ClusterError
from claimcourt.pipeline.batch import Batch, is_record_of
from claimcourt.pipeline.claims import Claim
from claimcourt.pipeline.cluster import worker
from claimcourt.pipeline.cluster.connection import Cluster
from claimcourt.pipeline.cluster.pack import write_pack
from claimcourt.pipeline.config import Config
from claimcourt.pipeline.interleaving import in_order
from claimcourt.pipeline.site import Site
from claimcourt.provenance import contents
from claimcourt.provenance.record import Entry

_BYTES_PER_MESSAGE = 32 << 20
_PASSAGES_PER_TASK = 16
_SENDINGS = 50  # each tells of a worker that is new or has been restarted


class RemoteEmbedder:
    def __init__(self, site: Site, cluster: Cluster) -> None:
        self._embed = partial(cluster.call, worker.embed, _for_workers(site, cluster))
        self._width = cluster.width

    def embed(self, texts: Sequence[str]) -> Vectors:
        groups = (list(texts[start : start + _PASSAGES_PER_TASK]) for start in range(0, len(texts), _PASSAGES_PER_TASK))
        return np.concatenate(list(in_order((partial(self._embed, group) for group in groups), self._width)))


class Coordinator:
    def __init__(self, site: Site, batch: Batch, cluster: Cluster) -> None:
        self.width = cluster.width
        self._site, self._batch, self._cluster = site, batch, cluster
        self._packs: dict[bool, tuple[bytes, str, Path]] = {}  # with the corpora and without

    def hear(self, claim: Claim) -> list[Entry]:
        court, text = self._batch.court, claim.statement()
        header = court.header_for(text, self._batch.shelves.scope(claim))
        brief, name, folder = self._pack(claim.context is None)
        given = replace(claim, columns={}), court.suspects, court.marks_for(header, {"text": text})
        for _ in range(_SENDINGS):
            result = self._cluster.call(worker.hear, brief, *given)
            if not isinstance(result, str):
                return self._checked(result, header, claim)
            if not any(self._cluster.on(result, worker.holds, name)):  # another row may have sent it meanwhile
                all(self._cluster.on(result, worker.receive, name, *piece) for piece in _pieces(folder))
        raise ClusterError("The workers keep losing the corpus. See whether they have disk space, and stay up.")

    def _checked(self, entries: list[Entry], header: Entry, claim: Claim) -> list[Entry]:
        """Before the coordinator puts its signature to them."""
        if not is_record_of(entries, header):
            raise ClusterError("A worker has another claimcourt, or other models, than this machine. Install the same.")
        own = {sha256(document.text): document.text for document in claim.context_documents() or ()}
        digests = (entry["sha256"] for entry in entries if entry["kind"] == "source")
        texts = {digest: own.get(digest) or stored_text(self._site.db, digest) or "" for digest in digests}
        for status, detail in (contents.quotations(entries, texts), contents.ruling(entries)):
            if status != "passed":
                raise ClusterError(f"A worker's record is not sound, and was not signed: {detail}.")
        return entries

    def _pack(self, with_corpora: bool) -> tuple[bytes, str, Path]:
        from cloudpickle import dumps

        if with_corpora not in self._packs:
            site, court, shelves = self._site, self._batch.court, self._batch.shelves
            snapshots = list({one.name: one for one in shelves.snapshots.values()}.values()) if with_corpora else []
            _ = site.db
            folder = Path(
                self._cluster.resources.enter_context(tempfile.TemporaryDirectory(prefix="pack-", dir=site.folder))
            )
            write_pack(site, snapshots, court.calibration.adapters, folder)
            (folder / worker.WHOLE).touch()
            name = str(folder) if self._cluster.is_local else folder.name
            if not self._cluster.is_local:
                _ = self._cluster.client  # so that it closes after this
                self._cluster.resources.callback(self._cluster.on, None, worker.discard, name)
            settings = _for_workers(site, self._cluster), court.rules, court.calibration
            brief = worker.Brief(name, site.corpus_name, *settings, shelves.as_of, court.exchange.reuse)
            self._packs[with_corpora] = dumps(brief), name, folder
        return self._packs[with_corpora]


def _for_workers(site: Site, cluster: Cluster) -> Config:
    """The precision is part of every record, so it is the coordinator's. Each other machine finds its own device."""
    device = site.hardware.device if cluster.is_local else "auto"
    return replace(site.config, precision=site.hardware.precision, device=device)


def _pieces(folder: Path) -> Iterator[tuple[str, int, bytes]]:
    for path in sorted(filter(Path.is_file, folder.rglob("*")), key=lambda one: one.name == worker.WHOLE):
        with path.open("rb") as file:
            for offset in range(0, max(path.stat().st_size, 1), _BYTES_PER_MESSAGE):
                yield path.relative_to(folder).as_posix(), offset, file.read(_BYTES_PER_MESSAGE)
