"""Check a ruling's explanation: that `why` quotes what the ruling rests on, and that `reason` is made from it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from claimcourt.errors import NewerFormatError
from claimcourt.provenance import reasons
from claimcourt.provenance.checks import Outcome
from claimcourt.provenance.entries import Entry, Passage, Quotation, Ruling, Why
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED


def is_explained(entries: Sequence[Entry]) -> bool:
    """Those of the first release are not."""
    return "explanation" in entries[0] or "why" in entries[-1]


def checked_why(entries: Sequence[Entry], texts: Mapping[str, str]) -> Outcome:
    graph = EvidenceGraph(entries)
    ruling, version = graph["ruling"], graph["header"]["explanation"]
    if version > reasons.VERSION:
        raise NewerFormatError(f"This verdict's explanation is of version {version} and needs a newer claimcourt.")
    why = ruling["why"]
    for problem in (*_citing(ruling, why, graph), *_quoting(why, graph, texts), *_wording(ruling, why, graph)):
        return "failed", f"in the ruling's `why`, {problem}"
    if ruling["reason"] != reasons.reason(ruling, why, graph):
        return "failed", "the ruling's `reason` is not what its `why` and the evidence say"
    return "passed", "the explanation quotes what the ruling rests on, and the reason is made from it"


def passages(why: Why) -> list[Passage]:
    return [one for one in (why["quote"], why.get("against"), *why.get("also", ())) if one]


def _citing(ruling: Ruling, why: Why, graph: EvidenceGraph) -> Iterator[str]:
    verdict, quote = ruling["verdict"], why["quote"]
    [deciding] = (one for one in ruling["premises"] if one["premise"] == ruling["deciding"])
    cited = {(one["exhibit"], one["stance"]) for one in deciding["evidence"]}
    if verdict == NOT_ENOUGH_INFO:
        if quote and graph[quote["exhibit"]]["premise"] != ruling["deciding"]:
            yield "`quote` is not about the part that decides"
    elif (quote or cited) and (
        not quote or (quote["exhibit"], SUPPORTED if verdict == DISPUTED else verdict) not in cited
    ):
        yield "`quote` is not from an exhibit that the ruling cites"
    if ("against" in why) != (verdict == DISPUTED) or (
        "against" in why and (why["against"]["exhibit"], REFUTED) not in cited
    ):
        yield "`against` should quote the other side of a dispute"
    anywhere = {one["exhibit"] for finding in ruling["premises"] for one in finding["evidence"]}
    if any(one["exhibit"] not in anywhere for one in why.get("also", ())):
        yield "`also` is not from exhibits that the ruling cites"


def _quoting(why: Why, graph: EvidenceGraph, texts: Mapping[str, str]) -> Iterator[str]:
    for passage in passages(why):
        exhibit = graph[passage["exhibit"]]
        read = [*graph.readings(exhibit), *(one for one in graph.all("extract") if one["exhibit"] == exhibit["id"])]
        quotes = [*exhibit["quotes"], *(quote for one in read for quote in one["quotes"])]
        whole = texts.get(graph[exhibit["source"]]["sha256"])
        if not _is_made_of(passage, quotes) or (whole and whole[passage["start"] : passage["end"]] != passage["text"]):
            yield f"the passage from {exhibit['id']} is not one that was read"
        elif all((one["start"], one.get("place")) != (passage["start"], passage["place"]) for one in quotes):
            yield f"the passage from {exhibit['id']} is given another place than where it was read"
        elif "as_read" in passage and all(passage["as_read"] not in one["text"] for one in read):
            yield f"the passage from {exhibit['id']} is shown in other words than were read"


def _is_made_of(passage: Passage, quotes: Sequence[Quotation]) -> bool:
    """Whole quotations with only space between them, so that no "not" is cut off."""
    start, text = passage["start"], passage["text"]
    whole = {(one["start"] - start, one["text"]) for one in quotes}
    reached = {0}
    for at, words in sorted(whole):
        if at >= 0 and text.startswith(words, at) and any(end <= at and not text[end:at].strip() for end in reached):
            reached.add(at + len(words))
    return 0 < len(text) == passage["end"] - start and len(text) in reached


def _wording(ruling: Ruling, why: Why, graph: EvidenceGraph) -> Iterator[str]:
    claim_words, source_words, verdict = why["claim_words"], why["source_words"], ruling["verdict"]
    contrary = why.get("against", why["quote"])
    if claim_words is not None and (not claim_words or claim_words not in graph["header"]["claim"]):
        yield "`claim_words` are not in the claim"
    if source_words is not None and not (source_words and contrary and source_words in contrary["text"]):
        yield "`source_words` are not in the quotation"
    if verdict in (REFUTED, DISPUTED):
        if (claim_words is None) != (source_words is None):
            yield "`claim_words` and `source_words` should come as a pair"
    elif source_words or (claim_words and verdict != NOT_ENOUGH_INFO):
        yield f"{verdict} has no words that differ"
