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
def gate(models, monkeypatch):
    """The reader waits while this is clear, and notes the claims of each batch that it is given."""
    event, read = threading.Event(), models.readers["base"].read
    event.batches = []

    def waiting(pairs, adapter):
        event.batches.append({claim for _, claim in pairs})
        assert event.wait(60)
        return read(pairs, adapter)

    monkeypatch.setattr(models.readers["base"], "read", waiting)
    yield event
    event.set()


@pytest.fixture
def client(town, serving):
    with serving() as running:
        yield running
