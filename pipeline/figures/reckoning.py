"""From a claim's assertions to sums, on the cells that they name."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial

from claimcourt.pipeline.figures.aliases import aliases
from claimcourt.pipeline.figures.assertions import Assertion, assertions
from claimcourt.pipeline.figures.cells import Cell
from claimcourt.pipeline.figures.locating import PERIOD, Ledger
from claimcourt.pipeline.figures.paraphrase import Models, bears_out, paraphrased
from claimcourt.pipeline.figures.phrases import Phrase
from claimcourt.pipeline.figures.sums import DoubtError, Sum, done, fits
from claimcourt.pipeline.figures.units import DATE
from claimcourt.pipeline.figures.vocabulary import JUDGING, LESS_IS_BETTER

_MOST_NAMED = 3


def reckoned(claim: str, ledger: Ledger, models: Models) -> list[list[Sum]]:
    """The sums for all of the claim's parts: once, or once for each of the documents that differ on them."""
    if not ledger.cells or not (parts := assertions(claim)):
        return []
    labels = dict.fromkeys(
        text for cell in ledger.cells for text in (cell.around.caption, *(one.text for one in cell.labels))
    )
    spelling = aliases(claim, labels, ledger.known, models)
    parts = [[reading.respelt(spelling) for reading in readings] for readings in parts]
    try:
        found = [sums for sums in _by_words(parts, ledger) if _is_meant(claim, sums, ledger, models)]
    except DoubtError:
        if not (found := _by_reader(claim, parts, ledger, models)):
            raise
    for one in (one for sums in found for one in sums if one.operation != "value"):
        name = one.cells[0].name
        if (JUDGING.search(claim) and LESS_IS_BETTER.search(name)) or re.search(r"\b(?:rank|position)", name, re.I):
            raise DoubtError(f'can\'t tell whether the claim means a higher number or a lower for "{name}"')
    return found or _by_reader(claim, parts, ledger, models)


def _is_meant(claim: str, sums: Sequence[Sum], ledger: Ledger, models: Models) -> bool:
    """Words that the table lacks may change the sense, as "closed" does in "closed 120 stores". A reader tells."""
    levels = [one.cells[0] for one in sums if one.operation == "value"]
    if len(set(levels)) < len(levels):  # two figures don't mean one cell
        return False
    if any(one.operation != "value" or not one.claimed or one.assertion.of_change for one in sums):
        return True
    return all(ledger.is_plain(one.cells[0], one.assertion.operands[0]) for one in sums) or bears_out(
        claim, sums, models
    )


def _by_reader(claim: str, parts: Sequence[Sequence[Assertion]], ledger: Ledger, models: Models) -> list[list[Sum]]:
    """Only for a claim that gives one figure as it stands."""
    if len(parts) != 1 or (level := parts[0][0]).operation != "value" or not level.quantity:
        return []
    cell = paraphrased(claim, level, ledger, models) if level.quantity.unit.measure != DATE else None
    return [done(level, [cell])] if cell else []


def _by_words(parts: Sequence[Sequence[Assertion]], ledger: Ledger) -> list[list[Sum]]:
    versions: list[list[Sum]] = [[]]
    lacking = False
    for readings in parts:
        try:
            found = next(filter(None, (_sums(reading, ledger) for reading in readings)), [])
        except DoubtError:
            if not readings[0].optional:
                raise
            found = []
        lacking |= not found and not readings[0].optional
        if found:
            count = max(len(versions), len(found))
            versions = [[*versions[min(n, len(versions) - 1)], *found[min(n, len(found) - 1)]] for n in range(count)]
    # One part that fails refutes the claim, even if another can't be checked.
    return [sums for sums in versions if sums and not (lacking and all(one.holds for one in sums))]


def _sums(assertion: Assertion, ledger: Ledger) -> list[list[Sum]]:
    if assertion.operation in ("sum", "mean") and len(assertion.operands) == 1:
        return [done(assertion, cells) for cells in _series(assertion, ledger)]
    tied = [ledger.best(one, partial(fits, assertion), _has_measure(assertion)) for one in assertion.operands]
    if not all(tied):
        return []
    for others in tied[1:]:  # where they tie, those that are most like the first
        likeness = [max(_likeness(one, first) for first in tied[0]) for one in others]
        others[:] = [one for one, score in zip(others, likeness, strict=True) if score == max(likeness)]
    found = []
    for cells in _choices(tied, assertion.operands[0]):
        if assertion.operation in ("lead", "lag"):
            cells += [one for one in _rivals(cells[0], assertion, ledger) if one is not cells[0]]
        elif assertion.operation == "share" and len(cells) == 1:
            cells += _whole(cells[0], assertion.operands[0], ledger)
        elif len(set(cells)) < len(cells):
            continue
        if len(cells) > 1 or assertion.operation == "value":
            found.append(done(assertion, cells))
        if assertion.operation == "value" and not all(one.holds for one in found[-1]):
            _require_no_other_kind(cells[0], assertion, ledger)
    return found


