"""A count of a table's rows, as ruling 7 does it again: each row that is quoted is put to each condition."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal

from claimcourt.provenance.entries import WorkedSum
from claimcourt.provenance.rulings.v5 import is_within

_NUMBER = re.compile(r"(?:(?<![0-9A-Za-z])-)?[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?")


def first_number(text: str) -> Decimal | None:
    return Decimal(found[0].replace(",", "")) if (found := _NUMBER.search(text)) else None


def meets(text: str, test: str, operands: Sequence[str]) -> bool:
    if test in ("in", "not in"):
        return (text in operands) == (test == "in")
    number = first_number(text)
    return number is not None and is_within(
        number, [(one, operands[0]) for one in ((">=", "<=") if test == "=" else [test])]
    )


def check(done: WorkedSum) -> None:
    """Raises ValueError unless each row's value is 1 just where it meets every condition."""
    for row in done["cells"] if done["operation"] == "count" else ():
        tested = list(zip(row.get("tested", []), done.get("conditions", []), strict=True))
        passes = all(meets(text, one["test"], one["operands"]) for text, one in tested)
        if Decimal(row["value"]) != passes or any(text not in row["text"] for text, _ in tested):
            raise ValueError(f"the row {row['text']!r} is not counted as its cells require")
    kinds = {(cell["text"], cell["value"]) for cell in done["cells"]} if done["operation"] == "kinds" else set()
    if not len(kinds) == len(dict(kinds)) == len({value for _, value in kinds}):
        raise ValueError("the cells are not numbered by their texts")
