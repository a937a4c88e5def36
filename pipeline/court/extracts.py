"""A reader is shown a whole window, and a person the fewest of its sentences that keep the reading."""

from __future__ import annotations

from functools import partial

from claimcourt.pipeline.court.hearing import Hearing, quoted
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.court.stances import scored, stance
from claimcourt.provenance.entries import Cited, Ruled
from claimcourt.provenance.record import millionths
from claimcourt.retrievers.sentences import reading_text

_KEPT = millionths(0.75)  # an extract's score, unless the window's own was lower


def add_extracts(hearing: Hearing, ruling: Ruled, seats: tuple[Seat, ...]) -> None:
    """They come after the ruling is made, and it takes no account of them."""
    local = {seat.name: seat for seat in seats if not seat.is_llm}
    for finding in ruling["premises"]:
        for citation in finding["evidence"]:
            _add_extract(hearing, citation, local)


def _add_extract(hearing: Hearing, citation: Cited, local: dict[str, Seat]) -> None:
    exhibit, side = hearing.graph[citation["exhibit"]], citation["stance"]
    excerpt, premise = hearing.excerpts[exhibit["id"]], hearing.graph[exhibit["premise"]]
    agreeing = [
        one for one in hearing.graph.readings(exhibit) if one["seat"] in local and stance(one["scores"]) == side
    ]
    if (
        not agreeing
        or "options" in premise
        or any(one["premise"] == premise["id"] for one in hearing.graph.all("reckoning"))
    ):
        return
    reading = agreeing[0]
    for count in sorted({1, min(2, len(excerpt.spans)), len(excerpt.spans)}):
        if count >= len(reading["quotes"]):
            return
        text = reading_text(excerpt.document, spans := excerpt.spans[:count])
        scores = scored(premise, partial(hearing.chances, local[reading["seat"]], text))
        if scores[side] >= min(_KEPT, reading["scores"][side]):
            seen = {"quotes": quoted(excerpt.document, spans), "text": text, "scores": scores}
            hearing.add("extract", exhibit=exhibit["id"], **seen, seat=reading["seat"])
            return
