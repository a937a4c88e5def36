"""A corpus as the retrievers see it: passages that can be found by their words and by their meaning."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Protocol

from claimcourt.corpora.documents import HIGH, LOW, NORMAL, Document, Passage
from claimcourt.corpora.embedding import Vectors
from claimcourt.corpora.lexical import LexicalIndex
from claimcourt.corpora.selection import Selection
from claimcourt.corpora.snapshot import Snapshot
from claimcourt.errors import InputError

if TYPE_CHECKING:
    from claimcourt.corpora.dense import DenseIndex


class Searchable(Protocol):
    def by_words(self, text: str, limit: int) -> dict[int, float]: ...
    def by_meaning(self, vector: Vectors, limit: int) -> dict[int, float]: ...
    def vectors(self, passage_ids: Sequence[int]) -> Vectors: ...
    def owners(self, passage_ids: Iterable[int]) -> Mapping[int, object]: ...
    def passage(self, passage_id: int) -> Passage: ...
    def document(self, doc_id: str) -> Document: ...

    def trusted(self, levels: Collection[str]) -> Searchable | None:
        """The part at those levels: itself if that is all of it, and None if it is nothing."""


@dataclass(frozen=True)
class CorpusIndex:
    """It searches `among` some passages if that is set, and otherwise all but those `without`."""

    snapshot: Snapshot
    lexical: LexicalIndex
    dense: DenseIndex
    among: Sequence[int] | None = None
    without: frozenset[int] = frozenset()

    def by_words(self, text: str, limit: int) -> dict[int, float]:
        return self.lexical.search(text, limit, self.among, self.without)

    def by_meaning(self, vector: Vectors, limit: int) -> dict[int, float]:
        return self.dense.search(vector, limit, self.among, self.without)

    def vectors(self, passage_ids: Sequence[int]) -> Vectors:
        return self.dense.vectors(passage_ids)

    def owners(self, passage_ids: Iterable[int]) -> dict[int, int]:
        return self.snapshot.owners(passage_ids)

    def passage(self, passage_id: int) -> Passage:
        return self.snapshot.passage(passage_id)

    def document(self, doc_id: str) -> Document:
        return self.snapshot.document(doc_id)

    def limited_to(self, selection: Selection) -> CorpusIndex:
        rows = [row for row, document in self.snapshot.labels() if selection(document)]
        if not rows:
            raise InputError(
                f"Nothing in corpus {self.snapshot.name!r} matches `sources`. `claimcourt corpus show` lists the ids."
            )
        return self._only(self.snapshot.passage_ids(rows))

    def hiding(self, passage_ids: Collection[int]) -> CorpusIndex:
        if not passage_ids:
            return self
        hidden = self.without.union(passage_ids)
        return replace(self, without=hidden, among=self.among and [one for one in self.among if one not in hidden])

    def trusted(self, levels: Collection[str]) -> CorpusIndex | None:
        marked = self.snapshot.passages_by_trust
        if NORMAL in levels:
            part = self.hiding([one for level in (HIGH, LOW) if level not in levels for one in marked[level]])
        else:
            part = self._only(one for level in levels for one in marked[level])
        return self if part._size == self._size else part if part._size else None

    @property
    def _size(self) -> int:
        return len(self.dense) - len(self.without) if self.among is None else len(self.among)

    def _only(self, passage_ids: Iterable[int]) -> CorpusIndex:
        wanted = set(passage_ids) - self.without
        return replace(self, among=sorted(wanted if self.among is None else wanted.intersection(self.among)))
