"""A document, and a passage of one."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from claimcourt.corpora.places import Place
from claimcourt.corpora.tables import Table, written_tables
from claimcourt.errors import InputError

HIGH, NORMAL, LOW = TRUST_LEVELS = ("high", "normal", "low")
FORMAT_PLUGIN = "claimcourt.plugin"  # in metadata: the package that read the file, with its version


def trust_level(name: object) -> str:
    if (level := str(name).strip().lower()) not in TRUST_LEVELS:
        raise InputError(f"There is no trust level {name!r}. Choose one of: {', '.join(TRUST_LEVELS)}.")
    return level


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True)
class Document:
    """A text that claims are checked against. Ingesting another with the same `id` replaces it."""

    id: str
    text: str
    title: str = ""
    source: str = ""
    metadata: Mapping[str, Any] = field(default_factory=dict, hash=False)
    places: Sequence[Place] = field(default=(), hash=False)
    tables: Sequence[Table] = field(default=(), hash=False, repr=False)  # those that its file held as such
    trust: str = NORMAL

    def __post_init__(self) -> None:
        object.__setattr__(self, "trust", trust_level(self.trust))

    @property
    def origin(self) -> str | None:
        """Documents that name the same one count as one witness."""
        return next(
            (str(value) for name, value in self.metadata.items() if value and str(name).lower() == "origin"), None
        )

    @cached_property
    def all_tables(self) -> Sequence[Table]:
        return self.tables or list(written_tables(self.text))

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever anything changes that a verdict could cite or filter on."""
        fields = [self.id, self.text, self.title, self.source, self.metadata, *map(asdict, self.places)]
        fields += [{"trust": self.trust}] if self.trust != NORMAL else []
        return sha256(json.dumps([*fields, *map(Table.stored, self.tables)], sort_keys=True, default=str))


@dataclass(frozen=True)
class Passage:
    """The unit of search: a run of whole sentences, by code-point offsets into its document."""

    document: Document
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.document.text[self.start : self.end]

    @property
    def titled_text(self) -> str:
        return f"{self.document.title} {self.text}".strip()

    @property
    def tiebreak(self) -> tuple[str, str, int]:
        """Orders equal scores by content, so that results don't depend on the order of ingestion."""
        return sha256(self.titled_text), self.document.id, self.start
