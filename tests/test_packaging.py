import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
SETUP = PROJECT["tool"]["setuptools"]
SOURCES = [ROOT / name for name in ("claimcourt", "corpora", "pipeline", "provenance", "retrievers")]
LINKS = [ROOT / "claimcourt" / folder.name for folder in SOURCES[1:]]


def source_files():
    found = (path for folder in SOURCES for path in folder.rglob("*") if path.is_file() and path not in LINKS)
    return {path for path in found if "__pycache__" not in path.parts and set(LINKS).isdisjoint(path.parents)}


def folder_of(package):
    home = max((name for name in SETUP["package-dir"] if f"{package}.".startswith(f"{name}.")), key=len)
    return ROOT.joinpath(SETUP["package-dir"][home], *package.removeprefix(home).split("."))


def plain(requirement):
    return re.sub(r"[_.]", "-", re.match(r"[\w.-]+", requirement)[0].lower())


def test_the_wheel_lists_every_module_weight_and_template():
    patterns = {package: ["*.py", *SETUP["package-data"].get(package, ())] for package in SETUP["packages"]}
    shipped = {path for package, globs in patterns.items() for one in globs for path in folder_of(package).glob(one)}
    assert not source_files() - shipped


def test_whatever_is_imported_comes_with_a_plain_install_or_a_named_extra():
    extras = PROJECT["project"]["optional-dependencies"]
    wanted = [*PROJECT["project"]["dependencies"], *(one for name in extras.keys() - {"dev"} for one in extras[name])]
    brought = {"cloudpickle", "dask", "packaging", "pillow", "pydantic", "starlette"}  # by one of those, for its API
    nodes = (n for path in source_files() if path.suffix == ".py" for n in ast.walk(ast.parse(path.read_bytes())))
    names = (
        name
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in ([node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names])
    )
    modules, owners = {name.partition(".")[0] for name in names} - sys.stdlib_module_names, packages_distributions()
    declared = {*map(plain, wanted), *brought}
    assert not {one for one in modules - {"claimcourt"} if declared.isdisjoint(map(plain, owners.get(one, ())))}


def test_every_dependency_has_a_pin():
    pinned = {plain(line) for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")}
    extras = PROJECT["project"]["optional-dependencies"].values()
    wanted = {plain(one) for group in (PROJECT["project"]["dependencies"], *extras) for one in group}
    assert wanted - pinned == {"claimcourt"}


def test_a_script_beside_a_folder_named_claimcourt_imports_the_package(tmp_path):
    (tmp_path / "claimcourt").mkdir()
    subprocess.run([sys.executable, "-c", "from claimcourt import ClaimcourtError"], cwd=tmp_path, check=True)


@pytest.fixture
def tasks(monkeypatch, tmp_path):
    """scripts/tasks.py, which notes its commands and runs none. Those with a word in `failing` fail."""
    monkeypatch.syspath_prepend(ROOT / "scripts")
    import tasks

    def run(*command, **_):
        tasks.commands.append(line := " ".join(command))
        if "download" in command and "download" not in tasks.failing:
            Path(command[command.index("--dest") + 1], "torch+cpu.whl").touch()
        return subprocess.CompletedProcess(command, any(word in line for word in tasks.failing), tasks.pip_settings)

    own = {"commands": [], "failing": ["show"], "pip_settings": b"", "run": run, "ENVIRONMENT": tmp_path}
    for name, value in (own | {"create_environment": lambda: None}).items():
        monkeypatch.setattr(tasks, name, value, raising=False)
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    monkeypatch.delenv("TORCH_INDEX", raising=False)
    return tasks


def test_the_demo_installs_no_test_tools_and_nothing_twice(tasks):
    for task in (tasks.demo, tasks.demo, tasks.lint, tasks.demo, tasks.test):
        task()
    assert [line.split()[-1] for line in tasks.commands if "--editable" in line] == [".", ".[dev]"]


@pytest.mark.parametrize(
    ("failing", "asked", "warned"),
    [([], "torch+cpu.whl", False), (["download"], "--torch-backend cpu", False), (["download", "backend"], "", True)],
)
def test_without_a_gpu_torch_comes_without_cuda_or_with_a_warning(tasks, capsys, failing, asked, warned):
    tasks.failing += failing
    tasks.install()
    assert asked in tasks.commands[-2]
    assert ("CUDA comes too" in capsys.readouterr().out) == warned


def test_with_a_gpu_torch_is_the_usual_build(tasks, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: "found")
    tasks.install()
    assert not any("cpu" in line.split()[-1] or "backend" in line for line in tasks.commands)


def test_a_mirror_that_pip_is_set_up_for_is_the_only_index_asked(tasks):
    tasks.pip_settings, tasks.failing = b"global.index-url='http://127.0.0.1:1/simple'\n", ["show", "download"]
    tasks.install()
    [command] = [line for line in tasks.commands if line.startswith("uv ")]
    assert "--default-index http://127.0.0.1:1/simple" in command
