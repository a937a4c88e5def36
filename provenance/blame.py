"""What a verdict hangs on: its ruling, recomputed without each source, challenge, objection and seat."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from claimcourt.errors import InputError
from claimcourt.provenance import redactions, rulings
from claimcourt.provenance.entries import Entry
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import MILLION

_RESTS_ON = ("source", "exhibit", "reading", "reckoning", "joint", "objection")


@dataclass(frozen=True)
class Removal:
    """`verdict` is the ruling without it, and `probability` the chance that is then left to the real verdict."""

    kind: str
    id: str
    description: str
    verdict: str
    probability: float
    decisive: bool


@dataclass(frozen=True)
class Blame:
    """The removals that hurt the verdict most come first."""

    verdict_id: str
    claim: str
    verdict: str
    probability: float
    removals: list[Removal]

    @property
    def decisive(self) -> list[Removal]:
        return [removal for removal in self.removals if removal.decisive]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def blame(verdict_id: str, entries: Sequence[Entry]) -> Blame:
    if redactions.has_lost_its_sums(entries):
        raise InputError(f"The figures that verdict {verdict_id} rests on were erased. Verify its claim again.")
    graph = EvidenceGraph(entries)
    verdict, removals = graph["ruling"]["verdict"], []
    for kind, name, description, goes in _suspects(graph):
        ruling = rulings.rule(EvidenceGraph(without(entries, goes)))
        left = ruling["probabilities"][verdict] / MILLION
        removals.append(Removal(kind, name, description, ruling["verdict"], left, ruling["verdict"] != verdict))
    removals.sort(key=lambda removal: (not removal.decisive, removal.probability))
    probability = graph["ruling"]["probabilities"][verdict] / MILLION
    return Blame(verdict_id, graph["header"]["claim"], verdict, probability, removals)


def _suspects(graph: EvidenceGraph) -> Iterator[tuple[str, str, str, Callable[[Entry], bool]]]:
    for source in graph.all("source"):
        titled = f"{source['doc_id']}: {source['title']}" if source["title"] else source["doc_id"]
        yield "source", source["id"], titled, source.__eq__
    for move in (move for move in graph.all("move") if move["move"] == "challenge"):
        outcome = "sustained" if move["sustained"] else "not sustained"
        yield "challenge", move["id"], f"{move['seat']} on {move['exhibit']}: {move['ground']}, {outcome}", move.__eq__
    for one in graph.standing("objection"):
        yield "objection", one["id"], f"{one['seat']} on {' and '.join(one['exhibits'])}: {one['ground']}", one.__eq__
    own = [*graph.standing("reading"), *graph.standing("joint"), *graph.standing("move"), *graph.all("reckoning")]
    for seat in dict.fromkeys(entry["seat"] for entry in own):
        # The exhibits that it fetched stay, for what the other seats made of them.
        yield "seat", seat, "its readings and moves", [entry for entry in own if entry["seat"] == seat].__contains__


def without(entries: Sequence[Entry], goes: Callable[[Entry], bool]) -> Iterator[Entry]:
    """Nor anything that rests on what goes."""
    gone: set[str] = set()
    for entry in entries:
        rests = (
            entry["kind"] != "source"
            and entry["kind"] != "strike"
            and any(entry.get(name) in gone for name in _RESTS_ON)
        )
        rests |= entry["kind"] == "joint" and not gone.isdisjoint(entry["exhibits"])
        sums = entry["sums"] if entry["kind"] == "reckoning" else ()
        rests |= any(cell["exhibit"] in gone for done in sums for cell in done["cells"])
        if rests or goes(entry):
            gone.add(entry["id"])
        elif entry["kind"] == "move":
            cites = [citation for citation in entry.get("cites", ()) if citation["exhibit"] not in gone]
            yield entry | {"cites": cites, "heard": [name for name in entry.get("heard", ()) if name not in gone]}
        else:
            yield entry
