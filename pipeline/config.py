"""The workspace's `config.toml`."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from pathlib import Path

from claimcourt.corpora.textfiles import lines
from claimcourt.errors import InputError

EFFORTS = ("fast", "standard", "thorough")
_CHOICES = {"effort": EFFORTS, "precision": ("auto", "float32", "bfloat16"), "readers": ("adapted", "published")}


@dataclass(frozen=True)
class Config:
    effort: str = "standard"
    precision: str = "auto"
    readers: str = "adapted"

    @classmethod
    def load(cls, workspace: Path) -> Config:
        path = workspace / "config.toml"
        try:
            stored = tomllib.loads("".join(lines(path))) if path.exists() else {}
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{path} is not valid TOML: {error}.") from error
        settings = {name.lower(): str(value).lower() for name, value in stored.items()}
        for name, value in settings.items():
            if name not in _CHOICES:
                raise InputError(f"{path} has an unknown setting {name!r}. The settings are: {', '.join(_CHOICES)}.")
            if value not in _CHOICES[name]:
                raise InputError(f"In {path}, {name} is {value!r}. Set it to one of: {', '.join(_CHOICES[name])}.")
        return cls(**settings)
