"""What `make` does, with Python alone: `python scripts/tasks.py demo`. Each task first installs what it needs.

Set TORCH_INDEX to the package index that torch should come from, if it is not the one that pip is set up for.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import venv
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
BIN = ENVIRONMENT / ("Scripts" if sys.platform == "win32" else "bin")
PACKAGES = "Lib/site-packages" if sys.platform == "win32" else "lib/python*/site-packages"
PYTHONS = (3, 11), (3, 12), (3, 13)
PINNED = ("-c", "constraints.txt")
PYTEST = ("pytest", "-q", "-n", "2", "--dist", "worksteal")


def run(program: str, *arguments: str, **settings: object) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([BIN / program, *arguments], **{"cwd": ROOT, "check": True, **settings})


def works(program: str, *arguments: str) -> bool:
    return run(program, *arguments, check=False, capture_output=True).returncode == 0


def install(extras: str = "") -> None:
    """Nothing is done while this script and the dependency lists are those that were installed."""
    sources = ROOT / "pyproject.toml", ROOT / "constraints.txt", Path(__file__)
    lists = hashlib.sha256(b"".join(path.read_bytes() for path in sources))
    stamp = ENVIRONMENT / "installed"
    if stamp.exists() and stamp.read_text() in (lists.hexdigest() + extras, lists.hexdigest() + "[dev]"):
        return
    if not shutil.which("pip", path=BIN):
        create_environment()
    run("python", "-m", "pip", "install", "--quiet", *PINNED, "uv")  # several times as fast as pip
    uv = ("uv", "pip", "install", "--python", str(ENVIRONMENT), *PINNED)
    index = pip_index()
    if not works("python", "-m", "pip", "show", "torch"):
        install_torch(uv, index)
    run(*uv, *index, "--editable", f".{extras}")
    # Otherwise a script beside a checkout named `claimcourt` imports that folder, as an empty package.
    for folder in ENVIRONMENT.glob(PACKAGES):
        (folder / "claimcourt-checkout.pth").write_text(os.path.relpath(ROOT, folder))
    stamp.write_text(lists.hexdigest() + extras)


def create_environment() -> None:
    if sys.version_info[:2] not in PYTHONS:
        sys.exit(f"This is Python {sys.version.split()[0]}. Use 3.11, 3.12 or 3.13, as in: make demo PYTHON=python3.12")
    venv.create(ENVIRONMENT, with_pip=True, symlinks=sys.platform != "win32")


def pip_index() -> tuple[str, ...]:
    """uv doesn't read pip's settings, and a company's mirror is usually named there."""
    settings = run("python", "-m", "pip", "config", "list", capture_output=True).stdout.decode()
    named = dict(re.findall(r"^(\S+)\.index-url='(.*)'", settings, re.M))
    url = named.get(":env:") or named.get("install") or named.get("global")
    return ("--default-index", url) if url else ()


def install_torch(uv: tuple[str, ...], index: tuple[str, ...]) -> None:
    """On Linux the usual build brings gigabytes of CUDA, which only an NVIDIA GPU can use."""
    [pin] = re.findall(r"^torch==\S+", (ROOT / "constraints.txt").read_text(), re.M)
    if chosen := os.environ.get("TORCH_INDEX"):
        run(*uv, "--default-index", chosen, pin)
    elif sys.platform == "linux" and not shutil.which("nvidia-smi"):
        print("No NVIDIA GPU is here, so fetching torch without CUDA.", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            if works("python", "-m", "pip", "download", "--no-deps", "--dest", folder, f"{pin}+cpu"):
                run(*uv, *index, *map(str, Path(folder).glob("*.whl")))
            elif index or not works(*uv, "--torch-backend", "cpu", pin):  # with a mirror, nothing else is asked
                print("That build is out of reach, so CUDA comes too. To avoid it, set TORCH_INDEX.", flush=True)


def models() -> None:
    install()
    run("claimcourt", "models", "fetch")


def demo() -> None:
    install()
    run("claimcourt", "demo")


def test(*selection: str) -> None:
    install("[dev]")
    if not selection:
        models()
    run(*PYTEST, *selection, env=os.environ | {"OMP_NUM_THREADS": "1"})


def lint() -> None:
    install("[dev]")
    for command in (("ruff", "check", "."), ("ruff", "format", "--check", "."), ("mypy",), ("lint-imports",)):
        run(*command)


def docs() -> None:
    install()
    reference = run("python", "scripts/command_reference.py", stdout=subprocess.PIPE).stdout
    (ROOT / "docs" / "commands.md").write_bytes(reference)


TASKS: dict[str, Callable[[], None]] = {
    "demo": demo,
    "test": test,
    "test-quick": lambda: test("-m", "not (models or browser or slow)"),
    "lint": lint,
    "docs": docs,
    "models": models,
    "install": install,
    "install-dev": lambda: install("[dev]"),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=TASKS)
    try:
        TASKS[parser.parse_args().task]()
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
