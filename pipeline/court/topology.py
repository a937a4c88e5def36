"""Who hears whom."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import networkx as nx

# The first few nodes of each are connected among themselves, so the gate may seat fewer than all.
_SHAPES: dict[str, Callable[[int], nx.Graph]] = {
    "full": nx.complete_graph,
    "chain": nx.path_graph,
    "star": lambda size: nx.star_graph(size - 1),
    "tree": lambda size: nx.full_rary_tree(2, size),
}


def network(topology: str, names: Sequence[str]) -> nx.Graph:
    """Seats are placed in order: the first is a star's hub and a tree's root."""
    return nx.relabel_nodes(_SHAPES[topology](len(names)), dict(enumerate(names)))


def connectivity(topology: str, size: int) -> int:
    """The fewest paths between two seats that share no other seat."""
    return int(nx.node_connectivity(_SHAPES[topology](size)))
