"""Where each seat looks for evidence on a premise: the shared corpus, or one of its own."""

from __future__ import annotations

from dataclasses import dataclass

from claimcourt.corpora.documents import HIGH, LOW, NORMAL
from claimcourt.corpora.index import Searchable
from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.retrievers.progressive import Inquiry

Indexes = dict[str | None, Searchable]  # the shared one under None, and the seats' own by their corpus's name


@dataclass(frozen=True)
class CorpusSearches:
    """One corpus's searches. Low sources stay out of the `main` one, so that they can't crowd the others out."""

    owner: Seat | None  # whose own corpus it is
    main: Inquiry
    high: Inquiry | None = None
    low: Inquiry | None = None

    @property
    def corpus(self) -> str | None:
        return self.owner.corpus if self.owner else None


def searches_for(premise: str, claim: str, indexes: Indexes, rules: Rules, runtime: Runtime) -> list[CorpusSearches]:
    """The shared corpus's come first."""

    def inquiry(index: Searchable) -> Inquiry:
        return Inquiry(premise, index, runtime, runtime, rules.shortlists, claim)

    def searches(owner: Seat | None, index: Searchable) -> CorpusSearches:
        main = index.trusted((HIGH, NORMAL)) if rules.defences else None
        if main is None:
            return CorpusSearches(owner, inquiry(index))
        high, low = main.trusted([HIGH]), index.trusted([LOW])
        above = inquiry(high) if high and high is not main else None
        return CorpusSearches(owner, inquiry(main), above, inquiry(low) if low else None)

    owners = [(None, None), *((seat, seat.corpus) for seat in rules.seats if seat.corpus)]
    return [searches(owner, indexes[corpus]) for owner, corpus in owners if corpus in indexes]
