"""Turn labelled claims into (passage, claim, stance) examples like those that a reader meets in court."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence

from claimcourt.corpora.documents import Document
from claimcourt.corpora.index import Searchable
from claimcourt.corpora.splitting import Span, sentence_spans
from claimcourt.pipeline.inputs.claims import Claim, Gold, LabelledClaim
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.pipeline.training.contrasts import Editor, Target
from claimcourt.pipeline.training.lora import Example
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, REFUTED, SUPPORTED
from claimcourt.retrievers.hybrid import hybrid_search
from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.sentences import leading, lexical_scores, reading_text
from claimcourt.retrievers.windows import NARROW, window

_TARGETS: dict[str, Target] = {SUPPORTED: (1, 0, 0.0), REFUTED: (0, 1, 0.0), NOT_ENOUGH_INFO: (0, 0, 1.0)}
# Labellers mark some deciding text, not all of it, so the rest is only probably neutral.
_PROBABLY_NEUTRAL: dict[str, Target] = {SUPPORTED: (0.15, 0.0, 0.85), REFUTED: (0.0, 0.15, 0.85)}
_RATES = {"retrieved": 0.22, "removed": 0.25, "contrast": 0.4}
_LOST_COVERAGE = 0.2
_RETRIEVED = 3
_LENDERS = 12  # other claims, from which a near miss may borrow a name or a detail


def make_examples(
    labelled: Sequence[LabelledClaim], evidence: Callable[[Claim], Searchable], runtime: Runtime, rng: random.Random
) -> list[Example]:
    runtime.embed([one.claim.statement() for one in labelled])  # in one batch, for the searches to reuse
    maker = _ExampleMaker(labelled, rng)
    examples: list[Example] = []
    for one in labelled:
        index = evidence(one.claim)
        found = [match.document for match in hybrid_search(index, runtime, one.claim.statement(), _RETRIEVED)]
        deciding = index.document(one.evidence[0].doc_id) if one.evidence else None
        examples += maker.examples(one, found, deciding)
    return examples


class _ExampleMaker:
    def __init__(self, labelled: Sequence[LabelledClaim], rng: random.Random) -> None:
        self._rng = rng
        self._claims = [one.claim.text for one in labelled]

    def examples(self, one: LabelledClaim, found: Sequence[Document], deciding: Document | None) -> Iterator[Example]:
        """`found` is what search returns for the claim, and `deciding` the first document of its evidence."""
        claim = one.claim.statement()
        if one.label == NOT_ENOUGH_INFO and found:
            yield Example(_excerpt(claim, found[0]), claim, _TARGETS[NOT_ENOUGH_INFO], "undecided")
        if one.label not in _PROBABLY_NEUTRAL or not (source := deciding or next(iter(found), None)):
            return
        ranked = _ranked(claim, source)
        gold = deciding_spans(source, one.evidence[0]) if one.evidence else []
        needed = [span for span in ranked if span in gold][:2]
        passage = reading_text(source, window(claim, source, needed or ranked[:2], NARROW))
        yield Example(passage, claim, _TARGETS[one.label], "labelled")

        others = [document for document in found if document.id not in {gold.doc_id for gold in one.evidence}]
        if deciding and others and self._draw("retrieved"):
            yield Example(_excerpt(claim, self._rng.choice(others)), claim, _PROBABLY_NEUTRAL[one.label], "retrieved")
        without = reading_text(source, leading([span for span in ranked if span not in gold]))
        if coverage(claim, passage) - coverage(claim, without) >= _LOST_COVERAGE and self._draw("removed"):
            yield Example(without, claim, _PROBABLY_NEUTRAL[one.label], "removed")
        editor = Editor(passage, self._rng.choices(self._claims, k=_LENDERS), self._rng)
        if one.label == SUPPORTED and (misses := list(editor.near_misses(claim))) and self._draw("contrast"):
            kind, edited, target = self._rng.choice(misses)
            yield Example(passage, edited, target, kind)

    def _draw(self, kind: str) -> bool:
        return self._rng.random() < _RATES[kind]


def deciding_spans(document: Document, gold: Gold) -> list[Span]:
    """Our sentences that hold most of a labelled quotation, or are mostly inside one."""
    places = [(at, at + len(quote.strip())) for quote in gold.quotes if (at := document.text.find(quote.strip())) >= 0]
    return [
        (start, end)
        for start, end in sentence_spans(document.text)
        if any(min(end, last) - max(start, first) > min(end - start, last - first) / 2 for first, last in places)
    ]


def _excerpt(claim: str, document: Document) -> str:
    return reading_text(document, window(claim, document, _ranked(claim, document)[:2], NARROW))


def _ranked(claim: str, document: Document) -> list[Span]:
    """By BM25 alone: the reranker would double the time it takes to train."""
    return list(lexical_scores(claim, document, sentence_spans(document.text)))
