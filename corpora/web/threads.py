"""Work that waits on the network. Its threads are daemons, so that a slow host can't hold up Ctrl-C."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

_AT_ONCE = 8


def in_background(work: Callable[[], T]) -> Future[T]:
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def side_by_side(work: Iterable[Callable[[], T]]) -> Iterator[T]:
    """Each result in order."""
    started: deque[Future[T]] = deque()
    for one in work:
        started.append(in_background(one))
        if len(started) >= _AT_ONCE:
            yield started.popleft().result()
    yield from (future.result() for future in started)
