"""Cases for the judge. No train split has DISPUTED and only one has NOT_ENOUGH_INFO, so some are built."""

from __future__ import annotations

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from public_sets import SEED, Row, answer_sentences, balanced, held_out_rows, train_fold

from claimcourt.corpora.documents import Document
from claimcourt.corpora.index import Searchable
from claimcourt.corpora.splitting import sentence_spans
from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.inputs.claims import Claim, Gold, LabelledClaim
from claimcourt.pipeline.models.calibration import Calibration
from claimcourt.pipeline.models.interleaving import in_order
from claimcourt.pipeline.run.court import Court
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.road import try_claim
from claimcourt.pipeline.run.setup import court_of
from claimcourt.pipeline.training.judge import UNSUPPORTED, Heard
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED
from claimcourt.retrievers.pool import Pool
from claimcourt.retrievers.vocabulary import with_negation_toggled

MOST_LABELLED = 55
MOST_REMOVED = 14
MOST_SILENCED = 6
MOST_CONFLICTS = 10
MOST_ANSWERS = 60
AT_ONCE = 16


@dataclass(frozen=True)
class Case:
    resources: Resources
    kind: str
    wanted: LabelledClaim
    without: frozenset[str] = frozenset()
    only: tuple[Document, ...] = ()
    domain: str = ""  # the set that it is from, unless that is its corpus

    @property
    def set_name(self) -> str:
        return self.domain or self.resources.corpus_name

    def hear(self, court: Court) -> Heard:
        return Heard(self.wanted, try_claim(self.wanted.claim, {None: self._evidence(court)}, {}, court, seal=list))

    def _evidence(self, court: Court) -> Searchable:
        if documents := self.only or self.wanted.claim.context_documents():
            return Pool(documents, court.runtime)
        index = self.resources.index()
        return index.limited_to(lambda document: document.id not in self.without) if self.without else index


def heard(cases: Sequence[Case], rules: Rules, calibration: Calibration) -> Iterator[Heard]:
    """Several at a time, so that they share the models' batches."""
    courts = {one: court_of(one, rules, calibration) for one in {case.resources for case in cases}}
    for number, one in enumerate(in_order((partial(case.hear, courts[case.resources]) for case in cases), AT_ONCE), 1):
        yield one
        if number % 50 == 0:
            logging.getLogger("claimcourt.cases").info("Heard %d of %d", number, len(cases))


def context_cases(data: Path, resources: Resources, name: str, most: int) -> list[Case]:
    """As many that are supported as are not. An answer gives a claim for each sentence."""
    if name == "ragtruth":
        claims = [
            LabelledClaim(Claim(claim, row["id"], context=row["context"]), UNSUPPORTED if kinds else SUPPORTED)
            for row in held_out_answers(data)
            for claim, kinds in answer_sentences(row)
        ]
        random.Random(SEED).shuffle(claims)
    else:
        claims = train_fold(data, name, held_out=True)
    return [
        Case(resources, "labelled", one, domain=name)
        for one in balanced(claims, lambda one: one.label == SUPPORTED, most)
    ]


def held_out_answers(data: Path) -> list[Row]:
    return balanced(held_out_rows(data, "ragtruth"), lambda row: row["label"] == SUPPORTED, MOST_ANSWERS)


def in_two_sources(case: Case) -> Case:
    """Its context cut in the middle, so that a claim that needs several sentences may need both halves."""
    text = str(case.wanted.claim.context)
    spans = sentence_spans(text)
    middle = spans[len(spans) // 2][0]
    return replace(case, kind="halved", only=(Document("first", text[:middle]), Document("second", text[middle:])))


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
