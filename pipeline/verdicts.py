"""A verdict as users see it. Everything in it is read from the sealed record."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import MILLION, Entry
from claimcourt.provenance.rulings.v1 import VERDICTS, stance

ERROR = "ERROR"


@dataclass(frozen=True)
class Quote:
    """`text` is exactly `document.text[start:end]`."""

    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Evidence:
    doc_id: str
    title: str
    source: str
    page: int | None
    stance: str
    score: float
    quotes: list[Quote]


@dataclass(frozen=True)
class Premise:
    text: str
    verdict: str


@dataclass(frozen=True)
class Cost:
    seconds: float = 0.0
    reads: int = 0
    tokens: int = 0


@dataclass(frozen=True)
class Verdict:
    """`confidence` is the calibrated chance that `verdict` is right. A claim that failed is ERROR, with an `error`."""

    id: str
    claim: str
    verdict: str
    confidence: float
    probabilities: dict[str, float]
    reason: str
    verdict_id: str | None = None
    evidence: list[Evidence] = field(default_factory=list)
    premises: list[Premise] = field(default_factory=list)
    rounds: int = 0
    flags: list[str] = field(default_factory=list)
    cost: Cost = Cost()
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The row that `verify -o OUT.jsonl` writes."""
        return {name: value for name, value in asdict(self).items() if name != "error" or value}


def failed(row_id: str, claim: str, error: str) -> Verdict:
    return Verdict(row_id, claim, ERROR, 0.0, dict.fromkeys(VERDICTS, 0.0), error, error=error)


def from_record(row_id: str, claim: str, verdict_id: str | None, entries: Sequence[Entry]) -> Verdict:
    graph = EvidenceGraph(entries)
    ruling = graph["ruling"]
    # A refuted claim rests on its refuted parts alone; any other verdict also shows the parts that did hold.
    relied_on = [one for one in ruling["premises"] if ruling["verdict"] != "REFUTED" or one["verdict"] == "REFUTED"]
    cited = [citation for finding in relied_on for citation in finding["evidence"]]
    disagreed = any(len({stance(r["scores"]) for r in graph.readings(graph[one["exhibit"]])}) > 1 for one in cited)
    cost = ruling["cost"]
    return Verdict(
        id=row_id,
        claim=claim,
        verdict=ruling["verdict"],
        confidence=ruling["probabilities"][ruling["verdict"]] / MILLION,
        probabilities={verdict: ruling["probabilities"][verdict] / MILLION for verdict in VERDICTS},
        reason=ruling["reason"],
        verdict_id=verdict_id,
        evidence=_evidence(cited, graph),
        premises=[Premise(graph[one["premise"]]["text"], one["verdict"]) for one in ruling["premises"]],
        rounds=max((move["round"] for move in graph.all("move") if move["move"] == "rule"), default=0),
        flags=["readers_disagree"] if disagreed else [],
        cost=Cost(cost["milliseconds"] / 1000, cost["reads"], cost["tokens"]),
    )


def quotations(citation: Entry, graph: EvidenceGraph) -> list[Entry]:
    """The exhibit's own, unless only a reading of more of the source took the cited side: then what that one read."""
    exhibit = graph[citation["exhibit"]]
    agreeing = [one["quotes"] for one in graph.readings(exhibit) if stance(one["scores"]) == citation["stance"]]
    added = [[quote for quote in quotes if quote not in exhibit["quotes"]] for quotes in agreeing]
    return [*exhibit["quotes"], *min(added, key=len, default=[])]


def _evidence(cited: Sequence[Entry], graph: EvidenceGraph) -> list[Evidence]:
    """One item for each source and stance, with its quotations in the order written."""
    grouped: dict[tuple[str, str], list[Entry]] = {}
    for citation in sorted(cited, key=lambda one: -one["score"]):
        grouped.setdefault((graph[citation["exhibit"]]["source"], citation["stance"]), []).append(citation)
    evidence = []
    for (name, side), citations in grouped.items():
        source = graph[name]
        quotes = {Quote(q["text"], q["start"], q["end"]) for one in citations for q in quotations(one, graph)}
        score, in_order = citations[0]["score"] / MILLION, sorted(quotes, key=lambda quote: quote.start)
        evidence.append(Evidence(source["doc_id"], source["title"], source["source"], None, side, score, in_order))
    return evidence
