"""What the workspace's `config.toml` asks of a run."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from claimcourt.errors import InputError
from claimcourt.pipeline.court.options import CourtOptions, checked
from claimcourt.pipeline.court.seats import MOST_SEATS, Seat
from claimcourt.pipeline.llm.settings import require_number
from claimcourt.pipeline.models.hub import PROFILES
from claimcourt.pipeline.models.precision import PRECISIONS, checked_device
from claimcourt.pipeline.storage.settings import plain, read_settings, with_plain_names

EFFORTS = ("fast", "standard", "thorough")
_CHOICES: dict[str, tuple[str, ...]] = {
    "effort": EFFORTS,
    "precision": PRECISIONS,
    "readers": ("adapted", "published"),
}
_CHOICES["profile"] = tuple(PROFILES)
_OUTSIDE = ("source", "trust", "web")
_COURT_SETTINGS = tuple(CourtOptions.__annotations__)
_SEAT_SETTINGS = ("count", *(one.name for one in fields(Seat) if one.name not in ("name", "llm")))


@dataclass(frozen=True)
class Config:
    effort: str = "standard"
    precision: str = "auto"
    readers: str = "adapted"
    profile: str = "english"
    court: Mapping[str, Any] = field(default_factory=dict)
    seats: Mapping[str, tuple[Seat, ...]] = field(default_factory=dict)  # by the name of their table
    device: str = "auto"
    outside: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # read only by a run that goes there

    @classmethod
    def load(cls, workspace: Path) -> Config:
        path = workspace / "config.toml"
        stored = read_settings(path)
        try:
            return cls._of(with_plain_names(stored, (*_CHOICES, *_COURT_SETTINGS, "device", "seat", *_OUTSIDE)))
        except InputError as error:
            raise InputError(f"In {path}: {error}") from None

    @classmethod
    def _of(cls, stored: dict[str, Any]) -> Config:
        chosen = {name: str(value).lower() for name, value in stored.items() if name in _CHOICES}
        for name, value in chosen.items():
            if value not in _CHOICES[name]:
                raise InputError(f"{name} is {value!r}. Set it to one of: {', '.join(_CHOICES[name])}.")
        chosen["device"] = checked_device(stored.get("device", "auto"))
        tables, listed = stored.get("seat", {}), stored.get("seats", [])
        if (
            not isinstance(tables, dict)
            or not all(isinstance(table, dict) for table in tables.values())
            or not all(isinstance(item, str | int) for item in (listed if isinstance(listed, list) else [listed]))
        ):
            raise InputError('define each seat in a table, [seat.NAME], and list those that sit as seats = ["NAME"].')
        court = checked({name: value for name, value in stored.items() if name in _COURT_SETTINGS})
        seats = {name.casefold(): _seats(name, one) for name, one in tables.items()}
        return cls(**chosen, court=court, seats=seats, outside=_outside(stored))


def _outside(stored: Mapping[str, Any]) -> dict[str, Any]:
    tables = {name: stored[name] for name in _OUTSIDE if name in stored}
    if not all(isinstance(one, dict) for one in tables.values()) or not all(
        isinstance(one, dict) for one in tables.get("source", {}).values()
    ):
        raise InputError("put outside sources' settings in tables: [source.NAME], [trust] and [web].")
    return tables


def _seats(name: str, table: Mapping[str, Any]) -> tuple[Seat, ...]:
    if any("key" in setting.lower() and "env" not in setting.lower() for setting in table):
        raise InputError(f"seat {name!r} holds a key. Put it in an environment variable, and name that in api_key_env.")
    if "max_tokens" in map(plain, table):
        raise InputError("a seat's limit is max_new_tokens. To cap a whole run, put max_tokens above any [seat.NAME].")
    if misplaced := [setting for setting in table if plain(setting) in (*_CHOICES, *_COURT_SETTINGS)]:
        raise InputError(f"{misplaced[0]!r} is the whole court's setting. Move it above the first [seat.NAME] line.")
    settings = with_plain_names(table, _SEAT_SETTINGS)
    count = settings.pop("count", 1)
    require_number("count", count, int, 1, MOST_SEATS)
    return tuple(Seat(f"{name}-{number}" if count > 1 else name, **settings) for number in range(1, count + 1))
