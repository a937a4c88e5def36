"""Fit the ruling's parameters to claims that the court has heard and whose answers are known."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from claimcourt.pipeline.inputs.claims import LabelledClaim
from claimcourt.pipeline.results import verdicts
from claimcourt.pipeline.results.measures import Outcome
from claimcourt.pipeline.training.regression import Sample, Weights, fit
from claimcourt.provenance.entries import Entry, Exhibit, Premise
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import (
    NOT_ENOUGH_INFO,
    REFUTED,
    SIDES,
    STANCES,
    SUPPORTED,
    VERDICTS,
    Parameters,
    Weighed,
)

# Labellers mark some deciding text, not all of it.
_UNMARKED_DOCUMENT_DECIDES = 0.08
_UNMARKED_SENTENCE_DECIDES = 0.5
_QUOTE_OVERLAP_CHARS = 40

UNSUPPORTED = "UNSUPPORTED"  # the label of a set that doesn't tell REFUTED from NOT_ENOUGH_INFO
_NOT_SUPPORT = {REFUTED: 1.0, NOT_ENOUGH_INFO: 1.0}


@dataclass(frozen=True)
class Heard:
    """A labelled claim with the record of its hearing."""

    wanted: LabelledClaim
    entries: Sequence[Entry]
    weight: float = 1.0

    @cached_property
    def graph(self) -> EvidenceGraph:
        return EvidenceGraph(self.entries)

    @property
    def labelled_premises(self) -> list[Premise]:
        """Every part of a supported claim is supported. Any other label doesn't say which part it is about."""
        premises = self.graph.all("premise")
        return premises if len(premises) == 1 or self.wanted.label == SUPPORTED else []

    def outcome(self, parameters: Parameters, bar: Parameters | None = None) -> Outcome:
        """The verdict that these parameters give on the same evidence."""
        ruling = current.rule_with(self.graph, parameters, bar)
        entries: list[Entry] = [*self.entries[:-1], {**self.graph["ruling"], **ruling}]
        claim = self.wanted.claim
        return Outcome(self.wanted, verdicts.from_record(str(claim.id), claim.text, None, entries))


def fit_exhibit_weights(heard: Sequence[Heard], prior: Weights, stiffness: float) -> Weights:
    samples = [
        Sample(current.exhibit_features(one.graph, exhibit), _exhibit_target(one, exhibit), STANCES, one.weight)
        for one in heard
        for premise in one.labelled_premises
        for exhibit in one.graph.exhibits(premise)
        if one.graph.readings(exhibit)
    ]
    return fit(samples, STANCES, prior, stiffness)


def fit_premise_weights(samples: Sequence[Sample], table: Parameters, stiffness: float) -> dict[str, Any]:
    return {**table, "premise": fit(samples, VERDICTS, table["premise"], stiffness)}


def premise_samples(heard: Sequence[Heard], table: Parameters) -> Iterator[Sample]:
    for one in heard:
        for premise in one.labelled_premises:
            yield premise_sample(current.weigh_exhibits(one.graph, premise, table), table, one.wanted.label, one.weight)


def premise_sample(weighed: Sequence[Weighed], table: Parameters, label: str, weight: float) -> Sample:
    target = _NOT_SUPPORT if label == UNSUPPORTED else {label: 1.0}
    return Sample(current.premise_features(weighed), target, current.possible_verdicts(weighed, table), weight)


def _exhibit_target(heard: Heard, exhibit: Exhibit) -> dict[str, float]:
    doc_id = heard.graph[exhibit["source"]]["doc_id"]
    gold = next((one for one in heard.wanted.evidence if one.doc_id == doc_id), None)
    if heard.wanted.label == UNSUPPORTED:
        return _NOT_SUPPORT
    if not heard.wanted.evidence:  # so the first exhibit is taken for the one that decides
        is_first = exhibit is heard.graph.exhibits(heard.graph[exhibit["premise"]])[0]
        side, chance = heard.wanted.label, 1.0 if is_first else _UNMARKED_SENTENCE_DECIDES
    elif gold is None:
        side, chance = heard.wanted.label, _UNMARKED_DOCUMENT_DECIDES
    else:
        read = (quote for reading in heard.graph.readings(exhibit) for quote in reading["quotes"])
        quoted = any(_overlap(quote["text"], marked) for quote in read for marked in gold.quotes)
        side, chance = gold.label, 1.0 if quoted or not gold.quotes else _UNMARKED_SENTENCE_DECIDES
    return {side: chance, NOT_ENOUGH_INFO: 1 - chance} if side in SIDES else {NOT_ENOUGH_INFO: 1.0}


def _overlap(one: str, other: str) -> bool:
    return one[:_QUOTE_OVERLAP_CHARS] in other or other.strip()[:_QUOTE_OVERLAP_CHARS] in one
