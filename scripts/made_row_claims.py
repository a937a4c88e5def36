"""True and false claims about the rows of any table, worded by a program."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from decimal import Decimal
from statistics import mean
from typing import NamedTuple

from made_claims import WORDS

from claimcourt.pipeline.figures.records import Column, Records, members
from claimcourt.provenance.verdicts import REFUTED, SUPPORTED

_OVER = {1: ("more than", "over", "above", "greater than"), -1: ("less than", "under", "fewer than", "below")}
_MORE = {1: ("more", "higher", "greater", "larger"), -1: ("fewer", "lower", "less", "smaller")}
_MOST = {1: ("highest", "most", "largest", "greatest"), -1: ("lowest", "fewest", "smallest", "least")}
_COUNTS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_ATTEMPTS = 30


class Row(NamedTuple):
    name: str
    group: str
    value: Decimal


def row_claims(records: Records, rng: random.Random, count: int, kinds: Sequence[str]) -> Iterator[tuple[str, str]]:
    """None, unless it has a column that names the rows, one that groups them and one of plain figures."""
    named = [one for one in records.columns if one.name and all(one.texts)]
    worded = [one for one in named if one.kind == "text" and max(map(len, one.texts)) < 30]
    keys = [one for one in worded if len(set(one.texts)) == len(one.texts)]
    groups = [one for one in worded if 1 < len(set(one.texts)) < len(one.texts)]
    numbers = [one for one in named if all(text.replace(".", "", 1).isdecimal() for text in one.texts)]
    numbers = [one for one in numbers if one.values != sorted(one.values, key=lambda value: value or 0)]  # no ranks
    for _ in range(count if keys and groups and numbers and records.rows.bit_count() > 3 else 0):
        kind, is_true = rng.choice(kinds or sorted(WORDS["rows"])), rng.random() < 0.5
        columns = keys[0], rng.choice(groups), rng.choice(numbers)
        drawn = (_claim(kind, records, *columns, rng) for _ in range(_ATTEMPTS))
        if claim := next((text for text, holds in drawn if holds == is_true), None):
            yield claim, SUPPORTED if is_true else REFUTED


def _claim(
    kind: str, records: Records, key: Column, group: Column, number: Column, rng: random.Random
) -> tuple[str, bool]:
    rows = [Row(key.texts[n], group.texts[n], Decimal(number.texts[n])) for n in members(records.rows)]
    (a, b), sign, nth, n = rng.sample(rows, 2), rng.choice((1, -1)), rng.choice((2, 2, 3)), rng.randint(2, 7)
    chosen = rng.choice((a, rng.choice(rows)))
    own = [one for one in rows if one.group == chosen.group]
    values, ahead = [one.value for one in own], sum(sign * one.value > sign * a.value for one in rows)
    worked_out = {"sum": sum(values), "mean": round(mean(values), 1), "difference": abs(a.value - b.value)}
    x = worked_out[kind] + rng.choice((0, 0, 1, 2, 10)) if kind in worked_out else chosen.value
    x += rng.choice((0, -sign, sign)) if kind in ("count over", "all", "none") else 0
    past = [one for one in rows if sign * one.value > sign * x]
    holds = {
        "look-up": a.value == x,
        "member": a in own,
        "count": len(own) == n,
        "count over": len(past) == n,
        "extreme": ahead == 0,
        "nth": ahead == nth - 1,
        "compare": sign * a.value > sign * b.value,
        "difference": sign * (a.value - b.value) == x,
        "all": set(own) <= set(past),
        "none": not past,
        "only": own == [a],
    }
    slots = {"key": key.name, "group": group.name, "number": number.name, "a": a.name, "b": b.name, "g": chosen.group}
    slots |= {"over": rng.choice(_OVER[sign]), "more": rng.choice(_MORE[sign]), "most": rng.choice(_MOST[sign])}
    slots |= {"n": rng.choice((str(n), _COUNTS[n])), "nth": ("second", "third")[nth - 2], "x": str(x)}
    return rng.choice(WORDS["rows"][kind]).format(**slots), holds[kind] if kind in holds else x == worked_out[kind]
