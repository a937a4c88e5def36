"""A claim's `sources`: which documents it may be checked against."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from claimcourt.corpora.documents import Document

Selection = Callable[[Document], bool]
SourceFilter = str | Mapping[str, Any]


def selection(filters: Sequence[SourceFilter]) -> Selection:
    """A document is in when any filter matches: an id, a glob over ids and paths, or metadata values."""
    return lambda document: any(_matches(document, wanted) for wanted in filters)


def _matches(document: Document, wanted: SourceFilter) -> bool:
    if isinstance(wanted, str):
        if wanted == document.id or fnmatchcase(document.id, wanted):
            return True
        return fnmatchcase(f"/{document.source}", f"*/{wanted.lstrip('/')}")
    metadata = {name.casefold(): value for name, value in document.metadata.items()}
    return all(_values(value) & _values(metadata.get(name.casefold(), [])) for name, value in wanted.items())


def _values(value: Any) -> set[str]:
    return {str(one).casefold() for one in (value if isinstance(value, list) else [value])}
