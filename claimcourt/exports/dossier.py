"""All that a verdict's page or report shows, read from its audited record."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import groupby

from claimcourt.auditing import audit_verdict
from claimcourt.corpora.places import described
from claimcourt.corpora.store import stored_text
from claimcourt.exports.remarks import queries_sent
from claimcourt.exports.transcript import turns
from claimcourt.pipeline.court.stances import stance
from claimcourt.pipeline.results.verdicts import quotations
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts, claim_record, stored_verdict
from claimcourt.pipeline.run.staleness import changed_sources
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.provenance.entries import Move, PremiseId, Quotation, Source
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import MILLION
from claimcourt.provenance.redactions import ERASED
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO

_AROUND = 180  # characters of the source on each side of a quotation


@dataclass(frozen=True)
class Extract:
    """A stretch of a source: pieces of its text, each with whether it is quoted."""

    place: str
    pieces: list[tuple[str, bool]]


@dataclass(frozen=True)
class ShownExhibit:
    id: str
    premise: str
    source: Source
    stance: str
    score: float
    relied_on: bool
    struck: bool
    flags: Sequence[str]
    extracts: list[Extract]


class Dossier:
    def __init__(self, storage: Storage, verdict_id: str, listings: CurrentVerdicts) -> None:
        self.id, self._entries = claim_record(storage, verdict_id)
        self.verdict = stored_verdict(storage, self.id, listings)
        self.audit = audit_verdict(storage, self.id, None, False, None)
        self.newer = listings.newer(self.id)
        self.changed = changed_sources(storage.db, self._entries)
        self.erased = [one["doc_id"] for one in self._entries if one["kind"] == "source" and ERASED in one]
        self.rulings = listings.rulings(self.id).all
        self.graph = EvidenceGraph(self._entries)
        self.header = self.graph["header"]
        self._text: Callable[[str], str | None] = partial(stored_text, storage.db)

    @cached_property
    def exhibits(self) -> list[ShownExhibit]:
        """Those that the ruling rests on come first."""
        cited = {one["exhibit"]: one for finding in self.graph["ruling"]["premises"] for one in finding["evidence"]}
        heard = [premise for premise in self.graph.all("premise") if self.graph.exhibits(premise)]
        scores = {one.exhibit["id"]: one.scores for premise in heard for one in current.weighed(self.graph, premise)}
        struck, found = self.verdict.human_ruling.struck if self.verdict.human_ruling else [], []
        for exhibit in self.graph.all("exhibit"):
            name, source, own = exhibit["id"], self.graph[exhibit["source"]], scores.get(exhibit["id"])
            side = stance(own) if own else NOT_ENOUGH_INFO
            citation = cited.get(name) or {"exhibit": name, "stance": side, "score": own[side] if own else 0}
            quoted = list(extracts(self._text(source["sha256"]), quotations(citation, self.graph), _AROUND))
            weighed = (
                citation["stance"],
                citation["score"] / MILLION,
                name in cited and name not in struck,
                name in struck,
            )
            part = self._standing_for(exhibit["premise"])
            found.append(ShownExhibit(name, part, source, *weighed, exhibit.get("flags", ()), quoted))
        return sorted(found, key=lambda one: (not one.relied_on, -one.score))

    @property
    def sent_outside(self) -> list[str]:
        return queries_sent(self.graph.all("lookup"))

    @property
    def rounds(self) -> list[tuple[str, list[tuple[Move, str]]]]:
        grouped = groupby(turns(self.graph), key=lambda turn: (turn[0]["premise"], turn[0]["round"]))
        return [(self._stage(premise, f"Round {number}"), list(said)) for (premise, number), said in grouped]

    @property
    def confidence_by_round(self) -> list[tuple[str, str, float]]:
        """Each stage, where the premise stood then, and how sure the court was."""
        stages = []
        for place, entry in enumerate(self._entries):
            if entry["kind"] == "gate":
                found = current.finding(EvidenceGraph(self._entries[:place]), self.graph[entry["premise"]])
                first = found["verdict"], found["probabilities"][found["verdict"]] / MILLION
                stages.append((self._stage(entry["premise"], "First reading"), *first))
            elif entry["kind"] == "move" and entry["move"] == "rule":
                stage = self._stage(entry["premise"], f"Round {entry['round']}")
                stages.append((stage, entry["verdict"], entry["confidence"] / MILLION))
        return [*stages, ("Ruling", self.verdict.verdict, self.verdict.confidence)]

    def _standing_for(self, premise: PremiseId) -> PremiseId:
        """A part that was heard again outside has two premises, and the ruling names one of them."""
        ruled = [one["premise"] for one in self.graph["ruling"]["premises"]]
        first = {one["id"]: one.get("reopens", one["id"]) for one in self.graph.all("premise")}
        return next(one for one in ruled if first[one] == first[premise])

    def _stage(self, premise: PremiseId, name: str) -> str:
        name += ", on outside sources" * ("reopens" in self.graph[premise])
        return f"{self._standing_for(premise)}: {name}" if len(self.verdict.premises) > 1 else name


def extracts(text: str | None, quotes: Sequence[Quotation], around: int) -> Iterator[Extract]:
    """Quotations that lie close together share one. If the source is not as it was quoted, they stand alone."""
    quotes = sorted(quotes, key=lambda quote: quote["start"])
    if text is None or any(text[one["start"] : one["end"]] != one["text"] for one in quotes):
        yield from (Extract(described(one.get("place", {})), [(one["text"], True)]) for one in quotes)
        return
    groups: list[list[Quotation]] = []
    for quote in quotes:
        if not groups or quote["start"] - groups[-1][-1]["end"] > 2 * around:
            groups.append([])
        groups[-1].append(quote)
    for group in groups:
        at = max(group[0]["start"] - around, 0)
        at = at and (text.find(" ", at, group[0]["start"]) + 1 or at)
        pieces = [("… " * bool(at), False)]
        for quote in group:
            pieces += [(text[at : quote["start"]], False), (text[max(at, quote["start"]) : quote["end"]], True)]
            at = max(at, quote["end"])
        rest = text[at : at + around]
        pieces.append((rest if at + around >= len(text) else f"{rest.rpartition(' ')[0]} …", False))
        places = dict.fromkeys(filter(None, (described(quote.get("place", {})) for quote in group)))
        yield Extract("; ".join(places), [piece for piece in pieces if piece[0]])
