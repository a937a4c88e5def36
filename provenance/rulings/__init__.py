"""Every released version of the ruling. A released module is never edited: a change is a new version."""

from __future__ import annotations

from claimcourt.errors import NewerFormatError
from claimcourt.provenance.entries import Ruled
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings import v1, v2, v3, v4, v5, v6, v7

_VERSIONS = {1: v1.rule, 2: v2.rule, 3: v3.rule, 4: v4.rule, 5: v5.rule, 6: v6.rule, 7: v7.rule}


def rule(graph: EvidenceGraph) -> Ruled:
    """Apply the version and parameters that the record's own header names."""
    ruling = graph["header"]["ruling"]
    if ruling["version"] not in _VERSIONS:
        raise NewerFormatError(f"This verdict uses ruling version {ruling['version']} and needs a newer claimcourt.")
    return _VERSIONS[ruling["version"]](graph, ruling["parameters"])
