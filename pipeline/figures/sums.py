"""One sum on cells, in the terms of the claim: its unit, its sign and its precision."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from claimcourt.pipeline.figures.cells import Cell, label
from claimcourt.pipeline.figures.quantities import Bounds, Quantity
from claimcourt.pipeline.figures.units import DATE, PERCENT, POINTS, Unit, converted, same_currency
from claimcourt.pipeline.figures.vocabulary import CHANGES, GAIN, LOSS
from claimcourt.provenance.rulings import current

_RELATIVE = ("growth", "ratio", "share", "share_change", "sum_growth")
_SCALES_APART = (3, 6, 9, -3, -6)


class DoubtError(Exception):
    """The seat has found the table, and can't rule on it. The message follows "The figures seat"."""


@dataclass(frozen=True)
class Assertion:
    """`operation` is one of the ruling's. With no `quantity`, the signed result is claimed to be positive."""

    operation: str
    quantity: Quantity | None = None
    sign: int = 1
    of_loss: bool = False
    end: str | None = None  # "low" or "high", should the cell be a range
    of_dates: bool = False  # what is compared
    of_change: bool = False  # the cell states a change itself


@dataclass(frozen=True)
class Sum:
    """`values` are the cells', in `unit` but with no scale. It holds if its result, signed, is within `bounds`."""

    assertion: Assertion
    cells: Sequence[Cell]
    values: Sequence[Decimal]
    unit: Unit
    bounds: Bounds
    claimed: Quantity | None
    same_unit: bool = True

    @property
    def operation(self) -> str:
        return self.assertion.operation

    @property
    def result(self) -> Decimal:
        return current.worked_out(self.operation, self.values)

    @property
    def holds(self) -> bool:
        return self.same_unit and current.is_within(self.assertion.sign * self.result, self.bounds)


def fits(assertion: Assertion, cell: Cell) -> bool:
    """Whether the cell is the kind of figure that the sum takes."""
    unit, claimed = cell.quantity.unit, assertion.quantity
    if assertion.of_change and not cell.labelled & CHANGES:
        return False
    if claimed is None:
        return (unit.measure == DATE) == (assertion.of_dates and assertion.operation != "value")
    if DATE in (unit.measure, claimed.unit.measure):
        return unit.measure == claimed.unit.measure
    if assertion.operation in _RELATIVE:
        return not assertion.operation.startswith("share") or not unit.is_relative
    return is_comparable(claimed, unit, is_difference=assertion.operation in ("difference", "gap"))


def is_comparable(claimed: Quantity, unit: Unit, is_difference: bool = False) -> bool:
    wanted = claimed.beside(unit).unit
    if is_difference and unit.measure == PERCENT:
        return wanted.measure in (POINTS, None) and not wanted.currency
    if wanted.measure:
        return unit.measure is not None and converted(Decimal(1), unit.measure, wanted.measure) is not None
    return not unit.is_relative and not (wanted.currency and unit.measure)


def done(assertion: Assertion, cells: Sequence[Cell]) -> list[Sum]:
    """One, but for a range, which has one for each end that the claim gives."""
    if any(cell.quantity.upper is not None for cell in cells):
        return _ends(assertion, cells[0])
    first, operation = cells[0].quantity, assertion.operation
    claimed = assertion.quantity and assertion.quantity.beside(first.unit)
    absolute = claimed if claimed and not claimed.unit.is_relative else None
    unit = absolute.unit if absolute and absolute.unit.measure not in (None, first.unit.measure) else first.unit
    currencies = [one for cell in cells if (one := cell.quantity.unit.currency)]
    if any(not same_currency(one, currencies[0]) for one in currencies):
        raise DoubtError("has no exchange rate to compare figures in different currencies")
    values = [_value(cell, unit, assertion) for cell in cells]
    if operation in _RELATIVE:
        values = _as_sizes(operation, values)
    found = Sum(assertion, cells, values, unit, _bounds(assertion, claimed), claimed)
    currency = next(iter(currencies), None) or (cells[0].around.currency if found.holds else None)
    if absolute and absolute.unit.currency and not same_currency(absolute.unit.currency, currency):
        # The table's own number in another currency is a slip. Any other may be a conversion.
        if not currencies or not found.holds:
            stated = f"is in {currencies[0]}" if currencies else "states no currency"
            raise DoubtError(f"can't compare {absolute.text} with a figure that {stated}")
        return [replace(found, same_unit=False)]
    if absolute and not found.holds and _may_be_another_scale(found, absolute):
        raise DoubtError(f'finds {first.text} for "{cells[0].name}", and the table doesn\'t state its scale')
    if operation == "value" and claimed and not found.holds and _is_too_rough(first, claimed):
        raise DoubtError(f"finds {f'{first.text} {first.unit}'.strip()}, which is less exact than the claim")
    return [found]


