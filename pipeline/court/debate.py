"""The rotating debate (after PROClaim). Every move fetches, reads or reweighs evidence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from claimcourt.pipeline.calibration import Calibration
from claimcourt.pipeline.court import wording
from claimcourt.pipeline.court.challenges import grounds
from claimcourt.pipeline.court.gate import allowance, chance_of_change, gate_features
from claimcourt.pipeline.court.hearing import Hearing, Turn
from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.court.seats import ROLES, Seat, roles_in
from claimcourt.provenance.record import MILLION, Entry, millionths
from claimcourt.provenance.rulings import v1
from claimcourt.provenance.rulings.v1 import NOT_ENOUGH_INFO, REFUTED, SIDES, SUPPORTED, stance
from claimcourt.retrievers.progressive import Excerpt, Inquiry

_ARGUES_FOR = {"claimant": SUPPORTED, "respondent": REFUTED}


@dataclass
class _Case:
    """One premise while it is before the court."""

    premise: Entry
    inquiry: Inquiry
    rounds: int = 0
    seats: tuple[Seat, ...] = ()
    verdict: str = NOT_ENOUGH_INFO
    doubts: list[str] = field(default_factory=list)
    shaken: bool = False  # this round, a fresh reading went against an exhibit
    news: bool = False  # this round, a new exhibit was admitted


class Debate:
    def __init__(self, hearing: Hearing, rules: Rules, calibration: Calibration) -> None:
        self._hearing = hearing
        self._graph = hearing.graph
        self._rules = rules
        self._parameters = calibration.ruling["parameters"]
        self._gate = calibration.gate

    def hold(self, premises: Sequence[str], inquire: Callable[[str], Inquiry]) -> None:
        cases = [_Case(self._hearing.add("premise", text=text), inquire(text)) for text in premises]
        for case in cases:
            self._open(case)
        for number in range(1, self._rules.most_turns // len(ROLES) + 1):
            cases = [case for case in cases if number <= case.rounds and self._round(case, number)]

    def _open(self, case: _Case) -> None:
        """One retrieval and one reading, from which the gate decides how much debate follows."""
        turn = Turn(1, self._rules.seats[0], "claimant")
        exhibits = self._admit(case, case.inquiry.open("pro", self._rules.opening), turn)
        finding = self._finding(case)
        chance = chance_of_change(gate_features(finding, exhibits), self._gate)
        case.verdict = finding["verdict"]
        if exhibits:
            case.rounds, case.seats = allowance(chance, self._rules)
        granted = {"rounds": case.rounds, "seats": [seat.name for seat in case.seats]}
        self._hearing.add("gate", premise=case.premise["id"], chance=millionths(chance), **granted)

    def _round(self, case: _Case, number: int) -> bool:
        """Returns whether the judge sends the premise back for another."""
        seats = roles_in(number if self._rules.rotation else 1, case.seats)
        claimant, respondent, judge = (Turn(number, seats[role], role) for role in ROLES)
        case.shaken = case.news = False
        if number > 1:  # the opening was the claimant's first turn
            self._admit(case, case.inquiry.extend("pro", 1, case.doubts), claimant)
            self._argue(case, claimant)
        if self._rules.contra:
            self._admit(case, case.inquiry.extend("contra", 1), respondent)
        self._argue(case, respondent)
        return self._judge(case, judge)

    def _admit(self, case: _Case, excerpts: Sequence[Excerpt], turn: Turn) -> list[Entry]:
        """The first seat reads every new exhibit, whoever fetched it. The others read what is contested."""
        first = self._rules.seats[0]
        screening = turn if turn.seat == first else Turn(turn.round, first, "reader")
        exhibits = [self._hearing.admit(case.premise, excerpt, turn) for excerpt in excerpts]
        for exhibit in exhibits:
            self._move(case, turn, "present", self._hearing.read(exhibit, screening, first.views[0]))
        case.news |= bool(exhibits)
        return exhibits

    def _argue(self, case: _Case, turn: Turn) -> None:
        for exhibit, leaning in self._contested(case):
            view = self._hearing.fresh_view(exhibit, turn.seat)
            if view is None or any(
                r["round"] == turn.round and r["seat"] == turn.seat.name for r in self._graph.readings(exhibit)
            ):
                continue
            challenged = any(move.get("sustained") for move in self._graph.moves(exhibit))
            reading = self._hearing.read(exhibit, turn, view)
            holds = stance(reading["scores"]) == leaning
            case.shaken |= stance(reading["scores"]) != stance(self._graph.readings(exhibit)[0]["scores"])
            if leaning == _ARGUES_FOR[turn.role]:
                self._move(case, turn, ("rebut" if challenged else "present") if holds else "concede", reading)
                continue
            self._challenge(case, turn, reading, leaning, sustained=not holds)
            if holds:
                self._move(case, turn, "concede", reading)

    def _challenge(self, case: _Case, turn: Turn, reading: Entry, against: str, sustained: bool) -> None:
        if not self._rules.challenges:
            return
        for ground, detail in grounds(
            case.premise["text"], self._hearing.excerpts[reading["exhibit"]].text, against
        ).items():
            self._move(
                case, turn, "challenge", reading, ground=ground, detail=detail, against=against, sustained=sustained
            )
            if sustained and ground in ("entity", "population", "figure"):
                case.doubts.append(detail)

    def _judge(self, case: _Case, turn: Turn) -> bool:
        if not self._settled(self._finding(case)):
            for exhibit, _ in self._contested(case):
                if all(reading["seat"] != turn.seat.name for reading in self._graph.readings(exhibit)):
                    self._hearing.read(exhibit, turn, turn.seat.views[0])
        finding = self._finding(case)
        stop = self._reason_to_stop(case, finding, turn.round)
        case.verdict = finding["verdict"]
        self._record(
            case, turn, move="rule", verdict=case.verdict, confidence=finding["probabilities"][case.verdict], stop=stop
        )
        return stop is None

    def _reason_to_stop(self, case: _Case, finding: Entry, number: int) -> str | None:
        # Missing evidence is not a stable position until the claimant has searched again.
        stable = (
            finding["verdict"] == case.verdict and not case.shaken and (number > 1 or case.verdict != NOT_ENOUGH_INFO)
        )
        if self._settled(finding):
            return "confident"
        if stable and (self._rules.stop_when_stable or number >= len(ROLES)):
            return "stable"
        if number > 1 and not case.news:
            return "nothing_new"
        return "limit" if number >= min(case.rounds, self._rules.most_turns // len(ROLES)) else None

    def _contested(self, case: _Case) -> list[tuple[Entry, str]]:
        """The exhibits likeliest to decide the premise, each with the side that it leans to."""
        weighed = v1.weigh_exhibits(self._graph, case.premise, self._parameters["debated"])
        best, *others = sorted(weighed, key=lambda one: one.scores[NOT_ENOUGH_INFO])[: self._rules.contested]
        worth = [one for one in others if 1 - one.scores[NOT_ENOUGH_INFO] / MILLION >= self._rules.worth_contesting]
        return [(one.exhibit, max(SIDES, key=one.scores.__getitem__)) for one in (best, *worth)]

    def _finding(self, case: _Case) -> Entry:
        return v1.rule_premise(self._graph, case.premise, self._parameters)

    def _settled(self, finding: Entry) -> bool:
        return bool(finding["probabilities"][finding["verdict"]] >= self._rules.settled_at * MILLION)

    def _move(self, case: _Case, turn: Turn, move: str, reading: Entry, **fields: Any) -> None:
        self._record(case, turn, move=move, exhibit=reading["exhibit"], reading=reading["id"], **fields)

    def _record(self, case: _Case, turn: Turn, **fields: Any) -> None:
        move = {"premise": case.premise["id"], **turn.fields(), **fields}
        self._hearing.add("move", **move, text=wording.move_text(move, self._graph))
