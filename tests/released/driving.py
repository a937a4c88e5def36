"""Run the installed `claimcourt` command, and its server, in this process."""

import io
import json
import re
import shlex
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stderr
from importlib.metadata import entry_points

import httpx
from click.testing import CliRunner

_PATIENCE = 300  # seconds


def entry_point():
    [script] = entry_points(group="console_scripts", name="claimcourt")
    return script.load()


def run(line, status=0, stdin=None):
    """What `claimcourt LINE` prints."""
    result = CliRunner().invoke(entry_point(), shlex.split(line), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, f"claimcourt {line}\n{result.output}"
    return result.stdout


def rows(line, **settings):
    return [json.loads(row) for row in run(f"{line} --json", **settings).splitlines()]


def served(line, visit):
    """Run `claimcourt LINE` on a free port until `visit(client)` returns, then press Ctrl-C."""
    said, ended = io.StringIO(), threading.Event()

    def visit_and_stop():
        while not (address := re.search(r"http://127\.0\.0\.1:\d+", said.getvalue())):
            assert not ended.wait(0.01), said.getvalue()
        try:
            with httpx.Client(base_url=address[0], timeout=_PATIENCE, trust_env=False) as client:
                client.get("/")  # once it answers, it handles the signal itself
                return visit(client)
        finally:
            if not ended.is_set():
                signal.raise_signal(signal.SIGINT)

    with ThreadPoolExecutor(1) as pool, redirect_stderr(said):
        visited = pool.submit(visit_and_stop)
        try:
            entry_point()([*shlex.split(line), "--host", "127.0.0.1", "--port", "0"], standalone_mode=False)
        finally:
            ended.set()
    return visited.result()


def finished(client, batch_id):
    pause = threading.Event()
    for _ in range(_PATIENCE * 20):
        if (batch := client.get(f"/v1/batches/{batch_id}").json())["status"] != "running":
            return batch
        pause.wait(0.05)
    raise TimeoutError(f"Batch {batch_id} is still running.")
