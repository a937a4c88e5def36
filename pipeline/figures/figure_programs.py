"""Every small sum that a part of a claim could mean, on the cells that come nearest to its words."""

from __future__ import annotations

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, islice, pairwise, permutations

from claimcourt.pipeline.figures.cells import Cell, Label
from claimcourt.pipeline.figures.matching import Matcher, dating
from claimcourt.pipeline.figures.sums import Assertion, fits
from claimcourt.pipeline.figures.units import DATE, PERCENT, POINTS, TIMES
from claimcourt.pipeline.figures.vocabulary import CHANGES, LIGHT

_RANKED, _LOOKED_UP, _PAIRED, _CHAINED = 300, 12, 8, 4  # cells
_BEHIND = 2.5  # how far in promise a cell that the claim hardly names may trail the best

Step = tuple[Assertion, Sequence[Cell]]


@dataclass(frozen=True)
class Program:
    """All of its `steps` must hold. `named` are the cells that the claim must name, and `notes` are features."""

    kind: str
    steps: Sequence[Step]
    named: Sequence[Cell]
    notes: Sequence[str] = ()
    unnamed: str | None = field(default=None)  # the role of the label that a series runs over


class Programs:
    def __init__(self, matcher: Matcher) -> None:
        self._matcher, self._ledger, self._part = matcher, matcher.ledger, matcher.part
        part = self._part
        self._quantity = part.quantity
        self._unit = part.quantity.unit.measure if part.quantity else None
        self._level = Assertion("value", part.quantity, of_loss=part.of_loss, end=part.end)
        self._wanted = [] if self._unit == DATE else part.periods
        promise = {cell: matcher.promise(cell) for cell in self._ledger.cells}
        best = heapq.nlargest(_RANKED, promise, key=lambda cell: (promise[cell], cell.period.order))
        self._ranked = [cell for cell in best if promise[cell] > min(promise[best[0]] - _BEHIND, 0)]

    def __iter__(self) -> Iterator[Program]:
        makers = [self._look_ups]
        if self._unit != DATE:
            makers += [self._changes, self._pairs, self._series, self._shares, self._chains, self._rankings]
        for program in (program for maker in makers for program in maker()):
            cues = self._part.cues
            if program.kind.startswith("mean") and "mean" not in cues:
                continue
            if program.kind == "sum of periods" and "each" in cues and "sum" not in cues:
                continue
            if all(fits(assertion, cell) for assertion, cells in program.steps for cell in cells):
                yield program

    def _best(self, count: int, assertion: Assertion, any_period: bool = False) -> list[Cell]:
        wanted = self._part.ends if any_period else self._wanted
        return list(islice((cell for cell in self._ranked if dating(wanted, cell) and fits(assertion, cell)), count))

    def _dated(self, cell: Cell) -> str:
        found = dating(self._wanted, cell) or "another period"
        if found == "no period is claimed":
            return f"{found}, and it is {'the latest' if cell in self._ledger.over_time(cell)[-1:] else 'earlier'}"
        return found

    def _asserted(self, operation: str, sign: int = 1) -> Assertion:
        is_signed = bool(self._quantity and self._quantity.number < 0)
        of_dates = not self._quantity and bool({"befor", "after", "earlier", "later", "older"} & self._part.own)
        return Assertion(operation, self._quantity, 1 if is_signed else sign, self._part.of_loss, of_dates=of_dates)

    def _differences(self) -> list[str]:
        """The operations on two figures that give the claim's kind of figure."""
        if self._unit == TIMES:
            return ["ratio"]
        return ["growth", "difference"] if self._unit == PERCENT else ["difference"]

    def _look_ups(self) -> Iterator[Program]:
        part, level = self._part, self._level
        for cell in self._best(_LOOKED_UP, level) if self._quantity or self._says_a_sign() else ():
            if part.move and cell.labelled & CHANGES and not cell.around.is_prose:
                continue
            steps, notes = [(level, [cell])], [self._dated(cell)]
            if (listed := part.listed_periods) and not part.move and self._unit != DATE:
                steps = [(level, [one]) for one in self._ledger.over_time(cell) if dating(listed, one) == "the period"]
                if len(steps) < len(listed):
                    continue
            before = self._earlier(cell)[-1:] if part.move else []
            if before and part.beside[0] != "from" and "from" not in part.text.partition("¤")[0].split()[-2:]:
                moved = Assertion("difference", None, part.move, part.of_loss)
                yield Program("level and move", [*steps, (moved, [cell, *before])], [cell], notes)
            else:
                yield Program("value" if self._quantity else "sign", steps, [cell], notes)
        if self._quantity and part.move:
            signed = replace(self._quantity, number=abs(self._quantity.number) * part.move)
            stated = Assertion("value", signed, of_change=True)
            for cell in [one for one in self._best(_LOOKED_UP, stated, True) if not one.around.is_prose][:_CHAINED]:
                yield Program("stated change", [(stated, [cell])], [cell])

    def _says_a_sign(self) -> bool:
        return "profit" in self._part.own and not (self._part.move or self._part.comparison or self._part.extreme)

    def _operands(self, assertion: Assertion) -> list[Cell]:
        """The best, and then the best for the words that the first of them leaves."""
        found, explained = self._best(_RANKED, assertion), self._matcher.explained
        left = self._part.own - LIGHT - explained(found[0]).keys() if found else frozenset()
        others = [cell for cell in found[_PAIRED - 3 :] if left & explained(cell).keys()]
        return list(dict.fromkeys([*found[: _PAIRED - 3], *others[:3], *found]))[:_PAIRED]

    def _earlier(self, cell: Cell) -> list[Cell]:
        """Those of its series that a change up to it may start from."""
        earlier = [one for one in self._ledger.over_time(cell) if one.period.order < cell.period.order]
        starts = [one for one in self._part.ends if not one.means(cell.period)]
        return [one for one in earlier if dating(starts, one)]

    def _intervals(self, count: int, assertion: Assertion) -> Iterator[tuple[Cell, Cell, list[str]]]:
        ends = self._part.ends
        for new in self._best(count, assertion, any_period=True):
            series, earlier = self._ledger.over_time(new), self._earlier(new)
            for old in earlier[-3:]:
                named = sum(dating(ends, one) == "the period" for one in (new, old))
                notes = [f"{named} of {min(len(ends), 3)} periods", f"adjacent: {series[series.index(old) + 1] is new}"]
                year_apart = old.period.a_year_earlier() != old.period and old.period == new.period.a_year_earlier()
                notes += [
                    f"a year apart: {year_apart}, said: {self._part.outline.looks_back(self._part.outline.whole)}"
                ]
                yield new, old, [*notes, f"latest: {new is series[-1]}, with {min(len(ends), 1)}"]

    def _changes(self) -> Iterator[Program]:
        sign = self._part.move or self._part.comparison
        in_each = not self._quantity and "each" in self._part.cues and len(self._part.ends) > 1
        for operation in self._differences() if (self._quantity or sign) and not in_each else ():
            for new, old, notes in self._intervals(_LOOKED_UP, self._asserted(operation)):
                for taken in [1] if operation == "ratio" else [sign] if sign else [1, -1]:
                    steps = [(self._asserted(operation, taken), [old, new] if self._part.looks_ahead else [new, old])]
                    named = [new, old] if new.around.is_prose else [new]
                    yield Program(f"{operation} over time", steps, named, [*notes, f"sign: {bool(sign) or taken}"])
        listed = self._part.outline.spanned(self._part.outline.whole)
        for last in self._best(_CHAINED, self._asserted("difference"), True) if sign and not self._quantity else ():
            series = self._ledger.over_time(last)
            steps = [(self._asserted("difference", sign), [b, a]) for a, b in pairwise(series) if dating(listed, b)]
            if len(steps) > 1 and steps[-1][1][0] is last:
                yield Program("change in each period", steps, [last])

    def _pairs(self) -> Iterator[Program]:
        part = self._part
        operations = self._differences() if self._quantity or part.comparison or part.move else []
        if self._quantity and self._unit != TIMES:
            operations += ["sum", "mean", *["share"] * (self._unit == PERCENT)]
            operations += ["ratio"] * bool(not self._quantity.unit and "ratio" in part.cues)
        for operation in operations:
            cells = self._operands(self._asserted(operation))
            is_ordered = operation not in ("sum", "mean")
            for a, b in permutations(cells, 2) if is_ordered else combinations(cells, 2):
                if (notes := self._between(a, b)) is None:
                    continue
                sign = part.comparison or part.move if operation in ("difference", "growth") else 1
                sign = 1 if sign < 0 and "than" not in part.text and "change" in part.cues else sign  # "A less B"
                unsigned = operation == "difference" and not sign
                assertion = self._asserted("gap" if unsigned else operation, sign or 1)
                if not unsigned or a.span < b.span:
                    order = [f"order: {self._order(a, b)}"] if is_ordered and not unsigned else []
                    yield Program(f"{assertion.operation} of two", [(assertion, [a, b])], [a, b], [*notes, *order])
                if operation == "share":
                    yield Program("share of both", [(assertion, [a, a, b])], [a, b], [*notes, *order])

    def _between(self, a: Cell, b: Cell) -> list[str] | None:
        """What they have in common. None for two that no sum would join."""
        is_apart = a.around is not b.around
        is_one = [label.needed for label in a.labels] == [label.needed for label in b.labels]
        if (a.period.year != b.period.year and a.period.year and b.period.year and not a.around.is_prose) or (
            is_one and a.around.document is b.around.document
        ):
            return None
        line = "apart" if is_apart else "row" if a.row == b.row else "column" if a.column == b.column else "askew"
        each = all(self._distinct(one, other) for one, other in ((a, b), (b, a)))
        return [f"in line: {line}", f"each is named: {each}", self._dated(a), f"second: {self._dated(b)}"]

    def _distinct(self, cell: Cell, other: Cell) -> set[str]:
        """The claim's words for it that are not the other's too."""
        own, theirs = (
            self._matcher.explained(one).keys() | one.around.title & self._part.names for one in (cell, other)
        )
        return (own - theirs - LIGHT) or (own - theirs)

    def _order(self, a: Cell, b: Cell) -> str:
        places = self._part.places
        first, second = ([places[w] for w in self._distinct(*two) if w in places] for two in ((a, b), (b, a)))
        if not first or not second:
            return "first alone" if first else "second alone" if second else "neither"
        return "as said" if min(first) < min(second) else "reversed"

    def _series(self) -> Iterator[Program]:
        """A sum or mean of a whole line, of the periods that the claim spans, or of three or more that it names."""
        if not self._quantity or self._unit == TIMES:
            return
        listed, seen = self._part.outline.spanned(self._part.outline.whole), set[tuple[Cell, ...]]()
        within = [c for c in self._ranked if fits(self._level, c) and any(p.means(c.period, True) for p in listed)]
        for cell in [*self._best(_PAIRED, self._level), *within[:_CHAINED]]:
            down, timed = self._ledger.down(cell), self._ledger.over_time(cell)
            lines = {"rows": down, "columns": self._ledger.across(cell)}
            lines["periods"] = [one for one in timed if not listed or any(p.means(one.period, True) for p in listed)]
            lines["named"] = [one for one in down if any(map(self._is_named, one.keys[1:]))]
            for name, cells in lines.items():
                if cell.around.partial or len(cells) < 2 + (name == "named") or (key := tuple(cells)) in seen:
                    continue
                seen.add(key)
                months = sum(len(one.period.months) for one in cells) == sum(len(one.months) for one in listed)
                notes = [f"all its months: {months}"] if name == "periods" else [self._dated(cell)]
                unnamed = {"rows": "row", "columns": "column"}.get(name)
                for operation in ("sum", "mean"):
                    named = cells if name == "named" else cells[:1]
                    yield Program(f"{operation} of {name}", [(self._asserted(operation), cells)], named, notes, unnamed)

    def _is_named(self, key: Label) -> bool:
        named = self._matcher.named(key)
        return bool(named.by.keys() - LIGHT) and named.share >= 0.5

    def _shares(self) -> Iterator[Program]:
        share = self._asserted("share")
        for cell in self._best(_PAIRED, share) if self._unit == PERCENT else ():
            totals = self._ledger.totals(cell)
            for place, total in enumerate(totals):
                yield Program(
                    "share of a total", [(share, [cell, total])], [cell, total], [self._dated(cell), f"total {place}"]
                )
            for line in (self._ledger.down(cell), self._ledger.across(cell)) if not totals else ():
                if len(line) > 1 and cell in line and not cell.around.partial:
                    yield Program("share of a line", [(share, [cell, *line])], [cell], [self._dated(cell)])

    def _chains(self) -> Iterator[Program]:
        """Two steps: how a share changed, and how a sum grew."""
        sign = self._part.move or self._part.comparison or 1
        operations = {PERCENT: ("share_change", "sum_growth"), POINTS: ("share_change",)}.get(self._unit or "", ())
        for operation in operations if self._part.cues.keys() & {"sum", "share", "ratio"} else ():
            assertion = self._asserted(operation, sign)
            intervals = list({one[0]: one for one in self._intervals(2 * _PAIRED, assertion)}.values())[: _CHAINED + 1]
            for (a, c, notes), (b, d, _) in (permutations if operation == "share_change" else combinations)(
                intervals, 2
            ):
                if (a.period, c.period) == (b.period, d.period) and (between := self._between(a, b)):
                    order = [f"order: {self._order(a, b)}"] * (operation == "share_change")
                    yield Program(operation, [(assertion, [a, b, c, d])], [a, b], [*notes, *between[:2], *order])

    def _rankings(self) -> Iterator[Program]:
        sign = self._part.extreme or self._part.comparison
        ranking = replace(self._asserted("lead" if sign > 0 else "lag"), quantity=None)
        level = self._level if self._quantity else ranking
        for cell in (
            self._best(_PAIRED, level)
            if self._part.extreme or (sign and not self._quantity and "any" in self._part.cues)
            else ()
        ):
            timed = [
                one
                for one in self._ledger.over_time(cell)
                if not cell.period.part or one.period.year == cell.period.year
            ]
            for name, line in (
                ("rows", self._ledger.down(cell)),
                ("columns", self._ledger.across(cell)),
                ("periods", timed),
            ):
                if cell in line and line[1:] and not cell.around.partial and not cell.around.is_prose:
                    steps = [(ranking, [cell, *(one for one in line if one is not cell)])]
                    steps += [(self._level, [cell])] * bool(self._quantity)
                    yield Program(f"extreme of {name}", steps, [cell], [self._dated(cell)])
