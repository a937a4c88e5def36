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
class CorpusSearches:
    """One corpus's searches. Low sources stay out of the `main` one, so that they can't crowd the others out."""

    owner: Seat | None  # whose own corpus it is
    main: Inquiry
    high: Inquiry | None = None
    low: Inquiry | None = None

    @property
    def corpus(self) -> str | None:
        return self.owner.corpus if self.owner else None


@dataclass(frozen=True)
class Inquiries:
    by_corpus: Sequence[CorpusSearches]

    @property
    def shared(self) -> Inquiry | None:
        return next((searches.main for searches in self.by_corpus if searches.owner is None), None)

    @property
    def own(self) -> Mapping[str, Inquiry]:
        """By the seat's name."""
        return {searches.owner.name: searches.main for searches in self.by_corpus if searches.owner}


@dataclass(frozen=True)
class Indexes:
    shared: Searchable | None
    own: Mapping[str, Searchable] = field(default_factory=dict)  # by the corpus's name

    def inquiries(self, premise: str, rules: Rules, runtime: Runtime) -> Inquiries:
        def inquiry(index: Searchable) -> Inquiry:
            return Inquiry(premise, HybridSearch(index, runtime), runtime, rules.shortlists)

        def searches(owner: Seat | None, index: Searchable) -> CorpusSearches:
            main = index.trusted((HIGH, NORMAL)) if rules.defences else None
            if main is None:
                return CorpusSearches(owner, inquiry(index))
            high, low = main.trusted([HIGH]), index.trusted([LOW])
            return CorpusSearches(
                owner,
                inquiry(main),
                inquiry(high) if high and high is not main else None,
                inquiry(low) if low else None,
            )

        own = [searches(seat, self.own[str(seat.corpus)]) for seat in rules.seats if seat.corpus in self.own]
        return Inquiries([searches(None, self.shared), *own] if self.shared else own)
