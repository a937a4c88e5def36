"""A text on the terminal, coloured by seat. Each span is named too, for a pipe or a reader who can't tell colours."""

from __future__ import annotations

from itertools import groupby

from rich.text import Text

from claimcourt.cli.display import plain, show, table
from claimcourt.cli.options import printable
from claimcourt.provenance.watermark.attribution import Attribution, Span

_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red", "bright_cyan", "bright_magenta")
_SMALLEST_SHOWN = 1e-9


def show_attribution(result: Attribution) -> None:
    colours = dict(zip(result.ranges, _COLOURS, strict=False))
    text, end = Text(), 0
    for seat, run in groupby(result.spans, key=lambda span: span.seat):
        spans, colour = list(run), colours.get(seat or "", "dim")
        text.append(printable(result.text[end : spans[0].start]))
        text.append(printable(f"[{seat or 'no mark'}] "), f"bold {colour}")
        text.append(printable(result.text[spans[0].start : (end := spans[-1].end)]), colour)
    if not colours:
        show(text, "", "No seat's mark was found.")
        return
    rows = (_row(result, seat, [span for span in result.spans if span.seat == seat], colours) for seat in colours)
    show(text, "", table(("Seat", "Turns", "Words", "Strongest evidence"), rows), "")
    show(plain(f"Verdict {result.verdict_id}. Order: {' → '.join(result.order)}"))


def _row(result: Attribution, seat: str, spans: list[Span], colours: dict[str, str]) -> tuple[object, ...]:
    least = min(span.p_value or 0 for span in spans)
    chance = f"p < {_SMALLEST_SHOWN:g}" if least < _SMALLEST_SHOWN else f"p = {least:.2g}"
    evidence = "exact match" if any(span.method == "index" for span in spans) else chance
    words = sum(len(result.text[span.start : span.end].split()) for span in spans)
    return plain(seat, colours[seat]), result.order.count(seat), words, evidence
