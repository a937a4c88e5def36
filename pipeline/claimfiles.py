"""Read claims, labelled claims and search queries from files."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from claimcourt.corpora.selection import SourceFilter
from claimcourt.corpora.textfiles import Row, storable
from claimcourt.errors import InputError
from claimcourt.pipeline.claims import Claim, Gold, LabelledClaim, Unreadable
from claimcourt.pipeline.tables import table_rows
from claimcourt.provenance.rulings.v1 import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED, VERDICTS

_LABEL_SPELLINGS = {
    SUPPORTED: "supported supports support true",
    REFUTED: "refuted refutes refute contradict false",
    NOT_ENOUGH_INFO: "notenoughinfo notenoughinformation notenoughevidence nei",
    DISPUTED: "disputed",
}
_LABELS = {spelling: label for label, spellings in _LABEL_SPELLINGS.items() for spelling in spellings.split()}


def read_claims(path: Path, columns: Sequence[str] = ("claim",)) -> Iterator[Claim | Unreadable]:
    """A row without an `id` gets its place among the rows, counted from 1."""
    return (claim for claim, _, _ in claim_rows(path, columns))


def read_labelled(path: Path) -> list[LabelledClaim]:
    """Refuses the file for one bad row, because figures over some of the rows would mislead."""
    labelled = []
    for claim, row, where in claim_rows(path, ("claim",)):
        if isinstance(claim, Unreadable):
            raise InputError(claim.problem)
        try:
            evidence = tuple(
                Gold(
                    str(one["doc_id"]), _label(one.get("label", row.get("label")), where), tuple(one.get("quotes", ()))
                )
                for one in (row["evidence"] if isinstance(row.get("evidence"), list) else ())
            )
        except (AttributeError, KeyError, TypeError):
            raise InputError(f'{where}: each item of `evidence` should be an object with a "doc_id".') from None
        labelled.append(LabelledClaim(claim, _label(row.get("label"), where), evidence))
    return labelled


def claim_rows(path: Path, columns: Sequence[str]) -> Iterator[tuple[Claim | Unreadable, Row, str]]:
    """Each with all of its fields, and its place for a message."""
    place = 0
    for place, (line, row) in enumerate(table_rows(path, columns), 1):
        where = f"{path.name} line {line}"
        if isinstance(row, InputError):
            yield Unreadable(str(place), "", str(row)), {}, where
        else:
            yield _claim(row, columns, place, where), row, where
    if not place:
        raise InputError(f"{path} has no rows. Put one {columns[0]} on each line.")


def _claim(row: Row, columns: Sequence[str], place: int, where: str) -> Claim | Unreadable:
    row_id = storable(str(place if row.get("id") in (None, "") else row["id"]).strip())
    if not any(column in row for column in columns):
        fields = storable(", ".join(row)) or "none"
        return Unreadable(row_id, "", f'{where} has no "{columns[0]}" field. Add one. Its fields are: {fields}.')
    text = next((row[column] for column in columns if row.get(column) not in (None, "")), "")
    if not isinstance(text, str):
        return Unreadable(row_id, "", f"{where}: the {columns[0]} should be text. Put it in double quotes.")
    text = storable(text).strip()
    try:
        return Claim(text, row_id, _sources(row.get("sources")), _context(row.get("context")))
    except InputError as error:
        return Unreadable(row_id, text, f"{where}: {error}")


def _sources(value: Any) -> list[SourceFilter]:
    if isinstance(value, str):
        try:
            value = json.loads(value) if re.match(r'\s*(?:\{|\[\s*["{\]])', value) else value.split(";")
        except (ValueError, RecursionError):
            raise InputError("`sources` starts like JSON but is not valid. Or list ids with ; between them.") from None
    items = value if isinstance(value, list) else [] if value is None else [value]
    if not all(isinstance(item, str | int | dict) for item in items):
        raise InputError("`sources` should list document ids, globs or objects of metadata values.")
    return [item if isinstance(item, dict) else str(item).strip() for item in items if str(item).strip()]


def _context(value: Any) -> list[str] | None:
    parts = value if isinstance(value, list) else [value]
    if value is not None and not all(isinstance(part, str) for part in parts):
        raise InputError("`context` should be text, or a list of texts.")
    return None if value is None else parts


def _label(value: Any, where: str) -> str:
    if label := _LABELS.get(re.sub(r"[\W_]", "", str(value).lower())):
        return label
    found = "no `label`" if value is None else f"the label {value!r}"
    raise InputError(f"{where} has {found}. Use one of: {', '.join(VERDICTS)}.")
