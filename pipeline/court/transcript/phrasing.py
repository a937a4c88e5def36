"""The sentences that report a move, each with all of its wordings. They decide nothing."""

from __future__ import annotations

from functools import cache

from claimcourt.pipeline.court.stances import stance
from claimcourt.pipeline.court.transcript.phrasebook import GROUNDS, OBJECTIONS, PHRASES, SENTENCES
from claimcourt.provenance.entries import Exhibit, ExhibitId, Move, Objection, Reading, Reckoning
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.percentages import percent
from claimcourt.provenance.reasons import readable, short
from claimcourt.provenance.record import MILLION
from claimcourt.provenance.verdicts import SUPPORTED, VERDICTS
from claimcourt.provenance.watermark import choice
from claimcourt.provenance.watermark.choice import Wording

_LONGEST_QUOTED = 240  # characters
_NESTED_QUOTES = str.maketrans('"“”', "'‘’")


def sentences(move: Move, graph: EvidenceGraph, quoting: bool = True) -> list[Wording]:
    """For a language model's own `argument`, the two that frame it.

    Other seats hear a move without its `quoting`, since only their briefing may show them an exhibit.
    """
    if move["move"] == "abstain":
        return [choice.filled(_parsed(SENTENCES["abstain"]), {"doubt": graph[move["reckoning"]]["doubt"]})]
    if move["move"] == "object":
        return _objection(graph[move["objection"]], move["sustained"])
    if move["move"] in ("rule", "argue", "reckon", "join"):
        return _position(move, graph)
    reading, name = graph[move["reading"]], move["exhibit"]
    found = stance(reading["scores"])
    whose = "<my_reading>" if reading["seat"] == move["seat"] else "<first_reading>"
    values = {"exhibit": name, "source": source_name(graph, name), "option": found}
    values["score"] = percent(reading["scores"][found] / MILLION)
    claim = graph[move["premise"]]
    values |= {"premise": short(claim["text"], _LONGEST_QUOTED), "words": _telling(reading, graph[name])}
    quotes = quoting and move["move"] == "present"
    named = {"claim": "<premise>"} if quotes and "options" not in claim else {}
    finding = choice.filled(_parsed(SENTENCES["reading"], whose=whose, does=f"<{_phrase(found)}>", **named), values)
    if move["move"] != "challenge":
        return [choice.filled(_parsed(SENTENCES[move["move"]], **({} if quotes else {"says": ""})), values), finding]
    raised = _parsed(SENTENCES["challenge_on"], ground=GROUNDS[move["ground"]])
    outcome = _parsed(SENTENCES["stands" if move["sustained"] else "fails"])
    return [choice.filled(raised, values | _details(move)), finding, outcome]


def working(reckoning: Reckoning) -> str:
    return ". ".join(dict.fromkeys(done["working"] for done in reckoning["sums"]))


def source_name(graph: EvidenceGraph, exhibit: ExhibitId) -> str:
    source = graph[graph[exhibit]["source"]]
    return short(source["title"] if any(map(str.isalnum, source["title"])) else source["doc_id"])


def _telling(reading: Reading, exhibit: Exhibit) -> str:
    """The best-ranked sentence that was read. By the premise's words alone, a title would often win."""
    ranked = (quote for quote in exhibit["quotes"] if quote in reading["quotes"])
    return short(readable(next(ranked, reading["quotes"][0])["text"]), _LONGEST_QUOTED)


def _position(move: Move, graph: EvidenceGraph) -> list[Wording]:
    named = [f"{one['exhibit']} ({source_name(graph, one['exhibit'])})" for one in move.get("cites", ())]
    cited = " and ".join(filter(None, (", ".join(named[:-1]), *named[-1:])))
    if move["move"] == "rule":
        names = ["rule", move["stop"] or "again"]
    elif move["move"] in ("reckon", "join"):
        names = [move["move"], "argue"]
    elif "argument" in move:
        names = ["argue", "rests_on" if cited else "rests_on_none"]
    else:
        names = ["argue_on" if cited else "argue"]
    values = {
        "premise": short(graph[move["premise"]]["text"], _LONGEST_QUOTED),
        "option": move["verdict"],
        "cited": cited,
    }
    values["score"] = percent(move["confidence"] / MILLION)
    values["working"] = (
        f'"{working(graph[move["reckoning"]]).translate(_NESTED_QUOTES)}"' if "reckoning" in move else ""
    )
    standing = f"<is_{_phrase(move['verdict'])}>"
    subject = {"premise": "<question>"} if "options" in graph[move["premise"]] else {}
    return [choice.filled(_parsed(SENTENCES[name], standing=standing, **subject), values) for name in names]


def _objection(objection: Objection, sustained: bool) -> list[Wording]:
    values = {"exhibit": " and ".join(objection["exhibits"]), **_details(objection)}
    said = [_parsed(SENTENCES["challenge_on"], ground=OBJECTIONS[objection["ground"]])]
    if "scores" in objection:
        values |= {"rival": short(objection["rival"]), "score": percent(objection["scores"][SUPPORTED] / MILLION)}
        said.append(_parsed(SENTENCES["test" if objection["rival"] else "test_opposite"]))
    return [choice.filled(one, values) for one in (*said, _parsed(SENTENCES["stands" if sustained else "fails"]))]


def _details(challenge: Move | Objection) -> dict[str, str]:
    return {"detail": challenge["detail"], "quoted": f'"{challenge["detail"]}"'}


def _phrase(answer: str) -> str:
    return answer if answer in VERDICTS else "OPTION"


@cache
def _parsed(pattern: str, **phrases: str) -> Wording:
    return choice.parse(pattern, PHRASES | phrases)
