"""The evidence graph as W3C PROV-JSON (w3.org/submissions/prov-json)."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from claimcourt.provenance.graph import EvidenceGraph

_UNSHOWN = ("id", "kind", "quotes", "prompt", "reply")


def prov(verdict_id: str, graph: EvidenceGraph) -> dict[str, Any]:
    """Each entry is an entity, derived from those that lead to it, made in one hearing and attributed to its seat."""
    document: dict[str, Any] = defaultdict(dict)
    document["prefix"] = {"court": "urn:claimcourt:terms:", "verdict": f"urn:claimcourt:verdict:{verdict_id}:"}

    def relate(relation: str, **ends: str) -> None:
        name = f"_:{relation}{len(document[relation]) + 1}"
        document[relation][name] = {f"prov:{role}": _name(end) for role, end in ends.items()}

    document["activity"][_name("hearing")] = {"prov:startTime": graph["header"]["created"]}
    agents = {seat["name"]: f"seat{place}" for place, seat in enumerate(graph["header"]["settings"]["seats"], 1)}
    for seat, agent in agents.items():
        document["agent"][_name(agent)] = {"prov:type": _type("prov:SoftwareAgent"), "prov:label": seat}
        relate("wasAssociatedWith", activity="hearing", agent=agent)
    for name in graph.network:
        entry = graph[name]
        document["entity"][_name(name)] = {"prov:type": _type(f"court:{entry['kind']}"), **_attributes(entry)}
        relate("used" if entry["kind"] == "source" else "wasGeneratedBy", entity=name, activity="hearing")
        if "seat" in entry:
            relate("wasAttributedTo", entity=name, agent=agents[entry["seat"]])
    for earlier, later in graph.network.edges:
        relate("wasDerivedFrom", generatedEntity=later, usedEntity=earlier)
        if graph[later]["kind"] == "quotation":
            next(reversed(document["wasDerivedFrom"].values()))["prov:type"] = _type("prov:Quotation")
    return document


def _attributes(entry: dict[str, Any]) -> dict[str, Any]:
    plain = {name: value for name, value in entry.items() if isinstance(value, str | int) and name not in _UNSHOWN}
    for table in ("scores", "probabilities"):
        plain |= {f"{table}_{answer}": score for answer, score in entry.get(table, {}).items()}
    return {f"court:{name}": value for name, value in plain.items()}


def _name(local: str) -> str:
    return f"verdict:{local.replace(':', '_')}"


def _type(name: str) -> dict[str, str]:
    return {"$": name, "type": "xsd:QName"}
