"""Progress on standard error: a bar on a terminal, an occasional line anywhere else."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn

from claimcourt.cli.options import note

_SECONDS_BETWEEN_LINES = 10
_SECONDS_BETWEEN_COUNTS = 0.01  # counting costs more than an unchanged file does
_PACE_WINDOW = 120  # seconds; a resumed batch starts with a burst that says nothing of the pace to come


@contextmanager
def progress(what: str, total: int | None) -> Iterator[Callable[[], None]]:
    """Yields a function to call after each item."""
    console = Console(stderr=True)
    columns = BarColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False, speed_estimate_period=_PACE_WINDOW)
    task = bar.add_task(what, total=total)
    last_line, last_count, uncounted = time.monotonic(), 0.0, 0

    def advance() -> None:
        nonlocal last_line, uncounted, last_count
        uncounted += 1
        if time.monotonic() - last_count < _SECONDS_BETWEEN_COUNTS:
            return
        bar.advance(task, uncounted)
        uncounted, last_count = 0, time.monotonic()
        done, left = int(bar.tasks[0].completed), bar.tasks[0].time_remaining
        status = f"{done:,} {what}" if total is None else f"{done:,} of {total:,} {what}"
        status += f", about {timedelta(seconds=left)} left" if left else ""
        bar.update(task, description=status)
        if not sys.stderr.isatty() and time.monotonic() - last_line >= _SECONDS_BETWEEN_LINES:
            last_line = time.monotonic()
            note(status)

    if sys.stderr.isatty():
        with bar:
            yield advance
    else:
        yield advance