def _require_no_other_kind(cell: Cell, assertion: Assertion, ledger: Ledger) -> None:
    """A bare "profit" is taken as net, unless the claim's figure is that of another profit."""
    for axis, label in enumerate(cell.labels):
        if "net" in label.words - assertion.operands[0].claimed:
            for other in (one for one in ledger.along(cell, axis) if one.labels[axis].needed > label.needed):
                if all(one.holds for one in done(assertion, [other])):
                    raise DoubtError(f'can\'t tell which cell is meant: "{cell.name}" or "{other.name}"')


def _has_measure(assertion: Assertion) -> bool:
    """Such as kilograms, which tell what is measured as well as its name does."""
    unit = assertion.quantity.unit if assertion.quantity else None
    return bool(unit and unit.measure and not unit.is_relative and unit.measure != DATE)


def _likeness(one: Cell, other: Cell) -> tuple[bool, int]:
    return one.around is other.around, len({a.needed for a in one.labels} & {b.needed for b in other.labels})


def _choices(tied: Sequence[Sequence[Cell]], phrase: Phrase) -> list[list[Cell]]:
    """A cell for each operand. Documents on one subject may differ, but any other tie leaves the claim unclear."""
    unclear = next((cells for cells in tied if len({cell.quantity.value for cell in cells}) > 1), None)
    if unclear is None:
        shared = set.intersection(*({id(cell.around) for cell in cells} for cells in tied))
        return [[next((cell for cell in cells if id(cell.around) in shared), cells[0]) for cells in tied]]
    titles, documents = [cell.around.title for cell in unclear], [cell.around.document for cell in unclear]
    one_subject = len(set(titles)) == 1 or all(title <= phrase.names | titles[0] for title in titles)
    if (
        one_subject
        and len({one.id for one in documents}) == len(unclear)
        and len({c.period.order for c in unclear}) == 1
    ):
        return [[next((c for c in cells if c.around.document is one), cells[0]) for cells in tied] for one in documents]
    apart = len({one.id for one in documents}) > 1
    named = [
        f'"{cell.name}"' + apart * f' in "{one.title or one.id}"' for cell, one in zip(unclear, documents, strict=True)
    ]
    others = ", among others" if named[_MOST_NAMED:] else ""
    raise DoubtError(f"can't tell which cell is meant: {' or '.join(named[:_MOST_NAMED])}{others}")


def _series(assertion: Assertion, ledger: Ledger) -> Iterator[list[Cell]]:
    """The whole of a row or column that the claim leaves unnamed."""
    [phrase] = assertion.operands
    for axis in (PERIOD,) if assertion.by_period else (1, 2, PERIOD):
        cells = ledger.best(phrase, partial(fits, assertion), _has_measure(assertion), unnamed=axis)
        cells = [cell for cell in cells if axis == PERIOD or (cell.labels[axis:] and not cell.labels[axis].is_total)]
        cells = [cell for cell in cells if not any(key.is_part for key in cell.keys)]
        series = list(filter(set(cells).__contains__, ledger.along(cells[0], axis))) if cells else []
        months = sum(len(cell.period.months) for cell in series)
        if len(series) == len(cells) > 1 and (
            axis != PERIOD or not phrase.period or months == len(phrase.period.months)
        ):
            yield series
            return


def _rivals(cell: Cell, assertion: Assertion, ledger: Ledger) -> list[Cell]:
    axis = PERIOD if assertion.by_period else _named_axis(cell, assertion.operands[0])
    rivals = ledger.along(cell, axis)
    return [one for one in rivals if axis != PERIOD or not cell.period.part or one.period.year == cell.period.year]


def _whole(cell: Cell, phrase: Phrase, ledger: Ledger) -> list[Cell]:
    """The table's own total, or else all of the parts."""
    axis = _named_axis(cell, phrase)
    below = (one for one in ledger.table_of(cell) if one.row.start > cell.row.start and one.column == cell.column)
    totals = [one for one in below if one.period == cell.period and any(key.is_total for key in one.keys[1:])]
    return totals[:1] if totals and 0 <= axis < len(cell.keys) else ledger.along(cell, axis)


def _named_axis(cell: Cell, phrase: Phrase) -> int:
    """That of the label that names the thing, and not what is measured of it. A row's is likelier than a column's."""
    named = [n for n, label in enumerate(cell.labels) if n and label.needed & phrase.claimed]
    proper = [n for n in named if cell.labels[n].needed & phrase.names]
    if not proper and cell.period.part and not cell.period.day and any(label.period.part for label in cell.labels):
        return PERIOD
    return next(iter(proper or named), 1)
