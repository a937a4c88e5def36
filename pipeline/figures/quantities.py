"""The quantities in a text, and the values that each would accept as true."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal

from claimcourt.pipeline.figures.periods import without_periods
from claimcourt.pipeline.figures.units import (
    CURRENCY,
    CURRENCY_SIGN,
    MEASURE,
    PERCENT,
    SCALE,
    TIMES,
    Unit,
    converted,
    unit_of,
)

Bounds = list[tuple[str, Decimal]]

_HEDGES = {
    "about": "about|around|roughly|approximately|some|circa|close to|near|an estimated|~",
    "just under": "nearly|almost|f[ae]lls? just short of|"
    "(?:just|slightly|a little|a bit) (?:under|below|less than|fewer than|short of|shy of)",
    "just over": "(?:just|slightly|a little|a bit) (?:over|above|more than)|barely",
    ">=": "at least|no (?:less|fewer) than|a minimum of",
    "<=": "at most|(?<!add )(?<!adds )(?<!added )up to|no more than|a maximum of",
    ">": "(?:well |far )?(?:(?:more|greater|higher) than|over|above|in excess of|upwards of)|exceed(?:s|ed|ing)?"
    "|top(?:s|ped)|(?:sur)?passed",
    "<": "f[ae]lls? short of|(?:well |far )?(?:(?:less|fewer|lower) than|under|below|short of)",
}
_COUNTS = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen".split()  # noqa: SIM905
_COUNTS += ["sixteen", "seventeen", "eighteen", "nineteen", "twenty"]
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
_MULTIPLES = {"twice": "2", "doubl": "2", "tripl": "3", "trebl": "3", "quadr": "4", "halve": "0.5"}
_COUNT = "|".join(_COUNTS)
_NUMBER = r"\d{1,3}(?:(?:,\d{3})+|(?:[ \u00a0\u202f]\d{3})+)(?!\d)(?:\.\d+)?|\d{1,18}(?:\.\d{1,12})?|\.\d{1,12}"
_QUANTITY = re.compile(
    rf"(?<![\w.,/])(?<![^\W\d]-)(?:(?P<hedge>(?i:{'|'.join(_HEDGES.values())})) ?)?(?:"
    rf"(?P<fraction>(?i:(?:(?:an?|{_COUNT})[ -](?:third|quarter|fifth|tenth)s?|half(?! an? [mb]illion))(?![\w-])"
    rf"|(?:{_COUNT}) (?:in|out of) (?:{_COUNT})\b))"
    rf"|(?P<multiple>(?i:twice|(?:doubl|tripl|trebl|quadrupl)ed?|halved))\b"
    rf"|(?P<minus>[-−]|(?i:minus |negative ))?\+?(?:(?P<sign>{CURRENCY_SIGN}) ?)?(?P<inner>[-−])?"
    rf"(?P<number>{_NUMBER}|(?i:(?:{_COUNT}) and a half"
    rf"|(?:{_COUNT})(?=fold|\b(?!-(?:{_COUNT})))|(?:half )?a(?= (?:thousand|[mb]illion))))"
    rf"(?:[ -]?(?:(?P<scale>{SCALE})|(?P<m>m))(?![\w²³]))?"
    rf"(?:[ -]?(?:(?P<currency>{CURRENCY})|(?P<measure>{MEASURE})|(?P<pence>p|pence))(?!\w))?"
    r"(?: above zero|(?P<below> below (?:zero|freezing)))?(?![\w]|[.,]\d))"
)
_RANGE_JOINT = re.compile(r" ?[-–—] ?| to | and ")
_NAMED = re.compile(
    r"(?<=\w )(?:[A-Z][\w-]* |No\. ?|#)$|\b(?i:route|line|model|table|figure|phase|type|unit|zone|top) $"
)
_AGES = re.compile(
    r"\baged? (?:under |over )?\d+(?:(?: to |[-–])\d+)?|\d+(?:-? to |[-–])?\d*-year-olds?|\b(?:over|under)-\d+s"
)
_TIMES_STEP, _FRACTION_STEP = Decimal("0.2"), Decimal(3)
_LOOSEST, _TIGHTEST = Decimal("0.1"), Decimal("0.02")  # as shares of the figure


@dataclass(frozen=True)
class Quantity:
    """`step` is the value of its last digit. A range has an `upper` end. A bare "m" is `millions_or_metres`."""

    start: int
    end: int
    text: str
    number: Decimal
    step: Decimal
    unit: Unit
    hedge: str | None = None
    upper: Decimal | None = None
    millions_or_metres: bool = False

    @property
    def value(self) -> Decimal:
        return self.number * self.unit.factor

    def beside(self, unit: Unit) -> Quantity:
        """As it reads beside a figure in that unit, where "m" may be metres and pounds a weight."""
        if unit.measure and not unit.is_relative and (self.millions_or_metres or self.text.endswith(" pounds")):
            measured = Unit(measure="meter") if self.millions_or_metres else Unit(self.unit.scale, None, "lb")
            return replace(
                self, unit=measured if converted(Decimal(1), unit.measure, str(measured.measure)) else self.unit
            )
        return self

    @property
    def digits(self) -> int:
        """Those that are significant."""
        return len("".join(map(str, self.number.as_tuple().digits)).rstrip("0" if self.step >= 1 else ""))

    def bounds(self, worked_out: bool = False) -> Bounds:
        """A figure stands for all that rounds to it. A hedge makes its closing zeros a rounding too.

        With three digits and a decimal point, a hedge allows only one more in the last. So does a figure that was
        `worked_out`, which people often cut short.
        """
        value, size, slack = self.value, abs(self.value), self.step * self.unit.factor / 2
        rounded = Decimal(10) ** int(self.value.normalize().as_tuple().exponent) / 2
        if self.upper is not None:
            return [(">=", value), ("<=", self.upper * self.unit.factor)]
        if self.hedge in (">", ">=", "<", "<="):
            return [(self.hedge, value)]
        if self.step < 1 and self.digits >= 3 and (self.hedge or worked_out):
            slack *= 2
        elif self.hedge:
            slack = max(slack, rounded if self.number % 10 == 0 else slack, size * _TIGHTEST)
        elif self.number and self.number % 1000 == 0:
            slack = max(slack, 500 * self.unit.factor)
        if not self.unit.is_relative or self.step > 1 or self.number >= 10:
            slack = min(slack, size * _LOOSEST)
        if self.hedge == "just under":
            return [(">=", value - max(slack, size * _LOOSEST / 2)), ("<=", value)]
        if self.hedge == "just over":
            return [(">", value), ("<=", value + max(slack, size * _LOOSEST / 2))]
        return [(">=", value - slack), ("<=", value + slack)]


def quantities(text: str, ranges: bool = True) -> list[Quantity]:
    """Dates are none, nor are the numbers in names such as "Route 66"."""
    found: list[Quantity] = []
    for one in _quantities(without_periods(text), text):
        joint = found and ranges and _RANGE_JOINT.fullmatch(text, found[-1].end, one.start)
        if joint and (joint[0] != " and " or text[: found[-1].start].lower().endswith("between ")):
            low = found.pop()
            unit = Unit(*(a or b for a, b in zip(vars(low.unit).values(), vars(one.unit).values(), strict=True)))
            upper = one.value / unit.factor if one.unit.scale else one.number
            one = replace(
                one, start=low.start, text=text[low.start : one.end], number=low.number, unit=unit, upper=upper
            )
        found.append(one)
    return found


def _quantities(masked: str, text: str) -> Iterator[Quantity]:
    for found in _QUANTITY.finditer(_AGES.sub(lambda ages: "_" * len(ages[0]), masked)):
        hedge = next((name for name, forms in _HEDGES.items() if re.fullmatch(forms, found["hedge"] or "", re.I)), None)
        start = found.start() + text.startswith("%-", found.start() - 1)  # in "10%-15%" the dash is no minus
        place = start, found.end(), text[start : found.end()]
        if found["multiple"]:
            multiple = Decimal(_MULTIPLES[found["multiple"][:5].lower()])
            yield Quantity(*place, multiple, _TIMES_STEP, Unit(measure=TIMES), hedge)
        elif found["fraction"]:
            yield Quantity(*place, _percentage(found["fraction"].lower()), _FRACTION_STEP, Unit(measure=PERCENT), hedge)
        elif (unit := _unit(found)) or hedge or not _is_no_figure(found["number"], text[max(start - 30, 0) : start]):
            number = _number(found["number"].lower())
            step = Decimal(10) ** int(number.as_tuple().exponent)
            step = min(step, _TIMES_STEP) if unit.measure == TIMES else step
            negative = found["inner"] or (found["minus"] and start == found.start()) or found["below"]
            either = bool(found["m"] and not unit.currency and not unit.measure)
            yield Quantity(*place, -number if negative else number, step, unit, hedge, millions_or_metres=either)


def _unit(found: re.Match[str]) -> Unit:
    if found["pence"]:
        return Unit(-2, "GBP")
    return unit_of(found["scale"] or (found["m"] and "million"), found["sign"] or found["currency"], found["measure"])


def _is_no_figure(number: str, before: str) -> bool:
    """As in "Route 66", "one of" and "its five lines"."""
    if number[0].isalpha():
        return number.lower() == "one" or bool(re.search(r"(?:\b(?i:the|its|their|all|these)|['’]s) $", before))
    return len(number) < 4 and bool(_NAMED.search(before))


def _number(text: str) -> Decimal:
    if text[-1].isdigit():
        return Decimal(re.sub(r"[^\d.]", "", text))
    if text.endswith(" and a half"):
        return _number(text.partition(" ")[0]) + Decimal("0.5")
    return Decimal(_COUNTS.index(text) + 1) if text in _COUNTS else Decimal("0.5" if text.startswith("half") else 1)


def _percentage(fraction: str) -> Decimal:
    first, last = (words := re.split("[ -]", fraction))[0], words[-1]
    whole = _COUNTS.index(last) + 1 if last in _COUNTS else _PARTS[last.removesuffix("s")]
    return round(Decimal(100) * (_COUNTS.index(first) + 1 if first in _COUNTS else 1) / whole, 2)


def has_units(text: str) -> bool:
    return any(one.unit for one in quantities(text))
