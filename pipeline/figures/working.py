"""A sum as the record holds it, and in words."""

from __future__ import annotations

import unicodedata
from dataclasses import replace
from decimal import Decimal

from claimcourt.pipeline.figures.sums import Sum
from claimcourt.pipeline.figures.units import DATE, PERCENT, POINTS, Unit
from claimcourt.provenance.entries import ExhibitId, QuotedCell, WorkedSum

_MOST_SHOWN = 6
_RESULT_UNITS = {
    "growth": "%",
    "share": "%",
    "ratio": " times",
    "share_change": " percentage points",
    "sum_growth": "%",
}


def recorded(done: Sum, exhibits: dict[int, ExhibitId]) -> WorkedSum:
    """`exhibits` has the id of the one that quotes each table, by the `id` of its surroundings."""
    cells: list[QuotedCell] = [
        {
            "exhibit": exhibits[id(cell.around)],
            "text": cell.around.document.text[slice(*cell.span)],
            "start": cell.span[0],
            "row": cell.row_name,
            "column": cell.column.text,
            "caption": cell.around.caption,
            "unit": str(cell.quantity.unit),
            "value": f"{value:f}",
        }
        for cell, value in zip(done.cells, done.values, strict=True)
    ]
    return {
        "operation": done.operation,
        "cells": cells,
        "result": f"{done.result:f}",
        "sign": done.assertion.sign,
        "bounds": [[test, f"{bound:f}"] for test, bound in done.bounds],
        "same_unit": done.same_unit,
        "working": _working(done),
    }


def _working(done: Sum) -> str:
    said = f", and the claim has {done.claimed.text}" if done.claimed else ""
    if done.operation in ("lead", "lag"):
        pick = max if done.operation == "lead" else min
        rival = done.values.index(pick(done.values[1:]), 1)
        extreme = "highest" if done.operation == "lead" else "lowest"
        return (
            f"{_stated(done, 0)}, and the {extreme} of the other {len(done.cells) - 1}, {_stated(done, rival, ', is')}"
        )
    stated = "; ".join(_stated(done, place) for place in range(len(done.cells))[:_MOST_SHOWN])
    stated += f"; and {len(done.cells) - _MOST_SHOWN} more" if done.cells[_MOST_SHOWN:] else ""
    if done.operation == "value":
        converted = done.unit.measure != done.cells[0].quantity.unit.measure
        return f"{stated}{f', or {_result(done)}' if converted else ''}{said}"
    return stated if done.unit.measure == DATE else f"{stated}. {_formula(done)} = {_result(done)}{said}"


def _stated(done: Sum, place: int, verb: str = " is") -> str:
    cell = done.cells[place]
    figure, unit = cell.quantity.text.replace("( ", "(").replace(" )", ")"), cell.quantity.unit
    if not any(character.isalpha() or character == "%" for character in figure):
        is_signed = any(unicodedata.category(character) == "Sc" for character in figure)
        figure = _with_unit(figure, replace(unit, currency=None) if is_signed else unit)
    if cell.around.is_prose or not cell.name:
        return f"{'the' if place else 'The'} text has {figure}{f' for {cell.period.year}' * bool(cell.period.year)}"
    apart = len({one.around.document.id for one in done.cells}) > 1
    return f"{cell.name}{f' ({cell.around.document.title})' * apart}{verb} {figure}"


def _formula(done: Sum) -> str:
    first, *rest = (
        f"({one})" if one.startswith("-") else one for one in (shown(v / done.unit.factor) for v in done.values)
    )
    others = " + ".join([*rest[:_MOST_SHOWN], *["…"] * bool(rest[_MOST_SHOWN:])])
    if done.operation == "share_change":
        return f"{first} ÷ {rest[0]} − {rest[1]} ÷ {rest[2]}"
    if done.operation == "sum_growth":
        return f"({first} + {rest[0]}) ÷ ({rest[1]} + {rest[2]}) − 1"
    return {
        "sum": f"{first} + {others}",
        "mean": f"({first} + {others}) ÷ {len(done.values)}",
        "difference": f"{first} − {others}",
        "gap": f"|{first} − {others}|",
        "growth": f"({first} − {others}) ÷ {others}",
        "ratio": f"{first} ÷ {others}",
        "share": f"{first} ÷ {f'({others})' if rest[1:] else others}",
    }[done.operation]


def _result(done: Sum) -> str:
    if done.operation in _RESULT_UNITS:
        return f"{shown(round(done.result, 2))}{_RESULT_UNITS[done.operation]}"
    in_points = done.unit.measure == PERCENT and done.operation in ("difference", "gap")
    return _with_unit(shown(done.result / done.unit.factor), Unit(measure=POINTS) if in_points else done.unit)


def _with_unit(figure: str, unit: Unit) -> str:
    return f"{figure}%" if unit.measure == PERCENT else f"{figure} {unit}".strip()


def shown(number: Decimal) -> str:
    return f"{number:,.4f}".rstrip("0").rstrip(".")
