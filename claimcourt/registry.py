"""Readers, formats, protocols and sources by name: the built-in ones, and those that installed packages add."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, TypeVar

from claimcourt.errors import InputError, PluginError

log = logging.getLogger(__name__)

T = TypeVar("T")


@dataclass(frozen=True)
class Registered(Generic[T]):
    kind: str
    name: str
    value: T
    package: str | None = None  # a plugin's, with its version

    @contextmanager
    def blamed(self, doing: str, unless: tuple[type[Exception], ...] = ()) -> Iterator[None]:
        """Whatever a plugin raises becomes an error that names it."""
        try:
            yield
        except (Exception, SystemExit) as error:
            if not self.package or isinstance(error, unless):
                raise
            cause = str(error) if isinstance(error, InputError) else repr(error)
            raise PluginError(
                f"The {self.kind} {self.name!r} from {self.package} failed {doing}: {cause.rstrip('.')}."
            ) from error


class Registry(Generic[T]):
    """Packages are searched on first use. Built-ins are given in code, so they need no installed metadata."""

    def __init__(self, kind: str, built_in: Mapping[str, T], reserved: Collection[str] = ()) -> None:
        self._kind, self._group, self._built_in = kind, f"claimcourt.{kind}s", built_in
        self.reserved = set(reserved)  # other names that no plugin may take

    def get(self, name: str) -> Registered[T] | None:
        return self.all.get(_plain(name))

    @property
    def plugins(self) -> list[str]:
        return [name for name, one in self.all.items() if one.package]

    def __getitem__(self, name: str) -> Registered[T]:
        if found := self.get(name):
            return found
        raise InputError(f"There is no {self._kind} {name!r}. Choose one of: {', '.join(self.all)}.")

    @cached_property
    def all(self) -> dict[str, Registered[T]]:
        from importlib.metadata import entry_points

        found = {name: Registered(self._kind, name, value) for name, value in self._built_in.items()}
        try:
            points = [(f"{p.dist.name} {p.dist.version}", p) for p in entry_points(group=self._group) if p.dist]
        except Exception as error:  # any installed package's damaged metadata
            log.warning("Can't search the installed packages for %s: %r.", self._group, error)
            return found
        for package, point in sorted(points, key=lambda pair: pair[0]):
            name = _plain(point.name)
            try:
                with Registered(self._kind, name, None, package).blamed("to load"):
                    if name in found or name in self.reserved:
                        owner = name in found and found[name].package
                        raise InputError(f"that name is taken by {owner or 'a built-in'}")
                    if not callable(value := point.load()):
                        raise InputError(f"{point.value} is not a function or a class")
                    found[name] = Registered(self._kind, name, value, package)
            except PluginError as error:
                log.warning("%s It is left out.", error)
        return found


def _plain(name: str) -> str:
    return name.lstrip(".").lower().replace("_", "-").replace(" ", "-")
