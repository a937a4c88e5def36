"""A step over a table's records as the record holds it, and in words."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from claimcourt.pipeline.figures.mentions import Condition
from claimcourt.pipeline.figures.records import Column, Records, members
from claimcourt.pipeline.figures.row_steps import Count, OnColumn, Step, matching
from claimcourt.pipeline.figures.working import shown
from claimcourt.provenance.entries import ExhibitId, QuotedCell, WorkedSum

_TESTS = {
    "in": "is",
    "not in": "is not",
    "=": "is",
    ">": "is over",
    "<": "is under",
    ">=": "is at least",
    "<=": "is at most",
}
_MOST_SHOWN = 3


def rows_of(step: Step) -> list[int]:
    """Those to quote, the most telling first. No row can be counted that fails the narrowest condition."""
    if isinstance(step, OnColumn):
        return list(step.rows)
    each = [rows for one in step.conditions if (rows := one.rows & step.records.rows)]
    narrowest = min(each, key=int.bit_count, default=step.records.rows)
    return sorted(members(narrowest), key=lambda row: -sum(one.rows >> row & 1 for one in step.conditions))


def recorded(step: Step, exhibit: ExhibitId) -> WorkedSum:
    done: WorkedSum = {
        "operation": "count" if isinstance(step, Count) else step.operation,
        "cells": [],
        "result": f"{step.result:f}",
        "sign": 1,
        "bounds": [[test, f"{bound:f}"] for test, bound in step.bounds],
        "same_unit": True,
        "working": _counting(step) if isinstance(step, Count) else _on_column(step),
    }
    if isinstance(step, OnColumn):
        cells = [
            _cell(step.records, row, step.column, value, exhibit)
            for row, value in zip(step.rows, step.values, strict=True)
        ]
        return done | {"cells": cells}
    counted = matching(step.records, step.conditions)
    for row in rows_of(step):
        cell = _cell(step.records, row, None, Decimal(counted >> row & 1), exhibit)
        done["cells"].append(cell | {"tested": [one.column.texts[row] for one in step.conditions]})
    done["conditions"] = [
        {"column": one.column.name, "test": one.test, "operands": list(one.operands)} for one in step.conditions
    ]
    return done


def _cell(records: Records, row: int, column: Column | None, value: Decimal, exhibit: ExhibitId) -> QuotedCell:
    line = records.table.rows[row]
    start, end = line.cells[column.place] if column and line.cells[column.place :] else line[:2]
    return {
        "exhibit": exhibit,
        "text": records.around.document.text[start:end],
        "start": start,
        "row": _row_name(records, row),
        "column": column.name if column else "",
        "caption": records.around.caption,
        "unit": "",
        "value": f"{value:f}",
    }


def _row_name(records: Records, row: int) -> str:
    """By the first column of words that tells the rows apart."""
    naming = (one for one in records.columns if one.kind == "text" and len(set(one.texts)) == len(one.texts))
    column = next(naming, records.columns[0])
    return column.texts[row] if column.kind == "text" else f"{column.name} {column.texts[row]}".strip()


def _where(conditions: Sequence[Condition]) -> str:
    def said(one: Condition) -> str:
        operands = [f'"{text}"' if "in" in one.test else text for text in one.operands[:_MOST_SHOWN]]
        more = f" or {len(one.operands) - _MOST_SHOWN} like them" if one.operands[_MOST_SHOWN:] else ""
        return f"{one.column.name or 'the first column'} {_TESTS[one.test]} {' or '.join(operands)}{more}"

    return f" where {' and '.join(map(said, conditions))}" if conditions else ""


def _counting(step: Count) -> str:
    count, total = int(step.result), step.records.rows.bit_count()
    if not step.conditions:
        return f"The table has {total} rows"
    said = f"Of {total} rows, there {'is' if count < 2 else 'are'} {count or 'none'}{_where(step.conditions)}"
    row = rows_of(step)[0]
    failed = [one.column for one in step.conditions if not one.rows >> row & 1]
    if count or step.holds or len(failed) == len(step.conditions):
        return said
    cells = " and ".join(f'{column.name} "{column.texts[row]}"' for column in dict.fromkeys(failed))
    return f"{said}. The nearest has {cells}"


def _on_column(step: OnColumn) -> str:
    records, column, where = step.records, step.column, _where(step.among)
    name = column.name if column else "row"

    def stated(place: int) -> str:
        row = step.rows[place]
        return (
            f"{_row_name(records, row)} has {name} {column.texts[row]}"
            if column
            else f"{_row_name(records, row)} is row {row + 1}"
        )

    if step.operation in ("lead", "lag"):
        pick, extreme = (max, "highest") if step.operation == "lead" else (min, "lowest")
        rival = step.values.index(pick(step.values[1:]), 1)
        return f"{stated(0)}. Of the other {len(step.rows) - 1} rows{where}, the {extreme} is where {stated(rival)}"
    if step.operation == "value":
        return stated(0)
    if step.operation == "difference":
        gap = f". {shown(step.values[0])} − {shown(step.values[1])} = {shown(step.result)}"
        return f"{stated(0)}, and {stated(1)}{gap * (bool(column) and column is not None and column.kind != 'date')}"
    found = {"kinds": "the number of different values", "sum": "the sum", "mean": "the mean"}[step.operation]
    return f"Over the {len(step.rows)} rows{where}, {found} of {name} is {shown(step.result)}"
