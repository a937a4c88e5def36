"""The manners owed to one host: one request at a time, at a rate, and none while it is down or has asked for a rest."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from claimcourt.corpora.web.replies import FetchError

LONGEST_WAIT = 60  # seconds. A request that would have to wait longer fails at once.

_FAILURES = 3  # in a row, after which a host is left alone for a while
_REST = 60


class Host:
    def __init__(self, name: str) -> None:
        self.least_gap = 0.0  # its own wish, from robots.txt
        self._name = name
        self._lock = threading.Lock()
        self._last = self._not_before = self._down_until = float("-inf")
        self._failures = 0
        self._cause = ""

    @contextmanager
    def turn(self, rate: float) -> Iterator[None]:
        with self._lock:
            now = time.monotonic()
            if now < self._down_until:
                raise FetchError(self._cause)
            wait = max(self._last + max(1 / rate, self.least_gap), self._not_before, now) - now
            if wait > max(LONGEST_WAIT, 1 / rate):
                raise FetchError(f"{self._name} asks for no more requests in the next {wait:.0f} seconds")
            time.sleep(wait)
            self._last = time.monotonic()
            try:
                yield
            except FetchError as error:
                self._failures += error.problem == "unreachable"
                if self._failures >= _FAILURES:
                    self._down_until, self._cause = time.monotonic() + _REST, str(error)
                raise

    def answered(self) -> None:
        self._failures = 0

    def rest(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)


_KNOWN: dict[str, Host] = {}


def host_named(name: str) -> Host:
    """One for the whole process, since a server or a program's loop starts a new run for each claim."""
    return _KNOWN.setdefault(name, Host(name))
