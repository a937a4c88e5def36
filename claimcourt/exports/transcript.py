"""The seats' own words, a paragraph a turn."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from claimcourt.provenance.entries import Move
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.reviews import described


def turns(graph: EvidenceGraph) -> Iterator[tuple[Move, str]]:
    """Each turn's first move, and all that its seat said before another spoke."""
    for _, run in groupby(
        graph.all("move"), key=lambda move: (move["premise"], move["round"], move["seat"], move["role"])
    ):
        moves = list(run)
        yield moves[0], " ".join(move["text"] for move in moves)


def transcript(graph: EvidenceGraph, names: bool = True) -> str:
    labelled = (f"{speaker(move)}: {text}" if names else text for move, text in turns(graph))
    ruled = (f"{one['reviewer']} (reviewer) {described(one)}: {one['reason']}" for one in graph.all("review") if names)
    return "\n\n".join([*labelled, *ruled]) + "\n"


def speaker(move: Move) -> str:
    return f"{move['seat']} ({move['role']}, round {move['round']})"
