"""A seat's turn, whatever the protocol: it reads what it was told of, answers the others, and states its position."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, cast

from claimcourt.pipeline.court.challenges import grounds
from claimcourt.pipeline.court.citations import Strike, verified
from claimcourt.pipeline.court.debate import Briefing, Debate
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.llm_calls import Answer, LlmCalls
from claimcourt.pipeline.court.rewording import marked
from claimcourt.pipeline.court.stances import answers, stance
from claimcourt.pipeline.court.transcript.marking import Prose
from claimcourt.pipeline.llm.exchange import TokenCapError
from claimcourt.pipeline.llm.replies import Citation, Opinion
from claimcourt.pipeline.models.interleaving import in_order
from claimcourt.provenance.entries import Cite, Exhibit, ExhibitId, Move, Reading, Scores
from claimcourt.provenance.record import millionths
from claimcourt.provenance.rulings import current
from claimcourt.provenance.rulings.current import is_unconfirmed, last_readings
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED

UNCAST = "witness"  # the role of a seat that has no side until it has found something
_EMERGING = {SUPPORTED: "claimant", REFUTED: "respondent"}
_OUTWEIGHED = 0.15  # the chance given to a citation that the seat's own verdict goes against
_SURE_RANGE = (0.7, 0.98)  # what a stated confidence of 0 and of 100 come to
_ANY_CONFIDENCE = 0.9  # what the defences take it for, since sounding sure costs a seat nothing
_STRAY = 0.005


def speak(debate: Debate, llm_calls: LlmCalls, turns: Sequence[Turn], task: str) -> None:
    """The turns are taken at once: none hears another. `task` names a language model's prompt."""

    def consult(briefing: Briefing) -> Answer[Opinion] | TokenCapError | None:
        try:
            answer = llm_calls.opinion(debate.premise, briefing, task)
            return answer and marked(answer, llm_calls, debate.hearing)
        except TokenCapError as error:  # raised once the others' calls are on the record, since they are paid for
            return error

    able = [turn for turn in turns if turn.seat.name not in debate.hearing.failures]
    briefings = [debate.briefing(turn, alone=task == "answer") for turn in able]
    # With evidence called for and none in hand, a model's opinion couldn't count, so it isn't asked for one.
    asked = [b for b in briefings if b.turn.seat.is_llm and (b.exhibits or not debate.premise.get("on_evidence", True))]
    results = in_order((partial(consult, briefing) for briefing in asked), len(asked))
    replies = dict(zip((briefing.turn.seat.name for briefing in asked), results, strict=True))
    for briefing in briefings:
        answer = replies.get(briefing.turn.seat.name)
        if isinstance(answer, TokenCapError):
            raise answer
        if answer:
            _hear_out(debate, answer, task)
        elif briefing not in asked:
            _read_and_state(debate, briefing, task)


def challenge(debate: Debate, turn: Turn, reading: Reading, against: str, sustained: bool) -> None:
    if not debate.rules.challenges:
        return
    passage = debate.hearing.excerpts[reading["exhibit"]].text
    raised = {"context": ""} if "options" in debate.premise else grounds(debate.premise["text"], passage, against)
    for ground, detail in raised.items():
        debate.move(turn, "challenge", reading, ground=ground, detail=detail, against=against, sustained=sustained)
        if sustained and ground in ("entity", "population", "figure"):
            debate.doubts[turn.seat.name].append(detail)


def _read_and_state(debate: Debate, briefing: Briefing, task: str) -> None:
    """A local seat moves only on what it has read for itself."""
    turn, hearing = briefing.turn, debate.hearing
    for exhibit in briefing.exhibits:
        before = debate.stance_on(exhibit, turn.seat)
        disputed = _offered_as(debate, briefing, exhibit) - {before}
        if before is None:
            _answer_others(debate, briefing, hearing.read(exhibit, turn), before)
        elif disputed and task != "hold" and (view := hearing.fresh_view(exhibit, turn.seat)):
            _answer_others(debate, briefing, hearing.read(exhibit, turn, view), before)
        elif disputed and task == "cross_examine":  # with nothing more to read, it stands on its last reading
            last = [one for one in debate.graph.readings(exhibit) if one["seat"] == turn.seat.name][-1]
            _answer_others(debate, briefing, last, before)
    finding = debate.finding(turn.seat)
    cites: list[Cite] = [{"exhibit": one["exhibit"], "stance": one["stance"]} for one in finding["evidence"]]
    _state(debate, briefing, finding["verdict"], finding["probabilities"][finding["verdict"]], cites)


