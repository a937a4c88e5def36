"""Run a command as a user would, and measure it."""

from __future__ import annotations

import os
import subprocess
import sys
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float  # at its peak, which Linux puts no lower than this process's size
    output: str


def python(*arguments: object, status: int = 0) -> Run:
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, ended, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ended) != status:
        raise SystemExit(f"{arguments} ended with status {os.waitstatus_to_exitcode(ended)}: {output}")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1e3, output)


def claimcourt(*arguments: object, status: int = 0) -> Run:
    return python("-m", "claimcourt", *arguments, status=status)
