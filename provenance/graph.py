"""The evidence graph: source version -> quotation -> exhibit -> reading or move -> premise -> ruling."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal, cast, overload

import networkx as nx

from claimcourt.provenance.entries import (
    Call,
    Entry,
    Exhibit,
    ExhibitId,
    Extract,
    Failure,
    Fault,
    Gate,
    Header,
    Joint,
    JointId,
    Lookup,
    Move,
    MoveId,
    Objection,
    ObjectionId,
    Premise,
    PremiseId,
    Reading,
    ReadingId,
    Reckoning,
    ReckoningId,
    Review,
    Ruling,
    Source,
    SourceId,
    Strike,
    Sweep,
    Unread,
)


class EvidenceGraph:
    """Built from a record's entries alone. Each node carries its entry and its place in the record."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.network = nx.DiGraph()
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        name = entry["id"]
        if name in self.network:
            raise ValueError(f"the id {name} is used twice")
        self.network.add_node(name, entry=entry, place=len(self.network))
        self.network.graph.setdefault(entry["kind"], []).append(name)
        match entry["kind"]:
            case "exhibit":
                for quote in entry["quotes"]:
                    node = f"{entry['source']}:{quote['start']}-{quote['end']}"
                    if node not in self.network:
                        self.add(cast(Any, {"kind": "quotation", "id": node, **quote}))  # a node, and no entry
                    self._link(entry["source"], node, name)
                self._link(name, entry["premise"])
            case "reading":
                self._link(entry["exhibit"], name, self[entry["exhibit"]]["premise"])
            case "joint":
                for exhibit in entry["exhibits"]:
                    self._link(exhibit, name, entry["premise"])
            case "objection":
                self._link(entry["reading"], name, entry["premise"])
            case "extract":
                self._link(entry["exhibit"], name)
            case "move":
                self._link(
                    *(
                        entry[field]
                        for field in ("exhibit", "reading", "reckoning", "joint", "objection")
                        if field in entry
                    ),
                    name,
                    entry["premise"],
                )
                if "exhibit" in entry:
                    self._link(entry["exhibit"], name)
                for citation in entry.get("cites", ()):
                    self._link(citation["exhibit"], name)
                for heard in entry.get("heard", ()):
                    self._link(heard, name)
            case "reckoning":
                self._link(name, entry["premise"])
                for cell in (cell for done in entry["sums"] for cell in done["cells"]):
                    self._link(cell["exhibit"], name)
            case "strike":
                self._link(entry["call"], name)
            case "review":
                self._link("ruling", name)
            case "gate" | "lookup":
                self._link(name, entry["premise"])
            case "ruling":
                for premise in self.all("premise"):
                    self._link(premise["id"], name)

    @overload
    def __getitem__(self, name: Literal["header"]) -> Header: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, name: Literal["ruling"]) -> Ruling: ...  # type: ignore[overload-overlap]
    @overload
    def __getitem__(self, name: PremiseId) -> Premise: ...
    @overload
    def __getitem__(self, name: SourceId) -> Source: ...
    @overload
    def __getitem__(self, name: ExhibitId) -> Exhibit: ...
    @overload
    def __getitem__(self, name: ReadingId) -> Reading: ...
    @overload
    def __getitem__(self, name: MoveId) -> Move: ...
    @overload
    def __getitem__(self, name: ReckoningId) -> Reckoning: ...
    @overload
    def __getitem__(self, name: JointId) -> Joint: ...
    @overload
    def __getitem__(self, name: ObjectionId) -> Objection: ...
    def __getitem__(self, name: str) -> Any:
        return self.network.nodes[name]["entry"]

    @overload
    def all(self, kind: Literal["premise"]) -> list[Premise]: ...
    @overload
    def all(self, kind: Literal["source"]) -> list[Source]: ...
    @overload
    def all(self, kind: Literal["exhibit"]) -> list[Exhibit]: ...
    @overload
    def all(self, kind: Literal["unread"]) -> list[Unread]: ...
    @overload
    def all(self, kind: Literal["reading"]) -> list[Reading]: ...
    @overload
    def all(self, kind: Literal["move"]) -> list[Move]: ...
    @overload
    def all(self, kind: Literal["reckoning"]) -> list[Reckoning]: ...
    @overload
    def all(self, kind: Literal["call"]) -> list[Call]: ...
    @overload
    def all(self, kind: Literal["strike"]) -> list[Strike]: ...
    @overload
    def all(self, kind: Literal["failure"]) -> list[Failure]: ...
    @overload
    def all(self, kind: Literal["sweep"]) -> list[Sweep]: ...
    @overload
    def all(self, kind: Literal["fault"]) -> list[Fault]: ...
    @overload
    def all(self, kind: Literal["review"]) -> list[Review]: ...
    @overload
    def all(self, kind: Literal["extract"]) -> list[Extract]: ...
    @overload
    def all(self, kind: Literal["lookup"]) -> list[Lookup]: ...
    def all(self, kind: str) -> list[Any]:
        return self._all(kind)

    @overload
    def standing(self, kind: Literal["reading"]) -> list[Reading]: ...
    @overload
    def standing(self, kind: Literal["move"]) -> list[Move]: ...
    @overload
    def standing(self, kind: Literal["joint"]) -> list[Joint]: ...
    @overload
    def standing(self, kind: Literal["objection"]) -> list[Objection]: ...
    def standing(self, kind: str) -> list[Any]:
        """Those that no failed seat made."""
        failed = {failure["seat"] for failure in self.all("failure")}
        return [entry for entry in self._all(kind) if entry["seat"] not in failed]

    def exhibits(self, premise: Premise) -> list[Exhibit]:
        return self._in_order(self.network.predecessors(premise["id"]), "exhibit")

    def gates(self, premise: Premise) -> list[Gate]:
        return self._in_order(self.network.predecessors(premise["id"]), "gate")

    def readings(self, exhibit: Exhibit) -> list[Reading]:
        return self._in_order(self.network.successors(exhibit["id"]), "reading")

    def moves(self, exhibit: Exhibit) -> list[Move]:
        return self._in_order(self.network.successors(exhibit["id"]), "move")

    def _all(self, kind: str) -> list[Any]:
        return [self.network.nodes[name]["entry"] for name in self.network.graph.get(kind, ()) if name in self.network]

    def _in_order(self, names: Iterable[str], kind: str) -> list[Any]:
        nodes = sorted((self.network.nodes[name] for name in names), key=lambda node: node["place"])
        return [node["entry"] for node in nodes if node["entry"]["kind"] == kind]

    def _link(self, *path: str) -> None:
        if unknown := [name for name in path if name not in self.network]:
            raise ValueError(f"{unknown[0]} is named before it is recorded")
        nx.add_path(self.network, path)
