"""Plain English for what the record holds. It reports findings and decides nothing."""

from __future__ import annotations

from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import MILLION, Entry
from claimcourt.provenance.rulings.v1 import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED, stance

_DOES = {SUPPORTED: "supports the claim", REFUTED: "contradicts the claim", NOT_ENOUGH_INFO: "doesn't settle the claim"}
_IS = {SUPPORTED: "supported", REFUTED: "refuted", NOT_ENOUGH_INFO: "not settled", DISPUTED: "disputed"}
_GROUNDS = {
    "entity": "it does not name {}",
    "population": "it is about a group other than {}",
    "figure": "it does not give the figure {}",
    "direction": 'it says the opposite of "{}"',
    "hedge": 'it hedges with "{}"',
    "overstatement": 'it does not go as far as "{}"',
    "context": "it may not say this when read in context",
}
_STOPS = {
    "confident": "That is sure enough to close.",
    "stable": "No position has moved, so the debate ends.",
    "nothing_new": "Nothing new has turned up, so the debate ends.",
    "limit": "The rounds allowed are used up.",
    None: "I send it back for another round.",
}
_LONGEST_TITLE = 70


def move_text(move: Entry, graph: EvidenceGraph) -> str:
    if move["move"] == "rule":
        odds = f"{move['confidence'] / MILLION:.0%}"
        return f"I find {move['premise']} {_IS[move['verdict']]}, at {odds}. {_STOPS[move['stop']]}"
    reading, name = graph[move["reading"]], move["exhibit"]
    found = stance(reading["scores"])
    whose = "my" if reading["seat"] == move["seat"] else f"the {reading['seat']}'s"
    finding = f"On {whose} reading it {_DOES[found]} ({reading['scores'][found] / MILLION:.0%})."
    match move["move"]:
        case "present":
            return f"I present {name}, from {_source_name(graph, name)}. {finding}"
        case "challenge":
            ground = _GROUNDS[move["ground"]].format(move["detail"])
            return (
                f"I challenge {name}: {ground}. {finding} The challenge {'stands' if move['sustained'] else 'fails'}."
            )
        case "rebut":
            return f"I have read {name} again after the challenge. {finding}"
    return f"I concede {name}. {finding}"


def reason(ruling: Entry, graph: EvidenceGraph) -> str:
    """One or two sentences on why the verdict is what it is."""
    findings = ruling["premises"]
    finding = next(one for one in findings if one["premise"] == ruling["deciding"])
    premise = graph[finding["premise"]]
    subject = "the claim" if len(findings) == 1 else f'the part "{premise["text"].rstrip(".")}"'
    sources = [_source_name(graph, cited["exhibit"]) for cited in finding["evidence"]]
    if ruling["verdict"] == DISPUTED:
        return f"The sources conflict: {sources[0]} supports {subject}, and {sources[1]} contradicts it."
    if ruling["verdict"] == NOT_ENOUGH_INFO:
        return f"Nothing found settles {subject}.{_nearest(premise, graph)}"
    if ruling["verdict"] == SUPPORTED and len(findings) > 1:
        names = dict.fromkeys(_source_name(graph, one["evidence"][0]["exhibit"]) for one in findings)
        return f"Each of the claim's {len(findings)} parts is supported, by {' and '.join(names)}."
    others = {1: "", 2: ", as does one other source"}.get(len(sources), f", as do {len(sources) - 1} other sources")
    verb = "supports" if ruling["verdict"] == SUPPORTED else "contradicts"
    return f"{sources[0]} {verb} {subject}{others}.{_agreement(finding, graph)}"


def _agreement(finding: Entry, graph: EvidenceGraph) -> str:
    readings = graph.readings(graph[finding["evidence"][0]["exhibit"]])
    seats = len({reading["seat"] for reading in readings})
    agreeing = len({reading["seat"] for reading in readings if stance(reading["scores"]) == finding["verdict"]})
    if seats == 1:
        return ""
    return f" {'Both' if agreeing == seats == 2 else f'{agreeing} of the {seats}'} readers read it that way."


def _nearest(premise: Entry, graph: EvidenceGraph) -> str:
    exhibits = graph.exhibits(premise)
    if not exhibits or exhibits[0]["signals"]["relevance"] < 0:
        return " No passage is clearly about it."
    sustained = [move for move in graph.moves(exhibits[0]) if move.get("sustained") and move["detail"]]
    why = f", but {_GROUNDS[sustained[0]['ground']].format(sustained[0]['detail'])}" if sustained else ""
    return f" The nearest source is {_source_name(graph, exhibits[0]['id'])}{why}."


def _source_name(graph: EvidenceGraph, exhibit: str) -> str:
    source = graph[graph[exhibit]["source"]]
    name = " ".join((source["title"] or source["doc_id"]).split()).rstrip(".")
    return f'"{name if len(name) <= _LONGEST_TITLE else name[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"}"'
