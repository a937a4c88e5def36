import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from claimcourt.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def shell_lines(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text("utf-8"), re.S)
    return [
        shlex.split(line, comments=True)
        for block in blocks
        for line in block.splitlines()
        if line.startswith("claimcourt ")
    ]


def test_the_command_reference_is_what_help_prints():
    printed = subprocess.run(
        [sys.executable, ROOT / "scripts" / "command_reference.py"], capture_output=True, check=True
    )
    assert printed.stdout == (ROOT / "docs" / "commands.md").read_bytes(), "Run `make docs`."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_example_has_a_real_command_and_options_and_each_link_a_target(page):
    for _, name, *words in shell_lines(page):
        command = main.commands[name]
        command = command.commands[words[0]] if hasattr(command, "commands") else command
        known = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        assert {word.strip("[]") for word in words if re.match(r"\[?--?[a-z]", word)} <= known, words
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings], (path, anchor)


def test_the_desk_s_examples_run(town, cli, write):
    write("reports/ferry.txt", "The ferry is not free.")
    cli("verify", write("claims.txt", "The beach is safe."), "-o", "verdicts.csv")
    [waiting] = town.queue()
    examples = [words[1:] for words in shell_lines(ROOT / "docs" / "desk.md") if not {"serve", "--walk"} & set(words)]
    for words in examples:
        cli(*(waiting.verdict_id if word == "9f2c41d07a6b" else word for word in words))
    assert (len(examples), town.queue()) == (8, [])
