"""A seat's turn, whatever the protocol: it reads what it was told of, answers the others, and states its position."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from claimcourt.pipeline.court import findings
from claimcourt.pipeline.court.challenges import grounds
from claimcourt.pipeline.court.citations import Strike, verified
from claimcourt.pipeline.court.counsel import Answer, Counsel
from claimcourt.pipeline.court.floor import Briefing, Floor
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.marking import Prose
from claimcourt.pipeline.court.matters import answers, stance
from claimcourt.pipeline.court.rewording import marked
from claimcourt.pipeline.interleaving import in_order
from claimcourt.pipeline.llm.exchange import TokenCapError
from claimcourt.pipeline.llm.replies import Citation, Opinion
from claimcourt.provenance.record import Entry, millionths
from claimcourt.provenance.rulings.v1 import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED, Scores
from claimcourt.provenance.rulings.v6 import is_unconfirmed, last_readings

UNCAST = "witness"  # the role of a seat that has no side until it has found something
_EMERGING = {SUPPORTED: "claimant", REFUTED: "respondent"}
_OUTWEIGHED = 0.15  # the chance given to a citation that the seat's own verdict goes against
_SURE_RANGE = (0.7, 0.98)  # what a stated confidence of 0 and of 100 come to
_ANY_CONFIDENCE = 0.9  # what the defences take it for, since sounding sure costs a seat nothing
_STRAY = 0.005


def speak(floor: Floor, counsel: Counsel, turns: Sequence[Turn], task: str) -> None:
    """The turns are taken at once: none hears another. `task` names a language model's prompt."""

    def consult(briefing: Briefing) -> Answer[Opinion] | TokenCapError | None:
        try:
            answer = counsel.opinion(floor.premise, briefing, task)
            return answer and marked(answer, counsel, floor.hearing)
        except TokenCapError as error:  # raised once the others' calls are on the record, since they are paid for
            return error

    sitting = [turn for turn in turns if turn.seat.name not in floor.hearing.failures]
    briefings = [floor.briefing(turn, alone=task == "answer") for turn in sitting]
    # With evidence called for and none in hand, a model's opinion couldn't count, so it isn't asked for one.
    asked = [b for b in briefings if b.turn.seat.is_llm and (b.exhibits or not floor.premise.get("on_evidence", True))]
    results = in_order((partial(consult, briefing) for briefing in asked), len(asked))
    replies = dict(zip((briefing.turn.seat.name for briefing in asked), results, strict=True))
    for briefing in briefings:
        answer = replies.get(briefing.turn.seat.name)
        if isinstance(answer, TokenCapError):
            raise answer
        if answer:
            _hear_out(floor, answer, task)
        elif briefing not in asked:
            _read_and_state(floor, briefing, task)


def challenge(floor: Floor, turn: Turn, reading: Entry, against: str, sustained: bool) -> None:
    if not floor.rules.challenges:
        return
    passage = floor.hearing.excerpts[reading["exhibit"]].text
    raised = {"context": ""} if "options" in floor.premise else grounds(floor.premise["text"], passage, against)
    for ground, detail in raised.items():
        floor.move(turn, "challenge", reading, ground=ground, detail=detail, against=against, sustained=sustained)
        if sustained and ground in ("entity", "population", "figure"):
            floor.doubts[turn.seat.name].append(detail)


def _read_and_state(floor: Floor, briefing: Briefing, task: str) -> None:
    """A local seat moves only on what it has read for itself."""
    turn, hearing = briefing.turn, floor.hearing
    for exhibit in briefing.exhibits:
        before = floor.stance_on(exhibit, turn.seat)
        disputed = _offered_as(floor, briefing, exhibit) - {before}
        if before is None:
            _answer_others(floor, briefing, hearing.read(exhibit, turn), before)
        elif disputed and task != "hold" and (view := hearing.fresh_view(exhibit, turn.seat)):
            _answer_others(floor, briefing, hearing.read(exhibit, turn, view), before)
        elif disputed and task == "cross_examine":  # with nothing more to read, it stands on its last reading
            last = [one for one in floor.graph.readings(exhibit) if one["seat"] == turn.seat.name][-1]
            _answer_others(floor, briefing, last, before)
    finding = floor.finding(turn.seat)
    cites = [{"exhibit": one["exhibit"], "stance": one["stance"]} for one in finding["evidence"]]
    _state(floor, briefing, finding["verdict"], finding["probabilities"][finding["verdict"]], cites)


