"""Have the court choose among a question's options, and read its decision from the sealed record."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from claimcourt.errors import InputError, WorkspaceError
from claimcourt.pipeline import verdicts
from claimcourt.pipeline.batch import Batch
from claimcourt.pipeline.claims import Unreadable
from claimcourt.pipeline.court.library import Library
from claimcourt.pipeline.court.matters import lettered
from claimcourt.pipeline.court.trial import Court
from claimcourt.pipeline.questions import Question
from claimcourt.pipeline.verdicts import Cost, Evidence, Position
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import MILLION, Entry

NO_EVIDENCE = "no_evidence"


@dataclass(frozen=True)
class Decision:
    """The choice is None when the court declines, or fails with an `error`. In the trace, A is the first option."""

    id: str
    question: str
    options: list[str]
    final_choice_index: int | None
    final_choice_text: str | None
    reasoning: str
    confidence: float
    probabilities: list[float]
    verdict_id: str | None = None
    evidence: list[Evidence] = field(default_factory=list)
    rounds: int = 0
    flags: list[str] = field(default_factory=list)
    cost: Cost = field(default_factory=Cost)
    error: str | None = None
    trace: list[Position] = field(default_factory=list)
    dissent: list[Position] = field(default_factory=list)
    columns: dict[str, Any] = field(default_factory=dict)  # the others of its row

    def to_dict(self) -> dict[str, Any]:
        """The row that `decide -o OUT.jsonl` writes."""
        return verdicts.as_row(self)


class Deciding:
    def __init__(self, batch: Batch, use_corpus: bool = True) -> None:
        self._batch = batch
        own = any(seat.corpus for seat in batch.court.rules.seats)
        self._has_corpus = use_corpus and (own or batch.shelves.has_shared_corpus)

    def require_means_for(self, questions: Iterable[Question | Unreadable]) -> None:
        """Fail at once, and not row by row, when no question could be decided."""
        if self._has_corpus:
            self._batch.require_evidence_for(questions)
        elif {one.context is None for one in questions if isinstance(one, Question)} == {True}:
            _ = self._language_models

    def run(self, questions: Iterable[Question | Unreadable]) -> Iterator[Decision]:
        return self._batch.each(questions, self.decide, _failed)

    def decide(self, question: Question, row_id: str) -> Decision:
        text, options, shelves = question.statement(), question.choices(), self._batch.shelves
        on_evidence = self._has_corpus or question.context is not None
        court = self._batch.court if on_evidence else self._language_models
        scope = shelves.scope(question) if on_evidence else {"corpus": None, "context": None, "sources": []}

        def hear() -> list[Entry]:
            return court.try_question(text, options, shelves.library(question) if on_evidence else Library(None), scope)

        header = {"claim": text, **scope, **court.constitution_for_questions}
        return _from_record(row_id, question, *self._batch.sealed(question, header, hear, options))

    @property
    def _language_models(self) -> Court:
        """With nothing to read, the local readers have no part."""
        court = self._batch.court
        seats = tuple(seat for seat in court.rules.seats if seat.is_llm)
        if not seats:
            raise WorkspaceError(
                "Local seats can only read documents, and there are none to read. Add some with `claimcourt ingest "
                "PATH`, or seat a language model in config.toml to decide without evidence."
            )
        if len(seats) <= 3 * court.rules.tolerate:
            raise InputError(
                f"With no documents only the {len(seats)} language models sit, too few to tolerate so many."
            )
        quorum = court.rules.quorum and min(court.rules.quorum, len(seats))
        return replace(court, rules=replace(court.rules, seats=seats, quorum=quorum))


def _failed(row_id: str, question: str, error: str, cost: Cost) -> Decision:
    return Decision(row_id, question, [], None, None, error, 0.0, [], cost=cost, error=error)


def _from_record(row_id: str, question: Question, verdict_id: str, entries: Sequence[Entry]) -> Decision:
    graph, options = EvidenceGraph(entries), [str(option) for option in question.options]
    ruling, letters = graph["ruling"], list(lettered(options))
    index = letters.index(ruling["verdict"]) if ruling["verdict"] in letters else None
    proceedings = verdicts.proceedings(graph, ruling["premises"][0]["evidence"])
    if not graph[ruling["deciding"]]["on_evidence"]:
        proceedings["flags"].append(NO_EVIDENCE)
    return Decision(
        id=row_id,
        question=question.text,
        options=options,
        final_choice_index=index,
        final_choice_text=None if index is None else options[index],
        reasoning=ruling["reason"],
        confidence=ruling["probabilities"][ruling["verdict"]] / MILLION,
        probabilities=[ruling["probabilities"][letter] / MILLION for letter in letters],
        verdict_id=verdict_id,
        **proceedings,
    )
