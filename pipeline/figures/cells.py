"""A table's figures, each with all that says what it is."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, lru_cache, reduce

from claimcourt.corpora.documents import Document
from claimcourt.corpora.tables import Row, Span, Table, cell_text
from claimcourt.pipeline.figures.periods import Period, periods, without_periods
from claimcourt.pipeline.figures.quantities import Quantity, quantities
from claimcourt.pipeline.figures.surroundings import Surroundings, surroundings
from claimcourt.pipeline.figures.units import DATE, PERCENT, Unit, stated_unit
from claimcourt.pipeline.figures.vocabulary import COUNTED, GENERIC, TOTALS, words

MOST_ROWS = 2000

_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_FOOTNOTE = re.compile(r"(?:[*†‡¹²³⁴-⁹]+|\[\w\]|(?<=[\d%]) ?\(\w\))$")
_POWER = re.compile(r"(?<![\d.,])10⁻?[⁰¹²³⁴-⁹]")
_DECIMAL_COMMA = re.compile(r"\d,(?:\d{1,2}|\d{4,})(?!\d)|\d\.\d{3}[.,]\d")
_PERIOD_COLUMN = re.compile(r"(?:(?:fiscal|financial|calendar) )?(?:year|fy|date|month|quarter|period|season)", re.I)
_BASE_PERIOD = re.compile(r"\b(?:on|vs\.?|versus|since|over|against|compared with) $")  # as in "Change on 2023"
_NOTHING = re.compile(r"[-–—.…\s]*|n/?a|n\.a\.|nil|none", re.I)


@dataclass(frozen=True)
class Label:
    """A claim must have some of its `needed` words, and may have the rest of `words`."""

    text: str
    words: frozenset[str] = field(compare=False)
    needed: frozenset[str] = field(compare=False)
    period: Period = field(compare=False)
    unit: Unit = field(compare=False)

    @cached_property
    def is_total(self) -> bool:
        return bool(self.words & TOTALS)

    @cached_property
    def is_part(self) -> bool:
        """Of the row above."""
        return bool(re.match(r"\W*(?:of which|including|thereof)\b", self.text, re.I))


@dataclass(frozen=True, eq=False)
class Cell:
    """`keys` are its row's labels, after that of its section. `only` means that no other column has figures."""

    around: Surroundings = field(repr=False)
    row: Row = field(repr=False)
    span: Span
    keys: tuple[Label, ...]
    column: Label
    only: bool
    quantity: Quantity
    period: Period
    has_usual_scale: bool = False  # its scale is only the one that the document usually has

    @cached_property
    def labels(self) -> tuple[Label, ...]:
        return (*self.keys, self.column)

    @cached_property
    def labelled(self) -> frozenset[str]:
        """The words of all of its labels."""
        return frozenset().union(*(label.words for label in self.labels))

    @property
    def row_name(self) -> str:
        return ", ".join(key.text for key in self.keys if key.text)

    @property
    def name(self) -> str:
        return ", ".join(filter(None, (self.row_name, self.column.text)))


def cells_of(document: Document, claim: str) -> Iterator[Cell]:
    """Of a long table, only those in the rows that have the most of the claim's words."""
    yield from _short_tables(document)
    starts = {word[:5] for word in re.findall(r"\w{2,}", claim.lower())}

    def shared(row: Row) -> int:
        return sum(map(document.text[row.start : row.end].lower().__contains__, starts))

    for table in (table for table in document.all_tables if len(table.rows) > MOST_ROWS):
        yield from _cells(document, table, sorted(heapq.nlargest(MOST_ROWS, table.rows, key=shared)))


@lru_cache(maxsize=32)
def _short_tables(document: Document) -> list[Cell]:
    short = (table for table in document.all_tables if len(table.rows) <= MOST_ROWS)
    return [cell for table in short for cell in _cells(document, table, table.rows)]


