"""`FaissIndexes` in a process of their own.

On macOS and Windows, faiss and torch each bring an OpenMP runtime, and a process that loads both may crash.
multiprocessing would import the caller's script again there, and with it torch.
"""

from __future__ import annotations

import os
import pickle
import signal
import subprocess
import sys
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from claimcourt.errors import WorkspaceError


class FaissProcess:
    """It has the methods of `FaissIndexes`. Its process ends when it is dropped, or when this process does."""

    def __init__(self) -> None:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        command = [sys.executable, "-P", "-m", __name__]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self._calls = ThreadPoolExecutor(1)  # one at a time, and Ctrl-C can't come between a call and its answer
        weakref.finalize(self, _end, self._process)

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return lambda *arguments: self._calls.submit(_call, self._process, method, arguments).result()


def _call(process: subprocess.Popen[bytes], method: str, arguments: tuple[Any, ...]) -> Any:
    assert process.stdin and process.stdout
    try:
        pickle.dump((method, arguments), process.stdin)
        process.stdin.flush()
        result = pickle.load(process.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        raise WorkspaceError("The process that searches by meaning has died. Check memory, and run it again.") from None
    if isinstance(result, Exception):
        raise result
    return result


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), process:
        process.kill()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # faiss prints
    from claimcourt.corpora.faiss_indexes import FaissIndexes

    indexes = FaissIndexes()
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError), answers:
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)
            try:
                result = getattr(indexes, method)(*arguments)
            except Exception as error:
                result = error
            pickle.dump(result, answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
