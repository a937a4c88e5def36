import json
import socket
from collections import namedtuple
from importlib import metadata
from pathlib import Path

import pytest
from chat_double import Raw

REWORDED = json.dumps({"rewording": "On Sundays the ferry runs.", "confidence": 90})


@pytest.fixture
def doctor(cli):
    def findings(*arguments, status=0):
        found = json.loads(cli("doctor", "--json", *arguments, status=status).stdout)
        return {one["subject"]: f"{one['status']}: {one['detail']}" for one in found}

    return findings


def test_with_nothing_set_up_it_contacts_no_host_and_creates_nothing(cli, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("it contacted a host"))
    shown = cli("doctor").output
    assert all(part in shown for part in ("Python", "torch ", "Device", "Models", "GB free", "claimcourt ingest PATH"))
    assert not list(Path().iterdir())


def test_each_seat_and_source_is_tried_and_one_fault_hides_no_other(town, server, doctor, write):
    server.answer = lambda _: {"good": REWORDED, "denied": Raw(401), "rambling": "Well."}[server.requests[-1]["model"]]
    seats = (f'[seat.{name}]\nmodel = "{name}"\nurl = "{server.url}"\n' for name in ("good", "denied", "rambling"))
    keyless = f'[seat.keyless]\nmodel = "a"\nurl = "{server.url}"\napi_key_env = "NO_SUCH_KEY"\n'
    sources = f'[source.wiki]\nurl = "{server.url}/api.php"\n[source.odd]\nkind = "oracle"\n'
    write(".claimcourt/config.toml", f'{"".join(seats)}{keyless}[seat.scout]\ncorpus = "absent"\n{sources}')
    found = doctor(status=1)
    assert found["Seat good"] == f"ok: good at {server.url} answered, for 340 tokens"
    assert "documents in default (4)" in found["Workspace"]
    steps = {
        "Seat denied": "Check the key",
        "Seat rambling": "stronger model",
        "Seat keyless": "Export it",
        "Seat scout": "no corpus 'absent'",
        "Source wiki": "Check [source.wiki]",
        "Source odd": "set `kind`",
    }
    assert {subject for subject, said in found.items() if said.startswith("problem")} == steps.keys()
    assert all(step in found[subject] for subject, step in steps.items())
    server.requests.clear()
    offline = doctor("--offline", status=1)
    assert all(offline[one].endswith("was not asked") for one in ("Seat denied", "Source wiki"))
    assert not server.requests


def test_a_model_named_by_the_flag_is_tried(server, doctor):
    server.answer = lambda _: REWORDED
    assert doctor("--llm", f"{server.url}#words")["Language model"].startswith("ok: words")
    assert "ollama:MODEL" in doctor("--llm", "words", status=1)["Language model"]


def test_missing_models_and_a_full_disk_get_their_next_steps(doctor, monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, **__: None)
    monkeypatch.setattr("shutil.disk_usage", lambda _: namedtuple("usage", "free")(10**9))
    found = doctor(status=1)
    assert "1,440 MB will be fetched" in found["Models"]
    assert found["Disk"] == "problem: Only 1.0 GB free for the models. Make it 1.4 GB, or point HF_HOME elsewhere."


def test_an_old_or_missing_package_gets_the_command_that_mends_it(doctor, monkeypatch):
    monkeypatch.setattr(metadata, "requires", lambda _: ["click>=99", "absent-one", "absent-two; extra == 'dev'"])
    assert doctor(status=1)["Packages"].endswith('absent-one is missing. Run: pip install "click>=99" "absent-one"')


@pytest.mark.parametrize(
    ("name", "content", "subject", "step"),
    [
        ("config.toml", "effort = 3", "Settings", "Set it to"),
        ("claimcourt.sqlite3", "junk" * 99, "Workspace", "restore"),
    ],
)
def test_a_damaged_workspace_is_a_problem_and_no_traceback(doctor, write, name, content, subject, step):
    write(f".claimcourt/{name}", content)
    assert step in doctor(status=1)[subject]


def test_a_python_that_keeps_no_bytecode_is_noted(doctor, monkeypatch):
    monkeypatch.setattr(metadata, "requires", lambda _: [])
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.setattr("claimcourt.doctor.find_spec", lambda _: namedtuple("spec", "cached")("absent.pyc"))
    assert doctor()["Packages"].endswith("Unset PYTHONDONTWRITEBYTECODE.")
