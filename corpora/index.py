"""Search indexes derived from a snapshot. Each generation is a folder, published by one rename."""

from __future__ import annotations

import json
import logging
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from claimcourt.corpora.dense import DenseIndex
from claimcourt.corpora.documents import Document, Passage
from claimcourt.corpora.embedding import Vectors
from claimcourt.corpora.lexical import LexicalIndex
from claimcourt.corpora.locks import held
from claimcourt.corpora.selection import Selection
from claimcourt.corpora.store import Snapshot
from claimcourt.errors import InputError, StorageError

log = logging.getLogger(__name__)

_FORMAT = 2  # raise it when the layout or the analyser changes, and indexes rebuild themselves
_MANIFEST = "sizes.json"
_FAULTS = (OSError, RuntimeError, ValueError)  # the system's, faiss's and tantivy's


class Searchable(Protocol):
    """Passages that can be found by their words and by their meaning."""

    def by_words(self, text: str, limit: int) -> dict[int, float]: ...
    def by_meaning(self, vector: Vectors, limit: int) -> dict[int, float]: ...
    def vector(self, passage_id: int) -> Vectors: ...
    def passage(self, passage_id: int) -> Passage: ...
    def document(self, doc_id: str) -> Document: ...


@dataclass(frozen=True)
class CorpusIndex:
    snapshot: Snapshot
    lexical: LexicalIndex
    dense: DenseIndex
    among: Sequence[int] | None = None

    def by_words(self, text: str, limit: int) -> dict[int, float]:
        return self.lexical.search(text, limit, self.among)

    def by_meaning(self, vector: Vectors, limit: int) -> dict[int, float]:
        return self.dense.search(vector, limit, self.among)

    def vector(self, passage_id: int) -> Vectors:
        return self.dense.vector(passage_id)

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
        wanted = self.snapshot.passage_ids(rows)
        return replace(self, among=wanted if self.among is None else sorted(set(wanted).intersection(self.among)))


def open_index(snapshot: Snapshot, root: Path) -> CorpusIndex:
    """Open the snapshot's indexes, catching up from an earlier generation where that is enough."""
    home = root / f"{snapshot.corpus_id}-v{_FORMAT}"
    folder = home / str(snapshot.generation)
    with suppress(*_FAULTS):
        return _open(snapshot, folder)
    try:
        home.mkdir(parents=True, exist_ok=True)
        with held(root / f"{snapshot.corpus_id}.lock", f"indexing corpus {snapshot.name!r}"):
            with suppress(*_FAULTS):  # another process has just published it
                return _open(snapshot, folder)
            _publish(snapshot, folder)
            return _open(snapshot, folder)
    except _FAULTS as error:
        cause = getattr(error, "strerror", None) or str(error).strip().rpartition(": ")[2][:100]
        raise StorageError(
            f"Can't write the index in {root} ({cause}). Check disk space and permissions, then run it again."
        ) from error


def _publish(snapshot: Snapshot, folder: Path) -> None:
    """Under the lock, so any draft that it finds is a dead process's."""
    home, draft = folder.parent, folder.with_name("draft")
    if folder.exists():
        log.warning("The index of corpus %r is damaged. Rebuilding it.", snapshot.name)
    earlier = sorted(g for f in home.iterdir() if f.name.isdigit() and (g := int(f.name)) < snapshot.generation)
    for spoilt in (folder, draft):
        shutil.rmtree(spoilt, ignore_errors=True)
    try:
        # Deleted passages would still count in tantivy's BM25, so a removal is cause to rebuild.
        if (
            not earlier
            or snapshot.lost_documents_since(earlier[-1])
            or not _catch_up(snapshot, home, earlier[-1], draft)
        ):
            _build(snapshot, draft)
        (draft / _MANIFEST).write_text(json.dumps(_sizes(draft)), "utf-8")
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    formats = (home.with_name(f"{snapshot.corpus_id}-v{number}") for number in range(1, _FORMAT))
    for old in (*(home / str(generation) for generation in earlier), *formats):
        shutil.rmtree(old, ignore_errors=True)


def _open(snapshot: Snapshot, folder: Path) -> CorpusIndex:
    """tantivy may take a truncated file without complaint, so the sizes are checked first."""
    if json.loads((folder / _MANIFEST).read_text("utf-8")) != _sizes(folder):
        raise ValueError("its files are not those that were written")
    return CorpusIndex(snapshot, LexicalIndex.open(folder / "lexical"), DenseIndex.open(folder / "dense.faiss"))


def _sizes(folder: Path) -> dict[str, int]:
    files = (folder / "dense.faiss", *(folder / "lexical").iterdir())
    return {path.name: path.stat().st_size for path in files if not path.name.startswith(".")}


def _catch_up(snapshot: Snapshot, home: Path, generation: int, draft: Path) -> bool:
    try:
        shutil.copytree(home / str(generation), draft)
        index = _open(snapshot, draft)
    except _FAULTS:
        shutil.rmtree(draft, ignore_errors=True)
        return False
    _fill(index, generation, draft)
    return True


def _build(snapshot: Snapshot, draft: Path) -> None:
    snapshot.require_documents()
    _, _, vector = next(snapshot.added_since(0))
    draft.mkdir()
    _fill(CorpusIndex(snapshot, LexicalIndex.create(draft / "lexical"), DenseIndex.create(len(vector))), 0, draft)


def _fill(index: CorpusIndex, since: int, folder: Path) -> None:
    new = list(index.snapshot.added_since(since))
    index.lexical.add((passage_id, passage) for passage_id, passage, _ in new)
    index.dense.add([passage_id for passage_id, _, _ in new], [vector for _, _, vector in new])
    index.dense.save(folder / "dense.faiss")