def _cells(document: Document, table: Table, rows: Sequence[Row]) -> Iterator[Cell]:
    around = replace(surroundings(document, table), partial=len(rows) < len(table.rows))
    names = list(table.columns)
    grid = [[cell_text(document.text, span) for span in row.cells] for row in rows]
    commas = any(_DECIMAL_COMMA.search(text) for texts in grid for text in texts)
    figures = [[_figure(text, commas) for text in texts] for texts in grid]
    if not names and len(grid[0]) > 1 and (not figures[0][1] or figures[0][1].unit.measure == DATE):
        names, rows, grid, figures = grid[0], rows[1:], grid[1:], figures[1:]
    width = max(map(len, grid), default=0)
    columns = [label(name) for name in (*names, *[""] * width)[:width]]
    keyed = [n for n in range(width) if _is_key(n, columns[n], grid, figures)]
    around = replace(around, subject=around.subject.union(*(columns[n].words for n in keyed)))
    around = replace(around, unit=_general_unit(around, columns[0].unit if keyed[:1] == [0] else Unit(), figures))
    groups: list[Label] = []
    in_percent = _percent_columns(figures, width)
    opening = True
    for row, texts, found in zip(rows, grid, figures, strict=True):
        if len({text for text in texts if text}) == 1 and not any(found[1:]):
            groups, opening = _opened(groups, label(next(filter(None, texts))), opening), True
            continue
        section = label(", ".join(one.text.rstrip(":") for one in groups))
        keys = (section, *(label(texts[n] if n < len(texts) else "") for n in keyed))
        if any(found) and keyed and not any(key.text for key in keys[1:]) and row is not rows[0]:
            keys = (section, label("Total"), *keys[2:])  # a statement leaves its totals unnamed
        opening = opening and not any(found)
        for n, quantity in enumerate(found):
            if quantity and n not in keyed:
                own = (*keys[:0:-1], columns[n], section)
                dating = (columns[n], *own) if columns[n].period.year else own
                period = reduce(Period.filled_from, (*(one.period for one in dating), around.period))
                quantity = replace(quantity, unit=Unit(measure=PERCENT)) if n in in_percent else quantity
                stated = _with_unit(quantity, own, around.unit)
                usual = replace(around.unit, scale=around.usual_scale[1]) if around.usual_scale else None
                meant = _with_unit(quantity, own, usual) if usual and not around.unit.scale else stated
                only = width - len(keyed) == 1
                yield Cell(around, row, row.cells[n], keys, columns[n], only, meant, period, meant != stated)
        if groups and any(key.is_total and (not key.needed or key.needed & groups[-1].needed) for key in keys[1:]):
            groups.pop()


def _opened(groups: list[Label], heading: Label, directly: bool) -> list[Label]:
    """The open row groups after one more. It is inside the last if it follows `directly`, or alone has a colon."""
    if directly or (groups and heading.text.endswith(":") and not groups[-1].text.endswith(":")):
        return [*groups[-2:], heading]
    outer = groups[:-2] if groups and groups[-1].text.endswith(":") and not heading.text.endswith(":") else groups[:-1]
    return [*outer, heading]


def _general_unit(around: Surroundings, of_labels: Unit, figures: list[list[Quantity | None]]) -> Unit:
    """A statement puts its currency on its first and last rows alone."""
    signs = {one.unit.currency for found in figures for one in found if one and one.unit.currency}
    stated = of_labels if of_labels.scale and not of_labels.is_relative else around.unit or of_labels
    currency = stated.currency or around.unit.currency or (signs.pop() if len(signs) == 1 else None)
    currency = currency or (around.currency if stated.scale else None)
    return stated if stated.measure else replace(stated, currency=currency)


def _percent_columns(figures: list[list[Quantity | None]], width: int) -> set[int]:
    """Those that put the sign on their first figure, and no other unit on any."""
    columns = ([one for found in figures if found[n:] and (one := found[n])] for n in range(width))
    return {
        n
        for n, column in enumerate(columns)
        if column
        and column[0].unit == Unit(measure=PERCENT)
        and all(one.unit == column[0].unit or (not one.unit and one.step == column[0].step) for one in column)
        and all(abs(one.number) < 1000 for one in column)
    }


@lru_cache(maxsize=20_000)
def label(text: str) -> Label:
    dated = [period for start, _, period in periods(text) if not _BASE_PERIOD.search(text[:start])]
    unit, rest = stated_unit(without_periods(text))
    needed = words(_BRACKETS.sub(" ", rest)) - GENERIC
    return Label(text, words(without_periods(text)), needed, dated[-1] if dated else Period(), unit)


