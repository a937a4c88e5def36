"""Read and change a file of settings, whose names may be in any case and have hyphens."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from claimcourt.corpora.textfiles import lines
from claimcourt.errors import InputError


def read_settings(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads("".join(lines(path))) if path.exists() else {}
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error


def write_setting(path: Path, name: str, value: str) -> None:
    """One that stands above the tables. The rest of the file stays as it was typed."""
    read_settings(path)
    top, *tables = re.split(r"(?m)^(?=[ \t]*\[)", "".join(lines(path)) if path.exists() else "", maxsplit=1)
    others = re.sub(rf"""(?im)^[ \t]*["']?{name}["']?[ \t]*=.*\n?""", "", top)
    path.parent.mkdir(parents=True, exist_ok=True)
    (unfinished := path.with_suffix(".partial")).write_text(f'{name} = "{value}"\n{others}{"".join(tables)}', "utf-8")
    unfinished.replace(path)


def with_plain_names(table: Mapping[str, Any], known: tuple[str, ...]) -> dict[str, Any]:
    if unknown := [name for name in table if plain(name) not in known]:
        raise InputError(f"there is an unknown setting {unknown[0]!r}. The settings are: {', '.join(known)}.")
    return {plain(name): value for name, value in table.items()}


def plain(name: str) -> str:
    return name.lower().replace("-", "_")
