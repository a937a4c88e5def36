"""A verdict's explanation as users see it: the deciding passage, and the words on which the claim turns."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from claimcourt.corpora.places import described
from claimcourt.corpora.tables import named_cells, written_tables
from claimcourt.provenance import entries
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.reasons import quoted, readable, shown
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

    def beyond(self, reason: str) -> list[Passage]:
        """The passages that it doesn't quote in full."""
        return [one for one in self.passages if f'"{one.shown}"' not in reason]

    def around_quote(self, reason: str) -> tuple[str, str]:
        """What it says before and after its quotation, for a page that sets that apart."""
        before, found, after = reason.partition(quoted(self.quote.shown)) if self.quote else (reason, "", "")
        return before + ":" * bool(found), after.strip()

    def without_quote(self, reason: str) -> str:
        """For a row that has the quotation in a column of its own."""
        return reason.replace(quoted(self.quote.shown), ".", 1) if self.quote else reason

    def in_claim(self, claim: str) -> tuple[str, str, str]:
        """The claim before, at and after `claim_words`. The whole of it is not worth pointing out."""
        is_part = (self.claim_words or "").strip(". ") != claim.strip(". ")
        return _cut_at(self.claim_words if is_part else None, claim)

    def in_source(self, passage: Passage) -> tuple[str, str, str]:
        is_contrary = self.source_words and passage == (self.against or self.quote)
        return _cut_at(readable(self.source_words or "") if is_contrary else None, passage.shown)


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


def find_words(words: str | None, text: str) -> int:
    """Where they stand as whole words, if they do: "12" is not in "2012". -1 if they are not there at all."""
    if not words:
        return -1
    whole = re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(words)}(?!\w|[.,]\d)", text)
    return whole.start() if whole else text.find(words)


def _cut_at(words: str | None, text: str) -> tuple[str, str, str]:
    at = find_words(words, text)
    return (text[:at], words, text[at + len(words) :]) if words and at >= 0 else (text, "", "")


def _passage(recorded: entries.Passage, graph: EvidenceGraph) -> Passage:
    source = graph[graph[recorded["exhibit"]]["source"]]
    span, title = (recorded["text"], recorded["start"], recorded["end"]), readable(str(source["title"] or ""))
    place = {name: value for name, value in recorded["place"].items() if (name, value) != ("heading", source["title"])}
    words = _under_headers(recorded, graph) or shown(recorded)
    return Passage(source["doc_id"], *span, described(place or recorded["place"]), title, words, recorded["exhibit"])


def _under_headers(row: entries.Passage, graph: EvidenceGraph) -> str | None:
    """A row that a sum used and no reader saw, with the header that its exhibit quotes.

    Only the record is at hand, so the header counts only if it names the columns as the sum does. No header is better
    than a wrong one.
    """
    above = [one for one in graph[row["exhibit"]]["quotes"] if one["end"] <= row["start"] and "|" in one["text"]]
    if "as_read" in row or not above:
        return None
    header = min(above, key=lambda one: one["start"])["text"]
    text, shift = f"{header}\n{row['text']}", len(header) + 1 - row["start"]
    for table in written_tables(text):
        if len(table.rows) != 1 or len(table.columns) != len(table.rows[0].cells):
            continue
        filled = [(name, (a, b)) for name, (a, b) in zip(table.columns, table.rows[0].cells, strict=True) if a < b]
        agreed = list(_agreement({start - shift: name for name, (start, _) in filled}, row, graph))
        if agreed and all(agreed):
            return readable(named_cells(text, filled)).removesuffix(".") + "."
    return None


def _agreement(columns: dict[int, str], row: entries.Passage, graph: EvidenceGraph) -> Iterator[bool]:
    """For each column that a sum on this row names. `columns` are by where their cell starts in the document."""
    for done in (done for one in graph.all("reckoning") for done in one["sums"]):
        for cell in done["cells"]:
            if cell["exhibit"] == row["exhibit"] and row["start"] <= cell["start"] < row["end"]:
                if cell["column"]:
                    yield columns.get(cell["start"]) == cell["column"]
                yield from (one["column"] in columns.values() for one in done.get("conditions", ()))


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
