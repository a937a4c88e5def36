"""A claim as its author gave it, and the answer that a labelled one comes with."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

from claimcourt.corpora.documents import Document
from claimcourt.corpora.selection import SourceFilter
from claimcourt.corpora.textfiles import storable
from claimcourt.errors import InputError

MAX_CLAIM_CHARS = 4000
FAR_TOO_LONG = 8 * MAX_CLAIM_CHARS
MAX_CONTEXT_CHARS = 1_000_000

_AUXILIARY = "is|are|was|were|does|did"
_ASKS = re.compile(rf"(?:(?:wh(?:at|ich|o|om|en|ere|y)|how(?: \w+){{0,2}}) )?(?:{_AUXILIARY})(?:n't)? ", re.I)
_MAY_ASK = re.compile(
    rf"(?:wh\w+|how|{_AUXILIARY}|do|has|have|had|can|could|will|would|should|may|must)(?:n't)?\b", re.I
)
_ENDS_IN_A_TITLE = re.compile(r"\w (?:Wh\w+|How|Is|Are|Do|Does|Can|Will)(?: [A-Z][\w']*| of| the| in| a)+\?$")


class Layout(NamedTuple):
    """How a sheet's columns were read, by the names that it gives them."""

    sheet: str | None
    header_row: int | None
    main: str | None
    id: str | None
    context: str | None
    sources: str | None
    presumes_sources: bool  # from a spreadsheet's header alone, which may be over notes


class Origin(NamedTuple):
    """Where in its file a row is."""

    row: int
    has_id: bool
    layout: Layout


@dataclass(frozen=True)
class Claim:
    """`sources` limits the search to some documents. `context` is evidence to use instead of any corpus."""

    text: str
    id: str | None = None
    sources: Sequence[SourceFilter] | SourceFilter | None = field(default=None, hash=False)
    context: Sequence[str | Document] | str | None = field(default=None, hash=False)
    columns: Mapping[str, Any] = field(default_factory=dict, compare=False, kw_only=True)  # returned, and never read
    origin: Origin | None = field(default=None, compare=False, repr=False, kw_only=True)

    def statement(self, noun: str = "claim") -> str:
        """The text as the court hears it, the same however it was spaced or quoted."""
        if len(self.text) > FAR_TOO_LONG:  # and not worth the time that tidying it would take
            raise too_long(noun, self.text)
        text = " ".join(unicodedata.normalize("NFC", storable(self.text)).translate(_STRAIGHT_QUOTES).split())
        if not any(character.isalnum() for character in text):
            raise InputError(f"The {noun} is empty. Write it as a sentence.")
        if len(text) > MAX_CLAIM_CHARS:
            raise too_long(noun, text)
        return text

    def filters(self) -> list[SourceFilter]:
        return [self.sources] if isinstance(self.sources, str | Mapping) else list(self.sources or ())

    def context_documents(self) -> list[Document] | None:
        if self.context is None:
            return None
        parts = [self.context] if isinstance(self.context, str) else self.context
        documents = [
            part if isinstance(part, Document) else Document(f"context-{number}", storable(part), source="context")
            for number, part in enumerate(parts, 1)
        ]
        if sum(len(document.text) for document in documents) > MAX_CONTEXT_CHARS:
            raise InputError(f"The `context` is over the limit of {MAX_CONTEXT_CHARS:,} characters. Ingest it instead.")
        return _told_apart(documents)


def _told_apart(documents: Sequence[Document]) -> list[Document]:
    """Chunks of one file often share its id, and a record names each source by its id. A second `a` becomes `a#2`."""
    taken, named = {document.id for document in documents}, dict[str, Document]()
    for document in documents:
        if named.setdefault(document.id, document) != document:
            name = next(one for number in count(2) if (one := f"{document.id}#{number}") not in taken)
            taken.add(name)
            named[name] = replace(document, id=name)
    return list(documents if len(named) == len({document.id for document in documents}) else named.values())


def too_long(noun: str, text: str) -> InputError:
    return InputError(f"The {noun} has {len(text):,} characters, over the limit of {MAX_CLAIM_CHARS:,}. Split it.")


def is_question(statement: str) -> bool:
    """By its mark, or by its first words if it has none. A statement may end in a title or a quotation that asks."""
    text = statement[1:-1] if statement[0] == statement[-1] == '"' and statement.count('"') == 2 else statement
    if text.rstrip("! ").endswith(("?", "？", "؟")):
        return bool(_MAY_ASK.match(text)) or not _ENDS_IN_A_TITLE.search(text)
    return text[-1].isalnum() and bool(_ASKS.match(text))


@dataclass(frozen=True)
class Unreadable:
    """A row that could not be read as a claim. It becomes an ERROR row, and the rest go on."""

    id: str
    text: str
    problem: str
    columns: Mapping[str, Any] = field(default_factory=dict, compare=False)
    origin: Origin | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True)
class Gold:
    """A document that decides a claim, and where known the sentences that do."""

    doc_id: str
    label: str
    quotes: tuple[str, ...] = ()


@dataclass(frozen=True)
class LabelledClaim:
    """The label stays out here: only `claim` ever reaches the court."""

    claim: Claim
    label: str
    evidence: tuple[Gold, ...] = ()


_STRAIGHT_QUOTES = str.maketrans("‘’‚“”„", "'''\"\"\"", "\u200b\ufeff\xad")
