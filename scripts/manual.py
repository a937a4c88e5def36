"""Run the commands that the manual shows, on the real models, and write their output into its pages.

A page's files are the blocks that follow "Save this as `NAME`:". Its commands are the `$` lines of its console blocks.
"""

from __future__ import annotations

import re
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from click.testing import CliRunner

from claimcourt.cli import main as claimcourt

ROOT = Path(__file__).parents[1]
_BLOCK = re.compile(
    r"[Ss]ave this as `(?P<name>[^`]+)`:\n\n```\w*\n(?P<file>.*?)```|```console\n(?P<session>.*?)```", re.S
)
_ID = re.compile(r"\b[0-9a-f]{12}\b")
# What differs from one run or processor to the next.
_VARYING = re.compile(
    "|".join(
        (
            r"\b[0-9a-f]{8,}\b",  # ids and hashes
            r"(?<=[A-Z]{4})[ ,(]+\d+%",  # a verdict's confidence, but no figure of a claim's
            r"\bin \d+ s\b",
            r"\b\d+(?= entries| quotations| texts| of \d+ contributions| contributions)",
            # The debate: its wording is keyed, and a score at the gate's edge adds turns on one processor alone.
            r"Round \d, (?s:.*?)(?=Quotation \d|\n\n)",
            "[─│├└]+",
        )
    )
)


def pages() -> list[Path]:
    return [
        one
        for one in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
        if "```console" in one.read_text("utf-8")
    ]


def comparable(page: str) -> list[str]:
    return _VARYING.sub("", page).split()


class _Shell:
    def __init__(self) -> None:
        self._ids: dict[str, str] = {}  # by those on the page
        self._status = 0

    def block(self, found: re.Match[str]) -> str:
        if found["name"]:
            (path := Path(found["name"])).parent.mkdir(exist_ok=True)
            path.write_text(found["file"], "utf-8")
            return found[0]
        steps = (step.partition("\n") for step in re.split(r"^\$ ", found["session"], flags=re.M)[1:])
        return f"```console\n{''.join(self._step(command, shown) for command, _, shown in steps)}```"

    def _step(self, command: str, shown: str) -> str:
        command = _ID.sub(lambda old: self._ids.get(old[0], old[0]), command)
        output = self._output(shlex.split(command))
        self._ids |= zip(_ID.findall(shown), _ID.findall(output), strict=False)
        return "".join(f"{line.rstrip()}\n" for line in (f"$ {command}", *output.splitlines()))

    def _output(self, words: list[str]) -> str:
        match words:
            case ["echo", "$?"]:
                return str(self._status)
            case ["cat", name]:
                return Path(name).read_text("utf-8-sig")
            case ["sed", change, name, ">", out]:
                Path(out).write_text(Path(name).read_text("utf-8").replace(*change.split("/")[1:3]), "utf-8")
                return ""
            case ["claimcourt", *arguments, ">", out]:
                Path(out).write_text(self._output(["claimcourt", *arguments]), "utf-8")
                return ""
            case ["claimcourt", *arguments]:
                result = CliRunner().invoke(claimcourt, arguments, catch_exceptions=False)
                self._status = result.exit_code
                return result.output
        raise ValueError(f"Can't run {shlex.join(words)}.")


def rerun(page: Path) -> str:
    """Its text with today's output. Each page starts in an empty workspace, beside the example documents."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(ROOT / "examples" / "harbour", "examples/harbour")
        return _BLOCK.sub(_Shell().block, page.read_text("utf-8"))


if __name__ == "__main__":
    for page in [Path(name).resolve() for name in sys.argv[1:]] or pages():
        if comparable(today := rerun(page)) != comparable(page.read_text("utf-8")):
            page.write_text(today, "utf-8")
