"""The rotating debate (after PROClaim). Every move fetches, reads or reweighs evidence."""

from __future__ import annotations

from collections.abc import Sequence

from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.protocols.rounds import MOST_ROUNDS, ends_early
from claimcourt.pipeline.court.seats import ROLES, roles_in
from claimcourt.pipeline.court.stances import answers, stance
from claimcourt.pipeline.court.steps import Steps
from claimcourt.pipeline.court.turns import challenge
from claimcourt.provenance.entries import Exhibit, Finding
from claimcourt.provenance.record import MILLION
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, SUPPORTED


def hold(steps: Steps) -> None:
    _Rotation(steps).hold()


class _Rotation:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._debate = steps.debate
        self._hearing = steps.debate.hearing
        self._graph = steps.debate.graph
        self._rules = steps.debate.rules
        self._verdict = steps.first_verdict
        self._shaken = False  # this round, a fresh reading went against an exhibit
        self._news = False  # this round, a new exhibit was admitted

    def hold(self) -> None:
        number = 1
        while self._round(number):
            number += 1

    def _round(self, number: int) -> bool:
        """Returns whether the judge sends the premise back for another."""
        self._shaken = self._news = False
        advocates = [self._turn(number, "claimant"), self._turn(number, "respondent")]
        for turn in advocates[number == 1 :]:  # the opening was the claimant's first turn
            self._present(self._steps.search(turn, "pro" if turn.role == "claimant" else "contra"), turn)
            self._argue(turn)
        return self._judge(number, advocates)

    def _turn(self, number: int, role: str) -> Turn:
        return Turn(number, roles_in(number if self._rules.rotation else 1, self._debate.seats)[role], role)

    def _present(self, exhibits: Sequence[Exhibit], turn: Turn) -> None:
        """A local first seat reads each new exhibit, if it hears whoever fetched it. Others read what is contested."""
        first = self._debate.seats[0]
        screens = first != turn.seat and not first.is_llm and self._debate.hears(first, turn.seat.name)
        reader = Turn(turn.round, first, "reader") if screens else turn
        if not reader.seat.is_llm:
            for reading in self._hearing.read_each(exhibits, reader):
                self._debate.move(turn, "present", reading)
        self._news |= bool(exhibits)

    def _argue(self, turn: Turn) -> None:
        before = self._hearing.record.count("reading")
        if turn.seat.is_llm:
            self._steps.speak([turn], "argue")
        else:
            self._read_afresh(turn)
        for reading in self._graph.all("reading")[before:]:
            first = self._graph.readings(self._graph[reading["exhibit"]])[0]
            self._shaken |= stance(reading["scores"]) != stance(first["scores"])

    def _read_afresh(self, turn: Turn) -> None:
        debate = self._debate
        for exhibit, leaning in self._contested(turn):
            view = self._hearing.fresh_view(exhibit, turn.seat)
            if view is None or any(
                r["round"] == turn.round and r["seat"] == turn.seat.name for r in self._graph.readings(exhibit)
            ):
                continue
            challenged = any(move.get("sustained") for move in self._graph.moves(exhibit))
            reading = self._hearing.read(exhibit, turn, view)
            holds = stance(reading["scores"]) == leaning
            if (leaning == self._favoured()) == (turn.role == "claimant"):
                debate.move(turn, ("rebut" if challenged else "present") if holds else "concede", reading)
                continue
            challenge(debate, turn, reading, leaning, sustained=not holds)
            if holds:
                debate.move(turn, "concede", reading)

    def _judge(self, number: int, advocates: Sequence[Turn]) -> bool:
        """Seats with no role in this round read what is contested too, as jurors."""
        debate, judge = self._debate, self._turn(number, "judge")
        if not self._rules.gate or not self._settled(debate.finding()):
            cast = [turn.seat for turn in (*advocates, judge)]
            jurors = [] if self._rules.sparse else [Turn(number, s, "juror") for s in debate.seats if s not in cast]
            self._deliberate(jurors, "revise")
            self._deliberate([judge], "judge")
            while judge.seat.name in self._hearing.failures:
                judge = self._turn(number, "judge")
                self._deliberate([judge], "judge")
        finding = debate.finding()
        stop = self._reason_to_stop(finding, number)
        self._verdict = finding["verdict"]
        debate.rule(judge, finding, stop)
        return stop is None

    def _deliberate(self, turns: Sequence[Turn], task: str) -> None:
        for turn in (turn for turn in turns if not turn.seat.is_llm):
            for exhibit, _ in self._contested(turn):
                if self._debate.stance_on(exhibit, turn.seat) is None:
                    reading = self._hearing.read(exhibit, turn)
                    if turn.role == "juror":  # aloud, or a chain would end at its first juror
                        self._debate.move(turn, "present", reading)
        self._steps.speak([turn for turn in turns if turn.seat.is_llm], task)

    def _contested(self, turn: Turn) -> list[tuple[Exhibit, str]]:
        """Of the exhibits that the seat knows of. First it presents any that no able seat has read."""
        known = self._debate.briefing(turn).exhibits
        for exhibit in filter(self._debate.is_unheard, known):
            self._debate.move(turn, "present", self._hearing.read(exhibit, turn))
        return self._debate.contested(known)

    def _favoured(self) -> str:
        """What the claimant stands for: the claim, or the option that leads."""
        if "options" not in self._debate.premise:
            return SUPPORTED
        return max(answers(self._debate.premise), key=self._debate.finding()["probabilities"].__getitem__)

    def _reason_to_stop(self, finding: Finding, number: int) -> str | None:
        verdict, rules = finding["verdict"], self._rules
        # Missing evidence is not a stable position until the claimant has searched again.
        stable = verdict == self._verdict and not self._shaken and (number > 1 or verdict != NOT_ENOUGH_INFO)
        if self._settled(finding):
            return "confident"
        if len(self._debate.positions()) > 1 and ends_early(self._debate):
            return "converged"
        if stable and (rules.stop_when_stable or number >= len(ROLES)):
            return "stable"
        if number > 1 and not self._news:
            return "nothing_new"
        most = min(self._debate.rounds, MOST_ROUNDS if rules.sparse else rules.most_turns // len(ROLES))
        return "limit" if number >= most else None

    def _settled(self, finding: Finding) -> bool:
        return bool(finding["probabilities"][finding["verdict"]] >= self._rules.settled_at * MILLION)
