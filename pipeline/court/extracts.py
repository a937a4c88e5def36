"""A reader is shown a whole window, and a person the fewest of its sentences that keep the reading."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from claimcourt.corpora.documents import Document
from claimcourt.corpora.splitting import Span
from claimcourt.pipeline.court.citations import is_in
from claimcourt.pipeline.court.hearing import Hearing, quoted
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.court.stances import by_stance, stance
from claimcourt.provenance.entries import Cited, Exhibit, Reading
from claimcourt.provenance.record import MILLION, millionths
from claimcourt.retrievers.progressive import Excerpt
from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.sentences import Ranker, as_read, is_heading, reading_text

_KEPT = millionths(0.75)  # an extract's score, unless the window's own was lower
MOST_READ_ALONE = 4
_FLOOR = 0.002
# What makes a sentence worth reading alone, by what costs nothing to know.
_PROMISE = {"coverage": 3.0, "ranked": 1.5, "length": 0.3}
# And then the one that a person would quote. From scripts/fit_quotations.py.
MERITS = {"reading": 0.36, "relevance": 0.26, "coverage": 0.32, "ranked": 0.34, "length": 0.7}


class Extractor:
    """It comes after the ruling is made, which takes no account of it."""

    def __init__(self, hearing: Hearing, exhibit: Exhibit, local: dict[str, Seat], ranker: Ranker) -> None:
        self._hearing, self._exhibit, self._local, self._ranker = hearing, exhibit, local, ranker
        self._excerpt, self._premise = hearing.excerpts[exhibit["id"]], hearing.graph[exhibit["premise"]]

    def likeliest(self) -> list[Span]:
        """The sentences that were read, those most likely to bear on the premise first."""
        read = [
            *self._exhibit["quotes"],
            *(q for one in self._hearing.graph.readings(self._exhibit) for q in one["quotes"]),
        ]
        return by_promise(self._premise["text"], self._excerpt, [(one["start"], one["end"]) for one in read])

    def extract(self, citation: Cited, leads: bool) -> list[Span]:
        """The deciding sentence first. Only the citation that `leads` is worth reading a sentence at a time."""
        side, graph = citation["stance"], self._hearing.graph
        readings = (one for one in graph.readings(self._exhibit) if one["seat"] in self._local)
        reading = next((one for one in readings if stance(one["scores"]) == side), None)
        if reading is None or "options" in self._premise:
            return self._quoted_for(side) or self.likeliest()[:1]
        spans = self.likeliest()
        if leads and spans[1:]:
            spans[:MOST_READ_ALONE] = self._by_merit(spans[:MOST_READ_ALONE], reading, side)
        selections = list(self._selections(spans))
        for chosen in selections:
            if {*chosen} >= {(one["start"], one["end"]) for one in reading["quotes"]}:
                return chosen
            text = reading_text(self._excerpt.document, chosen)
            if (scores := self._scores(reading, text))[side] >= min(_KEPT, reading["scores"][side]):
                seen = {"quotes": quoted(self._excerpt.document, chosen), "text": text, "scores": scores}
                self._hearing.add("extract", exhibit=self._exhibit["id"], **seen, seat=reading["seat"])
                return chosen
        return selections[-1]

    def _quoted_for(self, side: str) -> list[Span]:
        """The sentences that a language model last quoted for it."""
        moves = (move for move in self._hearing.graph.standing("move") if move["move"] == "argue")
        cites = (one for move in moves for one in move["cites"] if one["exhibit"] == self._exhibit["id"])
        quotes = [quote for one in cites if one["stance"] == side and (quote := one.get("quote"))]
        sentences = {span: as_read(self._excerpt.document, span) for span in self.likeliest()} if quotes else {}
        within = [span for span, text in sentences.items() if is_in(quotes[-1], text)]
        return within[:1] or [span for span, text in sentences.items() if text and is_in(text, quotes[-1])][:3]

    def _by_merit(self, spans: list[Span], reading: Reading, side: str) -> list[Span]:
        """Each is taken to be certain until it is read, so one that can't come first even then is never read."""
        at_best = merits(self._premise["text"], self._excerpt, spans, [1.0] * len(spans), self._ranker)
        found, unread = dict(zip(spans, at_best, strict=True)), set(spans)
        while (ranked := sorted(spans, key=lambda one: -_weighed(found[one], MERITS)))[0] in unread:
            unread.remove(ranked[0])
            scores = self._scores(reading, reading_text(self._excerpt.document, ranked[:1]))
            found[ranked[0]]["reading"] = _log_odds(scores[side] / MILLION)
        return ranked

    def _selections(self, spans: list[Span]) -> Iterator[list[Span]]:
        """The best alone, and then with each of two that add most of the premise's words."""
        document, chosen, rest = self._excerpt.document, spans[:1], spans[1:]
        yield chosen
        for _ in rest[:2]:
            best = max(rest, key=lambda one: coverage(self._premise["text"], reading_text(document, [*chosen, one])))
            rest.remove(best)
            chosen = [*chosen, best]
            yield chosen

    def _scores(self, reading: Reading, text: str) -> dict[str, int]:
        return by_stance(self._hearing.chances(self._local[reading["seat"]], text, self._premise["text"]))


def by_promise(premise: str, excerpt: Excerpt, spans: Sequence[Span]) -> list[Span]:
    """Before any is read alone. A heading counts only where there is nothing else."""
    distinct = list(dict.fromkeys(spans))
    statements = [one for one in distinct if _states_something(excerpt.document, one)] or distinct
    return sorted(statements, key=lambda one: -_weighed(_promise(premise, excerpt, one), _PROMISE))


def merits(
    premise: str, excerpt: Excerpt, spans: Sequence[Span], chances: Sequence[float], ranker: Ranker
) -> Iterator[dict[str, float]]:
    """`chances` are those of the verdict's side, when each sentence is read alone."""
    relevances = ranker.rank(premise, [as_read(excerpt.document, one) for one in spans])
    for span, chance, relevance in zip(spans, chances, relevances, strict=True):
        yield {"reading": _log_odds(chance), "relevance": relevance, **_promise(premise, excerpt, span)}


def _log_odds(chance: float) -> float:
    return math.log((chance + _FLOOR) / (1 - chance + _FLOOR))


def _promise(premise: str, excerpt: Excerpt, span: Span) -> dict[str, float]:
    return {
        "coverage": coverage(premise, reading_text(excerpt.document, [span])),
        "ranked": 1 / (1 + excerpt.spans.index(span)) if span in excerpt.spans else 0.0,
        "length": math.log(span[1] - span[0]),
    }


def _weighed(found: dict[str, float], weights: dict[str, float]) -> float:
    return sum(weights[name] * value for name, value in found.items())


def _states_something(document: Document, span: Span) -> bool:
    return not is_heading(document, span) and as_read(document, span).rstrip(".") not in (
        "",
        document.title.rstrip("."),
    )
