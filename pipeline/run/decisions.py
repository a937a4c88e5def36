"""Have the court choose among a question's options."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from claimcourt.errors import InputError, WorkspaceError
from claimcourt.pipeline.inputs.claims import Unreadable
from claimcourt.pipeline.inputs.questions import Question
from claimcourt.pipeline.results.decisions import Decision, failed, from_record
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.court import Court


class Deciding:
    def __init__(self, batch: Batch, use_corpus: bool = True) -> None:
        self._batch = batch
        own = any(seat.corpus for seat in batch.court.rules.seats)
        batch.scope.has_corpora = use_corpus and (own or batch.scope.has_shared_corpus)
        self._has_evidence = batch.scope.has_corpora or batch.reach is not None
        self._runtime = batch.court.runtime.with_adapters(batch.court.calibration.adapters_for_questions)

    def require_means_for(self, questions: Iterable[Question | Unreadable]) -> None:
        """Fail at once, and not row by row, when no question could be decided."""
        if self._has_evidence:
            self._batch.require_evidence_for(questions)
        elif {one.context is None for one in questions if isinstance(one, Question)} == {True}:
            _ = self._language_models

    def run(self, questions: Iterable[Question | Unreadable]) -> Iterator[Decision]:
        return self._batch.each(questions, self.decide, failed)

    def decide(self, question: Question, row_id: str) -> Decision:
        _, options = question.statement(), question.choices()
        on_evidence = self._has_evidence or question.context is not None
        court = replace(self._batch.court, runtime=self._runtime) if on_evidence else self._language_models
        return from_record(row_id, question, *self._batch.sealed(question, court, options))

    @property
    def _language_models(self) -> Court:
        """With nothing to read, the local readers have no part."""
        court = self._batch.court
        seats = tuple(seat for seat in (*court.rules.seats, court.rules.referee) if seat and seat.is_llm)
        if not seats:
            raise WorkspaceError(
                "Local seats can only read documents, and there are none to read. Add some with `claimcourt ingest "
                "PATH`, or give the court a language model to decide without evidence."
            )
        if len(seats) <= 3 * court.rules.tolerate:
            raise InputError(
                f"With no documents only the {len(seats)} language models sit, too few to tolerate so many."
            )
        quorum = court.rules.quorum and min(court.rules.quorum, len(seats))
        return replace(court, rules=replace(court.rules, seats=seats, quorum=quorum, referee=None))
