"""Locks between processes. The system releases one when its holder dies, so none is ever stale."""

from __future__ import annotations

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

log = logging.getLogger(__name__)

_QUIET_SECONDS = 1


@contextmanager
def held(path: Path, work: str) -> Iterator[None]:
    """Waits its turn, and says for whom. `work` follows "which is"."""
    lock, holder = FileLock(path), path.with_suffix(".holder")
    try:
        lock.acquire(timeout=_QUIET_SECONDS)
    except Timeout:
        who = "another process"
        with suppress(OSError):
            who = holder.read_text("utf-8") or who
        log.warning("Waiting for %s. Press Ctrl-C to give up.", who)
        lock.acquire()
    try:
        holder.write_text(f"process {os.getpid()} on {socket.gethostname()}, which is {work}", "utf-8")
        yield
    finally:
        lock.release()
