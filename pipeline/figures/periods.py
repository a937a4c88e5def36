"""Years, fiscal years, quarters, months and days."""

from __future__ import annotations

import calendar
import re
from dataclasses import dataclass, replace

from claimcourt.pipeline.figures.units import CURRENCY, CURRENCY_SIGN, MEASURE, SCALE

_MONTHS = {name: n for n in range(1, 13) for name in (calendar.month_name[n], calendar.month_abbr[n])} | {"Sept": 9}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_PARTS_IN_A_YEAR = {"Q": 4, "H": 2, "M": 12}
_YEAR = r"(?:1[6-9]|20)\d\d"
_MONTH = "|".join(sorted(_MONTHS, key=len, reverse=True))
_PERIOD = re.compile(
    rf"(?<![\w.,$€£¥])(?:(?P<iso>{_YEAR}-[01]\d-[0-3]\d|{_YEAR}-(?:0[1-9]|1[0-2])(?!\d))"
    rf"|(?:(?P<part>[QH][1-4])|(?i:(?P<ordinal>{'|'.join(_ORDINALS)}|last|final)[ -](?P<kind>quarter|half))"
    rf"|(?:(?P<day>[0-3]?\d)(?:st|nd|rd|th)? (?:of )?)?(?P<month>{_MONTH})\b\.?"
    r"(?: (?P<late_day>[0-3]?\d)(?:st|nd|rd|th)?\b,?)?)?"
    rf"(?:(?:(?<=[\w.,])(?:,? | of | in |-))?"
    r"(?:(?P<fiscal>FY ?|(?i:(?:fiscal|financial)(?: year)? ))(?P<short>\d\d(?!\d))?)?"
    rf"(?:(?P<year>{_YEAR})(?:[/–-](?P<ending>{_YEAR}|\d\d))?(?: (?P<late_part>[QH][1-4]))?)?(?<=\d))?)(?![\w%]|[.,]\d)"
)
_LENGTHS = {"three": 3, "3": 3, "six": 6, "6": 6, "nine": 9, "9": 9, "twelve": 12, "12": 12, "quarter": 3, "year": 12}
_ENDED = re.compile(
    rf"\b({'|'.join(_LENGTHS)})(?:s|[ -]months?)?(?: periods?)? (?:to|ended|ending|that ended)(?: in| on)? $", re.I
)
_FIGURE_BEFORE = re.compile(rf"(?:{CURRENCY_SIGN}) $")
_DATING = re.compile(r"(?:^|\b(?:in|for|its|s) )$", re.I)
_FIGURE_AFTER = re.compile(rf" (?:{SCALE}|{CURRENCY}|{MEASURE})(?!\w)")


@dataclass(frozen=True)
class Period:
    """`part` is such as ("Q", 3) or ("M", 12). A `split` year, such as 2023/24, goes by its end.

    A stretch that ends on a given day has its `length` in months.
    """

    year: int | None = None
    part: tuple[str, int] | None = None
    day: int | None = None
    split: bool = False
    fiscal: bool = False
    length: int | None = None

    @property
    def order(self) -> tuple[int, float, int]:
        return self.year or 0, self.part[1] / _PARTS_IN_A_YEAR[self.part[0]] if self.part else 1, self.day or 0

    def filled_from(self, other: Period) -> Period:
        dated = self if self.year else other
        return replace(
            dated, part=self.part or other.part, day=self.day or other.day, length=self.length or other.length
        )

    def a_year_earlier(self) -> Period:
        return replace(self, year=self.year and self.year - 1)

    def previous(self) -> Period:
        if not self.part or self.day:
            return self.a_year_earlier()
        kind, number = self.part
        return replace(self if number > 1 else self.a_year_earlier(), part=(kind, number - 1 or _PARTS_IN_A_YEAR[kind]))

    @property
    def months(self) -> range:
        kind, number = self.part or ("Y", 1)
        if self.length:
            return range(number - self.length, number)
        length = 12 // _PARTS_IN_A_YEAR.get(kind, 1)
        return range((number - 1) * length, number * length)

    def means(self, cell: Period, within: bool = False) -> bool:
        """Whether a claim about this is about a cell of that period, or one `within` it.

        A figure at a given day stands for its year.
        """
        if self.year and (self.year != cell.year or (cell.split and not (self.split or self.fiscal))):
            return False
        if within and set(cell.months) <= set(self.months):
            return True
        if (self.length or cell.length) and all(one.length or not one.day for one in (self, cell)):
            return self.months == cell.months
        if self.part and cell.part:
            return self.part == cell.part and (self.day or cell.day) == (cell.day or self.day)
        return bool(self.day or cell.day) or self.part == cell.part


def periods(text: str) -> list[tuple[int, int, Period]]:
    """Each with its offsets. "2021-2024" is two."""
    found = []
    for match in _PERIOD.finditer(text):
        bare = match[0] == match["year"]
        before = text[max(match.start() - 5, 0) : match.start()]
        figure = _FIGURE_BEFORE.search(before) or (
            _FIGURE_AFTER.match(text, match.end()) and not _DATING.search(before)
        )
        ended = _ENDED.search(text, max(match.start() - 40, 0), match.start()) if match["month"] else None
        if ended and match["year"]:
            length, last = _LENGTHS[ended[1].lower()], _read(match)[0]
            period = Period(last.year, fiscal=True) if length == 12 else replace(last, length=length)
            found.append((ended.start(), match.end(), period))
        elif match[0] and not (bare and figure):
            found += [(*match.span(), period) for period in _read(match)]
    return found


def without_periods(text: str) -> str:
    """The same length, with § in their place."""
    for start, end, _ in periods(text):
        text = f"{text[:start]}{'§' * (end - start)}{text[end:]}"
    return text


def _read(match: re.Match[str]) -> list[Period]:
    if match["iso"]:
        year, month, *day = map(int, match["iso"].split("-"))
        is_split = not day and month == (year + 1) % 100
        return [Period(year + 1, split=True) if is_split else Period(year, ("M", month), day[0] if day else None)]
    part = None
    if code := match["part"] or match["late_part"]:
        part = code[0], int(code[1])
    elif match["kind"]:
        kind = match["kind"][0].upper()
        part = kind, _ORDINALS.get(match["ordinal"].lower(), _PARTS_IN_A_YEAR[kind])
    elif match["month"]:
        part = "M", _MONTHS[match["month"]]
    stated = int(match["year"]) if match["year"] else 2000 + int(match["short"]) if match["short"] else None
    period = Period(stated, part, int(match["day"] or match["late_day"] or 0) or None, fiscal=bool(match["fiscal"]))
    if not (stated and match["ending"]):
        return [period]
    ending = int(str(stated)[: 4 - len(match["ending"])] + match["ending"])
    return (
        [replace(period, year=ending, split=True)] if ending == stated + 1 else [period, replace(period, year=ending)]
    )
