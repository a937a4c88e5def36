"""Every small program over a table's records that a claim could mean: filter, count, all, highest, nth, compare."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations

from claimcourt.pipeline.figures.mentions import Condition, Mention, Wording, among
from claimcourt.pipeline.figures.records import Column, members, stems
from claimcourt.pipeline.figures.row_steps import Count, OnColumn, Step, bounded, matching
from claimcourt.pipeline.figures.vocabulary import COMPARATIVES, SUPERLATIVES

_EXTREMES = SUPERLATIVES | {"first": -1, "last": 1, "earliest": -1, "top": 1, "maximum": 1, "minimum": -1}
_EXTREMES |= {"worst": -1, "youngest": 1, "final": 1, "recent": 1}
_COMPARISONS = COMPARATIVES | {"earlier": -1, "worse": -1, "younger": 1, "prior": -1, "over": 1, "under": -1}
# Words that ask for a step. They open the search for it, and the chooser learns what it costs to pass one over.
_CUES = {
    "not": "not no never none neither without zero nobody",
    "only": "only sole solely exclusively",
    "all": "all every each always everyone entire",
    "most": "most majority mostly half often frequently",
    "same": "same tied tie equal share shared identical",
    "different": "different unique distinct various",
    "sum": "total combined sum together altogether overall",
    "mean": "average averaged averaging mean",
    "spread": "difference between range gap separated apart",
    "but": "but except",
    "extreme": " ".join(_EXTREMES),
    "compare": " ".join(_COMPARISONS),
}
_ANSWERS = {
    "not some": "not", "not each": "not", "not each in turn": "not", "some other": "not",
    "count of others": "not but all",
    "only": "only not all", "once": "only", "all": "all only", "most": "most extreme compare", "same": "same all",
    "different": "different all", "extreme": "extreme most all", "commonest": "extreme most", "nth": "extreme most",
    "nth row": "", "compare": "compare", "difference": "compare spread", "compare counts": "compare same",
    "count": "sum only", "kinds": "sum only different", "sum": "sum all", "mean": "mean all",
    "spread": "spread extreme", "count of 0 and alike": "same", "count of 1 and alike": "same",
}  # fmt: skip
_SOME, _NONE = bounded(">=", 1), bounded("=", 0)
_RANKS = stems("rank place position pos finish")
_MOST_COLUMNS = 3


@dataclass(frozen=True)
class Filter:
    """One way to take a claim's mentions. The `answer` is the number that a program must arrive at."""

    taken: Sequence[tuple[Mention, Condition]] = ()
    answer: Mention | None = None
    skipped: Sequence[Mention] = ()

    @property
    def conditions(self) -> list[Condition]:
        return [condition for _, condition in self.taken]


@dataclass(frozen=True)
class RowProgram:
    """All of its `steps` must hold. `column` is the one that it orders or adds up, and `notes` are features."""

    kind: str
    steps: Sequence[Step]
    column: Column | None = None
    notes: Sequence[str] = ()


