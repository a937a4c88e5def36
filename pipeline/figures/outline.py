"""A sentence with its quantities and dates set apart, and which date goes with which stretch of it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from claimcourt.corpora.tables import Span
from claimcourt.pipeline.figures.periods import Period, periods, without_periods
from claimcourt.pipeline.figures.quantities import Quantity

# Where the words of one quantity end and those of the next begin, the surest first.
_JOINTS = (
    re.compile(r";|\b(?:while|whereas|but|against|versus|compared (?:with|to))\b|, (?=and|up|down|an? )"),
    re.compile(r"\band\b(?!.*\band\b)(?! §)"),
    re.compile(r"\b(?:from|to)\b(?= ¤| an? )|\b(?:on|out of|or|with|along|over|at|for|across)\b|[,(]"),
)
_YEAR_AGO = re.compile(r"\b(?:year[- ](?:on|over)[- ]year|(?:previous|prior|last) year|year (?:earlier|before|ago))\b")
_EARLIER = re.compile(rf"{_YEAR_AGO.pattern}|\b(?:previous|prior) (?:quarter|month)\b")
_STRETCH = re.compile(r"§(?: to | through |[-–])§|between §+ and §")
_JOINT = re.compile(r",? and |, ")
_RUN, DATES = (re.compile(rf"{mark}+(?:, {mark}+)*,? and {mark}+") for mark in "¤§")
_DATE = re.compile("§+")
_LONGEST_STRETCH = 100


class Outline:
    """`text` is the claim with ¤ for each character of a quantity, and § for each of a date."""

    def __init__(self, claim: str, quantities: Sequence[Quantity]) -> None:
        self.claim = claim
        self.quantities = quantities
        self.whole = 0, len(claim)
        self.text = without_periods(claim)
        for one in quantities:
            self.text = f"{self.text[: one.start]}{'¤' * (one.end - one.start)}{self.text[one.end :]}"
        self._periods = periods(claim)

    def segments(self) -> list[Span]:
        """One for each quantity."""

        def cut(before: Quantity, after: Quantity) -> int:
            found = (joint.search(self.text, before.end, after.start + 1) for joint in _JOINTS)
            return next((one.start() for one in found if one), after.start)

        return list(pairwise([0, *(cut(*pair) for pair in pairwise(self.quantities)), len(self.text)]))

    def counterparts(self) -> dict[int, list[Span]]:
        """For "A and B rose 5% and 9%", by a quantity's place: its own item of the list, then the others."""
        found: dict[int, list[Span]] = {}
        for run in _RUN.finditer(self.text):
            own = [n for n, one in enumerate(self.quantities) if run.start() <= one.start < run.end()]
            items = self._list_beside(run.span(), len(own))
            found |= {n: [item, *(one for one in items if one != item)] for n, item in zip(own, items, strict=False)}
        return found

    def _list_beside(self, run: Span, count: int) -> list[Span]:
        """As many dates in a row, or else as many things named before the figures."""
        lists = [
            [one.span() for one in _DATE.finditer(self.text, *found.span())] for found in DATES.finditer(self.text)
        ]
        if dated := [one for one in lists if len(one) == count]:
            return min(dated, key=lambda one: abs(one[0][0] - run[1]))
        joints = list(_JOINT.finditer(self.text, max(self.text.rfind("¤", 0, run[0]), 0), run[0]))
        last = max((n for n, joint in enumerate(joints) if "and" in joint[0]), default=-1)
        if last < count - 2:
            return []
        first = joints[last - count + 1].end() if last >= count - 1 else self.text.rfind("¤", 0, run[0]) + 1
        edges = [first, *(edge for joint in joints[last - count + 2 : last + 1] for edge in joint.span()), run[0]]
        return list(zip(edges[::2], edges[1::2], strict=True))

    def periods(self, span: Span) -> list[Period]:
        """A month or quarter without a year takes the claim's."""
        years = [period for _, _, period in self._periods if period.year]
        own = [period for start, _, period in self._periods if span[0] <= start < span[1]]
        dated = [one if one.year or not years else replace(years[-1], part=one.part, day=one.day) for one in own]
        for n in range(1, len(dated)):  # as in "the three months ended March 31, 2024 and 2023"
            if dated[n - 1].day and not dated[n].part and DATES.search(self.text, *span):
                dated[n] = replace(dated[n - 1], year=dated[n].year)
        return [one for one in dated if one.part or len(years) == len(self._periods)]

    def period(self, span: Span, is_earlier: bool = False) -> Period | None:
        """The stretch's own, or else the claim's latest; or its earliest, for a figure that it looks back to."""
        own, every = self.periods(span), sorted(self.periods(self.whole), key=lambda one: one.order)
        if not every or (len(own) == 1 and not (is_earlier and len(every) == 1)):
            return own[0] if own else None
        if is_earlier or self.looks_back(span):
            return every[0] if len(every) > 1 else self.before(every[0])
        return every[-1]

    def spanned(self, span: Span) -> list[Period]:
        """Its periods, with those between if they are the ends of a stretch."""
        own = self.periods(span)
        if len(own) != 2 or not (_STRETCH.search(self.text, *span) or self._periods[0][0] == self._periods[-1][0]):
            return own
        found = [own[1]]
        while found[-1].order > own[0].order and len(found) < _LONGEST_STRETCH:
            found.append(found[-1].previous())
        return found[::-1]

    def looks_back(self, span: Span) -> bool:
        return bool(_EARLIER.search(self.text, *span))

    def before(self, period: Period) -> Period:
        return period.a_year_earlier() if _YEAR_AGO.search(self.text) else period.previous()
