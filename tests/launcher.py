"""The command as a real process on the word doubles, with a fault at a chosen step. Each forks after the imports."""

import ctypes
import json
import multiprocessing
import os
import resource
import signal
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from doubles import WordEmbedder, WordReader, word_models

from claimcourt.cli import main
from claimcourt.corpora.dense import DenseIndex
from claimcourt.corpora.lexical import LexicalIndex
from claimcourt.pipeline.run import resources

_PATIENCE = 120  # seconds, so that a hang fails
_FILE_EVENTS = {"os.rename", "os.link", "os.remove", "os.mkdir", "os.rmdir", "shutil.copyfile"}
_OURS = ("workspace", "cli", "cli.display", "cli.results", "cli.chain")
_FORKS = multiprocessing.get_context("forkserver")  # the tests' own process has threads, which a fork would lose
_FORKS.set_forkserver_preload(["pytest", "openpyxl", "clevercsv", *(f"claimcourt.{name}" for name in _OURS)])


@dataclass(frozen=True)
class Faults:
    """A step is its number in `Ended.steps`, from 1, or a name and which occurrence of it, such as ("embed", 2)."""

    kill_at: int | tuple[str, int] | None = None
    interrupt_at: tuple[str, int] | None = None
    pause_at: tuple[str, int] | None = None
    largest_file: int | None = None
    spare_memory: int | None = None  # bytes, beyond what the imports took
    obey_permissions: bool = False
    settings: tuple[tuple[str, str, object], ...] = ()  # a module, one of its constants and a new value


@dataclass(frozen=True)
class Ended:
    status: int
    out: str
    err: str
    steps: list[str]


class Running:
    def __init__(self, *arguments, **faults):
        self._notes = tempfile.TemporaryDirectory()
        self._folder = Path(self._notes.name)
        for name in ("out", "err", "steps"):
            (self._folder / name).touch()
        given = [*map(str, arguments)], Faults(**faults), self._folder, dict(os.environ)
        self._process = _FORKS.Process(target=_child, args=given, daemon=True)
        self._process.start()
        self.pid = self._process.pid

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.join()
        self._notes.cleanup()

    def wait_until_paused(self):
        self._wait_until((self._folder / "paused").exists)

    def wait_until_it_says(self, words):
        self._wait_until(lambda: words in self._read("err"))

    def finish(self):
        (self._folder / "paused").unlink(missing_ok=True)
        self._process.join(_PATIENCE)
        assert self._process.exitcode is not None, "It hangs."
        return Ended(self._process.exitcode, self._read("out"), self._read("err"), self._read("steps").splitlines())

    def _wait_until(self, happened):
        deadline = time.monotonic() + _PATIENCE
        while not happened():
            assert self._process.is_alive() and time.monotonic() < deadline, self._read("err")
            time.sleep(0.01)

    def _read(self, name):
        return (self._folder / name).read_text("utf-8", errors="replace")


def launch(*arguments, status=0, **faults):
    """`status` is minus the signal for a process that one ended, and None for any."""
    with Running(*arguments, **faults) as running:
        ended = running.finish()
    assert status in (None, ended.status), f"{faults}: exit {ended.status}\n{ended.out}{ended.err}"
    assert "Traceback" not in ended.err, ended.err
    return ended


def rows_of(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def _child(arguments, faults, notes, environment):
    os.environ.clear()
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background inherits it ignored
    for number, name in enumerate(("out", "err"), 1):
        os.dup2(os.open(notes / name, os.O_WRONLY), number)
    resources.local_models = lambda precision, profile: word_models()
    for module, name, value in faults.settings:
        getattr(sys.modules[module], name)  # a constant that was renamed must not pass unnoticed
        setattr(sys.modules[module], name, value)
    _restrict(faults)
    _watch(_Steps(faults, notes))
    main(arguments, prog_name="claimcourt")


def _restrict(faults):
    if faults.largest_file is not None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (faults.largest_file,) * 2)
    if faults.spare_memory is not None:
        taken = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (taken + faults.spare_memory,) * 2)
    if faults.obey_permissions and os.geteuid() == 0:
        # Root without its capabilities, since another user may be unable to read this Python.
        version_3, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(version_3, none) == 0


class _Steps:
    def __init__(self, faults, notes):
        self._faults = faults
        self._paused = notes / "paused"
        self._record = os.open(notes / "steps" if faults.largest_file is None else os.devnull, os.O_WRONLY)
        self._counts = Counter()

    def __call__(self, name):
        os.write(self._record, f"{name}\n".encode())
        self._counts[name] += 1
        here = self._counts.total(), (name, self._counts[name])
        if self._faults.kill_at in here:
            os.kill(os.getpid(), signal.SIGKILL)
        if self._faults.interrupt_at in here:
            signal.raise_signal(signal.SIGINT)
        if self._faults.pause_at in here:
            self._paused.touch()
            while self._paused.exists():
                time.sleep(0.01)


def _watch(step):
    """A step comes just before each SQL statement, change to a folder, write to an index and call of a model."""
    connect = sqlite3.connect

    def traced(*arguments, **settings):
        db = connect(*arguments, **settings)
        db.set_trace_callback(lambda statement: step(_name_of(statement)))
        return db

    def announced(method, name):
        return lambda *arguments, **named: (step(name), method(*arguments, **named))[1]

    sqlite3.connect = traced
    for owner, method, name in (
        (WordEmbedder, "embed", "embed"),
        (WordReader, "read", "read"),
        (LexicalIndex, "add", "index words"),
        (DenseIndex, "save", "index vectors"),
    ):
        setattr(owner, method, announced(getattr(owner, method), name))
    sys.addaudithook(partial(_file_step, step))


def _file_step(step, event, arguments):
    if event in _FILE_EVENTS and "__pycache__" not in str(arguments[0]):
        step(event)


def _name_of(statement):
    """Such as SELECT, COMMIT or INSERT documents."""
    words = [word for word in statement.split(maxsplit=6) if word not in ("OR", "IGNORE", "REPLACE", "INTO")]
    return " ".join(words[: 2 if words[0] in ("INSERT", "UPDATE", "DELETE") else 1])
