"""A question's decision as users see it. Everything in it is read from the sealed record."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from claimcourt.pipeline.court.stances import lettered
from claimcourt.pipeline.inputs.questions import Question
from claimcourt.pipeline.results import verdicts
from claimcourt.pipeline.results.verdicts import Cost, Evidence, Position
from claimcourt.provenance.entries import Entry
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import MILLION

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


def failed(row_id: str, question: str, error: str, cost: Cost) -> Decision:
    return Decision(row_id, question, [], None, None, error, 0.0, [], cost=cost, error=error)


def from_record(row_id: str, question: Question, verdict_id: str, entries: Sequence[Entry]) -> Decision:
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
