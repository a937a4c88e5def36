"""The agents of the court. Each reads with its own weights or its own view of the evidence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from claimcourt.corpora.splitting import Span
from claimcourt.retrievers.progressive import Excerpt
from claimcourt.retrievers.sentences import with_neighbours

VIEWS: dict[str, Callable[[Excerpt], Sequence[Span]]] = {
    "excerpt": lambda excerpt: excerpt.spans,
    "sentence": lambda excerpt: excerpt.spans[:1],
    "context": lambda excerpt: with_neighbours(excerpt.document, excerpt.spans[0]),
}


@dataclass(frozen=True)
class Seat:
    """A seat that comes back to an exhibit in a new role takes its next view, so that the reading is fresh."""

    name: str
    reader: str
    adapted: bool
    views: tuple[str, ...]


SCOUT = Seat("scout", "base", adapted=True, views=("excerpt", "sentence"))
SCHOLAR = Seat("scholar", "large", adapted=True, views=("excerpt", "context"))
SCEPTIC = Seat("sceptic", "base", adapted=False, views=("context", "excerpt"))

ROLES = ("claimant", "respondent", "judge")


def roles_in(round_number: int, seats: Sequence[Seat]) -> dict[str, Seat]:
    """The claimant of one round is the respondent of the next, and so argues against its own case."""
    return {role: seats[(place - round_number + 1) % len(seats)] for place, role in enumerate(ROLES)}
