"""Let other work go on while a job waits for a reply.

Jobs are greenlets in one thread, so the database, the models and the record need no locks. Unlike an event loop,
they also run inside a caller's own, such as a notebook's.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Generic, TypeVar

from greenlet import getcurrent, greenlet

T = TypeVar("T")

_BACKLOG = 8  # times the width: finished jobs that may queue behind a slow one


class _Job(greenlet, Generic[T]):
    result: T

    def __init__(self, work: Callable[[], T]) -> None:
        super().__init__()
        self._work = work
        self.awaited: Collection[Future[Any]] = ()

    def run(self) -> None:
        self.result = self._work()

    def resume(self) -> None:
        self.parent = getcurrent()
        self.switch()


def wait_for_any(futures: Collection[Future[Any]]) -> None:
    job = getcurrent()
    if isinstance(job, _Job) and job.parent is not None:
        job.awaited = futures
        job.parent.switch()
    else:
        wait(futures, return_when=FIRST_COMPLETED)


def in_order(work: Iterable[Callable[[], T]], width: int) -> Iterator[T]:
    """Each result in turn. A later job starts only when the earlier ones, fewer than `width`, are all waiting."""
    if width <= 1:
        yield from (one() for one in work)
        return
    unstarted = iter(work)
    jobs: deque[_Job[T]] = deque()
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