def _as_sizes(operation: str, values: list[Decimal]) -> list[Decimal]:
    """An outflow that grows gets larger, though its figure falls. A margin may be negative."""
    values = [-one for one in values] if all(one < 0 for one in values) else values
    rest, earlier = sum(values[1:], Decimal()), sum(values[2:], Decimal())
    wholes = {"share": [rest], "share_change": values[1::2], "sum_growth": [earlier]}
    if min(wholes.get(operation, values[1:])) <= 0 or (values[0] < 0 and not operation.startswith("share")):
        raise DoubtError("can't take a percentage across a change of sign, or of nothing")
    return values


def _may_be_another_scale(found: Sum, claimed: Quantity) -> bool:
    """Figures that match but for an unstated thousand or million are no contradiction."""
    cell = found.cells[0]
    is_stated = cell.quantity.unit.scale and not cell.has_usual_scale
    if is_stated or cell.around.is_prose or cell.quantity.unit.measure or claimed.unit.measure:
        return False
    result = found.assertion.sign * found.result
    is_far = not cell.has_usual_scale and claimed.unit.scale and abs(claimed.value) > 100 * abs(result)
    if claimed.hedge in (">", ">=", "<", "<="):
        return bool(is_far)
    return bool(is_far) or any(current.is_within(result.scaleb(power), found.bounds) for power in _SCALES_APART)


def _is_too_rough(stated: Quantity, claimed: Quantity) -> bool:
    """Such as 1.2 billion, for a claim of 1,240 million."""
    step, gap = stated.step * stated.unit.factor, claimed.value - stated.value
    if (
        claimed.hedge
        or claimed.unit.measure not in (None, stated.unit.measure)
        or step <= claimed.step * claimed.unit.factor
    ):
        return False
    return 0 <= gap < step if stated.unit.measure == DATE else abs(gap) <= step / 2


def _ends(assertion: Assertion, cell: Cell) -> list[Sum]:
    claimed, stated = assertion.quantity, cell.quantity
    if assertion.operation != "value" or not claimed or (claimed.upper is None and not assertion.end):
        raise DoubtError(f'finds only a range, {stated.text}, for "{cell.name}"')
    ends = {"low": (stated.number, claimed.number), "high": (stated.upper, claimed.upper or claimed.number)}
    return [
        one
        for name, (theirs, ours) in ends.items()
        if claimed.upper is not None or name == assertion.end
        for one in done(
            replace(assertion, quantity=replace(claimed, number=ours, upper=None, hedge=None)),
            [replace(cell, quantity=replace(stated, number=theirs or Decimal(0), upper=None))],
        )
    ]


def _value(cell: Cell, unit: Unit, assertion: Assertion) -> Decimal:
    """Accounts show a cost as negative, and may show a loss as positive. A claim gives the size of either."""
    quantity = cell.quantity
    value = (
        converted(quantity.value, quantity.unit.measure or PERCENT, unit.measure) if unit.measure else quantity.value
    )
    if value is None:
        raise DoubtError("can't compare figures that measure different things")
    if assertion.quantity and assertion.quantity.number < 0:
        return value
    name = " ".join(key.text for key in (*cell.keys[1:], cell.column))
    if value < 0 and "net debt" in name.lower():
        raise DoubtError(f'can\'t tell whether {quantity.text} for "{cell.name}" is a debt or its opposite')
    if LOSS.search(name) and not GAIN.search(name):
        is_result = quantity.unit.currency and (value < 0 or len(label(name).needed) < 3)  # not "credit loss allowance"
        return -abs(value) if is_result and not assertion.of_loss else abs(value)
    if assertion.of_loss:
        return -value
    is_deduction = (quantity.unit.currency or quantity.text[0] == "(") and not quantity.unit.measure
    return abs(value) if is_deduction and not GAIN.search(name) and not cell.labelled & CHANGES else value


def _bounds(assertion: Assertion, claimed: Quantity | None) -> Bounds:
    if claimed is None:
        return [(">=" if assertion.operation in ("lead", "lag") else ">", Decimal(0))]
    if claimed.unit.measure == DATE:
        return [(">=", claimed.number), ("<", claimed.number + claimed.step)]
    has_direction = assertion.operation in ("difference", "growth") or assertion.of_loss
    return [
        *claimed.bounds(assertion.operation in _RELATIVE),
        *([(">", Decimal(0))] if has_direction and claimed.number > 0 else []),
    ]
