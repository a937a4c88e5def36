import json
import os
import shutil
import tempfile
import threading
from dataclasses import replace
from pathlib import Path

import pytest
from chat_double import ChatServer
from click.testing import CliRunner
from doubles import word_models
from hypothesis import settings

from claimcourt import Document, Seat, Workspace
from claimcourt.cli import main
from claimcourt.pipeline.models.hub import Checkpoint

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("long", max_examples=10_000, deadline=None, database=None)  # pytest --hypothesis-profile long
settings.load_profile("seeded")

ROOT = Path(__file__).parents[1]
MEMORY, ROOM_NEEDED = "/dev/shm", 2 << 30
MARKER_OF_FIXTURE = {"harbour": "models", "browsing": "browser"}


def pytest_configure():
    """Most tests make a workspace, and on a disk they spend a third of their time waiting for it to be synced."""
    if "TMPDIR" not in os.environ and os.access(MEMORY, os.W_OK) and shutil.disk_usage(MEMORY).free > ROOM_NEEDED:
        os.environ["TMPDIR"] = tempfile.tempdir = MEMORY


def pytest_itemcollected(item):
    for fixture in MARKER_OF_FIXTURE.keys() & item.fixturenames:
        item.add_marker(MARKER_OF_FIXTURE[fixture])


@pytest.fixture(autouse=True)
def real_models_need_the_marker(request, monkeypatch):
    fetch = Checkpoint.fetch

    def fetch_if_marked(checkpoint):
        folder = fetch(checkpoint)
        assert request.node.get_closest_marker("models"), f"This test loads {checkpoint.name}: mark it `models`."
        return folder

    monkeypatch.setattr(Checkpoint, "fetch", fetch_if_marked)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CLAIMCOURT_WORKSPACE", raising=False)
    monkeypatch.delenv("CLAIMCOURT_SIGNING_KEY", raising=False)
    monkeypatch.setenv("CLAIMCOURT_WATERMARK_SECRET", "5e" * 32)  # so that each run words its debates alike


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture
def public_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not beside the checkout")
    return folder


@pytest.fixture
def models(monkeypatch):
    doubles = word_models()
    monkeypatch.setattr(
        "claimcourt.pipeline.run.resources.local_models", lambda precision, profile: replace(doubles, profile=profile)
    )
    return doubles


@pytest.fixture
def empty(models):
    with Workspace() as workspace:
        yield workspace


@pytest.fixture
def town(empty):
    empty.ingest(
        [
            Document("ferry", "The ferry runs on Sundays. The ferry is not free.", "Ferry", metadata={"year": 2024}),
            Document("tower", "The tower is granite. The tower has a lamp.", "Tower", metadata={"year": 2025}),
            Document("council", "The beach is safe. Lifeguards watch it.", "Council"),
            Document("survey", "The beach is not safe. Bacteria were found.", "Survey"),
        ]
    )
    return empty


@pytest.fixture(scope="session")
def harbour(tmp_path_factory):
    """The example corpus, on the real models."""
    with Workspace(tmp_path_factory.mktemp("harbour") / "workspace") as workspace:
        workspace.ingest(ROOT / "examples" / "harbour")
        yield workspace


@pytest.fixture
def cli():
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def write():
    def to(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else "".join(json.dumps(row) + "\n" for row in content)
        path.write_bytes(text.encode())
        return path

    return to


@pytest.fixture
def server():
    with ChatServer() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()


@pytest.fixture
def llm_seats(server):
    """Seats on the server, one for each name."""
    return lambda *names, **settings: [
        Seat(name, model="words", url=server.url, **{"retries": 0} | settings) for name in names
    ]


@pytest.fixture
def entries():
    def of(workspace, result, kind):
        audit = workspace.audit(result.verdict_id)
        assert audit.passed
        return [entry for entry in audit.entries if kind in (entry["kind"], entry.get("move"))]

    return of