class RowPrograms:
    def __init__(self, wording: Wording) -> None:
        self._wording, self._records = wording, wording.records
        said = list(enumerate(token.word for token in wording.tokens))
        self._words = {word for n, word in said if n in wording.free}
        bounded = {n for one in wording.mentions if one.bound != "=" for n in range(one.start - 4, one.end + 3)}
        bounds = {n for one in wording.mentions if one.bound != "=" for n in range(one.start - 2, one.start)}
        loose = {
            word for n, word in said if n in wording.free and not (n in bounded and word in _EXTREMES | _COMPARISONS)
        }
        loose |= {"first"} & {word for _, word in said}
        self._asked = {cue for cue, spellings in _CUES.items() if loose.intersection(spellings.split())}
        self._extremes = [(n, word) for n, word in said if word in _EXTREMES and word in loose][:2]
        self._comparisons = [
            (n, word) for n, word in said if word in _COMPARISONS and n in wording.free and n not in bounds
        ][:1]

    def of(self, chosen: Filter) -> Iterator[RowProgram]:
        makers = (
            (self._counts, self._totals, self._nth) if chosen.answer else (self._look_ups, self._all, self._extreme)
        )
        for maker in (*makers, self._compared):
            yield from maker(chosen)

    def unanswered(self, program: RowProgram) -> set[str]:
        """The kinds of step that the claim's words ask for, and it lacks."""
        return self._asked.difference(_ANSWERS.get(program.kind, "").split())

    def _count(self, conditions: Sequence[Condition], bounds: list[tuple[str, Decimal]]) -> Count:
        return Count(self._records, conditions, bounds)

    def _look_ups(self, chosen: Filter) -> Iterator[RowProgram]:
        conditions = chosen.conditions
        for kind, groups in _groupings(conditions) if conditions else ():
            size = f"{min(max(map(len, groups)), 3)} conditions"
            yield RowProgram(kind, [self._count(group, _SOME) for group in groups], notes=[size])
            if "not" in self._asked:
                yield RowProgram(f"not {kind}", [self._count(group, _NONE) for group in groups], notes=[size])
        if any(mention.is_negated for mention, _ in chosen.taken):
            turned = [one.opposite if mention.is_negated else one for mention, one in chosen.taken]
            yield RowProgram("some other", [self._count(turned, _SOME)])
        conditions = _merged(conditions)
        for place, subject in enumerate(conditions) if "only" in self._asked else ():
            rest = [one for one in conditions if one is not subject]
            notes = [_place(place, len(conditions)), f"subject is one row: {subject.rows.bit_count() == 1}"]
            if rest:
                yield RowProgram(
                    "only", [self._count(conditions, _SOME), self._count([*rest, subject.opposite], _NONE)], notes=notes
                )
        if conditions and "only" in self._asked:
            yield RowProgram("once", [self._count(conditions, bounded("=", 1))])

    def _all(self, chosen: Filter) -> Iterator[RowProgram]:
        conditions = _merged(chosen.conditions)
        for place, shared in enumerate(conditions) if self._asked & {"all", "most"} else ():
            rest, notes = [one for one in conditions if one is not shared], [_place(place, len(conditions))]
            total = matching(self._records, rest).bit_count()
            if "all" in self._asked:
                yield RowProgram(
                    "all", [self._count(conditions, _SOME), self._count([*rest, shared.opposite], _NONE)], notes=notes
                )
            most = [self._count(conditions, bounded(">", Decimal(total) / 2)), self._count(rest, bounded("=", total))]
            if "most" in self._asked:
                yield RowProgram("most", most, notes=notes)
        for column in self._named(chosen) if self._asked & {"same", "different"} else ():
            if len(rows := list(members(matching(self._records, conditions)))) > 1:
                for kind, number in (("same", 1), ("different", len(rows))):
                    step = OnColumn(self._records, "kinds", column, rows, bounded("=", number), conditions)
                    yield from [RowProgram(kind, [step], column)] * (kind in self._asked)

    def _extreme(self, chosen: Filter) -> Iterator[RowProgram]:
        conditions = _merged(chosen.conditions)
        for at, cue in self._extremes if conditions else ():
            splits = [
                ([one], [other for other in conditions if other is not one], n) for n, one in enumerate(conditions)
            ]
            for subject, rest, place in [(conditions, [], None), *splits[: 3 * bool(conditions[1:])]]:
                role = "everything" if place is None else _place(place, len(conditions))
                for column in self._ordered(chosen, with_taken=True):
                    for sign in (1, -1):
                        if steps := self._leading(column, sign, subject, rest):
                            notes = [role, *self._directed(column, at, cue, sign, _EXTREMES)]
                            yield RowProgram("extreme", steps, column, notes)
                if len(subject) == 1 and subject[0].test in ("in", "="):
                    yield from self._commonest(subject[0], rest, cue)

    def _leading(
        self, column: Column | None, sign: int, subject: Sequence[Condition], rest: Sequence[Condition]
    ) -> list[Step]:
        rows, own = self._valued(column, matching(self._records, rest)), matching(self._records, [*subject, *rest])
        if len(rows) < 2:
            return []
        if not (mine := [row for row in rows if own >> row & 1]):
            return [self._count([*subject, *rest], _SOME)]
        best = max(mine, key=lambda row: sign * ((column.values[row] or 0) if column else row))
        order = [best, *(row for row in rows if row != best)]
        return [OnColumn(self._records, "lead" if sign > 0 else "lag", column, order, bounded(">=", 0), rest)]

    def _commonest(self, subject: Condition, rest: Sequence[Condition], cue: str) -> Iterator[RowProgram]:
        column, sign = subject.column, _EXTREMES[cue]
        others = Counter(column.texts[row] for row in members(matching(self._records, rest) & ~subject.rows))
        if others and max(*others.values(), subject.rows.bit_count()) > 1:
            text, count = max(others.items(), key=lambda pair: sign * pair[1])
            own = self._count([*rest, subject], bounded(">=" if sign > 0 else "<=", count))
            rival = self._count([*rest, Condition(column, "in", (text,))], bounded("=", count))
            yield RowProgram("commonest", [own, rival], notes=[f"by {cue}"])

    def _compared(self, chosen: Filter) -> Iterator[RowProgram]:
        cues = self._comparisons or [(0, word) for word in self._words & {"same", "tied", "equal", "both"}][:1]
        for (first, a), (second, b) in combinations(chosen.taken, 2) if cues and len(chosen.taken) <= 4 else ():
            if a.column is not b.column or a.rows & b.rows:
                continue
            at, cue = cues[0]
            extra = [(mention, one) for mention, one in chosen.taken if one is not a and one is not b]
            shared = [one for _, one in extra]
            apart = [
                [
                    one
                    for mention, one in extra
                    if (abs(mention.start - first.end) <= abs(mention.start - second.end)) == near
                ]
                for near in (True, False)
            ]
            for left, right in [(shared, shared), *[apart] * bool(extra)]:
                ours, theirs = matching(self._records, [a, *left]), matching(self._records, [b, *right])
                notes = [f"cue between: {first.start < at < second.start}", f"others: {bool(extra) and left is right}"]
                if not chosen.answer:
                    count = theirs.bit_count()
                    test = {1: ">", -1: "<", 0: "="}[_COMPARISONS.get(cue, 0)]
                    steps = [
                        self._count([a, *left], bounded(test, count)),
                        self._count([b, *right], bounded("=", count)),
                    ]
                    yield RowProgram(
                        "compare counts",
                        steps,
                        notes=[*notes, f"by {cue}", f"several: {(ours | theirs).bit_count() > 2}"],
                    )
                if ours and theirs:
                    yield from self._differences(chosen, (ours, theirs), at, cue, notes)

    def _differences(
        self, chosen: Filter, sides: tuple[int, int], at: int, cue: str, notes: list[str]
    ) -> Iterator[RowProgram]:
        notes = [*notes, f"one row each: {all(side.bit_count() == 1 for side in sides)}"]
        for column in self._ordered(chosen, with_taken=True) if cue in _COMPARISONS else ():
            rows = [row for side in sides for row in self._valued(column, side)[:1]]
            for sign in (1, -1) if len(rows) == 2 else ():
                answer = chosen.answer
                bounds = _near(answer) if answer else bounded(">", 0)
                step = OnColumn(self._records, "difference", column, rows[::sign], bounds)
                yield RowProgram(
                    "difference" if answer else "compare",
                    [step],
                    column,
                    [*notes, *self._directed(column, at, cue, sign, _COMPARISONS)],
                )

    def _counts(self, chosen: Filter) -> Iterator[RowProgram]:
        answer, conditions = chosen.answer, _merged(chosen.conditions)
        if (
            not answer
            or answer.number is None
            or answer.number % 1
            or answer.number > 2 * self._records.rows.bit_count()
        ):
            return
        bounds, size = bounded(answer.bound, answer.number), [f"{min(len(conditions), 3)} conditions"]
        yield RowProgram("count", [self._count(conditions, bounds)], notes=size)
        if any(mention.is_negated for mention, _ in chosen.taken):
            turned = [one.opposite if mention.is_negated else one for mention, one in chosen.taken]
            yield RowProgram("count of others", [self._count(turned, bounds)])
        elif conditions and self._asked >= {"all", "but"}:
            yield RowProgram("count of others", [self._count([*conditions[:-1], conditions[-1].opposite], bounds)])
        rows = list(members(matching(self._records, conditions)))
        for column in self._named(chosen) if rows else ():
            if len({column.texts[row] for row in rows}) < len(rows):
                yield RowProgram(
                    "kinds", [OnColumn(self._records, "kinds", column, rows, bounds, conditions)], column, size
                )
            alike = [among(column, matching(self._records, conditions))] if len(rows) == 1 and conditions else []
            for extra in (0, 1) if alike and self._words & {"tied", "same", "other", "others"} else ():
                yield RowProgram(
                    f"count of {extra} and alike", [self._count(alike, bounded("=", answer.number + extra))], column
                )

    def _totals(self, chosen: Filter) -> Iterator[RowProgram]:
        conditions = _merged(chosen.conditions)
        for column in self._named(chosen) if chosen.answer else ():
            rows = self._valued(column, matching(self._records, conditions))
            if column.kind != "number" or len(rows) < 2 or not chosen.answer:
                continue
            by_value = sorted(rows, key=lambda row: column.values[row] or 0)
            for operation, taken in (("sum", rows), ("mean", rows), ("difference", [by_value[-1], by_value[0]])):
                step = OnColumn(self._records, operation, column, taken, _near(chosen.answer), conditions)
                kind = "spread" if operation == "difference" else operation
                yield from [RowProgram(kind, [step], column)] * (kind in self._asked or (kind == "sum" and step.holds))

    def _nth(self, chosen: Filter) -> Iterator[RowProgram]:
        answer, own = chosen.answer, matching(self._records, chosen.conditions)
        if not answer or answer.kind != "ordinal" or answer.number is None or own.bit_count() != 1:
            return
        row = own.bit_length() - 1
        at, cue = next(((n, word) for n, word in self._extremes if n > answer.start), (answer.start, "first"))
        for column in self._ordered(chosen, with_taken=True):
            if column is None:
                yield RowProgram(
                    "nth row", [OnColumn(self._records, "value", None, [row], bounded("=", answer.number))]
                )
            elif column.kind == "number" and (value := column.values[row]) is not None:
                for sign, test in ((1, ">"), (-1, "<")):
                    ahead = self._count([Condition(column, test, (f"{value:f}",))], bounded("=", answer.number - 1))
                    steps: list[Step] = [ahead, OnColumn(self._records, "value", column, [row], bounded("=", value))]
                    yield RowProgram("nth", steps, column, self._directed(column, at, cue, sign, _EXTREMES))

    def _named(self, chosen: Filter) -> list[Column]:
        taken = {one.column for one in chosen.conditions}
        return [column for column in self._wording.named if column not in taken][:_MOST_COLUMNS]

    def _ordered(self, chosen: Filter, with_taken: bool) -> list[Column | None]:
        """The columns that could order the rows, the likeliest first, and then the table's own order."""
        named, taken = self._wording.named, {one.column for one in chosen.conditions}
        able = [one for one in self._records.columns if one.kind != "text" or (one in named and any(one.values))]
        able.sort(key=lambda one: (one not in named and one not in taken, one.kind != "date", one in taken))
        return [*able[: _MOST_COLUMNS + with_taken], None]

    def _valued(self, column: Column | None, rows: int) -> list[int]:
        return [row for row in members(rows) if column is None or column.values[row] is not None]

    def _directed(self, column: Column | None, at: int, cue: str, sign: int, usual: dict[str, int]) -> list[str]:
        """A better rank is a lower number, so the direction is learned for each heading too."""
        places, kind = self._wording.named.get(column, []) if column else [], column.kind if column else "order"
        gap = min((place - at for place in places), key=abs, default=None)
        near = "unnamed" if gap is None else "after" if 0 < gap <= 4 else "before" if -3 <= gap < 0 else "far"
        usually = f"as usual: {usual[cue] == sign}"
        is_ranking = bool((column and column.values[:3] == [1, 2, 3]) or (column and column.stems & _RANKS))
        usually += f", of a rank, {cue}" * (
            is_ranking and cue[:3] in ("hig", "low", "bet", "bes", "wor", "top", "abo", "bel", "ahe", "beh")
        )
        heads = [
            f"{usually}, {cue in ('best', 'better', 'worst', 'worse') or usual[cue]}, {stem}"
            for stem in (column.stems if column else ())
        ]
        return [usually, f"column {near}", f"{cue}, {kind}, {sign}", f"{cue}, {kind}, {near == 'unnamed'}", *heads]


