"""A verdict as users see it. Everything in it is read from the sealed record."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from claimcourt.corpora.places import described
from claimcourt.pipeline.court.stances import stance
from claimcourt.pipeline.results.why import Why, why_of
from claimcourt.provenance import lookups
from claimcourt.provenance.entries import Cited, Entry, ExhibitId, Move, Quotation, Reading, SourceId, Spent
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import MILLION
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, VERDICTS

ERROR = "ERROR"
_IF_SET = (
    "error",
    "corpus",
    "place",
    "ocr",
    "cells",
    "date",
    "human_ruling",
    "out_of_date",
    "superseded_by",
    "against",
    "also",
)
_BAD_CITATIONS = ("no_such_exhibit", "not_in_source", "uncited")


@dataclass(frozen=True)
class Quote:
    """`text` is exactly `document.text[start:end]`. `place` says in words where in its file that begins."""

    text: str
    start: int
    end: int
    page: int | None = None
    place: str | None = None
    ocr: bool = False


@dataclass(frozen=True)
class Figure:
    """One that a sum used. `text` is at `start` in its document. In running text it has no row, column or caption."""

    text: str
    start: int
    row: str
    column: str
    caption: str
    unit: str


@dataclass(frozen=True)
class Evidence:
    """`page` is that of its best quotation, and `place` has all of theirs, the best first."""

    doc_id: str
    title: str
    source: str
    page: int | None
    stance: str
    score: float
    quotes: list[Quote]
    corpus: str | None = None  # a seat's own, if it is from there
    place: str | None = None
    date: str | None = None
    cells: list[Figure] = field(default_factory=list)
    trust: str = "normal"
    flags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Premise:
    text: str
    verdict: str


@dataclass(frozen=True)
class Cost:
    seconds: float = 0.0
    reads: int = 0
    tokens: int = 0

    @classmethod
    def of(cls, recorded: Spent) -> Cost:
        return cls(recorded["milliseconds"] / 1000, recorded["reads"], recorded["tokens"])


@dataclass(frozen=True)
class Position:
    """What a seat held in one round. `cites` has document ids."""

    premise: str
    round: int
    seat: str
    role: str
    answer: str
    confidence: float
    text: str
    cites: list[str]


@dataclass(frozen=True)
class HumanRuling:
    """A person's ruling `of` a verdict. It is `stale` if the claim has since been heard again with another outcome."""

    id: str
    of: str
    action: str
    verdict: str
    reviewer: str
    reason: str
    created: str
    struck: list[str]
    stale: bool = False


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
    trace: list[Position] = field(default_factory=list)
    dissent: list[Position] = field(default_factory=list)
    columns: dict[str, Any] = field(default_factory=dict)  # the others of its row
    human_ruling: HumanRuling | None = None  # the latest on this claim. `verdict` stays the court's.
    why: Why = field(default_factory=Why)
    out_of_date: bool = False  # a document that it read has since been changed or removed
    superseded_by: str | None = None  # the current verdict on its claim, if that is another

    @property
    def standing(self) -> str:
        return standing_answer(self.verdict, self.human_ruling)

    def to_dict(self) -> dict[str, Any]:
        """The row that `verify -o OUT.jsonl` writes."""
        ruled = {"standing": self.standing} if self.human_ruling and "standing" not in self.columns else {}
        return as_row(self, () if self.trace else ("trace", "dissent")) | ruled


def standing_answer(verdict: str, human: HumanRuling | None) -> str:
    """The one that counts: a person's, unless it was given on other evidence, and else the court's."""
    return human.verdict if human and not human.stale else verdict


def as_row(result: Any, without: Sequence[str] = ()) -> dict[str, Any]:
    """A verdict's or a decision's fields, less some that are empty, and then the user's own columns."""
    row = asdict(result, dict_factory=without_unset)
    own = beside(result.columns, [one.name for one in fields(result)])
    return {name: value for name, value in row.items() if name not in (*without, "columns")} | own


def without_unset(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in pairs if value or name not in _IF_SET}


