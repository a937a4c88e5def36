"""Attribution by sliding windows, which needs no punctuation but blurs any turn shorter than a window."""

from __future__ import annotations

import math

from claimcourt.provenance.watermark.detector import THRESHOLD
from claimcourt.provenance.watermark.scan import ECHO, Scan

WIDTH, STEP = 64, 16


def steps(scan: Scan) -> list[range]:
    return [range(start, min(start + STEP, len(scan.words))) for start in range(0, len(scan.words), STEP)]


def seats_by_step(scan: Scan) -> list[str | None]:
    """Each step goes to the seat with the most signal in the windows over it, if that seat shows in any of them."""
    count, reach = len(scan.words), WIDTH // STEP
    # Windows run off both ends, so that the first and last words are seen as often as the rest.
    windows = [range(max(start, 0), min(start + WIDTH, count)) for start in range(STEP - WIDTH, count, STEP)]
    signals = [[total / math.sqrt(max(pairs, 1)) for total in sums] for pairs, sums in scan.totals(windows, ECHO)]
    found = []
    for place in range(len(steps(scan))):
        by_seat = dict(zip(scan.seats, zip(*signals[place : place + reach], strict=True), strict=True))
        seat = max(by_seat, key=lambda name: sum(by_seat[name]))
        found.append(seat if max(by_seat[seat]) >= THRESHOLD else None)
    return found
