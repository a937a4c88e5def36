"""The steps of a program over a table's records: a count of rows, or a sum on one column of some of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from claimcourt.pipeline.figures.mentions import Condition
from claimcourt.pipeline.figures.quantities import Bounds
from claimcourt.pipeline.figures.records import Column, Records
from claimcourt.provenance.rulings import current


def bounded(test: str, number: Decimal | int, slack: Decimal = Decimal(0)) -> Bounds:
    return [(">=", number - slack), ("<=", number + slack)] if test == "=" else [(test, Decimal(number))]


def matching(records: Records, conditions: Sequence[Condition]) -> int:
    rows = records.rows
    for condition in conditions:
        rows &= condition.rows
    return rows


@dataclass(frozen=True)
class Count:
    records: Records
    conditions: Sequence[Condition]
    bounds: Bounds

    @property
    def result(self) -> Decimal:
        return Decimal(matching(self.records, self.conditions).bit_count())

    @property
    def holds(self) -> bool:
        return current.is_within(self.result, self.bounds)


@dataclass(frozen=True)
class OnColumn:
    """With no `column`, a row's value is its place in the table. `among` are the conditions that chose the rows."""

    records: Records
    operation: str
    column: Column | None
    rows: Sequence[int]
    bounds: Bounds
    among: Sequence[Condition] = ()

    @cached_property
    def values(self) -> list[Decimal]:
        if self.column is None:
            return [Decimal(row + 1) for row in self.rows]
        if self.operation == "kinds":
            return [Decimal(self.column.texts.index(self.column.texts[row])) for row in self.rows]
        return [self.column.values[row] or Decimal(0) for row in self.rows]

    @property
    def result(self) -> Decimal:
        return current.worked_out(self.operation, self.values)

    @property
    def holds(self) -> bool:
        return current.is_within(self.result, self.bounds)


Step = Count | OnColumn
