"""The cells of the documents that were found, and which of them form a series."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from claimcourt.corpora.documents import Document
from claimcourt.pipeline.figures.cells import Cell, cells_of
from claimcourt.pipeline.figures.running_text import cells_in_prose
from claimcourt.pipeline.figures.vocabulary import words


class Ledger:
    def __init__(self, documents: Iterable[Document], claim: str) -> None:
        self.documents = list(documents)
        self.cells = [cell for one in self.documents for cell in (*cells_of(one, claim), *cells_in_prose(one, claim))]
        self._tables: dict[int, list[Cell]] = defaultdict(list)
        self._series: dict[Cell, list[Cell]] = {}
        self._labelling: dict[int, frozenset[str]] = {}
        for cell in self.cells:
            self._tables[id(cell.around)].append(cell)
        self.titling = frozenset[str]().union(*(cells[0].around.title for cells in self._tables.values()))
        self.labels = dict.fromkeys(one for cell in self.cells if not cell.around.is_prose for one in cell.labels)
        self.known = frozenset[str]().union(*(label.words for label in self.labels))

    def table_of(self, cell: Cell) -> list[Cell]:
        return self._tables[id(cell.around)]

    def labelling(self, cell: Cell) -> frozenset[str]:
        """The words of every label in its table."""
        if id(cell.around) not in self._labelling:
            self._labelling[id(cell.around)] = frozenset[str]().union(*(one.labelled for one in self.table_of(cell)))
        return self._labelling[id(cell.around)]

    def over_time(self, cell: Cell) -> list[Cell]:
        """The same figure in each period, itself among them, the earliest first."""

        def kind(one: Cell) -> object:
            named = () if one.around.is_prose else tuple(label.needed for label in one.labels)
            return named, one.quantity.unit.measure, one.period.length, not one.period.day and len(one.period.months)

        if cell not in self._series:
            by_kind: dict[object, list[Cell]] = defaultdict(list)
            for one in sorted(self.table_of(cell), key=lambda one: one.period.order):
                self._series[one] = by_kind[kind(one)] if one.period.year or one.period.part else []
                self._series[one] += [one] if one.period.year or one.period.part else []
        return self._series[cell]

    def down(self, cell: Cell) -> list[Cell]:
        """Those of its column and row group, with no total and no part of another row."""
        alike = (one for one in self._alike(cell) if one.column == cell.column and one.keys[0] == cell.keys[0])
        return [one for one in alike if not any(key.is_total or key.is_part for key in one.keys[1:])]

    def across(self, cell: Cell) -> list[Cell]:
        return [one for one in self._alike(cell) if one.row == cell.row and not one.column.is_total]

    def totals(self, cell: Cell) -> list[Cell]:
        """Those that it may be a part of: below it, or at the end of its row."""
        below = (one for one in self._alike(cell) if one.row.start > cell.row.start and one.column == cell.column)
        beside = (one for one in self._alike(cell) if one.row == cell.row and one is not cell and one.column.is_total)
        return [*[one for one in below if any(key.is_total for key in one.keys[1:])][:2], *beside]

    def _alike(self, cell: Cell) -> list[Cell]:
        unit = cell.quantity.unit
        same = (one for one in self.table_of(cell) if one.period == cell.period)
        return [
            one for one in same if (one.quantity.unit.measure, one.quantity.unit.scale) == (unit.measure, unit.scale)
        ]


@lru_cache(maxsize=32)
def vocabulary(document: Document) -> frozenset[str]:
    return words.__wrapped__(f"{document.title} . {document.text}")
