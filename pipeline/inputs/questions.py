"""A question with its options, as given in Python or in a file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from claimcourt.corpora.textfiles import Row, field_name
from claimcourt.errors import InputError
from claimcourt.pipeline.inputs.claimfiles import RowFile, claim_rows
from claimcourt.pipeline.inputs.claims import Claim, Unreadable

MOST_OPTIONS = 26
_OPTION_COLUMN = re.compile(r"(?:option|choice)[ _-]?(\d+|[a-z])")


@dataclass(frozen=True)
class Question(Claim):
    """`sources` and `context` are as for a `Claim`."""

    options: Sequence[str] = field(default=(), hash=False, kw_only=True)

    def statement(self, noun: str = "question") -> str:
        return super().statement(noun)

    def choices(self) -> list[str]:
        """The options as the court hears them."""
        if isinstance(self.options, str) or not 2 <= len(self.options) <= MOST_OPTIONS:
            raise InputError(f"A question needs a list of 2 to {MOST_OPTIONS} options.")
        choices = [Claim(str(option)).statement("option") for option in self.options]
        folded = [choice.casefold() for choice in choices]
        if repeated := [choice for choice in choices if folded.count(choice.casefold()) > 1]:
            raise InputError(f"The option {repeated[0]!r} is given twice. Keep one.")
        return choices


def read_questions(file: Path | RowFile) -> Iterator[Question | Unreadable]:
    for claim, row, where in claim_rows(file, ("question",)):
        if isinstance(claim, Unreadable):
            yield claim
            continue
        others = {name: value for name, value in claim.columns.items() if field_name(name) != "options"}
        try:
            given = claim.text, claim.id, claim.sources, claim.context
            yield Question(*given, options=_options(row), columns=others, origin=claim.origin)
        except InputError as error:
            yield Unreadable(str(claim.id), claim.text, f"{where}: {error}", others, claim.origin)


def _options(row: Row) -> list[str]:
    value: Any = row.get("options") or row.get("choices")
    if value is None:
        headed = {found[1].zfill(2): cell for name, cell in row.items() if (found := _OPTION_COLUMN.fullmatch(name))}
        lettered = [row[letter] for letter in takewhile(row.__contains__, ascii_lowercase)]
        cells = [headed[place] for place in sorted(headed)] or lettered
        while cells and cells[-1] is None:
            cells.pop()
        value = ["" if cell is None else cell for cell in cells]  # a gap is an error: closing it would move the rest
    elif isinstance(value, str):
        try:
            value = json.loads(value) if value.lstrip().startswith("[") else value.strip("; ").split(";")
        except (ValueError, RecursionError):
            raise InputError("`options` starts like JSON but is not valid. Or list them with ; between.") from None
    if not isinstance(value, list) or not value or not all(isinstance(one, str | int | float) for one in value):
        raise InputError('give the options as a list in `options`, or in columns headed "option 1", "option 2".')
    return [str(option).strip() for option in value]
