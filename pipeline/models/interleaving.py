"""Let other work go on while a job waits for a reply, or for others to share a model's batch with.

Jobs are greenlets in one thread, so the database, the models and the record need no locks. Unlike an event loop,
they also run inside a caller's own, such as a notebook's.
"""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from typing import Any, Generic, TypeVar

from greenlet import error as GreenletError
from greenlet import getcurrent, greenlet

T = TypeVar("T")

_BACKLOG = 8  # times the width: finished jobs that may queue behind a slow one


class _Job(greenlet, Generic[T]):
    result: T

    def __init__(self, work: Callable[[], T]) -> None:
        super().__init__()
        self._work = work
        self.awaited: Collection[Future[Any]] = ()
        self.lent = 0.0  # seconds spent waiting while the models read for other jobs

    def run(self) -> None:
        self.result = self._work()

    def resume(self) -> None:
        self.parent = getcurrent()
        self.switch()

    def abandon(self) -> None:
        with suppress(ValueError, GreenletError):  # its own thread alone can end it
            if not self.dead:
                self.parent = getcurrent()
                self.throw()


def wait_for_any(futures: Collection[Future[Any]]) -> None:
    job = getcurrent()
    if isinstance(job, _Job) and job.parent is not None:
        job.awaited = futures
        job.parent.switch()
    elif orders := [future for future in futures if isinstance(future, _Order) and not future.done()]:
        _fill(max(orders, key=lambda order: len(order.queue)).queue)
    else:
        wait(futures, return_when=FIRST_COMPLETED)


def own_clock() -> float:
    """Seconds, less those that went on other jobs' reading."""
    return time.perf_counter() - getattr(getcurrent(), "lent", 0.0)


class _Order(Future[list[Any]]):
    def __init__(self, queue: list[_Order], compute: Callable[[list[Any]], Sequence[Any]], inputs: list[Any]) -> None:
        super().__init__()
        self.queue, self.compute, self.inputs = queue, compute, inputs
        self.seconds = 0.0


class Gatherer(threading.local):
    """Jobs that ask one model for scores wait until no job can go on, and then share a batch."""

    def __init__(self) -> None:
        self._queues: dict[Hashable, list[_Order]] = {}

    def together(self, model: Hashable, compute: Callable[[list[Any]], Sequence[T]], inputs: list[Any]) -> list[T]:
        queue, job, started = self._queues.setdefault(model, []), getcurrent(), time.perf_counter()
        queue.append(order := _Order(queue, compute, inputs))
        try:
            while not order.done():
                wait_for_any([order])
        finally:
            queue[:] = [other for other in queue if other is not order]
        if isinstance(job, _Job):
            job.lent += time.perf_counter() - started - order.seconds
        return order.result()


def _fill(queue: list[_Order]) -> None:
    orders, queue[:] = list(queue), []
    distinct, started = list(dict.fromkeys(one for order in orders for one in order.inputs)), time.perf_counter()
    try:
        rows = dict(zip(distinct, orders[0].compute(distinct), strict=True))
    except Exception as error:
        if not orders[1:]:
            orders[0].set_exception(error)
        for order in orders if orders[1:] else ():  # so that only the job at fault fails
            _fill([order])
        return
    for order in orders:
        order.seconds = (time.perf_counter() - started) * len(order.inputs) / sum(len(o.inputs) for o in orders)
        order.set_result([rows[one] for one in order.inputs])


def in_order(work: Iterable[Callable[[], T]], width: int) -> Iterator[T]:
    """Each result in turn. A later job starts only when the earlier ones, fewer than `width`, are all waiting."""
    if width <= 1:
        yield from (one() for one in work)
        return
    jobs: deque[_Job[T]] = deque()
    try:
        yield from _results(iter(work), width, jobs)
    finally:
        for job in jobs:  # abandoned, so they withdraw what they asked for
            job.abandon()


def _results(unstarted: Iterator[Callable[[], T]], width: int, jobs: deque[_Job[T]]) -> Iterator[T]:
    while True:
        waiting = [job for job in jobs if not job.dead]
        if jobs and jobs[0].dead:
            yield jobs.popleft().result
        elif woken := [job for job in waiting if any(future.done() for future in job.awaited)]:
            woken[0].resume()
        elif len(waiting) < width and len(jobs) < width * _BACKLOG and (following := next(unstarted, None)):
            jobs.append(_Job(following))
            jobs[-1].resume()
        elif waiting:
            wait_for_any([future for job in waiting for future in job.awaited])
        else:
            return
