"""Print docs/commands.md, from each command's --help."""

from __future__ import annotations

from collections.abc import Iterator

import click

from claimcourt.cli import main

SHARED = ("workspace", "corpus", "device", "verbose", "help")


def sections(context: click.Context) -> Iterator[str]:
    """The options that every command takes are listed once."""
    lines, skipping = [], False
    for line in context.get_help().splitlines():
        if not line.startswith("   "):
            skipping = bool(context.parent) and any(f" --{name} " in line[:22] for name in SHARED) and line[2:3] == "-"
        lines += [] if skipping else [line]
    text = "\n".join(lines).removesuffix("Options:").rstrip()
    yield f"## {context.command_path}\n\n```text\n{text}\n```\n"
    for name, command in sorted(getattr(context.command, "commands", {}).items()):
        yield from sections(click.Context(command, context, name))


if __name__ == "__main__":
    print("# Commands\n\nGenerated from `--help` by `make docs`. Every command takes the options of the first.\n")
    print(*sections(click.Context(main, info_name="claimcourt", terminal_width=110)), sep="\n", end="")