def beside(columns: Mapping[str, Any], taken: Iterable[str]) -> dict[str, Any]:
    """A column of the user's that is named like one of ours gets a prefix."""
    ours, renamed = set(taken), {}
    for name, value in columns.items():
        spelt = name
        while spelt.casefold() in ours or spelt in renamed or (spelt != name and spelt in columns):
            spelt = f"input_{spelt}"
        renamed[spelt] = value
    return renamed


def failed(row_id: str, claim: str, error: str, cost: Cost) -> Verdict:
    return Verdict(row_id, claim, ERROR, 0.0, dict.fromkeys(VERDICTS, 0.0), error, cost=cost, error=error)


def from_record(row_id: str, claim: str, verdict_id: str | None, entries: Sequence[Entry]) -> Verdict:
    graph = EvidenceGraph(entries)
    ruling = graph["ruling"]
    # A refuted claim rests on its refuted parts alone; any other verdict also shows the parts that did hold.
    relied_on = [one for one in ruling["premises"] if ruling["verdict"] != "REFUTED" or one["verdict"] == "REFUTED"]
    cited = [citation for finding in relied_on for citation in finding["evidence"]]
    return Verdict(
        id=row_id,
        claim=claim,
        verdict=ruling["verdict"],
        confidence=ruling["probabilities"][ruling["verdict"]] / MILLION,
        probabilities={verdict: ruling["probabilities"][verdict] / MILLION for verdict in VERDICTS},
        reason=ruling["reason"],
        verdict_id=verdict_id,
        why=why_of(graph, claim),
        premises=[Premise(graph[one["premise"]]["text"], one["verdict"]) for one in ruling["premises"]],
        **proceedings(graph, cited),
    )


def proceedings(graph: EvidenceGraph, cited: Sequence[Cited]) -> dict[str, Any]:
    """The fields that a verdict and a decision share."""
    moves, readings, ruling = graph.all("move"), graph.standing("reading"), graph["ruling"]
    last_round = max((move["round"] for move in moves if move["move"] == "rule"), default=None)
    stated = [move for move in graph.standing("move") if move["move"] == "argue" and "struck" not in move]
    found = {finding["premise"]: finding["verdict"] for finding in ruling["premises"]}
    final = {(move["premise"], move["seat"]): move for move in stated if move["premise"] in found}.values()
    evidence = _evidence(cited, graph)
    as_released = "why" not in ruling  # such a verdict keeps the flags that it was given out with
    echoes = [item for item in evidence if "echo" in item.flags]
    flags = {
        "readers_disagree": any(_is_doubted(one, readings, as_released) for one in cited),
        "figures_unclear": any("doubt" in one for one in graph.all("reckoning")),
        "seat_failed": graph.all("failure"),
        "referred": any(call["seat"] == graph["header"].get("referral", {}).get("seat") for call in graph.all("call")),
        "source_failed": lookups.failures(graph.all("lookup")),
        "retracted": lookups.retracted(graph.all("lookup")),
        "citation_struck": any(strike["ground"] in _BAD_CITATIONS for strike in graph.all("strike")),
        "other_language": graph.all("unread") or "language" in graph["header"],
        "low_trust": any(item.trust == "low" for item in evidence),
        "echo": echoes and (as_released or _is_suspect(echoes, graph)),
        "instructions": any("instructions" in one.get("flags", ()) for one in graph.all("exhibit")),
        "crowded": any(sweep["crowded"] for sweep in graph.all("sweep")),
        "seat_suspected": graph["header"].get("reputation"),
        "ocr": any(quote.ocr for item in evidence for quote in item.quotes),
        "weak_mark": any(move["mark"]["status"] == "weak" for move in moves if "mark" in move),
        "tokens_estimated": any(call["tokens"]["estimated"] for call in graph.all("call")),
    }
    return {
        "evidence": evidence,
        # The rotating protocol counts its rounds from 1, and the others from 0.
        "rounds": 0 if last_round is None else last_round + (graph["header"]["protocol"] != "rotating"),
        "flags": [name for name, raised in flags.items() if raised],
        "cost": Cost.of(ruling["cost"]),
        "trace": [_position(move, graph) for move in stated],
        "dissent": [_position(move, graph) for move in final if move["verdict"] != found[move["premise"]]],
    }


