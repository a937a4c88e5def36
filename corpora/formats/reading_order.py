"""The order in which a person reads boxes on a page or a slide."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

T = TypeVar("T")

_DEEPEST = 40


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def in_reading_order(items: Sequence[T], box: Callable[[T], Box]) -> list[T]:
    """Down each column in turn, between whatever spans the columns."""
    boxes = list(map(box, items))
    return [items[place] for place in _ordered(list(range(len(items))), boxes, 0)]


def _ordered(places: list[int], boxes: Sequence[Box], depth: int) -> list[int]:
    if len(places) > 1 and depth < _DEEPEST:
        bands = _parted(places, boxes, 1)
        sections = _sections(bands, boxes)
        if len(sections) > 1:
            return [place for section in sections for place in _ordered(section, boxes, depth + 1)]
        columns = _parted(places, boxes, 0)
        parts = bands if len(bands) > 1 and _are_labels(columns, bands, boxes) else columns if columns[1:] else bands
        if len(parts) > 1:
            return [place for part in parts for place in _ordered(part, boxes, depth + 1)]
    return sorted(places, key=lambda place: (boxes[place].top, boxes[place].left))


def _parted(places: Sequence[int], boxes: Sequence[Box], axis: int) -> list[list[int]]:
    """At each clear gap: across the page for axis 0, and down it for 1."""
    parts: list[list[int]] = []
    reach = float("-inf")
    for place in sorted(places, key=lambda place: boxes[place][axis]):
        if boxes[place][axis] >= reach:
            parts.append([])
        parts[-1].append(place)
        reach = max(reach, boxes[place][axis + 2])
    return parts


def _sections(bands: list[list[int]], boxes: Sequence[Box]) -> list[list[int]]:
    """Bands that share a gutter are one section, since a gap that crosses both columns may be chance."""
    sections: list[list[int]] = []
    has_gutter = False
    for band in bands:
        own = len(_parted(band, boxes, 0)) > 1
        if sections and (has_gutter or own) and len(_parted([*sections[-1], *band], boxes, 0)) > 1:
            sections[-1] += band
            has_gutter = True
        else:
            sections.append(list(band))
            has_gutter = own
    return sections


def _are_labels(columns: list[list[int]], bands: list[list[int]], boxes: Sequence[Box]) -> bool:
    """A narrow column, each of whose boxes is level with the start of its text, such as clause numbers or dates."""
    if len(columns) != 2:
        return False
    first, second = (max(boxes[n].right for n in one) - min(boxes[n].left for n in one) for one in columns)
    labels = set(columns[0])
    return 2 * first < second and all(set(band) - labels and len(labels.intersection(band)) < 2 for band in bands)
