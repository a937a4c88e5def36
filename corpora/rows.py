"""A file that holds a document in each row."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from claimcourt.corpora.documents import Document
from claimcourt.corpora.places import Place
from claimcourt.corpora.records import Heading, Record, Table, listed
from claimcourt.corpora.textfiles import field_name
from claimcourt.corpora.walking import Failure

_ID_FIELDS = ("id", "doc_id", "_id")


@dataclass(frozen=True)
class Columns:
    """The user's names for the text, the id and the title, where they are not those."""

    text: str | None = None
    id: str | None = None
    title: str | None = None

    @property
    def for_text(self) -> tuple[str, ...]:
        """One flag may serve a folder in which other files have the usual name."""
        return (field_name(self.text), "text") if self.text else ("text",)

    def fit(self, table: Table, heading: Heading) -> float:
        """A column headed Text may count text messages, and the word may be one of a table's values."""
        if self.text and heading.name == field_name(self.text):
            return 1
        worded = [sum(map(str.isalpha, cell)) > sum(map(str.isdigit, cell)) for cell in table.under(heading)]
        return 0.5 * (not table.is_value(heading) and 2 * sum(worded) >= len(worded))


def row_documents(
    records: Iterable[Record], source: str, columns: Columns, placed: bool
) -> Iterator[Document | Failure]:
    for record in records:
        yield Failure(record.problem) if record.problem else _document(record, source, columns, placed)


def _document(record: Record, source: str, columns: Columns, placed: bool) -> Document | Failure:
    fields = {field_name(name): value for name, value in record.fields.items()}
    found = f"Its fields are: {listed(record.fields)}."
    column = next((name for name in columns.for_text if name in fields), None)
    if column is None:
        return Failure(f'{record.where} has no "{columns.for_text[0]}". Name the field with --text-column. {found}')
    for flag, name in (("--id-column", columns.id), ("--title-column", columns.title)):
        if name and field_name(name) not in fields and column == columns.for_text[0]:
            return Failure(f'{record.where} has no "{name}", which {flag} names. {found}')
    text = fields.pop(column)
    if not isinstance(text, str):
        return Failure(f"{record.where} {'is empty' if text is None else f'needs text in {column!r}'}.")
    titled = field_name(columns.title) if columns.title and field_name(columns.title) in fields else "title"
    named = (field_name(columns.id),) if columns.id and field_name(columns.id) in fields else _ID_FIELDS
    stated = (str(fields[name]).strip() for name in named if fields.get(name) is not None)
    title, ids = fields.get(titled), list(filter(None, stated))
    rest = {name: value for name, value in fields.items() if name not in (titled, *named)}
    nested = rest.pop("metadata") if isinstance(rest.get("metadata"), dict) else {}
    unnamed = ":".join(filter(None, (source, record.sheet, str(record.number))))
    places = (Place(sheet=record.sheet, row=record.number),) if placed else ()
    return Document(ids[0] if ids else unnamed, text, str(title or ""), source, nested | rest, places)
