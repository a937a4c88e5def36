"""A Dask cluster, reached or started when it is first given work."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from typing import Any, TypeVar

from claimcourt.errors import ClaimcourtError, ClusterError, InputError
from claimcourt.pipeline.llm.settings import require_number, require_text
from claimcourt.pipeline.models.interleaving import wait_for_any

log = logging.getLogger(__name__)

T = TypeVar("T")

_MOST_LOCAL_WORKERS = 256
_IN_FLIGHT = 128  # tasks, on a cluster whose size may change
_CONNECT_SECONDS = 10
_SECRETS = ("CLAIMCOURT_SIGNING_KEY", "CLAIMCOURT_WATERMARK_SECRET")


class Cluster:
    def __init__(self, scheduler: str | None, workers: int | None) -> None:
        if scheduler is not None and workers is not None:
            raise InputError("Give --scheduler for a running cluster, or --workers for a local one, and not both.")
        require_text("scheduler", scheduler)
        require_number("workers", 1 if workers is None else workers, int, 1, _MOST_LOCAL_WORKERS)
        if not find_spec("distributed"):
            raise InputError("A cluster needs Dask. Install it with: pip install 'claimcourt[cluster]'")
        self._scheduler = scheduler
        self._workers = workers
        self._client: Any = None
        self.cleanup = ExitStack()
        self.is_local = workers is not None
        self.width = 2 * workers if workers else _IN_FLIGHT

    @classmethod
    def wanted(cls, scheduler: str | None, workers: int | None) -> Cluster | None:
        return None if scheduler is None and workers is None else cls(scheduler, workers)

    def close(self) -> None:
        self.cleanup.close()

    def call(self, work: Callable[..., T], *arguments: Any) -> T:
        """Other jobs run meanwhile. If its worker dies, Dask gives it to another."""
        from distributed import KilledWorker

        done: Future[None] = Future()
        task = self.client.submit(work, *arguments, pure=False)
        task.add_done_callback(lambda _: done.set_result(None))
        while not done.done():
            wait_for_any([done])
        if task.status not in ("finished", "error", "lost", "pending"):
            raise ClusterError("The scheduler has gone. Finished work is saved: run the same command to resume.")
        try:
            result: T = task.result()
        except KilledWorker:
            raise ClaimcourtError("Several workers died on this task. See whether they have enough memory.") from None
        return result

    def on(self, worker: str | None, work: Callable[..., T], *arguments: Any) -> list[T]:
        """On one worker, or on all. One that has gone gives no result."""
        with suppress(OSError, RuntimeError):
            return list(self.client.run(work, *arguments, workers=worker and [worker]).values())
        return []

    @property
    def client(self) -> Any:
        if self._client is None:
            self._client = self._connect()
        return self._client

    def _connect(self) -> Any:
        from distributed import Client

        place = self._start(self._workers) if self._workers else str(self._scheduler).strip()
        try:
            client = self.cleanup.enter_context(Client(place, timeout=_CONNECT_SECONDS, set_as_default=False))
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            raise ClusterError(
                f"Can't reach a Dask scheduler at {place} ({error}). Its address looks like tcp://HOST:8786."
            ) from error
        if not client.nthreads():
            log.warning("The cluster has no workers yet. Waiting for one; press Ctrl-C to give up.")
        return client

    def _start(self, workers: int) -> Any:
        import dask
        from distributed import LocalCluster

        threads = str(max((os.cpu_count() or 1) // workers, 1))
        environment = dict.fromkeys(_SECRETS, "") | dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS"), threads)
        # Dask would otherwise leave its own thread counts in this process's environment.
        self.cleanup.enter_context(dask.config.set({"distributed.nanny.pre-spawn-environ": {}}))
        local = LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            security=True,  # keys made for this run, or any user of the machine could have it run their code
            memory_limit=0,
            silence_logs=logging.CRITICAL,
            env=environment,
        )
        return self.cleanup.enter_context(local)
