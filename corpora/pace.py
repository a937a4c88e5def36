"""A sign of life while a large file is read."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")

_FIRST_AFTER, _THEN_EVERY = 2, 10  # seconds


def reported(items: Iterable[T], name: str, what: str) -> Iterator[T]:
    """Logs how many have been read. Time that the caller spends on them doesn't count, since it reports its own."""
    spent, due, resumed = 0.0, float(_FIRST_AFTER), time.monotonic()
    for count, item in enumerate(items, 1):
        spent += time.monotonic() - resumed
        if spent >= due:
            log.info("%s: %s %s read so far", name, f"{count:,}", what)
            due = spent + _THEN_EVERY
        yield item
        resumed = time.monotonic()
