"""Where each seat looks for evidence on a premise: the shared corpus, or one of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from claimcourt.corpora.index import Searchable
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.retrievers.hybrid import HybridSearch
from claimcourt.retrievers.progressive import Inquiry


@dataclass(frozen=True)
class Library:
    shared: Searchable | None
    own: Mapping[str, Searchable] = field(default_factory=dict)  # by the corpus's name

    def inquiries(self, premise: str, seats: Sequence[Seat], runtime: Runtime) -> Inquiries:
        def inquiry(index: Searchable) -> Inquiry:
            return Inquiry(premise, HybridSearch(index, runtime), runtime)

        own = {seat.name: inquiry(self.own[str(seat.corpus)]) for seat in seats if seat.corpus in self.own}
        return Inquiries(inquiry(self.shared) if self.shared else None, own)


@dataclass(frozen=True)
class Inquiries:
    shared: Inquiry | None
    own: Mapping[str, Inquiry]  # by the seat's name
