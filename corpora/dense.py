"""Cosine search over passage vectors, with faiss: exact while they are few, then clustered and compressed."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from claimcourt.corpora.embedding import Vectors

Fetch = Callable[[Sequence[int]], Vectors]

MOST_EXACT = 40_000
EXACT_FILE, CLUSTERED_FILE = "dense.faiss", "clustered.faiss"
_PER_STEP = 20_000
_CLUSTERS_PER_ROOT = 2
_TRAINING_PER_CLUSTER = 40
_SCANNED = 30_000  # vectors that a search looks at, in the nearest clusters
_RESCORED = 1.2  # times as many as were asked for


class DenseIndex:
    """The clustered part is mapped from its file and can't grow, so later passages go into the exact part."""

    def __init__(self, exact: Any, clustered: Any, fetch: Fetch) -> None:
        self._exact = exact
        self._clustered = clustered
        self._fetch = fetch
        self._last_found: dict[int, Vectors] = {}  # a search's vectors are asked for next, and fetching them is slow

    @classmethod
    def build(cls, ids: Sequence[int], fetch: Fetch, folder: Path) -> None:
        index = cls(faiss.IndexIDMap2(faiss.IndexFlatIP(fetch(ids[:1]).shape[1])), None, fetch)
        if len(ids) > MOST_EXACT:
            faiss.write_index(_clustered(ids, fetch), str(folder / CLUSTERED_FILE))
        else:
            index.add(ids)
        index.save(folder)

    @classmethod
    def open(cls, folder: Path, fetch: Fetch) -> DenseIndex:
        path = folder / CLUSTERED_FILE
        clustered = faiss.read_index(str(path), faiss.IO_FLAG_MMAP | faiss.IO_FLAG_READ_ONLY) if path.exists() else None
        return cls(faiss.read_index(str(folder / EXACT_FILE)), clustered, fetch)

    def __len__(self) -> int:
        return int(self._exact.ntotal + (self._clustered.ntotal if self._clustered else 0))

    def has_room_for(self, more: int) -> bool:
        return bool(self._exact.ntotal + more <= MOST_EXACT)

    def save(self, folder: Path) -> None:
        (folder / EXACT_FILE).unlink(missing_ok=True)  # it may be a link to an earlier generation's
        faiss.write_index(self._exact, str(folder / EXACT_FILE))

    def add(self, ids: Sequence[int]) -> None:
        _add(self._exact, ids, self._fetch)

    def search(
        self, vector: Vectors, limit: int, among: Sequence[int] | None, without: Collection[int]
    ) -> dict[int, float]:
        listed = faiss.IDSelectorBatch(np.fromiter(without if among is None else among, np.int64))
        selector = listed if among is not None else faiss.IDSelectorNot(listed) if without else None
        found = _hits(self._exact, vector, limit, faiss.SearchParameters(sel=selector))
        if not self._clustered:
            return found
        # The fewer passages are allowed, the further it must look to see as many.
        allowed = len(self) - len(without) if among is None else len(among)
        probes = min(math.ceil(self._clustered.nlist * _SCANNED / max(allowed, 1)), self._clustered.nlist)
        settings = faiss.SearchParametersIVF(sel=selector, nprobe=probes)
        near = list(_hits(self._clustered, vector, math.ceil(_RESCORED * limit), settings))
        self._last_found = dict(zip(near, self._fetch(near) if near else (), strict=True))
        found |= {number: float(exact @ vector) for number, exact in self._last_found.items()}
        return dict(sorted(found.items(), key=lambda pair: -pair[1])[:limit])

    def vectors(self, ids: Sequence[int]) -> Vectors:
        if not self._clustered:
            return np.asarray(self._exact.reconstruct_batch(np.array(ids)))
        rest = [number for number in ids if number not in self._last_found]
        known = self._last_found | dict(zip(rest, self._fetch(rest) if rest else (), strict=True))
        return np.stack([known[number] for number in ids])


def _hits(index: Any, vector: Vectors, limit: int, settings: Any) -> dict[int, float]:
    scores, ids = index.search(vector[None], limit, params=settings)
    return {found: score for found, score in zip(ids[0].tolist(), scores[0].tolist(), strict=True) if found >= 0}


def _clustered(ids: Sequence[int], fetch: Fetch) -> Any:
    clusters = int(_CLUSTERS_PER_ROOT * math.sqrt(len(ids)))
    sample = fetch(ids[:: max(len(ids) // (clusters * _TRAINING_PER_CLUSTER), 1)])
    index = faiss.index_factory(sample.shape[1], f"IVF{clusters},SQ8", faiss.METRIC_INNER_PRODUCT)
    index.cp.min_points_per_centroid = 1  # or faiss prints a warning of its own
    index.train(sample)
    _add(index, ids, fetch)
    return index


def _add(index: Any, ids: Sequence[int], fetch: Fetch) -> None:
    for some in _steps(ids):
        index.add_with_ids(fetch(some), np.array(some, np.int64))


def _steps(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + _PER_STEP] for start in range(0, len(ids), _PER_STEP))