BLANK = label("")


def as_date(text: str, period: Period) -> Quantity:
    """Its number is YYYYMMDD, with zeros for what is not given."""
    month = period.part[1] if period.part and period.part[0] == "M" else 0
    number = Decimal((period.year or 0) * 10_000 + month * 100 + (period.day or 0))
    return Quantity(
        0, len(text), text, number, Decimal(1 if period.day else 100 if month else 10_000), Unit(measure=DATE)
    )


def _is_key(place: int, column: Label, grid: list[list[str]], figures: list[list[Quantity | None]]) -> bool:
    """The first column names a row, and so does any of words or of periods."""
    held = ((texts[place], found[place]) for texts, found in zip(grid, figures, strict=True) if texts[place:])
    filled = [figure for text, figure in held if not _NOTHING.fullmatch(text)]
    dates = sum(one is not None and one.unit.measure == DATE for one in filled)
    is_period = dates > len(filled) / 2 and bool(_PERIOD_COLUMN.fullmatch(column.text))
    return place == 0 or filled.count(None) > len(filled) / 2 or is_period


@lru_cache(maxsize=20_000)
def _figure(text: str, decimal_commas: bool) -> Quantity | None:
    """Only if it is all that the cell holds. A year is a date until its column shows otherwise."""
    if _POWER.search(text):  # which the readers see written out
        return None
    text = text if text.endswith(("m²", "m³")) else _FOOTNOTE.sub("", text).strip()
    dated = periods(text)
    if len(dated) == 1 and dated[0][:2] == (0, len(text)) and (period := dated[0][2]).year:
        return as_date(text, period)
    bare = re.sub(r"^([^\d(]*)\( ?([^()]*\d[^()]*?) ?\)", r"-\1\2", text)  # accountants' brackets
    bare = re.sub(r"^[–—] ?|^[-−] ", "-", bare).replace("'", ",")
    bare = bare.translate(str.maketrans(".,", ",.")) if decimal_commas else bare
    found = quantities(re.sub(r"(?<![\d.,])([12])(\d{3})(?!\d)", r"\1,\2", bare)) if len(bare) < 40 else []
    if len(found) != 1 or found[0].start or found[0].hedge or not re.search(r"\d", text):
        return None
    return replace(found[0], text=text) if re.fullmatch(r"(?: ?[^\W\d]+)?", bare[found[0].end :]) else None


def _with_unit(quantity: Quantity, labels: Sequence[Label], general: Unit) -> Quantity:
    """The nearest statement wins. A caption's scale and currency are not for rates, counts or figures per share."""
    if quantity.unit.measure == DATE:
        if quantity.step < 10_000 or not quantity.text.isdigit() or _names_a_date(labels):
            return quantity
        quantity = replace(quantity, number=Decimal(quantity.text), step=Decimal(1), unit=Unit())
    is_money = general.currency or general.scale or any(one.unit.currency for one in labels)
    if not is_money and " m" in quantity.text:
        quantity = quantity.beside(Unit(measure="meter"))
    stated = [unit for unit in (quantity.unit, *(one.unit for one in labels)) if unit]
    own = Unit(*(next(filter(None, (vars(unit)[name] for unit in stated)), None) for name in vars(Unit())))
    named = frozenset().union(*(one.words for one in labels))
    if own.is_relative:
        return replace(quantity, unit=Unit(own.scale if (own.scale or 0) < 0 else None, None, own.measure))
    counted = bool(named & COUNTED and general.currency and not named & words("cost revenue profit pay"))
    per_unit = "per" in named or any(one.unit.currency and not one.unit.scale for one in labels)
    if own.measure or counted:
        return replace(quantity, unit=replace(own, scale=own.scale or (None if general.currency else general.scale)))
    scale = own.scale or (None if per_unit else general.scale)
    return replace(
        quantity, unit=Unit(scale, own.currency or general.currency, None if own.currency else general.measure)
    )


def _names_a_date(labels: Sequence[Label]) -> bool:
    dating = r"\b(?:year|date|built|since|from|until|opening|launch|completion|\w+ed)\b"
    return not any(one.unit for one in labels) and any(re.search(dating, one.text, re.I) for one in labels)
