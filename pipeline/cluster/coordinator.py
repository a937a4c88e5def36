"""Hand a batch's hearings, or an ingest's embedding, to the workers, and check what comes back."""

from __future__ import annotations

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from claimcourt.corpora.documents import sha256
from claimcourt.corpora.embedding import Embedder, Vectors
from claimcourt.corpora.store import stored_text
from claimcourt.errors import ClusterError, InputError
from claimcourt.pipeline.cluster import worker
from claimcourt.pipeline.cluster.connection import Cluster
from claimcourt.pipeline.cluster.pack import write_pack
from claimcourt.pipeline.inputs.claims import Claim, Unreadable
from claimcourt.pipeline.models.interleaving import in_order
from claimcourt.pipeline.results.verdicts import Verdict
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.config import Config
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.sealing import is_record_of
from claimcourt.provenance import contents
from claimcourt.provenance.entries import Entry

_BYTES_PER_MESSAGE = 32 << 20
_PASSAGES_PER_TASK = 16
_SENDINGS = 50  # each tells of a worker that is new or has been restarted


def run_on(cluster: Cluster | None, batch: Batch, claims: Iterable[Claim | Unreadable]) -> Iterator[Verdict]:
    def on_workers(cluster: Cluster) -> Iterator[Verdict]:
        with closing(cluster):
            batch.workers = Coordinator(batch, cluster)
            yield from batch.run(claims)

    if cluster and batch.court.exchange.cap:
        raise InputError("Workers can't share one cap on tokens. Leave out --max-tokens, or the cluster.")
    if cluster and batch.reach:
        raise InputError("Workers can't share one pace for each host. Leave out --outside, or the cluster.")
    return on_workers(cluster) if cluster else batch.run(claims)


@contextmanager
def embedder_on(cluster: Cluster | None, resources: Resources) -> Iterator[Embedder | None]:
    if cluster is None:
        yield None
        return
    with closing(cluster):
        yield RemoteEmbedder(resources, cluster)


class RemoteEmbedder:
    def __init__(self, resources: Resources, cluster: Cluster) -> None:
        self._embed = partial(cluster.call, worker.embed, _for_workers(resources, cluster))
        self._width = cluster.width

    def embed(self, texts: Sequence[str]) -> Vectors:
        groups = (list(texts[start : start + _PASSAGES_PER_TASK]) for start in range(0, len(texts), _PASSAGES_PER_TASK))
        return np.concatenate(list(in_order((partial(self._embed, group) for group in groups), self._width)))


class Coordinator:
    def __init__(self, batch: Batch, cluster: Cluster) -> None:
        self.width = cluster.width
        self._resources, self._batch, self._cluster = batch.resources, batch, cluster
        self._packs: dict[bool, tuple[bytes, str, Path]] = {}  # with the corpora and without

    def hear(self, claim: Claim) -> list[Entry]:
        court, text = self._batch.court, claim.statement()
        header = court.header_for(text, self._batch.scope.stated(claim))
        brief, name, folder = self._pack(claim.context is None)
        given = replace(claim, columns={}), court.suspects, court.marks_for(header, {"text": text})
        for _ in range(_SENDINGS):
            result = self._cluster.call(worker.hear, brief, *given)
            if not isinstance(result, str):
                return self._checked(result, header, claim)
            if not any(self._cluster.on(result, worker.holds, name)):  # another row may have sent it meanwhile
                all(self._cluster.on(result, worker.receive, name, *piece) for piece in _pieces(folder))
        raise ClusterError("The workers keep losing the corpus. See whether they have disk space, and stay up.")

    def _checked(self, entries: list[Entry], header: dict[str, Any], claim: Claim) -> list[Entry]:
        """Before the coordinator puts its signature to them."""
        if not is_record_of(entries, header):
            raise ClusterError("A worker has another claimcourt, or other models, than this machine. Install the same.")
        own = {sha256(document.text): document.text for document in claim.context_documents() or ()}
        digests = (entry["sha256"] for entry in entries if entry["kind"] == "source")
        texts = {digest: own.get(digest) or stored_text(self._resources.db, digest) or "" for digest in digests}
        for status, detail in (contents.quotations(entries, texts), contents.ruling(entries)):
            if status != "passed":
                raise ClusterError(f"A worker's record is not sound, and was not signed: {detail}.")
        return entries

    def _pack(self, with_corpora: bool) -> tuple[bytes, str, Path]:
        from cloudpickle import dumps

        if with_corpora not in self._packs:
            resources, court, scope = self._resources, self._batch.court, self._batch.scope
            snapshots = list({one.name: one for one in scope.snapshots.values()}.values()) if with_corpora else []
            _ = resources.db
            folder = Path(
                self._cluster.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="pack-", dir=resources.folder))
            )
            write_pack(resources, snapshots, court.calibration.adapters, folder)
            (folder / worker.WHOLE).touch()
            name = str(folder) if self._cluster.is_local else folder.name
            if not self._cluster.is_local:
                _ = self._cluster.client  # so that it closes after this
                self._cluster.cleanup.callback(self._cluster.on, None, worker.discard, name)
            settings = _for_workers(resources, self._cluster), court.rules, court.calibration
            brief = worker.Brief(name, resources.corpus_name, *settings, scope.as_of, court.exchange.reuse)
            self._packs[with_corpora] = dumps(brief), name, folder
        return self._packs[with_corpora]


def _for_workers(resources: Resources, cluster: Cluster) -> Config:
    """The precision is part of every record, so it is the coordinator's. Each other machine finds its own device."""
    device = resources.hardware.device if cluster.is_local else "auto"
    return replace(resources.config, precision=resources.models.precision, device=device)


def _pieces(folder: Path) -> Iterator[tuple[str, int, bytes]]:
    for path in sorted(filter(Path.is_file, folder.rglob("*")), key=lambda one: one.name == worker.WHOLE):
        with path.open("rb") as file:
            for offset in range(0, max(path.stat().st_size, 1), _BYTES_PER_MESSAGE):
                yield path.relative_to(folder).as_posix(), offset, file.read(_BYTES_PER_MESSAGE)
