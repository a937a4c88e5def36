"""A verdict's explanation as users see it: the deciding passage, and the words on which the claim turns."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from claimcourt.corpora.places import described
from claimcourt.provenance import entries
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.reasons import readable, shown
from claimcourt.provenance.verdicts import DISPUTED

_TYPED_AS = {" ": r"\s+", "'": "['‘’‚]", '"': '["“”„]'}


@dataclass(frozen=True)
class Passage:
    """`text` is exactly `document.text[start:end]`. `shown` is the same for a person: no line wraps, no markup."""

    doc_id: str
    text: str
    start: int
    end: int
    place: str
    title: str
    shown: str
    exhibit: str

    @property
    def where(self) -> str:
        return ", ".join(filter(None, (str(self.title or self.doc_id), self.place)))


@dataclass(frozen=True)
class Why:
    """In a dispute, `quote` is for the claim, and `source_words` are in `against`.

    `also` has what else it takes to see the verdict: a sentence from further on, or the passages for other parts.
    """

    quote: Passage | None = None
    claim_words: str | None = None
    source_words: str | None = None
    against: Passage | None = None
    also: list[Passage] = field(default_factory=list)

    @property
    def passages(self) -> list[Passage]:
        return [one for one in (self.quote, self.against, *self.also) if one]


def why_of(graph: EvidenceGraph, claim: str) -> Why:
    """`claim` is as its author typed it."""
    why = graph["ruling"].get("why") or _before_there_was_one(graph)
    quote, against = (_passage(one, graph) if one else None for one in (why["quote"], why.get("against")))
    also = [_passage(one, graph) for one in why.get("also", ())]
    return Why(quote, why["claim_words"] and as_typed(why["claim_words"], claim), why["source_words"], against, also)


def as_typed(words: str, text: str) -> str:
    """The court hears a claim with plain spaces and quotation marks."""
    found = re.search("".join(_TYPED_AS.get(one) or re.escape(one) for one in words), text)
    return found[0] if found else words


def without_quotation(reason: str, passage: Passage | None) -> str:
    """For a page that sets the passage apart. A long one is cut short in the reason."""
    opening = passage and f': "{passage.shown[:40]}'
    if not passage or not opening or opening not in reason:
        return reason
    before, _, rest = reason.partition(opening)
    tail = passage.shown[40:]
    same = next((place for place, (a, b) in enumerate(zip(rest, tail, strict=False)) if a != b), len(tail))
    return f"{before}." + re.sub(r'^…?"\.?', "", rest[same:])


def _passage(recorded: entries.Passage, graph: EvidenceGraph) -> Passage:
    source = graph[graph[recorded["exhibit"]]["source"]]
    span, title = (recorded["text"], recorded["start"], recorded["end"]), readable(str(source["title"] or ""))
    place = {name: value for name, value in recorded["place"].items() if (name, value) != ("heading", source["title"])}
    return Passage(
        source["doc_id"], *span, described(place or recorded["place"]), title, shown(recorded), recorded["exhibit"]
    )


def _before_there_was_one(graph: EvidenceGraph) -> entries.Why:
    """A released record gives the best sentence of what it cites, that is no heading."""
    ruling = graph["ruling"]
    [finding] = (one for one in ruling["premises"] if one["premise"] == ruling["deciding"])

    def best(citation: entries.Cited) -> entries.Passage:
        exhibit = graph[citation["exhibit"]]
        headings = {
            graph[exhibit["source"]]["title"],
            *(one.get("place", {}).get("heading") for one in exhibit["quotes"]),
        }
        quote = next((one for one in exhibit["quotes"] if one["text"] not in headings), exhibit["quotes"][0])
        start, end, place = quote["start"], quote["end"], quote.get("place", {})
        return {"exhibit": exhibit["id"], "text": quote["text"], "start": start, "end": end, "place": place}

    cited = finding["evidence"]
    why: entries.Why = {"quote": best(cited[0]) if cited else None, "claim_words": None, "source_words": None}
    if ruling["verdict"] == DISPUTED:
        why["against"] = best(cited[-1])
    return why
