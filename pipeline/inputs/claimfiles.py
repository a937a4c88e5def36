"""Read claims, labelled claims and search queries from files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from claimcourt.corpora.records import Record, listed
from claimcourt.corpora.selection import SourceFilter
from claimcourt.corpora.textfiles import Row, field_name, json_value, storable
from claimcourt.errors import InputError
from claimcourt.pipeline.inputs.claims import (
    FAR_TOO_LONG,
    Claim,
    Gold,
    LabelledClaim,
    Layout,
    Origin,
    Unreadable,
    too_long,
)
from claimcourt.pipeline.inputs.parsed import ParsedRows as ParsedRows
from claimcourt.pipeline.inputs.tables import CLAIM_COLUMNS, NO_COLUMN, table_records, wordiness
from claimcourt.pipeline.inputs.tables import RowFile as RowFile
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED, VERDICTS

_SHOWN_OF_A_LONG_CLAIM = 200  # characters
_LABEL_SPELLINGS = {
    SUPPORTED: "supported supports support true",
    REFUTED: "refuted refutes refute contradict false",
    NOT_ENOUGH_INFO: "notenoughinfo notenoughinformation notenoughevidence nei",
    DISPUTED: "disputed",
}
_LABELS = {spelling: label for label, spellings in _LABEL_SPELLINGS.items() for spelling in spellings.split()}


def read_claims(file: Path | RowFile, columns: Sequence[str] = CLAIM_COLUMNS) -> Iterator[Claim | Unreadable]:
    """A row without an `id` gets its place among the rows, counted from 1."""
    return (claim for claim, _, _ in claim_rows(file, columns))


def read_labelled(file: Path | RowFile) -> list[LabelledClaim]:
    """Refuses the file for one bad row, because figures over some of the rows would mislead."""
    labelled = []
    for claim, row, where in claim_rows(file, CLAIM_COLUMNS):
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
    for claim, row, where in claim_rows(file, CLAIM_COLUMNS):
        if isinstance(claim, Unreadable):
            raise InputError(claim.problem)
        rows.append((claim, None if row.get("label") in (None, "") else label_of(row["label"], where)))
    return rows


def claim_rows(file: Path | RowFile, columns: Sequence[str]) -> Iterator[tuple[Claim | Unreadable, Row, str]]:
    """Each with all of its fields under plain names, and its place for a message."""
    file = file if isinstance(file, RowFile) else RowFile(file)
    main, place, seen = file.main(columns), 0, dict[str, Any]()
    for place, record in enumerate(table_records(file, columns), 1):
        names = _plain_names(tuple(record.fields))
        row = {plain: record.fields[name] for plain, name in names.items()}
        seen |= names
        claim = _claim(record, _layout(record, names, main, file), place, main, columns == CLAIM_COLUMNS)
        yield claim, {} if record.problem else row, record.where
    if not place:
        raise InputError(f"{file.path.name} has no rows. Put one {columns[0]} on each line.")
    for flag, name in (("--context-column", file.context_column), ("--sources-column", file.sources_column)):
        if name and field_name(name) not in (NO_COLUMN, *seen):
            missing = f"{file.path.name} has no column {name!r}, which {flag} names"
            raise InputError(f"{missing}. Its columns are: {listed(seen.values())}.")


@lru_cache(maxsize=64)
def _plain_names(names: tuple[str, ...]) -> dict[str, str]:
    return {field_name(name): name for name in names}


def _layout(record: Record, names: dict[str, str], main: Sequence[str], file: RowFile) -> Layout:
    def named(given: str | None, usual: str) -> str | None:
        return (
            names.get(usual) if not given else None if field_name(given) == NO_COLUMN else names.get(field_name(given))
        )

    def fit(name: str) -> tuple[bool, bool]:
        value = record.fields[name]
        return value not in (None, ""), not isinstance(value, str) or wordiness(value) > 0

    present = [names[column] for column in ([record.column] if record.column else main) if column in names]
    chosen = max(present, key=fit) if present[1:] else next(iter(present), None)
    context, sources = named(file.context_column, "context"), named(file.sources_column, "sources")
    presumes = bool(sources and record.column and not file.sources_column)
    return Layout(record.sheet, record.header_row, chosen, names.get("id"), context, sources, presumes)


def _claim(record: Record, layout: Layout, place: int, main: Sequence[str], has_flag: bool) -> Claim | Unreadable:
    given, text, sources, context = (
        None if name is None else record.fields[name]
        for name in (layout.id, layout.main, layout.sources, layout.context)
    )
    given = storable(str("" if given is None else given)).strip()
    others = {name: value for name, value in record.fields.items() if name not in (layout.id, layout.main)}
    row_id, origin = given or str(place), Origin(record.number, bool(given), layout)

    def unreadable(problem: str, shown: str = "") -> Unreadable:
        return Unreadable(row_id, shown, storable(problem), others, origin)

    if layout.main is None and not record.problem:
        remedy = "Add one, or name another with --claim-column." if has_flag else "Add one."
        return unreadable(f'{record.where} has no "{main[0]}" field. {remedy} Its fields are: {listed(record.fields)}.')
    if not isinstance(text, str | None):
        return unreadable(f"{record.where}: the {main[0]} should be text. Put it in double quotes.")
    if text and len(text) > FAR_TOO_LONG and has_flag:
        return unreadable(str(too_long("claim", text)), f"{storable(text[:_SHOWN_OF_A_LONG_CLAIM])}…")
    text = storable((text or "").strip("\0 \r\n")).strip()
    if record.problem:
        return unreadable(record.problem, text)
    try:
        return Claim(text, row_id, _sources(sources), _context(context), columns=others, origin=origin)
    except InputError as error:
        return unreadable(f"{record.where}: {error}", text)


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
    return None if value is None else list(map(str, parts))


def label_of(value: Any, where: str) -> str:
    if label := _LABELS.get(re.sub(r"[\W_]", "", str(value).lower())):
        return label
    found = "no `label`" if value is None else f"the label {value!r}"
    raise InputError(f"{where} has {found}. Use one of: {', '.join(VERDICTS)}.")