def _is_doubted(citation: Cited, readings: Sequence[Reading], as_released: bool) -> bool:
    """A second look at one sentence alone often settles nothing, and is no disagreement."""
    own = [one for one in readings if one["exhibit"] == citation["exhibit"]]
    if as_released:
        return len({stance(one["scores"]) for one in own}) > 1
    agreeing = {one["seat"] for one in own if stance(one["scores"]) == citation["stance"]}
    return bool(agreeing) and any(one["seat"] not in agreeing for one in own)


def _is_suspect(echoes: Sequence[Evidence], graph: EvidenceGraph) -> bool:
    """An honest source has the claim's words too, since claims are written from it, and so may its one honest rival."""
    echoing = {one["source"] for one in graph.all("exhibit") if "echo" in one.get("flags", ())}
    is_even = len(echoing) == len({item.stance for item in echoes}) == 2
    return any(item.trust == "low" for item in echoes) or (graph["ruling"]["verdict"] == DISPUTED and not is_even)


def _position(move: Move, graph: EvidenceGraph) -> Position:
    cites = dict.fromkeys(graph[graph[one["exhibit"]]["source"]]["doc_id"] for one in move["cites"])
    who = move["round"], move["seat"], move["role"]
    said = move["verdict"], move["confidence"] / MILLION, move["text"]
    return Position(graph[move["premise"]]["text"], *who, *said, list(cites))


def quotations(citation: Cited, graph: EvidenceGraph) -> list[Quotation]:
    """Its extract, or else the exhibit's own with the least that a reading needed besides to take the cited side."""
    exhibit = graph[citation["exhibit"]]
    if extracts := [one for one in graph.all("extract") if one["exhibit"] == exhibit["id"]]:
        return extracts[0]["quotes"]
    if citation["stance"] == NOT_ENOUGH_INFO or any(
        exhibit["id"] in one["exhibits"] for one in graph.standing("joint")
    ):
        return exhibit["quotes"]
    agreeing = [one["quotes"] for one in graph.readings(exhibit) if stance(one["scores"]) == citation["stance"]]
    added = [[quote for quote in quotes if quote not in exhibit["quotes"]] for quotes in agreeing]
    return [*exhibit["quotes"], *min(added, key=len, default=[])]


def _evidence(cited: Sequence[Cited], graph: EvidenceGraph) -> list[Evidence]:
    """One item for each source and stance, with its quotations in the order written."""
    grouped: dict[tuple[SourceId, str], list[Cited]] = {}
    for citation in sorted(cited, key=lambda one: -one["score"]):
        grouped.setdefault((graph[citation["exhibit"]]["source"], citation["stance"]), []).append(citation)
    evidence = []
    for (name, side), citations in grouped.items():
        source = graph[name]
        quotes = list(dict.fromkeys(_quote(quote) for one in citations for quote in quotations(one, graph)))
        score, in_order = citations[0]["score"] / MILLION, sorted(quotes, key=lambda quote: quote.start)
        named = source["doc_id"], source["title"], source["source"]
        place = "; ".join(dict.fromkeys(filter(None, (quote.place for quote in quotes)))) or None
        item = Evidence(*named, quotes[0].page, side, score, in_order, source.get("corpus"), place, source.get("date"))
        exhibits = {one["exhibit"] for one in citations}
        raised = sorted({flag for one in exhibits for flag in graph[one].get("flags", ())})
        evidence.append(
            replace(item, cells=_figures(exhibits, graph), trust=source.get("trust", "normal"), flags=raised)
        )
    return evidence


def _figures(exhibits: set[ExhibitId], graph: EvidenceGraph) -> list[Figure]:
    cells: Iterable[Any] = (cell for one in graph.all("reckoning") for done in one["sums"] for cell in done["cells"])
    used = (Figure(*(cell[one.name] for one in fields(Figure))) for cell in cells if cell["exhibit"] in exhibits)
    return list(dict.fromkeys(used))


def _quote(recorded: Quotation) -> Quote:
    place = recorded.get("place", {})
    span = recorded["text"], recorded["start"], recorded["end"]
    return Quote(*span, place.get("page"), described(place) or None, place.get("ocr", False))
