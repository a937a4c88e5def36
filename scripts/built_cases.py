"""Cases for the judge. No train split has DISPUTED and only one has NOT_ENOUGH_INFO, so some are built."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from public_sets import train_fold

from claimcourt.corpora.documents import Document
from claimcourt.corpora.index import Searchable
from claimcourt.pipeline.inputs.claims import Gold, LabelledClaim
from claimcourt.pipeline.run.court import Court
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.road import try_claim
from claimcourt.pipeline.training.judge import Heard
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED
from claimcourt.retrievers.pool import Pool
from claimcourt.retrievers.vocabulary import with_negation_toggled

MOST_LABELLED = 150
MOST_REMOVED = 40
MOST_SILENCED = 40
MOST_CONFLICTS = 20


@dataclass(frozen=True)
class Case:
    resources: Resources
    kind: str
    wanted: LabelledClaim
    without: frozenset[str] = frozenset()
    only: tuple[Document, ...] = ()

    def hear(self, court: Court) -> Heard:
        return Heard(self.wanted, try_claim(self.wanted.claim, {None: self._evidence(court)}, {}, court, seal=list))

    def _evidence(self, court: Court) -> Searchable:
        if self.only:
            return Pool(self.only, court.runtime)
        index = self.resources.index()
        return index.limited_to(lambda document: document.id not in self.without) if self.without else index


def judge_cases(data: Path, resources: Resources) -> list[Case]:
    claims = train_fold(data, resources.corpus_name, held_out=True)[:MOST_LABELLED]
    decidable = [one for one in claims if one.evidence]
    conflicts = [case for one in decidable for case in _conflict(resources, one)]
    return [
        *(Case(resources, "labelled", one) for one in claims),
        *(evidence_removed(resources, one) for one in decidable[:MOST_REMOVED]),
        *(case for one in decidable[-MOST_SILENCED:] for case in _silenced(resources, one)),
        *conflicts[:MOST_CONFLICTS],
    ]


def evidence_removed(resources: Resources, one: LabelledClaim) -> Case:
    deciding = frozenset(gold.doc_id for gold in one.evidence)
    return Case(resources, "removed", LabelledClaim(one.claim, NOT_ENOUGH_INFO), without=deciding)


def _silenced(resources: Resources, one: LabelledClaim) -> Iterator[Case]:
    """The deciding document without its deciding sentences: on the subject, but silent on the point."""
    gold = one.evidence[0]
    document = resources.index().document(gold.doc_id)
    text = document.text
    for quote in gold.quotes:
        text = text.replace(quote.strip(), "")
    if text.strip():
        yield Case(
            resources, "silenced", LabelledClaim(one.claim, NOT_ENOUGH_INFO), only=(replace(document, text=text),)
        )


def _conflict(resources: Resources, one: LabelledClaim) -> Iterator[Case]:
    """The deciding document beside a second source that takes the other side.

    The rival is made from the claim: an edit to the document's own sentence usually changes some other detail.
    """
    claim, gold = one.claim.statement(), one.evidence[0]
    if one.label == REFUTED:
        text, side = claim, SUPPORTED
    else:
        text, side = with_negation_toggled(claim) or "", REFUTED
    if text:
        wanted = replace(one, label=DISPUTED, evidence=(gold, Gold("rival", side)))
        yield Case(
            resources, "conflict", wanted, only=(resources.index().document(gold.doc_id), Document("rival", text))
        )
