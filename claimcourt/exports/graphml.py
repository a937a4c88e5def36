"""The evidence graph as GraphML."""

from __future__ import annotations

import io
import json
from typing import Any

import networkx as nx

from claimcourt.corpora.textfiles import for_xml
from claimcourt.provenance.graph import EvidenceGraph


def graphml(verdict_id: str, graph: EvidenceGraph) -> str:
    network = nx.DiGraph(verdict_id=verdict_id)
    for name in graph.network:
        fields = {field: _scalar(value) for field, value in graph[name].items() if field != "id" and value is not None}
        network.add_node(name, label=name, **fields)
    network.add_edges_from(graph.network.edges)
    file = io.BytesIO()
    nx.write_graphml_xml(network, file, named_key_ids=True)
    return file.getvalue().decode()


def _scalar(value: Any) -> str | int:
    """GraphML has no lists or tables, so those are JSON. So are booleans, which networkx spells as Python does."""
    if type(value) is int:
        return value
    return for_xml(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
