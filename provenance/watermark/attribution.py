"""Give each part of a text to the seat that wrote it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from claimcourt.provenance.entries import Move
from claimcourt.provenance.watermark import decoding, index, windows
from claimcourt.provenance.watermark.keys import Keys
from claimcourt.provenance.watermark.scan import Scan

METHODS = ("auto", "index", "window", "sentences")
SIGNIFICANT = 0.01

_RUN_ON = 2 * windows.WIDTH  # words; a longer "sentence" has lost its punctuation


@dataclass(frozen=True)
class Span:
    """`p_value` is the chance of so strong a mark anywhere in unmarked text, for any seat. An exact match has none."""

    start: int
    end: int
    seat: str | None
    p_value: float | None
    method: str


@dataclass(frozen=True)
class Attribution:
    """Offsets count code points in `text`. `verdict_id` is None if no verdict holds any of its sentences."""

    text: str = field(repr=False)
    verdict_id: str | None
    spans: list[Span]

    @property
    def ranges(self) -> dict[str, list[list[int]]]:
        found: dict[str, list[list[int]]] = {}
        for seat, run in groupby(self.spans, key=lambda span: span.seat):
            spans = list(run)
            if seat is not None:
                found.setdefault(seat, []).append([spans[0].start, spans[-1].end])
        return found

    @property
    def order(self) -> list[str]:
        """Who spoke, turn by turn."""
        return [seat for seat, _ in groupby(span.seat for span in self.spans if span.seat is not None)]

    @property
    def follows(self) -> list[dict[str, Any]]:
        """Who spoke after whom, and how often."""
        counted = Counter(pairwise(self.order)).most_common()
        return [{"seat": seat, "after": before, "times": times} for (before, seat), times in counted]

    def to_dict(self) -> dict[str, Any]:
        """What `attribute --json` prints."""
        found = {"spans": list(map(asdict, self.spans)), "ranges": self.ranges}
        return found | {"order": self.order, "follows": self.follows, "verdict_id": self.verdict_id}


class _Label(NamedTuple):
    seat: str | None
    method: str


def spans(text: str, moves: Sequence[Move], keys: Keys, method: str = "auto") -> list[Span]:
    """They cover every word, in order."""
    scan = Scan(text, {} if method == "index" else keys)
    labels, searched = [_Label(None, "index")] * len(scan.words), 0
    exact = list(index.matches(text, moves)) if method in ("auto", "index") else []
    if scan.seats and scan.words:
        framed = {move["seat"] for move in moves if move.get("mark", {}).get("of") == "frame"}
        labels, searched = _by_marks(scan, framed, method)
    for span, seat in exact:
        stretch = scan.within(span)
        labels[stretch.start : stretch.stop] = [_Label(seat, "index")] * len(stretch)
    return list(_spans(scan, labels, searched))


def _by_marks(scan: Scan, framed: set[str], method: str) -> tuple[list[_Label], int]:
    """A label for each word, and how many pairings of a seat with a span were open to the search."""
    units, labels, cuts = decoding.units(scan), [_Label(None, "")] * len(scan.words), set[int]()
    speakers, p_value = decoding.decoded(scan, units, framed)

    def label(stretch: range, seat: str | None, name: str) -> None:
        labels[stretch.start : stretch.stop] = [_Label(seat, name)] * len(stretch)
        cuts.add(stretch.start)

    if method != "window":
        for unit, seat in zip(units, speakers, strict=True):
            label(unit, seat, "sentences")
    run_on = [unit for unit in units if len(unit) > _RUN_ON and method == "auto"]
    if windowed := [range(len(scan.words))] if method == "window" else run_on:
        seats = windows.seats_by_step(scan)
        for stretch in windowed:
            for step, words in groupby(stretch, key=lambda place: place // windows.STEP):
                places = list(words)
                label(range(places[0], places[-1] + 1), seats[step], "window")
    searched = len(scan.seats) * len(cuts) * (len(cuts) + 1) // 2
    # A decoder favours somebody in any text. Its choices stand only if one span, or the whole text, shows a mark.
    shown = any(span.seat and (span.p_value or 0) < SIGNIFICANT for span in _spans(scan, labels, searched))
    if shown or p_value < SIGNIFICANT:
        return labels, searched
    return [_Label(None, one.method) for one in labels], searched


def _spans(scan: Scan, labels: list[_Label], searched: int) -> Iterator[Span]:
    first = end = 0
    for (seat, method), run in groupby(labels):
        stretch = range(first, first := first + len(list(run)))
        p_value = scan.signal(stretch, seat).p_value(searched) if seat and method != "index" else None
        start, end = _extent(scan, stretch, end)
        yield Span(start, end, seat, p_value, method)


def _extent(scan: Scan, stretch: range, earliest: int) -> tuple[int, int]:
    """With the punctuation that clings to its first and last words."""
    start, end = scan.words[stretch.start].start, scan.words[stretch.stop - 1].end
    limit = scan.words[stretch.stop].start if stretch.stop < len(scan.words) else len(scan.text)
    before = scan.text[max(earliest, start - 4) : start]
    after = scan.text[end:limit]
    closing = next(iter(after.split(maxsplit=1)), "") if not after[:1].isspace() else ""
    return start - len(before) + len(before.rstrip("\"“‘'([*")), end + len(closing)
