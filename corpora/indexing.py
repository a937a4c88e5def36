"""Derive a snapshot's indexes. Each generation is a folder, published by one rename."""

from __future__ import annotations

import json
import logging
import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from claimcourt.corpora import dense
from claimcourt.corpora.dense import DenseIndex
from claimcourt.corpora.index import CorpusIndex
from claimcourt.corpora.lexical import LexicalIndex
from claimcourt.corpora.locks import held
from claimcourt.corpora.snapshot import Snapshot
from claimcourt.errors import StorageError

log = logging.getLogger(__name__)

_FORMAT = 4  # raise it when the layout or the analyser changes, and indexes rebuild themselves
_MANIFEST = "manifest.json"
_FAULTS = (OSError, RuntimeError, ValueError, KeyError, TypeError)  # the system's, faiss's, tantivy's and JSON's
_QUICK_TO_REBUILD = 1_000  # passages
_MOST_HIDDEN = 0.02  # of a larger index


def open_index(snapshot: Snapshot, root: Path) -> CorpusIndex:
    """Open the snapshot's indexes, catching up from an earlier generation where that is enough."""
    folder = _folder(snapshot, root)
    with suppress(*_FAULTS):
        return _open(snapshot, folder)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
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


def copy_index(snapshot: Snapshot, root: Path, other_root: Path) -> None:
    _copy(_folder(snapshot, root), _folder(snapshot, other_root))


def _folder(snapshot: Snapshot, root: Path) -> Path:
    return root / f"{snapshot.corpus_id}-v{_FORMAT}" / str(snapshot.generation)


def _publish(snapshot: Snapshot, folder: Path) -> None:
    """Under the lock, so any staging folder that it finds is a dead process's."""
    home, staging = folder.parent, folder.with_name("draft")
    if folder.exists():
        log.warning("The index of corpus %r is damaged. Rebuilding it.", snapshot.name)
    earlier = sorted(g for f in home.iterdir() if f.name.isdigit() and (g := int(f.name)) < snapshot.generation)
    for spoilt in (folder, staging):
        _remove(spoilt)
    try:
        hidden = _catch_up(snapshot, home, earlier[-1], staging) if earlier else None
        if hidden is None:
            _remove(staging)
            _build(snapshot, staging)
        (staging / _MANIFEST).unlink(missing_ok=True)
        (staging / _MANIFEST).write_text(json.dumps({"sizes": _sizes(staging), "hidden": hidden or []}), "utf-8")
        staging.rename(folder)
    finally:
        _remove(staging)
    formats = (home.with_name(f"{snapshot.corpus_id}-v{number}") for number in range(1, _FORMAT))
    for old in (*(home / str(generation) for generation in earlier), *formats):
        _remove(old)


def _open(snapshot: Snapshot, folder: Path) -> CorpusIndex:
    """tantivy may take a truncated file without complaint, so the sizes are checked first."""
    manifest = json.loads((folder / _MANIFEST).read_text("utf-8"))
    if manifest["sizes"] != _sizes(folder):
        raise ValueError("its files are not those that were written")
    parts = LexicalIndex.open(folder / "lexical"), DenseIndex.open(folder, snapshot.vectors)
    return CorpusIndex(snapshot, *parts, without=frozenset(manifest["hidden"]))


def _sizes(folder: Path) -> dict[str, int]:
    files = (*folder.glob("*.faiss"), *(folder / "lexical").iterdir())
    return {path.name: path.stat().st_size for path in files if not path.name.startswith(".")}


def _catch_up(snapshot: Snapshot, home: Path, generation: int, staging: Path) -> list[int] | None:
    """Returns the removed passages that the index still holds, or None if it should be built afresh."""
    try:
        _copy(home / str(generation), staging)
        index = _open(snapshot, staging)
    except _FAULTS:
        return None
    new, hidden = snapshot.added_since(generation), [*index.without, *snapshot.removed_since(generation)]
    # Hidden passages still count in tantivy's BM25. That is borne only where they are few and a rebuild takes long.
    bearable = _MOST_HIDDEN * len(index.dense) if len(index.dense) > min(_QUICK_TO_REBUILD, dense.MOST_EXACT) else 0
    if len(hidden) > bearable or not index.dense.has_room_for(len(new)):
        return None
    if new:
        _add_words(index.lexical, snapshot, new)
        index.dense.add(new)
        index.dense.save(staging)
    return hidden


def _build(snapshot: Snapshot, staging: Path) -> None:
    snapshot.require_documents()
    everything = snapshot.added_since(0)
    if len(everything) > dense.MOST_EXACT:
        log.info("Indexing %s passages.", f"{len(everything):,}")
    staging.mkdir()
    _add_words(LexicalIndex.create(staging / "lexical"), snapshot, everything)
    DenseIndex.build(everything, snapshot.vectors, staging)


def _add_words(index: LexicalIndex, snapshot: Snapshot, passage_ids: Sequence[int]) -> None:
    index.add((one, snapshot.passage(one)) for one in passage_ids)


def _copy(folder: Path, target: Path) -> None:
    shutil.copytree(folder, target, copy_function=_share, ignore=shutil.ignore_patterns("*.lock"))


def _share(source: str, target: str) -> None:
    """No file of an index is changed in place, so generations may share them."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _remove(folder: Path) -> None:
    """Opening an index starts a thread of tantivy's that writes one lock file, which can land during the first pass."""
    for _ in range(2):
        shutil.rmtree(folder, ignore_errors=True)
