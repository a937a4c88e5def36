"""The agents of the court. Each reads with its own weights or its own view of the evidence, or is a language model."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from claimcourt.corpora.splitting import Span
from claimcourt.errors import InputError
from claimcourt.pipeline.llm.settings import ModelSettings, require_number, require_text
from claimcourt.pipeline.models.readers import INSTALLED_READERS
from claimcourt.retrievers.progressive import Excerpt
from claimcourt.retrievers.sentences import with_neighbours

VIEWS: dict[str, Callable[[Excerpt], Sequence[Span]]] = {
    "window": lambda excerpt: excerpt.window,
    "passage": lambda excerpt: excerpt.narrow_window,
    "excerpt": lambda excerpt: excerpt.spans,
    "sentence": lambda excerpt: excerpt.spans[:1],
    "context": lambda excerpt: with_neighbours(excerpt.document, excerpt.spans[0]),
}
ROLES = ("claimant", "respondent", "judge")
MOST_SEATS = 8
_LONGEST_BRIEF = 2000
_NAME = re.compile(r"\w(?:[\w .-]{0,38}\w)?")


@dataclass(frozen=True)
class LocalReader:
    """A seat that comes back to an exhibit takes its next view, so that the reading is fresh."""

    model: str
    adapted: bool
    views: tuple[str, ...]
    weight: float  # from scripts/fit_seat_weights.py


LOCAL_READERS = {
    "scout": LocalReader("base", True, ("passage", "sentence"), 0.63),
    "scholar": LocalReader("large", True, ("window", "context"), 1.0),
    "sceptic": LocalReader("base", False, ("context", "excerpt"), 0.24),
    "historian": LocalReader("base", True, ("context",), 0.27),
    "stickler": LocalReader("large", True, ("sentence",), 0.22),
    "outsider": LocalReader("base", False, ("excerpt",), 0.22),
    "critic": LocalReader("large", False, ("excerpt",), 0.2),
    "literalist": LocalReader("base", True, ("sentence",), 0.25),
}
INSTALLED_READERS.reserved |= {*LOCAL_READERS, "auto", "figures"}


def local_reader(name: str) -> LocalReader | None:
    """A plugin's has no fitted weight, so it has the say of a language model."""
    if name.casefold() in LOCAL_READERS:
        return LOCAL_READERS[name.casefold()]
    found = INSTALLED_READERS.get(name)
    return LocalReader(found.name, False, ("window", "context"), 1.0) if found and found.package else None


def reader_names() -> list[str]:
    return [*LOCAL_READERS, *INSTALLED_READERS.plugins]


@dataclass(frozen=True)
class Seat(ModelSettings):
    """A local reader, by its own name or as `reader`, or a language model.

    `brief` is what it specialises in, `corpus` names a corpus that it alone searches, and `weight` is its say.
    """

    name: str
    _: KW_ONLY
    reader: str | None = None
    brief: str | None = None
    corpus: str | None = None
    weight: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not _NAME.fullmatch(self.name):
            raise InputError(f"{self.name!r} can't name a seat. Use up to 40 letters, digits, spaces and hyphens.")
        try:
            super().__post_init__()
            self._check()
        except InputError as error:
            raise InputError(f"Seat {self.name!r}: {error}") from None

    @property
    def local(self) -> LocalReader:
        if found := local_reader(self.reader or self.name):
            return found
        raise InputError(f"The reader {self.reader or self.name!r} is missing here. Install it on every worker.")

    @property
    def say(self) -> float:
        return self.weight or (1.0 if self.is_llm else self.local.weight)

    def _check(self) -> None:
        for name in ("reader", "brief", "corpus"):
            require_text(name, getattr(self, name))
        if self.weight is not None:
            require_number("weight", self.weight, float, 0.01, 100)
        if len(self.brief or "") > _LONGEST_BRIEF:
            raise InputError(f"`brief` is over the limit of {_LONGEST_BRIEF:,} characters. Shorten it.")
        if self.is_llm and self.reader:
            raise InputError("it has both a `reader` and a language model. Keep one.")
        if not self.is_llm and not local_reader(self.reader or self.name):
            known = ", ".join(reader_names())
            raise InputError(f"it needs a `model`, or one of these as its name or `reader`: {known}.")


LOCAL_SEATS = tuple(Seat(name) for name in LOCAL_READERS)
FIGURES_SEAT = Seat("figures", reader="scholar")


def roles_in(round_number: int, seats: Sequence[Seat]) -> dict[str, Seat]:
    """The claimant of one round is the respondent of the next, and so argues against its own case."""
    return {role: seats[(place - round_number + 1) % len(seats)] for place, role in enumerate(ROLES)}
