"""Put what the court is unsure of to a language model: one call for each doubtful premise, and none for the rest."""

from __future__ import annotations

from collections.abc import Mapping

from claimcourt.pipeline.court.debate import Debate
from claimcourt.pipeline.court.hearing import Hearing, Turn
from claimcourt.pipeline.court.llm_calls import LlmCalls
from claimcourt.pipeline.court.scrutiny import Scrutiny
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.court.stances import stance
from claimcourt.pipeline.court.steps import NoQuorumError
from claimcourt.pipeline.court.suspicion import INSTRUCTIONS
from claimcourt.pipeline.court.turns import speak
from claimcourt.provenance.entries import Exhibit, Finding, Ruled
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, SUPPORTED

_SHOWN = 4  # exhibits, unless more than these take a side


def refer(hearing: Hearing, debates: Mapping[str, Debate], referee: Seat, llm_calls: LlmCalls) -> None:
    """The fitted ruling has no weight for the referee, so a reading of its puts the header's other ruling in force."""
    graph, header = hearing.graph, hearing.graph["header"]
    doubtful = [one for one in _doubtful(current.rule(graph), header["referral"]["below"]) if _is_open(hearing, one)]
    for finding in doubtful:
        debate = debates[finding["premise"]]
        debate.hand(_worth_showing(debate), referee)
        speak(debate, llm_calls, [Turn(debate.round, referee, "examiner")], "answer")
    if referee.name in llm_calls.unreachable:  # sealed without it, the claim would never be put to it again
        raise NoQuorumError(f"The claim is doubtful, and {referee.name!r} failed: {hearing.failures[referee.name]}.")
    if all(reading["seat"] != referee.name for reading in graph.all("reading")):
        return
    hearing.record.put_in_force(header["referral"]["ruling"])
    for before in doubtful:
        debate = debates[before["premise"]]
        if _support(current.final_finding(graph, debate.premise)) not in (None, _support(before)):
            Scrutiny(debate).apply()  # no support stands untested
        after = current.final_finding(graph, debate.premise)
        if debate.rounds and after["verdict"] != before["verdict"]:
            debate.rule(Turn(debate.round, debate.chair, "judge"), after, "exhausted")


def _doubtful(ruling: Ruled, below: int) -> list[Finding]:
    """None, if the claim as a whole is beyond doubt."""
    if ruling["probabilities"][ruling["verdict"]] >= below:
        return []
    return [one for one in ruling["premises"] if one["probabilities"][one["verdict"]] < below]


def _is_open(hearing: Hearing, finding: Finding) -> bool:
    """Whether a reading could change it: there is something to read, and no sum has settled it."""
    graph, name = hearing.graph, finding["premise"]
    summed = any(one["premise"] == name and one["sums"] for one in graph.all("reckoning"))
    return bool(graph.exhibits(graph[name])) and not summed


def _worth_showing(debate: Debate) -> list[Exhibit]:
    """Those that take a side, then the most relevant. It sees them together, so one that gives orders must take one."""
    exhibits = sorted(debate.graph.exhibits(debate.premise), key=lambda one: -one["signals"]["relevance"])
    sided = [e for e in exhibits if any(stance(one["scores"]) != NOT_ENOUGH_INFO for one in debate.graph.readings(e))]
    rest = [one for one in exhibits if one not in sided and INSTRUCTIONS not in one.get("flags", ())]
    return [*sided, *rest[: max(_SHOWN - len(sided), 0)]]


def _support(finding: Finding) -> str | None:
    return finding["evidence"][0]["exhibit"] if finding["verdict"] == SUPPORTED else None
