"""Put a task to a language model's seat, and record every call that it takes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from claimcourt.pipeline.court.debate import Briefing
from claimcourt.pipeline.court.hearing import Hearing, Turn
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.court.stances import answers
from claimcourt.pipeline.llm import prompts, replies
from claimcourt.pipeline.llm.chat import CallError, Marking, OverfullError, Prompt, Reply
from claimcourt.pipeline.llm.exchange import Exchange, TokenCapError
from claimcourt.pipeline.llm.replies import Opinion, UnusableError, plain_label
from claimcourt.provenance.entries import Call, Premise
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SUPPORTED
from claimcourt.retrievers.queries import Side

T = TypeVar("T")

_ATTEMPTS = 2
_LONGEST_QUERY = 200
_OTHER_SPELLINGS = {
    SUPPORTED: ("supports", "support", "true"),
    REFUTED: ("refutes", "refute", "contradicts", "false"),
    NOT_ENOUGH_INFO: ("nei", "notenoughinformation", "neutral"),
}


@dataclass(frozen=True)
class Answer(Generic[T]):
    value: T
    call: Call
    briefing: Briefing  # less than was offered, if that didn't fit
    prompt: Prompt
    parse: Callable[[Reply], T]
    marking_attempts: int = 0


class LlmCalls:
    """Each method returns None where the seat gave nothing usable."""

    def __init__(self, hearing: Hearing, exchange: Exchange, seats: Sequence[Seat]) -> None:
        self._hearing = hearing
        self._seats = seats
        self._exchange = exchange
        self.unreachable: set[str] = set()  # the seats that failed for want of any reply
        self._useless: list[tuple[Seat, Prompt]] = []

    def forget_useless_replies(self) -> None:
        """After they have cost the claim its verdict, so that the next run asks again."""
        for seat, prompt in self._useless:
            self._exchange.forget(seat, prompt)

    def premises(self, claim: str, turn: Turn) -> Answer[list[str]] | None:
        def prompt(briefing: Briefing, complaint: str) -> Prompt:
            schema = prompts.texts_schema("premises", len(claim))
            return prompts.render("split", schema, **self._values({"text": claim}, briefing, complaint))

        return self._ask("split", Briefing(turn, {}, []), prompt, lambda reply: replies.texts(reply, "premises"))

    def queries(self, premise: Premise, briefing: Briefing, side: Side) -> list[str] | None:
        def prompt(briefing: Briefing, complaint: str) -> Prompt:
            schema = prompts.texts_schema("queries", min(_LONGEST_QUERY, briefing.turn.seat.max_new_tokens // 2))
            return prompts.render("queries", schema, side=side, **self._values(premise, briefing, complaint))

        answer = self._ask("queries", briefing, prompt, lambda reply: replies.texts(reply, "queries"))
        return [query[:_LONGEST_QUERY] for query in answer.value[:2]] if answer else None

    def opinion(self, premise: Premise, briefing: Briefing, task: str) -> Answer[Opinion] | None:
        stances = answers(premise)
        verdicts = [*stances, NOT_ENOUGH_INFO, *(() if "options" in premise else (DISPUTED,))]

        def prompt(briefing: Briefing, complaint: str) -> Prompt:
            exhibits = {one["id"]: self._hearing.excerpts[one["id"]].text for one in briefing.exhibits}
            schema = prompts.opinion_schema(verdicts, stances, list(exhibits), briefing.turn.seat.max_new_tokens)
            values = self._values(premise, briefing, complaint)
            made = prompts.render(task, schema, exhibits=exhibits, stances=stances, verdicts=verdicts, **values)
            return replace(made, marking=self._marking(briefing.turn.seat))

        spellings, longest = _spellings(premise, verdicts), prompts.longest_quote(briefing.turn.seat.max_new_tokens)
        return self._ask(task, briefing, prompt, lambda reply: replies.opinion(reply, spellings, longest), vital=True)

    def opinion_again(self, first: Answer[Opinion], attempt: int) -> Answer[Opinion] | None:
        """The same opinion from a local model, with another argument."""
        turn, task = first.briefing.turn, first.call["template"].partition("/")[2]
        prompt = replace(first.prompt, marking=self._marking(turn.seat, attempt))
        with suppress(CallError, TokenCapError, UnusableError):  # a mark is not worth a seat or a verdict
            reply = self._exchange.ask(turn.seat, prompt)
            call, opinion = self._record(task, turn, prompt, reply), first.parse(reply)
            if opinion.argument and replace(opinion, argument=first.value.argument) == first.value:
                return replace(first, value=opinion, call=call)
        return None

    def reworded(self, versions: Sequence[str], turn: Turn) -> str | None:
        """The first version in words that the others don't have."""
        schema = prompts.rewording_schema(turn.seat.max_new_tokens)
        prompt = prompts.render("reword", schema, seat=turn.seat.name, versions=versions)
        with suppress(CallError, TokenCapError, UnusableError):
            reply = self._exchange.ask(turn.seat, prompt)
            self._record("reword", turn, prompt, reply)
            return replies.rewording(reply)
        return None

    def _marking(self, seat: Seat, attempt: int = 0) -> Marking | None:
        key = self._hearing.marker.keys.get(seat.name)
        return Marking(key.hex(), attempt) if key and seat.runs_here else None

    def _ask(
        self,
        task: str,
        briefing: Briefing,
        prompt_for: Callable[[Briefing, str], Prompt],
        parse: Callable[[Reply], T],
        vital: bool = False,
    ) -> Answer[T] | None:
        """A seat that can't be reached fails. So does one that garbles a `vital` task twice."""
        turn, complaint = briefing.turn, ""
        useless: list[Prompt] = []
        while len(useless) < _ATTEMPTS:
            prompt = replace(prompt_for(briefing, complaint), rivals=self._rivals(turn, task))
            try:
                reply = self._exchange.ask(turn.seat, prompt)
            except OverfullError:
                if shorter := _shortened(briefing):
                    briefing = shorter
                    continue
                remedy = "Raise `context_tokens` or the server's own, or lower `max_new_tokens` or `thinking_tokens`"
                self._hearing.fail(turn, f"even its shortest prompt overfills its context. {remedy}")
                return None
            except CallError as error:
                self._hearing.fail(turn, str(error))
                self.unreachable.add(turn.seat.name)
                return None
            call = self._record(task, turn, prompt, reply)
            try:
                return Answer(parse(reply), call, briefing, prompt, parse)
            except UnusableError as error:
                complaint = str(error)
                useless.append(prompt)
        if vital:
            self._hearing.fail(turn, f"its reply {complaint}")
            self._useless += [(turn.seat, prompt) for prompt in useless]
        return None

    def _record(self, task: str, turn: Turn, prompt: Prompt, reply: Reply) -> Call:
        call: Call = self._hearing.add(
            "call",
            template=f"{prompts.VERSION}/{task}",
            prompt=prompt.user,
            reply=reply.text,
            tokens={"prompt": reply.prompt_tokens, "reply": reply.reply_tokens, "estimated": reply.estimated},
            **turn.fields(),
        )
        return call

    def _rivals(self, turn: Turn, task: str) -> tuple[str, ...]:
        if not turn.seat.runs_here:
            return ()
        sharing = {seat.name for seat in self._seats if seat.runs_here and seat.model == turn.seat.model}
        sharing.discard(turn.seat.name)
        calls = self._hearing.graph.all("call")
        alike = (one for one in calls if (one["template"] == f"{prompts.VERSION}/queries") == (task == "queries"))
        return tuple({call["seat"]: call["reply"] for call in alike if call["seat"] in sharing}.values())

    @staticmethod
    def _values(premise: Mapping[str, Any], briefing: Briefing, complaint: str) -> dict[str, Any]:
        return {
            "subject": premise["text"],
            "options": premise.get("options"),
            "on_evidence": premise.get("on_evidence", True),
            "heard": list(briefing.heard.values()),
            "seat": briefing.turn.seat.name,
            "brief": briefing.turn.seat.brief,
            "role": briefing.turn.role,
            "complaint": complaint,
        }


def _shortened(briefing: Briefing) -> Briefing | None:
    """The older half of the arguments goes first, and once they are gone the least relevant exhibit."""
    if briefing.heard:
        return replace(briefing, heard=dict(list(briefing.heard.items())[(len(briefing.heard) + 1) // 2 :]))
    if len(briefing.exhibits) < 2:
        return None
    weakest = min(reversed(briefing.exhibits), key=lambda exhibit: exhibit["signals"]["relevance"])
    return replace(briefing, exhibits=[exhibit for exhibit in briefing.exhibits if exhibit is not weakest])


def _spellings(premise: Premise, verdicts: list[str]) -> dict[str, str]:
    """Later ones win: a verdict's own name, then an option's text, then our synonyms."""
    spelt = [(other, verdict) for verdict in verdicts for other in _OTHER_SPELLINGS.get(verdict, ())]
    for letter, option in premise.get("options", {}).items():
        spelt += [(form, letter) for form in (f"option {letter}", f"{letter} {option}", option)]
    spelt += [(verdict, verdict) for verdict in verdicts]
    return {plain_label(form): verdict for form, verdict in spelt}
