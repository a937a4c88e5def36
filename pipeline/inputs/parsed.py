"""A file's rows, parsed once, with what can be known only from all of them."""

from __future__ import annotations

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from typing import Any
from weakref import finalize

from claimcourt.corpora.pace import reported
from claimcourt.pipeline.inputs.claims import Claim, Layout, Unreadable

CHECKED_AGAINST = "checked_against"

_BYTES_IN_MEMORY = 16 << 20
_ROWS_AT_ONCE, _CHARS_AT_ONCE = 500, 1_000_000
_MOST_SAMPLES = 50


class ParsedRows:
    """They can be gone through as often as needed. Many are kept on disk, and not in memory."""

    def __init__(self, rows: Iterable[Claim | Unreadable]) -> None:
        self.layouts: Counter[Layout] = Counter()  # how many rows were read each way
        self.count = 0
        self.limited = 0  # rows with `sources`
        self.against: Counter[str] = Counter()  # rows that have their own evidence, by its column
        self._samples: dict[tuple[bool, str], Claim] = {}
        self._given_ids: Counter[str] = Counter()
        self._columns: dict[str, Any] = {}
        self._kept = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        finalize(self, self._kept.close)
        some, size = [], 0
        for row in reported(rows, "The file", "rows read"):
            self._note(row)
            some.append(row)
            size += sum(len(one) for one in (row.text, *row.columns.values()) if isinstance(one, str | list))
            if len(some) == _ROWS_AT_ONCE or size > _CHARS_AT_ONCE:
                pickle.dump(some, self._kept)
                some, size = [], 0
        pickle.dump(some, self._kept)
        self._end = self._kept.tell()

    def __iter__(self) -> Iterator[Any]:
        place, sheet_column = 0, self._sheet_column
        while place < self._end:
            self._kept.seek(place)
            some, place = pickle.load(self._kept), self._kept.tell()
            yield from (self._finished(row, sheet_column) for row in some)

    @property
    def own_columns(self) -> list[str]:
        return list(self._columns)

    @property
    def columns(self) -> list[str]:
        """The names of the user's other columns, and of those that say where a row is from and what checked it."""
        added = [self._sheet_column, CHECKED_AGAINST if self.against else None]
        return list(dict.fromkeys([*self._columns, *filter(None, added)]))

    @property
    def repeated_ids(self) -> list[str]:
        return [name for name, count in self._given_ids.items() if count > 1]

    @property
    def samples(self) -> list[Claim]:
        """A row for each way of choosing evidence, up to a limit."""
        return list(self._samples.values())

    @property
    def _sheet_column(self) -> str | None:
        if len({layout.sheet for layout in self.layouts}) < 2:
            return None
        return "workbook sheet" if "sheet" in map(str.casefold, self._columns) else "sheet"

    def _note(self, row: Claim | Unreadable) -> None:
        self.count += 1
        self._columns.update(dict.fromkeys(row.columns))
        if not row.origin or row.origin.has_id:
            self._given_ids[str(row.id)] += 1
        if row.origin:
            self.layouts[row.origin.layout] += 1
        if isinstance(row, Claim):
            self.limited += bool(row.sources)
            if row.context is not None and row.origin:
                self.against[row.origin.layout.context or "context"] += 1
            if len(self._samples) < _MOST_SAMPLES or not row.sources or row.context is not None:
                self._samples.setdefault((row.context is None, str(row.context is None and row.sources)), row)

    def _finished(self, row: Claim | Unreadable, sheet_column: str | None) -> Claim | Unreadable:
        if not (origin := row.origin):
            return row
        row_id, added = str(row.id), {sheet_column: origin.layout.sheet} if sheet_column else {}
        while not origin.has_id and row_id in self._given_ids:
            row_id = f"row {origin.row}" if row_id == row.id else f"{row_id}+"
        if isinstance(row, Claim) and row.context is not None:
            added[CHECKED_AGAINST] = f'its own "{origin.layout.context}", not the corpus'
        return replace(row, id=row_id, columns={**row.columns, **added}) if added or row_id != row.id else row
