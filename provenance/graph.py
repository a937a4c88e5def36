"""The evidence graph: source version -> quotation -> exhibit -> reading or move -> premise -> ruling."""

from __future__ import annotations

from collections.abc import Iterable

import networkx as nx

from claimcourt.provenance.record import Entry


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
                        self.add({"kind": "quotation", "id": node, **quote})
                    self._link(entry["source"], node, name)
                self._link(name, entry["premise"])
            case "reading":
                self._link(entry["exhibit"], name, self[entry["exhibit"]]["premise"])
            case "move":
                self._link(
                    *(entry[field] for field in ("exhibit", "reading", "reckoning") if field in entry),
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
            case "gate":
                self._link(name, entry["premise"])
            case "ruling":
                for premise in self.all("premise"):
                    self._link(premise["id"], name)

    def __getitem__(self, name: str) -> Entry:
        entry: Entry = self.network.nodes[name]["entry"]
        return entry

    def all(self, kind: str) -> list[Entry]:
        return [self[name] for name in self.network.graph.get(kind, ()) if name in self.network]

    def standing(self, kind: str) -> list[Entry]:
        """Those that no failed seat made."""
        failed = {failure["seat"] for failure in self.all("failure")}
        return [entry for entry in self.all(kind) if entry["seat"] not in failed]

    def exhibits(self, premise: Entry) -> list[Entry]:
        return self._in_order(self.network.predecessors(premise["id"]), "exhibit")

    def gates(self, premise: Entry) -> list[Entry]:
        return self._in_order(self.network.predecessors(premise["id"]), "gate")

    def readings(self, exhibit: Entry) -> list[Entry]:
        return self._in_order(self.network.successors(exhibit["id"]), "reading")

    def moves(self, exhibit: Entry) -> list[Entry]:
        return self._in_order(self.network.successors(exhibit["id"]), "move")

    def _in_order(self, names: Iterable[str], kind: str) -> list[Entry]:
        nodes = sorted((self.network.nodes[name] for name in names), key=lambda node: node["place"])
        return [node["entry"] for node in nodes if node["entry"]["kind"] == kind]

    def _link(self, *path: str) -> None:
        if unknown := [name for name in path if name not in self.network]:
            raise ValueError(f"{unknown[0]} is named before it is recorded")
        nx.add_path(self.network, path)