def _near(answer: Mention) -> list[tuple[str, Decimal]]:
    number = answer.number or Decimal(0)
    return bounded(answer.bound, number, Decimal(10) ** min(int(number.as_tuple().exponent), 0) / 2)


def _place(place: int, count: int) -> str:
    return "alone" if count == 1 else "first" if place == 0 else "last" if place == count - 1 else "between"


def _by_column(conditions: Sequence[Condition]) -> list[list[Condition]]:
    """Those that exclude each other, as two names in one column do, are a list."""
    found: dict[object, list[Condition]] = defaultdict(list)
    for one in conditions:
        earlier = found[one.column]
        is_listed = one.test in ("in", "=") and not any(other.rows & one.rows for other in earlier)
        found[one.column if is_listed else id(one)].append(one)
    return [group for group in found.values() if group]


def _merged(conditions: Sequence[Condition]) -> list[Condition]:
    return [
        group[0] if len(group) == 1 else among(group[0].column, sum(one.rows for one in group))
        for group in _by_column(conditions)
    ]


def _groupings(conditions: Sequence[Condition]) -> Iterator[tuple[str, list[list[Condition]]]]:
    """All in one row; or for a list, each of its items in a row of its own."""
    groups = _by_column(conditions)
    longest = max(map(len, groups))
    if longest == 1:
        yield "some", [list(conditions)]
    else:
        yield "each", [[group[min(n, len(group) - 1)] for group in groups] for n in range(longest)]
        rows: list[list[Condition]] = [[]]
        for one in conditions:
            rows += [[]] if any(other.column is one.column for other in rows[-1]) else []
            rows[-1].append(one)
        yield "each in turn", rows
