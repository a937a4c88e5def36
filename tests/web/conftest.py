import threading
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from claimcourt.web.desk import Desk
from claimcourt.web.guard import Access
from claimcourt.web.server import Server


@pytest.fixture
def serving():
    """A real server on a free port of 127.0.0.1, and a client of it."""

    @contextmanager
    def start(folder=".claimcourt", **access):
        server = Server(Desk(Path(folder)), Access(**access), 0)
        (thread := threading.Thread(target=server.run)).start()
        try:
            with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.stop()
            thread.join()

    return start


@pytest.fixture
def client(town, serving):
    with serving() as running:
        yield running
