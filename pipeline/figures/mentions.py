"""The stretches of a claim that name a table's cells or give a number, and the conditions that each could set."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from claimcourt.pipeline.figures.records import Column, Records, Token, members, stems, tokens
from claimcourt.pipeline.figures.vocabulary import COMPARATIVES, LIGHT
from claimcourt.provenance.rulings import current

_NEAR = 4  # tokens
_MOST_COLUMNS = 3
_BOUNDS = {
    ">=": r"at least|or (?:more|higher|greater|above|later|after)|minimum of|(?:no|not) (?:less|fewer) than",
    "<=": r"at most|or (?:less|fewer|lower|under|below|earlier|before)|up to|(?:no|not) more than",
    ">": r"over|above|after|exceed\w*|since",
    "<": r"under|below|before|prior to|earlier than",
}
_OPPOSITES = {"in": "not in", "not in": "in", ">": "<=", "<=": ">", "<": ">=", ">=": "<"}


@dataclass(frozen=True)
class Condition:
    column: Column
    test: str
    operands: tuple[str, ...]
    notes: tuple[str, ...] = ()  # features

    @cached_property
    def rows(self) -> int:
        return sum(1 << n for n, text in enumerate(self.column.texts) if current.meets(text, self.test, self.operands))

    @cached_property
    def opposite(self) -> Condition:
        if self.test == "=":
            return among(self.column, self.rows).opposite
        return replace(self, test=_OPPOSITES[self.test])


@dataclass(frozen=True)
class Mention:
    """Tokens `start` to `end`. A number has a `bound`: the test that the words before it imply."""

    start: int
    end: int
    conditions: Sequence[Condition]
    kind: str
    number: Decimal | None = None
    bound: str = "="
    is_negated: bool = False


def among(column: Column, rows: int, *notes: str) -> Condition:
    return Condition(column, "in", tuple(dict.fromkeys(column.texts[row] for row in members(rows))), notes)


class Wording:
    def __init__(self, claim: str, records: Records) -> None:
        self.tokens, self.records = [_respelt(token, records) for token in tokens(claim)], records
        self._heads = frozenset[str]().union(*(column.stems for column in records.columns))
        self.mentions = list(self._mentions())
        taken = {n for one in self.mentions if one.kind != "heading" for n in range(one.start, one.end)}
        self.free = [n for n in range(len(self.tokens)) if n not in taken]
        self.named = {c: places for c in records.columns if (places := self._naming(c, self.free))}

    def word(self, place: int) -> str:
        """Any number is "0", and any mention "…"."""
        if not 0 <= place < len(self.tokens):
            return ""
        return "0" if self.tokens[place].is_number else self.tokens[place].word if place in self.free else "…"

    def _naming(self, column: Column, places: Sequence[int] | range) -> list[int]:
        return [
            n for n in places if 0 <= n < len(self.tokens) and any(_alike(self.tokens[n].stem, s) for s in column.stems)
        ]

    def _mentions(self) -> Iterator[Mention]:
        """The longest runs of words that one cell has all of, from the left."""
        start = 0
        while start < len(self.tokens):
            end, found = start, dict.fromkeys(self.records.columns, -1)
            for place in range(start, len(self.tokens)) if self.tokens[start].stem else ():
                if stem := self.tokens[place].stem:
                    if not (narrower := {c: r for c, rows in found.items() if (r := rows & c.rows_with.get(stem, 0))}):
                        break
                    end, found = place + 1, narrower
            if self._heads_a_column(start) and end <= start + 1:
                pass
            elif end > start + 1 or (end > start and not self.tokens[start].is_number):
                yield self._of_words(start, end, found)
            elif self.tokens[start].is_number:
                yield self._of_number(start, found if end > start else {})
            start = max(end, start + 1)

    def _heads_a_column(self, place: int) -> bool:
        """As the number does in "top 10"."""
        pairs = ({one.stem for one in self.tokens[max(start, 0) : start + 2]} for start in (place - 1, place))
        return self.tokens[place].is_number and any(
            len(pair) == 2 and pair <= c.stems for pair in pairs for c in self.records.columns
        )

    def named_share(self, column: Column) -> float:
        """Of its heading's words."""
        said = [token.stem for token in self.tokens]
        return sum(any(_alike(ours, theirs) for ours in said) for theirs in column.stems) / len(column.stems or [0])

    def _of_words(self, start: int, end: int, found: dict[Column, int]) -> Mention:
        said = frozenset(one.stem for one in self.tokens[start:end] if one.stem)
        conditions = []
        for column, rows in found.items():
            whole = sum(1 << row for row in members(rows) if stems(column.texts[row]) == said)
            if len(said) > 1 and all(one.isdigit() for one in said):  # a score is not its reverse
                order = [one.stem for one in self.tokens[start:end] if one.stem]
                rows = sum(1 << row for row in members(rows) if _has_run(tokens(column.texts[row]), order)) or rows
            share = len(said) / min(len(stems(column.texts[row])) for row in members(rows))
            fit = "whole" if whole else "most" if share >= 0.5 else "a little"
            notes = (
                f"cell: {fit}, {min(len(said), 2)} words",
                f"words, column near: {self._nearness(column, start, end)}",
            )
            conditions.append((share, among(column, rows, *notes)))
        fullest = max(share for share, _ in conditions)
        kind = "heading" if said <= self._heads else "title" if said <= self.records.setting else ""
        kind = kind or (
            "light"
            if said <= LIGHT
            else "whole"
            if fullest >= 1
            else "part"
            if fullest > 0.4 or len(said) > 1
            else "scrap"
        )
        best = [one for _, one in sorted(conditions, key=lambda pair: -pair[0] - self.named_share(pair[1].column))][
            : _MOST_COLUMNS - 1
        ]
        return Mention(start, end, best, kind, is_negated=self._is_negated(start))

    def _of_number(self, place: int, found: dict[Column, int]) -> Mention:
        token, bound, ranked = self.tokens[place], self._bound(place), []
        for column in self.records.columns:
            near = self._nearness(column, place, place + 1)
            is_year = bool(re.fullmatch(r"[12]\d{3}", token.stem)) and any(v and 1000 < v < 2100 for v in column.values)
            is_meant = near != "no" or is_year
            rank = ("beside", "near", "far", "no").index(near) - self.named_share(column)
            exact = Condition(column, "=", (token.stem,))
            if bound != "=" and is_meant and any(column.values) and column.kind in ("number", "text"):
                ranked.append((rank - 2, Condition(column, bound, (token.stem,), (f"bound, column near: {near}",))))
            if column.kind == "number" and (exact.rows or is_meant):
                notes = (
                    f"number in the column: {bool(exact.rows)}, near: {near}",
                    f"equal, under a bound: {bound != '='}",
                )
                ranked.append((rank - 1.5 * bool(exact.rows), replace(exact, notes=notes)))
            if found.get(column, 0) & ~(exact.rows if column.kind == "number" else 0):
                note = f"number inside a {column.kind}, near: {near}, year: {len(token.stem) == 4}"
                ranked.append((rank - 1, among(column, found[column], note)))
        kind = "title" if token.stem in self.records.setting else "heading" if token.stem in self._heads else ""
        kind = kind or self._kind_of_number(place)
        best = [one for _, one in sorted(ranked, key=lambda pair: pair[0])][:_MOST_COLUMNS]
        return Mention(place, place + 1, best, kind, Decimal(token.stem), bound, self._is_negated(place))

    def _kind_of_number(self, place: int) -> str:
        token, before = self.tokens[place], {one.word for one in self.tokens[max(place - 2, 0) : place]}
        if token.stem == str(self.records.rows.bit_count()) and before & {"of", "all", "the"}:
            return "number of rows"
        if token.is_ordinal:
            return "ordinal"
        return "figure" if token.word[0].isdigit() else "one" if token.word == "one" else "count"

    def _nearness(self, column: Column, start: int, end: int) -> str:
        reaches = (("beside", 2), ("near", _NEAR + 1), ("far", len(self.tokens)))
        found = (
            name
            for name, reach in reaches
            if self._naming(column, [*range(start - reach, start), *range(end, end + reach)])
        )
        return next(found, "no")

    def _bound(self, place: int) -> str:
        before = [one.word for one in self.tokens[max(place - _NEAR, 0) : place]]
        after = " ".join(one.word for one in self.tokens[place + 1 : place + _NEAR])
        for test, cue in _BOUNDS.items():
            if re.search(rf"\b(?:{cue})(?: \w+)?$", " ".join(before)) or re.match(
                rf"(?:\w+ )?(?=or )(?:{cue})\b", after
            ):
                return test
        signs = [COMPARATIVES[word] for word in before if word in COMPARATIVES] if "than" in before[-2:] else []
        return (">" if signs[-1] > 0 else "<") if signs else "="

    def _is_negated(self, place: int) -> bool:
        return any(
            one.word in ("not", "non", "other", "besides", "except")
            for one in self.tokens[max(place - _NEAR, 0) : place]
        )


def _respelt(token: Token, records: Records) -> Token:
    """As the table spells a long word that the claim has slightly otherwise."""
    if len(token.stem) < 5 or token.is_number or token.stem in LIGHT or token.stem in records.vocabulary:
        return token
    alike = [stem for stem in records.vocabulary if stem[0] == token.stem[0]]
    return next((Token(token.word, stem) for stem in difflib.get_close_matches(token.stem, alike, 1, 0.82)), token)


def _alike(ours: str, theirs: str) -> bool:
    """A header is often cut short, as "pos" is."""
    return bool(ours) and (
        ours == theirs or (min(len(ours), len(theirs)) >= 3 and (ours.startswith(theirs) or ours[:5] == theirs[:5]))
    )


def _has_run(cell: Sequence[Token], order: Sequence[str]) -> bool:
    own = [one.stem for one in cell if one.stem]
    return any(own[n : n + len(order)] == order for n in range(len(own)))
