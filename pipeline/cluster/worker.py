"""What runs on a worker. Its models and its court are set up once, and serve every task that follows."""

from __future__ import annotations

import pickle
import shutil
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from claimcourt.corpora.embedding import Vectors
from claimcourt.pipeline.cluster.pack import ADAPTERS
from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.llm.exchange import Exchange
from claimcourt.pipeline.models.cache import NoCache
from claimcourt.pipeline.models.calibration import Calibration
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.pipeline.run.config import Config
from claimcourt.pipeline.run.court import Court, Marks
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.road import try_claim
from claimcourt.pipeline.run.scope import Scope
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.provenance.entries import Entry

WHOLE = "whole"  # the last file of a pack to arrive

_ONE_AT_A_TIME = threading.Lock()  # the models already use every core that the worker has


@dataclass(frozen=True)
class Brief:
    """`pack` is a folder: a whole path on the coordinator's own machine, and otherwise a name in the worker's."""

    pack: str
    corpus: str
    config: Config
    rules: Rules
    calibration: Calibration
    as_of: date | None
    reuse: bool


def hear(brief: bytes, claim: Claim, suspects: Mapping[str, dict[str, Any]], marks: Marks) -> list[Entry] | str:
    """The record, or else this worker's address, for the pack to be sent to."""
    with _ONE_AT_A_TIME:
        try:
            court, scope = _court_of(brief)
        except _NoPackError:
            return str(_worker().address)
        court = replace(court, suspects=suspects) if suspects else court
        return try_claim(claim, scope.indexes(claim), scope.stated(claim), court, seal=list, marks=marks)


def embed(config: Config, texts: Sequence[str]) -> Vectors:
    with _ONE_AT_A_TIME:
        return _resources(Path(), "", config).models.embedder.embed(texts)


def receive(pack: str, name: str, offset: int, data: bytes, dask_worker: Any) -> None:
    path = Path(dask_worker.local_directory, pack, *PurePosixPath(name).parts)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def holds(pack: str, dask_worker: Any) -> bool:
    return Path(dask_worker.local_directory, pack, WHOLE).exists()


def discard(pack: str, dask_worker: Any) -> None:
    shutil.rmtree(Path(dask_worker.local_directory, pack), ignore_errors=True)


class _NoPackError(Exception):
    pass


@lru_cache(maxsize=2)
def _court_of(pickled: bytes) -> tuple[Court, Scope]:
    brief: Brief = pickle.loads(pickled)
    scratch = Path(_worker().local_directory)
    if not ((folder := scratch / brief.pack) / WHOLE).exists():
        raise _NoPackError
    resources, replies = _resources(folder, brief.corpus, brief.config), Storage(scratch)
    runtime = Runtime(
        resources.models, NoCache(), {name: folder / ADAPTERS / name for name in brief.calibration.adapters}
    )
    exchange = Exchange(replies.connect, resources.hardware.floats, reuse=brief.reuse, concurrency=8, max_tokens=None)
    court = Court(runtime, brief.rules, brief.calibration, exchange, watermark_secret=bytes)
    return court, Scope(resources, brief.rules.seats, runtime, brief.as_of)


def _resources(folder: Path, corpus: str, config: Config) -> Resources:
    resources = Resources(folder, corpus)
    resources.config = config
    return resources


def _worker() -> Any:
    from distributed import get_worker

    return get_worker()
