"""What happens to one premise: retrieve, read, pass the gate, and a protocol's steps: search, speak, close."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from claimcourt.errors import ClaimcourtError
from claimcourt.pipeline.court.debate import Debate
from claimcourt.pipeline.court.gate import allowance, chance_of_change, gate_features
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.llm_calls import LlmCalls
from claimcourt.pipeline.court.searches import CorpusSearches
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.court.turns import UNCAST, speak
from claimcourt.provenance.entries import Exhibit
from claimcourt.provenance.record import millionths
from claimcourt.provenance.rulings.current import voters
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO
from claimcourt.retrievers.queries import Side

_OPENING_ROLES = {"rotating": "claimant", "three-round": "debater", "panel": "specialist"}


class NoQuorumError(ClaimcourtError):
    """Too many seats have failed for the rest to rule."""


class Steps:
    def __init__(
        self, debate: Debate, llm_calls: LlmCalls, searches: Sequence[CorpusSearches], gate: Mapping[str, int]
    ) -> None:
        self.debate = debate
        self._llm_calls = llm_calls
        self.searches = searches
        self._inquiries = {one.owner.name if one.owner else None: one.main for one in searches}
        self._gate = gate
        self._opening: list[Exhibit] = []
        self.role = _OPENING_ROLES.get(debate.rules.protocol, UNCAST)  # that of the first seat to speak
        self.first_verdict = NOT_ENOUGH_INFO  # where the first reading left the premise

    def retrieve(self) -> None:
        """The first retrieval, which is the court's own and open to every seat."""
        debate, rules, shared = self.debate, self.debate.rules, self._inquiries.get(None)
        self.require_quorum()
        turn = self._opening_turn
        found = shared.open("pro", rules.opening) if shared else []
        if shared and "options" in debate.premise:  # an answer often lies a hop away from the question's own words
            found = [*found, *shared.extend("pro", 1, self._options)]
        exhibits = debate.hearing.admit(debate.premise, found, turn)
        for seat in rules.seats:
            # A local seat pays by the exhibit, so only the first starts with them all.
            debate.hand(exhibits if seat.is_llm or seat == turn.seat else exhibits[: rules.contested], seat)
            if own := self._inquiries.get(seat.name):
                found = own.open("pro", rules.contested)
                found = [*found, *(own.extend("pro", 1, [seat.brief]) if seat.brief else ())]
                mine = replace(turn, seat=seat)
                debate.hand(debate.hearing.admit(debate.premise, found, mine, seat.corpus), seat)
        self._opening = exhibits

    def read(self) -> None:
        """The first seat answers alone. If it fails, the next takes its place."""
        debate = self.debate
        if debate.rules.protocol == "rotating" and not debate.seats[0].is_llm:  # it presents, and states no position
            turn = self._opening_turn
            for reading in debate.hearing.read_each(debate.briefing(turn).exhibits, turn):
                debate.move(turn, "present", reading)
            return
        while not debate.last_turn(debate.seats[0]):
            debate.hand(self._opening, debate.seats[0])
            self.speak([self._opening_turn], "answer")

    def pass_gate(self, is_settled: bool = False) -> bool:
        """From the first reading, decide how much debate follows. Returns whether any does."""
        debate = self.debate
        exhibits = debate.graph.exhibits(debate.premise)
        finding = debate.finding()
        self.first_verdict, agreed = finding["verdict"], True
        if debate.rules.tolerate:
            agreed, finding = self._poll(exhibits), debate.finding()
        chance = chance_of_change(gate_features(finding, exhibits), self._gate)
        if debate.has_only_struck_answers or not agreed:  # so nothing is settled
            chance = 1.0
        if not is_settled and (exhibits or not debate.premise.get("on_evidence", True)):
            debate.rounds, seats = allowance(chance, debate.rules)
            debate.size = len(seats)
        granted = {"rounds": debate.rounds, "seats": [seat.name for seat in debate.seats]}
        debate.hearing.add("gate", premise=debate.premise["id"], chance=millionths(chance), **granted)
        return bool(debate.rounds)

    def examine(self, exhibits: Sequence[Exhibit], seats: Sequence[Seat], role: str) -> None:
        """Outside the protocol's turns, each seat reads those of the exhibits that it hasn't."""
        debate, llm_turns = self.debate, []
        for turn in (Turn(debate.round, seat, role) for seat in seats if seat.name not in debate.hearing.failures):
            debate.hand(exhibits, turn.seat)
            unread = [exhibit for exhibit in exhibits if debate.stance_on(exhibit, turn.seat) is None]
            if turn.seat.is_llm:
                unasked = not debate.premise.get("on_evidence", True) and not debate.last_turn(turn.seat)
                llm_turns += [turn] if unread or unasked else []
            else:
                for reading in debate.hearing.read_each(unread, turn):
                    debate.move(turn, "present", reading)
        self.speak(llm_turns, "answer")

    def _poll(self, exhibits: Sequence[Exhibit]) -> bool:
        """Whether 2f + 1 seats, of which most must be honest, each reach the same finding alone."""
        debate, needed = self.debate, 2 * self.debate.rules.tolerate + 1
        self.examine(exhibits, debate.able[:needed], "juror")
        found = [
            debate.finding(seat)["verdict"] for seat in debate.able if seat.name in voters(debate.graph, debate.premise)
        ]
        return len(found) >= needed and len(set(found)) == 1

    def search(self, turn: Turn, side: Side) -> list[Exhibit]:
        """One new exhibit at most, which the seat alone knows of until it speaks."""
        debate, seat = self.debate, turn.seat
        own = self._inquiries.get(seat.name)
        inquiry = own or self._inquiries.get(None)
        if inquiry is None or seat.name in debate.hearing.failures or (side == "contra" and not debate.rules.contra):
            return []
        queries = self._llm_calls.queries(debate.premise, debate.briefing(turn), side) if seat.is_llm else None
        self.require_quorum()
        if queries:
            found = inquiry.ask(queries, side, 1)
        else:
            doubts = [one for name, raised in debate.doubts.items() if debate.hears(seat, name) for one in raised]
            leads = [*(doubts if side == "pro" else ()), *self._options, *filter(None, [seat.brief])]
            found = inquiry.extend(side, 1, leads)
        exhibits = debate.hearing.admit(debate.premise, found, turn, seat.corpus if own else None)
        debate.hand(exhibits, seat)
        return exhibits

    def speak(self, turns: Sequence[Turn], task: str) -> None:
        speak(self.debate, self._llm_calls, turns, task)
        self.require_quorum()

    def close(self, number: int, stop: str) -> None:
        """The chair judges on all that it has heard. If it fails, the next takes its place."""
        while True:
            turn = Turn(number, self.debate.chair, "judge")
            self.speak([turn], "judge")
            if turn.seat.name not in self.debate.hearing.failures:
                return self.debate.rule(turn, self.debate.finding(), stop)

    def require_quorum(self) -> None:
        rules, failures = self.debate.rules, self.debate.hearing.failures
        needed, left = rules.quorum or len(rules.seats) // 2 + 1, len(rules.seats) - len(failures)
        if left < needed:
            causes = " ".join(f"Seat {name!r} failed: {cause}." for name, cause in sorted(failures.items()))
            raise NoQuorumError(f"Too few seats are left to rule ({left}, and it takes {needed}). {causes}")

    @property
    def _opening_turn(self) -> Turn:
        return Turn(self.debate.round, self.debate.seats[0], self.role)

    @property
    def _options(self) -> list[str]:
        return list(self.debate.premise.get("options", {}).values())
