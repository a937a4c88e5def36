"""A table as a list of records, which a program can filter, count and order."""

from __future__ import annotations

import calendar
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache

from claimcourt.corpora.documents import Document
from claimcourt.corpora.lexical import terms
from claimcourt.corpora.tables import Row, Table
from claimcourt.pipeline.figures.surroundings import Surroundings, surroundings
from claimcourt.provenance.rulings import current

MOST_RECORDS = 300

_TOKEN = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?(?:st|nd|rd|th)?|[^\W\d_]+")
_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_PLACES = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_NUMBERS = {word: str(n) for n, word in enumerate(_COUNTS.split())} | {"once": "1", "twice": "2", "twenty": "20"}
_NUMBERS |= {word: str(n) for n, word in enumerate(_PLACES.split(), 1)}
_MONTHS = {name.lower(): n for n in range(1, 13) for name in (calendar.month_name[n], calendar.month_abbr[n])}
_RESULTS = dict.fromkeys(("win", "won", "victori"), "w") | dict.fromkeys(("loss", "lose", "lost"), "l")
_CLOCK = re.compile(r"\d+(?: ?: ?\d\d)+(?:\.\d+)?")
_MOSTLY = 0.6


@dataclass(frozen=True)
class Token:
    """`stem` is a number's digits, however it is spelt, and empty for a word such as "the"."""

    word: str
    stem: str

    @property
    def is_number(self) -> bool:
        return self.stem[:1].isdigit()

    @property
    def is_ordinal(self) -> bool:
        return self.is_number and self.word.endswith(("st", "nd", "rd", "th"))


@lru_cache(maxsize=50_000)
def tokens(text: str) -> tuple[Token, ...]:
    plain = "".join(one for one in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(one))
    return tuple(Token(word, _stem(word)) for word in _TOKEN.findall(plain.replace("n't", " not").replace("'s", "")))


def stems(text: str) -> frozenset[str]:
    return frozenset(token.stem for token in tokens(text) if token.stem)


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if word[0].isdigit():
        return f"{Decimal(word.rstrip('stndrh').replace(',', '')).normalize():f}"
    if word in _MONTHS:
        return calendar.month_name[_MONTHS[word]].lower()
    stem = _NUMBERS.get(word) or "".join(terms(word)[:1])
    return _RESULTS.get(stem, stem)


@dataclass(frozen=True, eq=False)
class Column:
    """Rows are the bits of an int, the first row's the lowest."""

    place: int
    name: str
    texts: list[str]

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems(self.name)

    @cached_property
    def kind(self) -> str:
        for kind, read in (("date", _date), ("time", _seconds), ("number", _leading_number)):
            if sum(read(text) is not None for text in self.texts) > _MOSTLY * len(self.texts):
                return kind
        return "text"

    @cached_property
    def values(self) -> list[Decimal | None]:
        read = {"date": _date, "time": _seconds}.get(self.kind, current.first_number)
        return [read(text.rpartition("=")[2]) for text in self.texts]

    @cached_property
    def rows_with(self) -> dict[str, int]:
        found: dict[str, int] = defaultdict(int)
        for row, text in enumerate(self.texts):
            for stem in stems(text):
                found[stem] |= 1 << row
        return dict(found)


@dataclass(frozen=True, eq=False)
class Records:
    around: Surroundings
    table: Table
    columns: list[Column]
    rows: int  # all but any total

    @cached_property
    def vocabulary(self) -> list[str]:
        return sorted({stem for column in self.columns for stem in (*column.stems, *column.rows_with)})

    @cached_property
    def setting(self) -> frozenset[str]:
        return stems(" ".join([self.around.document.title, self.around.caption, *self.table.headings]))


@lru_cache(maxsize=32)
def records_of(document: Document) -> list[Records]:
    short = (table for table in document.all_tables if table.columns and 1 < len(table.rows) <= MOST_RECORDS)
    return [_records(document, table) for table in short]


def members(rows: int) -> Iterator[int]:
    return (row for row in range(rows.bit_length()) if rows >> row & 1)


def _records(document: Document, table: Table) -> Records:
    def as_written(row: Row, place: int) -> str:
        """An audit looks for it in the row."""
        start, end = row.cells[place] if row.cells[place:] else (0, 0)
        return document.text[start:end] if row.start <= start <= end <= row.end else ""

    columns = [Column(n, name, [as_written(row, n) for row in table.rows]) for n, name in enumerate(table.columns)]
    totals = {row for column in columns[:2] for row, text in enumerate(column.texts) if stems(text) == {"total"}}
    return Records(
        surroundings(document, table), table, columns, sum(1 << n for n in range(len(table.rows)) if n not in totals)
    )


def _leading_number(text: str) -> Decimal | None:
    """Of a cell that is a figure, with at most a mark such as "t" or "$" before it."""
    return current.first_number(text) if re.match(r"\W{0,3}[a-z]{0,2}\W{0,3}\d", text, re.I) else None


def _seconds(text: str) -> Decimal | None:
    found = _CLOCK.match(text)
    parts = found[0].replace(" ", "").split(":")[::-1] if found else []
    return sum((Decimal(part) * 60**n for n, part in enumerate(parts)), Decimal(0)) if parts else None


def _date(text: str) -> Decimal | None:
    """As YYYYMMDD, with zeros for what is not given."""
    if iso := re.match(r"(\d{4}) ?- ?(\d\d) ?- ?(\d\d)\b", text):
        return Decimal("".join(iso.groups()))
    found = tokens(text)
    month = next((_MONTHS[one.word] for one in found if one.word in _MONTHS), None)
    numbers = [int(one.stem) for one in found if one.stem.isdigit()]
    if not month or not numbers:
        return None
    year, day = next((n for n in numbers if n > 1000), 0), next((n for n in numbers if n <= 31), 0)
    return Decimal(year * 10_000 + month * 100 + day)
