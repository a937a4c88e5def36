"""Cosine search over passage vectors, with faiss: exact while they are few, then clustered and compressed."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from claimcourt.corpora.embedding import Vectors

if TYPE_CHECKING:
    from claimcourt.corpora.faiss_indexes import FaissIndexes

Fetch = Callable[[Sequence[int]], Vectors]

MOST_EXACT = 40_000
EXACT_FILE, CLUSTERED_FILE = "dense.faiss", "clustered.faiss"
_PER_STEP = 20_000
_CLUSTERS_PER_ROOT = 2
_TRAINING_PER_CLUSTER = 40
_RESCORED = 1.2  # times as many as were asked for
_OPENS_FILES = sys.platform != "win32"  # there, faiss can neither map a file nor open a path that isn't ASCII
_SAFE_BESIDE_TORCH = sys.platform == "linux"


class DenseIndex:
    """The clustered part may be mapped from its file, and can't grow, so later passages go into the exact part."""

    def __init__(self, fetch: Fetch) -> None:
        self._faiss = _faiss()
        self._fetch = fetch
        self._exact = self._clustered = 0  # how many each part holds
        self._last_found: dict[int, Vectors] = {}  # a search's vectors are asked for next, and fetching them is slow

    @classmethod
    def build(cls, ids: Sequence[int], fetch: Fetch, folder: Path) -> None:
        index = cls(fetch)
        index._faiss.make_exact(EXACT_FILE, fetch(ids[:1]).shape[1])
        if len(ids) > MOST_EXACT:
            index._write_clustered(ids, folder)
        else:
            index.add(ids)
        index.save(folder)

    @classmethod
    def open(cls, folder: Path, fetch: Fetch) -> DenseIndex:
        index = cls(fetch)
        index._exact = index._faiss.read(folder / EXACT_FILE, _OPENS_FILES)
        if (folder / CLUSTERED_FILE).exists():
            index._clustered = index._faiss.read(folder / CLUSTERED_FILE, _OPENS_FILES)
        return index

    def __len__(self) -> int:
        return self._exact + self._clustered

    def has_room_for(self, more: int) -> bool:
        return self._exact + more <= MOST_EXACT

    def save(self, folder: Path) -> None:
        (folder / EXACT_FILE).unlink(missing_ok=True)  # it may be a link to an earlier generation's
        self._faiss.write(folder / EXACT_FILE, _OPENS_FILES)

    def add(self, ids: Sequence[int]) -> None:
        self._add(EXACT_FILE, ids)
        self._exact += len(ids)

    def search(
        self, vector: Vectors, limit: int, among: Sequence[int] | None, without: Collection[int]
    ) -> dict[int, float]:
        listed = np.fromiter(without if among is None else among, np.int64)
        selection = listed, among is not None, len(self) - len(without) if among is None else len(among)
        found = self._faiss.search(EXACT_FILE, vector, limit, *selection)
        if not self._clustered:
            return found
        near = list(self._faiss.search(CLUSTERED_FILE, vector, math.ceil(_RESCORED * limit), *selection))
        self._last_found = dict(zip(near, self._fetch(near) if near else (), strict=True))
        found |= {number: float(exact @ vector) for number, exact in self._last_found.items()}
        return dict(sorted(found.items(), key=lambda pair: -pair[1])[:limit])

    def vectors(self, ids: Sequence[int]) -> Vectors:
        if not self._clustered:
            return self._faiss.vectors(EXACT_FILE, np.array(ids, np.int64))
        rest = [number for number in ids if number not in self._last_found]
        known = self._last_found | dict(zip(rest, self._fetch(rest) if rest else (), strict=True))
        return np.stack([known[number] for number in ids])

    def _write_clustered(self, ids: Sequence[int], folder: Path) -> None:
        clusters = int(_CLUSTERS_PER_ROOT * math.sqrt(len(ids)))
        stride = max(len(ids) // (clusters * _TRAINING_PER_CLUSTER), 1)
        self._faiss.make_clustered(CLUSTERED_FILE, clusters, self._fetch(ids[::stride]))
        self._add(CLUSTERED_FILE, ids)
        self._faiss.write(folder / CLUSTERED_FILE, _OPENS_FILES)

    def _add(self, part: str, ids: Sequence[int]) -> None:
        for some in (ids[start : start + _PER_STEP] for start in range(0, len(ids), _PER_STEP)):
            self._faiss.add(part, np.array(some, np.int64), self._fetch(some))


def _faiss() -> FaissIndexes:
    if _SAFE_BESIDE_TORCH:
        from claimcourt.corpora.faiss_indexes import FaissIndexes

        return FaissIndexes()
    from claimcourt.corpora.faiss_process import FaissProcess

    return cast("FaissIndexes", FaissProcess())
