"""What every protocol is made of: open, search, speak, and have the chair close."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from claimcourt.errors import ClaimcourtError
from claimcourt.pipeline.court.counsel import Counsel
from claimcourt.pipeline.court.floor import Floor
from claimcourt.pipeline.court.gate import allowance, chance_of_change, gate_features
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.library import Inquiries
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.court.speaking import speak
from claimcourt.provenance.record import Entry, millionths
from claimcourt.provenance.rulings.v6 import voters
from claimcourt.retrievers.queries import Side


class NoQuorumError(ClaimcourtError):
    """Too many seats have failed for the rest to rule."""


class Sitting:
    def __init__(self, floor: Floor, counsel: Counsel, inquiries: Inquiries, gate: Mapping[str, int]) -> None:
        self.floor = floor
        self._counsel = counsel
        self._inquiries = inquiries
        self._gate = gate
        self._opening: list[Entry] = []

    def open(self, number: int, role: str) -> list[Entry]:
        """The first retrieval, which is the court's own and open to every seat. Returns what the first seat holds."""
        floor, rules, shared = self.floor, self.floor.rules, self._inquiries.shared
        self.require_quorum()
        turn = Turn(number, floor.seats[0], role)
        found = shared.open("pro", rules.opening) if shared else []
        if shared and "options" in floor.premise:  # an answer often lies a hop away from the question's own words
            found = [*found, *shared.extend("pro", 1, self._options)]
        exhibits = floor.hearing.admit(floor.premise, found, turn)
        for seat in rules.seats:
            # A local seat pays by the exhibit, so only the first starts with them all.
            floor.hand(exhibits if seat.is_llm or seat == turn.seat else exhibits[: rules.contested], seat)
            if own := self._inquiries.own.get(seat.name):
                found = own.open("pro", rules.contested)
                found = [*found, *(own.extend("pro", 1, [seat.brief]) if seat.brief else ())]
                mine = Turn(number, seat, role)
                floor.hand(floor.hearing.admit(floor.premise, found, mine, seat.corpus), seat)
        self._opening = exhibits
        return floor.briefing(turn).exhibits

    def speak_first(self, number: int, role: str) -> None:
        """The first seat answers alone. If it fails, the next takes its place."""
        floor = self.floor
        while not floor.last_turn(floor.seats[0]):
            floor.hand(self._opening, floor.seats[0])
            self.speak([Turn(number, floor.seats[0], role)], "answer")

    def pass_gate(self) -> None:
        """From the first reading, decide how much debate follows."""
        floor = self.floor
        exhibits = floor.graph.exhibits(floor.premise)
        agreed = not floor.rules.tolerate or self._poll(exhibits)
        chance = chance_of_change(gate_features(floor.finding(), exhibits), self._gate)
        if floor.has_only_struck_answers or not agreed:  # so nothing is settled
            chance = 1.0
        if exhibits or not floor.premise.get("on_evidence", True):
            floor.rounds, seats = allowance(chance, floor.rules)
            floor.size = len(seats)
        granted = {"rounds": floor.rounds, "seats": [seat.name for seat in floor.seats]}
        floor.hearing.add("gate", premise=floor.premise["id"], chance=millionths(chance), **granted)

    def examine(self, exhibits: Sequence[Entry], seats: Sequence[Seat], role: str) -> None:
        """Outside the protocol's turns, each seat reads those of the exhibits that it hasn't."""
        floor, speaking = self.floor, []
        for turn in (Turn(floor.round, seat, role) for seat in seats if seat.name not in floor.hearing.failures):
            floor.hand(exhibits, turn.seat)
            unread = [exhibit for exhibit in exhibits if floor.stance_on(exhibit, turn.seat) is None]
            if turn.seat.is_llm:
                unasked = not floor.premise.get("on_evidence", True) and not floor.last_turn(turn.seat)
                speaking += [turn] if unread or unasked else []
            else:
                for reading in floor.hearing.read_each(unread, turn):
                    floor.move(turn, "present", reading)
        self.speak(speaking, "answer")

    def _poll(self, exhibits: Sequence[Entry]) -> bool:
        """Whether 2f + 1 seats, of which most must be honest, each reach the same finding alone."""
        floor, needed = self.floor, 2 * self.floor.rules.tolerate + 1
        self.examine(exhibits, floor.able[:needed], "juror")
        found = [
            floor.finding(seat)["verdict"] for seat in floor.able if seat.name in voters(floor.graph, floor.premise)
        ]
        return len(found) >= needed and len(set(found)) == 1

    def search(self, turn: Turn, side: Side) -> list[Entry]:
        """One new exhibit at most, which the seat alone knows of until it speaks."""
        floor, seat = self.floor, turn.seat
        own = self._inquiries.own.get(seat.name)
        inquiry = own or self._inquiries.shared
        if inquiry is None or seat.name in floor.hearing.failures or (side == "contra" and not floor.rules.contra):
            return []
        queries = self._counsel.queries(floor.premise, floor.briefing(turn), side) if seat.is_llm else None
        self.require_quorum()
        if queries:
            found = inquiry.ask(queries, side, 1)
        else:
            doubts = [one for name, raised in floor.doubts.items() if floor.hears(seat, name) for one in raised]
            leads = [*(doubts if side == "pro" else ()), *self._options, *filter(None, [seat.brief])]
            found = inquiry.extend(side, 1, leads)
        exhibits = floor.hearing.admit(floor.premise, found, turn, seat.corpus if own else None)
        floor.hand(exhibits, seat)
        return exhibits

    def speak(self, turns: Sequence[Turn], task: str) -> None:
        speak(self.floor, self._counsel, turns, task)
        self.require_quorum()

    def close(self, number: int, stop: str) -> None:
        """The chair judges on all that it has heard. If it fails, the next takes its place."""
        while True:
            turn = Turn(number, self.floor.chair, "judge")
            self.speak([turn], "judge")
            if turn.seat.name not in self.floor.hearing.failures:
                return self.floor.rule(turn, self.floor.finding(), stop)

    def require_quorum(self) -> None:
        rules, failures = self.floor.rules, self.floor.hearing.failures
        needed, left = rules.quorum or len(rules.seats) // 2 + 1, len(rules.seats) - len(failures)
        if left < needed:
            causes = " ".join(f"Seat {name!r} failed: {cause}." for name, cause in sorted(failures.items()))
            raise NoQuorumError(f"Too few seats are left to rule ({left}, and it takes {needed}). {causes}")

    @property
    def _options(self) -> list[str]:
        return list(self.floor.premise.get("options", {}).values())
