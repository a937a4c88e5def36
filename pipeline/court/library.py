"""Where each seat looks for evidence on a premise: the shared corpus, or one of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from claimcourt.corpora.documents import HIGH, LOW, NORMAL
from claimcourt.corpora.index import Searchable
from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.retrievers.hybrid import HybridSearch
from claimcourt.retrievers.progressive import Inquiry


@dataclass(frozen=True)
class Shelf:
    """One corpus's searches. Low sources stay out of the `main` one, so that they can't crowd the others out."""

    keeper: Seat | None  # whose own corpus it is
    main: Inquiry
    high: Inquiry | None = None
    low: Inquiry | None = None

    @property
    def corpus(self) -> str | None:
        return self.keeper.corpus if self.keeper else None


@dataclass(frozen=True)
class Inquiries:
    shelves: Sequence[Shelf]

    @property
    def shared(self) -> Inquiry | None:
        return next((shelf.main for shelf in self.shelves if shelf.keeper is None), None)

    @property
    def own(self) -> Mapping[str, Inquiry]:
        """By the seat's name."""
        return {shelf.keeper.name: shelf.main for shelf in self.shelves if shelf.keeper}


@dataclass(frozen=True)
class Library:
    shared: Searchable | None
    own: Mapping[str, Searchable] = field(default_factory=dict)  # by the corpus's name

    def inquiries(self, premise: str, rules: Rules, runtime: Runtime) -> Inquiries:
        def inquiry(index: Searchable) -> Inquiry:
            return Inquiry(premise, HybridSearch(index, runtime), runtime, rules.shortlists)

        def shelf(keeper: Seat | None, index: Searchable) -> Shelf:
            main = index.trusted((HIGH, NORMAL)) if rules.defences else None
            if main is None:
                return Shelf(keeper, inquiry(index))
            high, low = main.trusted([HIGH]), index.trusted([LOW])
            return Shelf(
                keeper,
                inquiry(main),
                inquiry(high) if high and high is not main else None,
                inquiry(low) if low else None,
            )

        own = [shelf(seat, self.own[str(seat.corpus)]) for seat in rules.seats if seat.corpus in self.own]
        return Inquiries([shelf(None, self.shared), *own] if self.shared else own)
