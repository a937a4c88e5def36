"""Exact cosine search over passage vectors, with faiss."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from claimcourt.corpora.embedding import Vectors


class DenseIndex:
    def __init__(self, index: Any) -> None:
        self._index = index

    @classmethod
    def create(cls, dimensions: int) -> DenseIndex:
        return cls(faiss.IndexIDMap2(faiss.IndexFlatIP(dimensions)))

    @classmethod
    def open(cls, path: Path) -> DenseIndex:
        return cls(faiss.read_index(str(path)))

    def save(self, path: Path) -> None:
        faiss.write_index(self._index, str(path))

    def add(self, ids: Sequence[int], vectors: Sequence[Vectors]) -> None:
        if ids:
            self._index.add_with_ids(np.stack(vectors), np.array(ids, np.int64))

    def search(self, vector: Vectors, limit: int, among: Sequence[int] | None) -> dict[int, float]:
        selector = None if among is None else faiss.IDSelectorBatch(np.array(among, np.int64))
        scores, ids = self._index.search(vector[None], limit, params=faiss.SearchParameters(sel=selector))
        return {int(found): float(score) for found, score in zip(ids[0], scores[0], strict=True) if found >= 0}

    def vector(self, passage_id: int) -> Vectors:
        return np.asarray(self._index.reconstruct(passage_id), np.float32)
