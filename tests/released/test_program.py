"""A program written for the first release still runs. If it doesn't, mend the code and not the program."""

import json
import re
from pathlib import Path

import pytest
from released import program, surface

SURFACE = json.loads(Path(__file__).with_name("0.1.0").joinpath("surface.json").read_text("utf-8"))


@pytest.mark.parametrize("part", [program.python_api, program.commands, program.routes])
def test_the_program_runs_unchanged(models, part):
    part()


@pytest.mark.models
def test_the_program_still_fetches_the_models():
    program.fetching()


def test_the_program_uses_every_export_method_command_flag_and_route():
    source = Path(program.__file__).read_text("utf-8")
    commands = {
        name: facts.get("has", ()) for name, facts in SURFACE.items() if re.fullmatch(r"claimcourt[a-z ]*", name)
    }
    flags = {flag.rstrip("=") for has in commands.values() for flag in has if flag.startswith("-")}
    routes = [name.split() for name in SURFACE if re.fullmatch(r"[A-Z]+ /v1\S+", name)]
    wanted = [
        *(rf"\b{name}([()]| as )" for name in SURFACE["import claimcourt"]["has"]),
        *(rf"\.{name}\b" for name in SURFACE["Workspace"]["has"]),
        *(rf'(run|rows|served)\(f?"{name.removeprefix("claimcourt").strip()}' for name in commands),
        # `driving` gives the first three. The others start a cluster, which has its own tests.
        *(rf"{flag}\b" for flag in flags - {"--json", "--host", "--port", "--scheduler", "--workers"}),
        *(f'"{method}", f?"' + re.sub(r"{.+}", "{[a-z]+}", path) + '["?]' for method, path in routes),
    ]
    assert len(wanted) > 100
    assert [pattern for pattern in wanted if not re.search(pattern, source)] == []


def test_the_surface_has_only_grown(models):
    assert list(surface.breaks(SURFACE, surface.today())) == []


@pytest.mark.parametrize(
    ("name", "now", "said"),
    [
        ("Workspace.close(...)", None, "is gone"),
        ("Workspace.document(...)", {"has": ["doc_id="]}, "has lost doc_id at 0"),
        ("Workspace.close(...)", {"requires": ["force"]}, "now requires force"),
        ("claimcourt verify --effort=", {"allows": ["fast", "standard"]}, "refuses thorough"),
    ],
)
def test_a_narrower_surface_is_noticed(name, now, said):
    assert list(surface.breaks(SURFACE, SURFACE | {name: now})) == [f"{name} {said}"]
