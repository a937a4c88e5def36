"""A sign of life while a large file is read."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")

_FIRST_AFTER, _THEN_EVERY = 2, 10  # seconds
_last_said = -math.inf  # by any, since one may feed another


def reported(items: Iterable[T], name: str, what: str, *, streamed: bool = False) -> Iterator[T]:
    """Logs how many have gone by. If they are `streamed`, the caller's time doesn't count, since it reports its own."""
    global _last_said
    spent, due, resumed = 0.0, float(_FIRST_AFTER), time.monotonic()
    for count, item in enumerate(items, 1):
        spent += (now := time.monotonic()) - resumed
        if spent >= due and now - _last_said >= _THEN_EVERY:
            log.info("%s: %s %s so far", name, f"{count:,}", what)
            due, _last_said = spent + _THEN_EVERY, now
        yield item
        resumed = time.monotonic() if streamed else now