def _hear_out(debate: Debate, answer: Answer[Opinion], task: str) -> None:
    briefing, hearing = answer.briefing, debate.hearing
    turn, shown = briefing.turn, {one["id"]: hearing.excerpts[one["id"]] for one in briefing.exhibits}
    sources: dict[str, str] = {name: f"{excerpt.text}\n{excerpt.document.text}" for name, excerpt in shown.items()}
    opinion, strikes = verified(answer.value, sources, [answer.call["prompt"]])
    opinion = replace(opinion, citations=[one for one in opinion.citations if one.stance in answers(debate.premise)])
    last = debate.positions().get(turn.seat.name)
    if debate.premise.get("on_evidence", True) and not _is_backed(opinion):
        void = Strike("uncited", opinion.verdict)
    elif last and (
        _is_talked_round(debate, briefing, opinion, last)
        or (task == "hold" and not _may_change(debate, briefing, opinion, last["verdict"]))
    ):
        void = Strike("no_new_evidence", opinion.verdict)
    else:
        void = None
    for strike in filter(None, (*strikes, void)):
        hearing.add("strike", call=answer.call["id"], **asdict(strike), **turn.fields())
    if void:  # it stands where it stood, which before its first sound answer is nowhere
        stood: Mapping[str, Any] = last or {"verdict": NOT_ENOUGH_INFO, "confidence": 0, "cites": []}
        _state(
            debate,
            briefing,
            stood["verdict"],
            stood["confidence"],
            stood["cites"],
            **({} if last else {"struck": True}),
        )
        return
    cited = {citation.exhibit: citation for citation in opinion.citations}
    misquoted = {strike.exhibit for strike in strikes} - cited.keys()
    for exhibit in briefing.exhibits:
        before = debate.stance_on(exhibit, turn.seat)
        if exhibit["id"] not in misquoted:
            reading = hearing.note_reading(exhibit, turn, _scores(debate, opinion, cited.get(exhibit["id"])))
            _answer_others(debate, briefing, reading, before)
    cites = [cast(Cite, asdict(citation)) for citation in opinion.citations]
    prose = Prose(opinion.argument, answer.marking_attempts)
    written = {"prose": prose, "call": answer.call["id"], "check": opinion.check} if opinion.argument else {}
    _state(debate, briefing, opinion.verdict, millionths(opinion.confidence), cites, **written)


def _is_backed(opinion: Opinion) -> bool:
    needed = {NOT_ENOUGH_INFO: set(), DISPUTED: {SUPPORTED, REFUTED}}.get(opinion.verdict, {opinion.verdict})
    return needed <= {citation.stance for citation in opinion.citations}


def _may_change(debate: Debate, briefing: Briefing, opinion: Opinion, earlier: str) -> bool:
    """Only on an exhibit that is new to the seat, and goes against its earlier answer."""
    new = {exhibit["id"] for exhibit in debate.unread(briefing)}
    return opinion.verdict == earlier or any(one.exhibit in new and one.stance != earlier for one in opinion.citations)


def _is_talked_round(debate: Debate, briefing: Briefing, opinion: Opinion, last: Move) -> bool:
    """A position moves only on an exhibit that is new to the seat, or that another has read so and been borne out."""
    defences, seat = current.defences(debate.graph), briefing.turn.seat.name
    if not defences or opinion.verdict == last["verdict"] or not debate.premise.get("on_evidence", True):
        return False
    new = {exhibit["id"] for exhibit in debate.unread(briefing)}
    held = {one["exhibit"]: one["stance"] for one in last["cites"]}
    now = dict.fromkeys(held, NOT_ENOUGH_INFO) | {ExhibitId(one.exhibit): one.stance for one in opinion.citations}

    def is_borne_out(exhibit: ExhibitId) -> bool:
        readings = last_readings(debate.graph, debate.graph[exhibit])
        others = (one for name, one in readings.items() if name != seat and name not in defences["suspects"])
        return any(
            stance(one["scores"]) == now[exhibit] and not is_unconfirmed(debate.graph, one, defences) for one in others
        )

    return not any(name in new or is_borne_out(name) for name in now if now[name] != held.get(name))


def _scores(debate: Debate, opinion: Opinion, citation: Citation | None) -> Scores:
    """An exhibit that a model saw and left uncited is one that it found idle."""
    least, most = _SURE_RANGE
    chances = dict.fromkeys(answers(debate.premise), _STRAY)
    confidence = _ANY_CONFIDENCE if debate.rules.defences else opinion.confidence
    if citation:
        agrees = opinion.verdict in (citation.stance, DISPUTED)
        chances[citation.stance] = least + (most - least) * confidence if agrees else _OUTWEIGHED
    chances[NOT_ENOUGH_INFO] = max(1 - sum(chances.values()), _STRAY)
    return {answer: millionths(chance / sum(chances.values())) for answer, chance in chances.items()}


def _offered_as(debate: Debate, briefing: Briefing, exhibit: Exhibit) -> set[str]:
    """How the others, each in the last that was heard of it, take the exhibit."""
    moves = [debate.graph[name] for name in briefing.heard]
    last = {move["seat"]: move for move in moves if move["move"] == "argue" and move["seat"] != briefing.turn.seat.name}
    return {one["stance"] for move in last.values() for one in move["cites"] if one["exhibit"] == exhibit["id"]}


def _answer_others(debate: Debate, briefing: Briefing, reading: Reading, before: str | None) -> None:
    """The move that a fresh reading amounts to, given how the seat and the others took the exhibit until now."""
    turn, now = briefing.turn, stance(reading["scores"])
    offered = _offered_as(debate, briefing, debate.graph[reading["exhibit"]])
    if before not in (None, now) and (now in offered or now == NOT_ENOUGH_INFO):
        debate.move(turn, "concede", reading)
    elif offered - {now} and before == now != NOT_ENOUGH_INFO:
        debate.move(turn, "rebut", reading)
    elif offered - {now}:
        challenge(debate, turn, reading, min(offered - {now}), sustained=True)
    elif now not in (before, NOT_ENOUGH_INFO):
        debate.move(turn, "present", reading)


def _state(debate: Debate, briefing: Briefing, verdict: str, confidence: int, cites: list[Cite], **fields: Any) -> None:
    turn = briefing.turn
    if turn.role == UNCAST:
        role = "claimant" if verdict in debate.premise.get("options", ()) else _EMERGING.get(verdict, UNCAST)
        turn = replace(turn, role=role)
    fields |= {"heard": list(briefing.heard), "shown": [exhibit["id"] for exhibit in briefing.exhibits]}
    debate.move(turn, "argue", verdict=verdict, confidence=confidence, cites=cites, **fields)