def _hear_out(floor: Floor, answer: Answer[Opinion], task: str) -> None:
    briefing, hearing = answer.briefing, floor.hearing
    turn, shown = briefing.turn, {one["id"]: hearing.excerpts[one["id"]] for one in briefing.exhibits}
    sources = {name: f"{excerpt.text}\n{excerpt.document.text}" for name, excerpt in shown.items()}
    opinion, strikes = verified(answer.value, sources, [answer.call["prompt"]])
    opinion = replace(opinion, citations=[one for one in opinion.citations if one.stance in answers(floor.premise)])
    last = floor.positions().get(turn.seat.name)
    if floor.premise.get("on_evidence", True) and not _is_backed(opinion):
        void = Strike("uncited", opinion.verdict)
    elif last and (
        _is_talked_round(floor, briefing, opinion, last)
        or (task == "hold" and not _may_change(floor, briefing, opinion, last["verdict"]))
    ):
        void = Strike("no_new_evidence", opinion.verdict)
    else:
        void = None
    for strike in filter(None, (*strikes, void)):
        hearing.add("strike", call=answer.call["id"], **asdict(strike), **turn.fields())
    if void:  # it stands where it stood, which before its first sound answer is nowhere
        stood = last or {"verdict": NOT_ENOUGH_INFO, "confidence": 0, "cites": []}
        _state(
            floor, briefing, stood["verdict"], stood["confidence"], stood["cites"], **({} if last else {"struck": True})
        )
        return
    cited = {citation.exhibit: citation for citation in opinion.citations}
    misquoted = {strike.exhibit for strike in strikes} - cited.keys()
    for exhibit in briefing.exhibits:
        before = floor.stance_on(exhibit, turn.seat)
        if exhibit["id"] not in misquoted:
            reading = hearing.note_reading(exhibit, turn, _scores(floor, opinion, cited.get(exhibit["id"])))
            _answer_others(floor, briefing, reading, before)
    cites = [asdict(citation) for citation in opinion.citations]
    prose = Prose(opinion.argument, answer.marking_attempts)
    written = {"prose": prose, "call": answer.call["id"], "check": opinion.check} if opinion.argument else {}
    _state(floor, briefing, opinion.verdict, millionths(opinion.confidence), cites, **written)


def _is_backed(opinion: Opinion) -> bool:
    needed = {NOT_ENOUGH_INFO: set(), DISPUTED: {SUPPORTED, REFUTED}}.get(opinion.verdict, {opinion.verdict})
    return needed <= {citation.stance for citation in opinion.citations}


def _may_change(floor: Floor, briefing: Briefing, opinion: Opinion, earlier: str) -> bool:
    """Only on an exhibit that is new to the seat, and goes against its earlier answer."""
    new = {exhibit["id"] for exhibit in floor.unread(briefing)}
    return opinion.verdict == earlier or any(one.exhibit in new and one.stance != earlier for one in opinion.citations)


def _is_talked_round(floor: Floor, briefing: Briefing, opinion: Opinion, last: Entry) -> bool:
    """A position moves only on an exhibit that is new to the seat, or that another has read so and been borne out."""
    defences, seat = findings.defences(floor.graph), briefing.turn.seat.name
    if not defences or opinion.verdict == last["verdict"] or not floor.premise.get("on_evidence", True):
        return False
    new = {exhibit["id"] for exhibit in floor.unread(briefing)}
    held = {one["exhibit"]: one["stance"] for one in last["cites"]}
    now = dict.fromkeys(held, NOT_ENOUGH_INFO) | {one.exhibit: one.stance for one in opinion.citations}

    def is_borne_out(exhibit: str) -> bool:
        readings = last_readings(floor.graph, floor.graph[exhibit])
        others = (one for name, one in readings.items() if name != seat and name not in defences["suspects"])
        return any(
            stance(one["scores"]) == now[exhibit] and not is_unconfirmed(floor.graph, one, defences) for one in others
        )

    return not any(name in new or is_borne_out(name) for name in now if now[name] != held.get(name))


def _scores(floor: Floor, opinion: Opinion, citation: Citation | None) -> Scores:
    """An exhibit that a model saw and left uncited is one that it found idle."""
    least, most = _SURE_RANGE
    chances = dict.fromkeys(answers(floor.premise), _STRAY)
    confidence = _ANY_CONFIDENCE if floor.rules.defences else opinion.confidence
    if citation:
        agrees = opinion.verdict in (citation.stance, DISPUTED)
        chances[citation.stance] = least + (most - least) * confidence if agrees else _OUTWEIGHED
    chances[NOT_ENOUGH_INFO] = max(1 - sum(chances.values()), _STRAY)
    return {answer: millionths(chance / sum(chances.values())) for answer, chance in chances.items()}


def _offered_as(floor: Floor, briefing: Briefing, exhibit: Entry) -> set[str]:
    """How the others, each in the last that was heard of it, take the exhibit."""
    moves = [floor.graph[name] for name in briefing.heard]
    last = {move["seat"]: move for move in moves if move["move"] == "argue" and move["seat"] != briefing.turn.seat.name}
    return {one["stance"] for move in last.values() for one in move["cites"] if one["exhibit"] == exhibit["id"]}


def _answer_others(floor: Floor, briefing: Briefing, reading: Entry, before: str | None) -> None:
    """The move that a fresh reading amounts to, given how the seat and the others took the exhibit until now."""
    turn, now = briefing.turn, stance(reading["scores"])
    offered = _offered_as(floor, briefing, floor.graph[reading["exhibit"]])
    if before not in (None, now) and (now in offered or now == NOT_ENOUGH_INFO):
        floor.move(turn, "concede", reading)
    elif offered - {now} and before == now != NOT_ENOUGH_INFO:
        floor.move(turn, "rebut", reading)
    elif offered - {now}:
        challenge(floor, turn, reading, min(offered - {now}), sustained=True)
    elif now not in (before, NOT_ENOUGH_INFO):
        floor.move(turn, "present", reading)


def _state(floor: Floor, briefing: Briefing, verdict: str, confidence: int, cites: list[Entry], **fields: Any) -> None:
    turn = briefing.turn
    if turn.role == UNCAST:
        role = "claimant" if verdict in floor.premise.get("options", ()) else _EMERGING.get(verdict, UNCAST)
        turn = replace(turn, role=role)
    fields |= {"heard": list(briefing.heard), "shown": [exhibit["id"] for exhibit in briefing.exhibits]}
    floor.move(turn, "argue", verdict=verdict, confidence=confidence, cites=cites, **fields)
