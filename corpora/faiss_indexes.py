"""All that is asked of faiss, with only arrays and paths going in and out, so that it can run in another process."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Floats = NDArray[np.float32]

_SCANNED = 30_000  # vectors that a search looks at, in the nearest clusters


class FaissIndexes:
    """Each has a name: its file's."""

    def __init__(self) -> None:
        self._indexes: dict[str, Any] = {}

    def make_exact(self, name: str, width: int) -> None:
        self._indexes[name] = faiss.IndexIDMap2(faiss.IndexFlatIP(width))

    def make_clustered(self, name: str, clusters: int, sample: Floats) -> None:
        index = self._indexes[name] = faiss.index_factory(
            sample.shape[1], f"IVF{clusters},SQ8", faiss.METRIC_INNER_PRODUCT
        )
        index.cp.min_points_per_centroid = 1  # or faiss prints a warning of its own
        index.train(sample)

    def read(self, path: Path, directly: bool) -> int:
        """Returns its size. Read `directly` by faiss, a clustered index is mapped from its file."""
        if directly:
            index = faiss.read_index(str(path), faiss.IO_FLAG_MMAP | faiss.IO_FLAG_READ_ONLY)
        else:
            index = faiss.deserialize_index(np.fromfile(path, np.uint8))
        self._indexes[path.name] = index
        return int(index.ntotal)

    def write(self, path: Path, directly: bool) -> None:
        if directly:
            faiss.write_index(self._indexes[path.name], str(path))
        else:
            path.write_bytes(faiss.serialize_index(self._indexes[path.name]))

    def add(self, name: str, ids: Ids, vectors: Floats) -> None:
        self._indexes[name].add_with_ids(vectors, ids)

    def vectors(self, name: str, ids: Ids) -> Floats:
        return np.asarray(self._indexes[name].reconstruct_batch(ids))

    def search(self, name: str, vector: Floats, limit: int, listed: Ids, only: bool, allowed: int) -> dict[int, float]:
        """Among `only` those `listed`, or else all others. The fewer are `allowed`, the more clusters are scanned."""
        index, batch = self._indexes[name], faiss.IDSelectorBatch(listed)
        selector = batch if only else faiss.IDSelectorNot(batch) if len(listed) else None
        if hasattr(index, "nlist"):
            probes = min(math.ceil(index.nlist * _SCANNED / max(allowed, 1)), index.nlist)
            settings = faiss.SearchParametersIVF(sel=selector, nprobe=probes)
        else:
            settings = faiss.SearchParameters(sel=selector)
        scores, ids = index.search(vector[None], limit, params=settings)
        return {found: score for found, score in zip(ids[0].tolist(), scores[0].tolist(), strict=True) if found >= 0}
