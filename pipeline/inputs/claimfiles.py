"""Read claims, labelled claims and search queries from files."""

from __future__ import annotations

import pickle
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any
from weakref import finalize

from claimcourt.corpora.records import Record, listed
from claimcourt.corpora.selection import SourceFilter
from claimcourt.corpora.textfiles import Row, field_name, json_value, storable
from claimcourt.errors import InputError
from claimcourt.pipeline.inputs.claims import Claim, Gold, LabelledClaim, Unreadable
from claimcourt.pipeline.inputs.tables import table_records
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED, VERDICTS

_BYTES_IN_MEMORY = 16 << 20
_CLAIM_COLUMNS = ("claim", "claim text", "claim_text")
_LABEL_SPELLINGS = {
    SUPPORTED: "supported supports support true",
    REFUTED: "refuted refutes refute contradict false",
    NOT_ENOUGH_INFO: "notenoughinfo notenoughinformation notenoughevidence nei",
    DISPUTED: "disputed",
}
_LABELS = {spelling: label for label, spellings in _LABEL_SPELLINGS.items() for spelling in spellings.split()}


@dataclass(frozen=True)
class RowFile:
    """A file of rows, with the user's name for its main column where that is not the usual one."""

    path: Path
    column: str | None = None
    encoding: str | None = None


class ParsedRows:
    """A file's rows, parsed once and then gone through as often as needed. Many are kept on disk, and not in memory."""

    def __init__(self, rows: Iterable[Claim | Unreadable]) -> None:
        self._kept = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        finalize(self, self._kept.close)
        for row in rows:
            pickle.dump(row, self._kept)
        self._end = self._kept.tell()

    def __iter__(self) -> Iterator[Any]:
        place = 0
        while place < self._end:
            self._kept.seek(place)
            row, place = pickle.load(self._kept), self._kept.tell()
            yield row


def read_claims(file: Path | RowFile, columns: Sequence[str] = _CLAIM_COLUMNS) -> Iterator[Claim | Unreadable]:
    """A row without an `id` gets its place among the rows, counted from 1."""
    return (claim for claim, _, _ in claim_rows(file, columns))


def read_labelled(file: Path | RowFile) -> list[LabelledClaim]:
    """Refuses the file for one bad row, because figures over some of the rows would mislead."""
    labelled = []
    for claim, row, where in claim_rows(file, _CLAIM_COLUMNS):
        if isinstance(claim, Unreadable):
            raise InputError(claim.problem)
        try:
            evidence = tuple(
                Gold(
                    str(one["doc_id"]),
                    label_of(one.get("label", row.get("label")), where),
                    tuple(one.get("quotes", ())),
                )
                for one in (row["evidence"] if isinstance(row.get("evidence"), list) else ())
            )
        except (AttributeError, KeyError, TypeError):
            raise InputError(f'{where}: each item of `evidence` should be an object with a "doc_id".') from None
        labelled.append(LabelledClaim(replace(claim, columns={}), label_of(row.get("label"), where), evidence))
    return labelled


def read_with_any_labels(file: RowFile) -> list[tuple[Claim, str | None]]:
    rows = []
    for claim, row, where in claim_rows(file, _CLAIM_COLUMNS):
        if isinstance(claim, Unreadable):
            raise InputError(claim.problem)
        rows.append((claim, None if row.get("label") in (None, "") else label_of(row["label"], where)))
    return rows


def claim_rows(file: Path | RowFile, columns: Sequence[str]) -> Iterator[tuple[Claim | Unreadable, Row, str]]:
    """Each with all of its fields under plain names, and its place for a message."""
    file = file if isinstance(file, RowFile) else RowFile(file)
    flag = "--claim-column" if columns == _CLAIM_COLUMNS else None
    main, place = (field_name(file.column),) if file.column else columns, 0
    for place, record in enumerate(table_records(file.path, main, flag, file.encoding), 1):
        if record.problem:
            yield Unreadable(str(place), "", record.problem), {}, record.where
        else:
            row = {field_name(name): value for name, value in record.fields.items()}
            yield _claim(record, row, main, place, flag), row, record.where
    if not place:
        raise InputError(f"{file.path.name} has no rows. Put one {columns[0]} on each line.")


def _claim(record: Record, row: Row, columns: Sequence[str], place: int, flag: str | None) -> Claim | Unreadable:
    row_id = storable(str("" if row.get("id") is None else row["id"])).strip() or str(place)
    present = sorted((column for column in columns if column in row), key=lambda column: row[column] in (None, ""))
    others = {name: value for name, value in record.fields.items() if field_name(name) not in ("id", *present[:1])}
    if not present:
        remedy = f"Add one, or name another with {flag}." if flag else "Add one."
        problem = f'{record.where} has no "{columns[0]}" field. {remedy} Its fields are: {listed(record.fields)}.'
        return Unreadable(row_id, "", storable(problem), others)
    text = "" if row[present[0]] is None else row[present[0]]
    if not isinstance(text, str):
        return Unreadable(
            row_id, "", f"{record.where}: the {columns[0]} should be text. Put it in double quotes.", others
        )
    text = storable(text).strip()
    try:
        return Claim(text, row_id, _sources(row.get("sources")), _context(row.get("context")), columns=others)
    except InputError as error:
        return Unreadable(row_id, text, f"{record.where}: {error}", others)


def _sources(value: Any) -> list[SourceFilter]:
    if isinstance(value, str):
        try:
            value = json_value(value) if re.match(r'\s*(?:\{|\[\s*["{\]])', value) else value.split(";")
        except ValueError:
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


def label_of(value: Any, where: str) -> str:
    if label := _LABELS.get(re.sub(r"[\W_]", "", str(value).lower())):
        return label
    found = "no `label`" if value is None else f"the label {value!r}"
    raise InputError(f"{where} has {found}. Use one of: {', '.join(VERDICTS)}.")
