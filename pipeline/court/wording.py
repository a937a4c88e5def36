"""Plain English for what the record holds. It reports findings and decides nothing."""

from __future__ import annotations

from claimcourt.pipeline.court.matters import stance
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import MILLION, Entry
from claimcourt.provenance.rulings.v1 import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED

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
    "converged": "The seats agree, so the debate ends.",
    "exhausted": "No seat has more to add, so the debate ends.",
    None: "I send it back for another round.",
}
_LONGEST_TITLE = 70


def move_text(move: Entry, graph: EvidenceGraph) -> str:
    if move["move"] in ("rule", "argue"):
        standing = _IS.get(move["verdict"], f"answered by option {move['verdict']}")
        found = f"I find {move['premise']} {standing}, at {move['confidence'] / MILLION:.0%}"
        if move["move"] == "rule":
            return f"{found}. {_STOPS[move['stop']]}"
        cited = [f"{one['exhibit']} ({_source_name(graph, one['exhibit'])})" for one in move["cites"]]
        return f"{found}, on {' and '.join(cited)}." if cited else f"{found}."
    reading, name = graph[move["reading"]], move["exhibit"]
    found = stance(reading["scores"])
    whose = "my" if reading["seat"] == move["seat"] else f"the {reading['seat']}'s"
    does = _DOES.get(found, f"points to option {found}")
    finding = f"On {whose} reading it {does} ({reading['scores'][found] / MILLION:.0%})."
    match move["move"]:
        case "present":
            return f"I present {name}, from {_source_name(graph, name)}. {finding}"
        case "challenge":
            ground = _GROUNDS[move["ground"]].format(move["detail"])
            return (
                f"I challenge {name}: {ground}. {finding} The challenge {'stands' if move['sustained'] else 'fails'}."
            )
        case "rebut":
            return f"I stand by {name}. {finding}"
    return f"I concede {name}. {finding}"


def reason(ruling: Entry, graph: EvidenceGraph) -> str:
    """One or two sentences on why the verdict is what it is."""
    findings = ruling["premises"]
    finding = next(one for one in findings if one["premise"] == ruling["deciding"])
    premise = graph[finding["premise"]]
    subject = "the claim" if len(findings) == 1 else f'the part "{premise["text"].rstrip(".")}"'
    sources = [_source_name(graph, cited["exhibit"]) for cited in finding["evidence"]]
    if "options" in premise:
        return _why_chosen(finding, sources, graph)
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


def _why_chosen(finding: Entry, sources: list[str], graph: EvidenceGraph) -> str:
    question, choice = graph[finding["premise"]], finding["verdict"]
    stated = [move for move in graph.standing("move") if move["move"] == "argue"]
    written = [move for move in stated if move["verdict"] == choice and "call" in move]
    argument = f" {written[-1]['seat']} argues: {written[-1]['text']}" if written else ""
    option = _short(question["options"].get(choice, ""))
    if question["on_evidence"]:
        if choice == NOT_ENOUGH_INFO:
            return f"Nothing found picks out one option.{_nearest(question, graph)}"
        return f"{sources[0]} points to {option}.{argument or _agreement(finding, graph)}"
    if choice == NOT_ENOUGH_INFO:
        return "No evidence was consulted, and the seats settled on no option."
    last = list({move["seat"]: move["verdict"] for move in stated}.values())
    return f"No evidence was consulted. {last.count(choice)} of {len(last)} seats ended on {option}.{argument}"


def _agreement(finding: Entry, graph: EvidenceGraph) -> str:
    readings = [one for one in graph.standing("reading") if one["exhibit"] == finding["evidence"][0]["exhibit"]]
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
    return _short(source["title"] or source["doc_id"])


def _short(text: str) -> str:
    name = " ".join(text.split()).rstrip(".")
    return f'"{name if len(name) <= _LONGEST_TITLE else name[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"}"'
