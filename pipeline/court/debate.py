"""One premise while it is before the court: who sits, and what each of them has been told."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from claimcourt.pipeline.court.citations import STRUCK
from claimcourt.pipeline.court.hearing import Hearing, Turn
from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.court.stances import answers, stance
from claimcourt.pipeline.court.topology import network
from claimcourt.pipeline.court.transcript import phrasing
from claimcourt.pipeline.court.transcript.digest import digest, in_full
from claimcourt.pipeline.court.transcript.marking import Prose, plain
from claimcourt.provenance.entries import Exhibit, Finding, Move, MoveId, Premise, Reading
from claimcourt.provenance.record import MILLION
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO


@dataclass(frozen=True)
class Briefing:
    """All that a seat is given for one turn."""

    turn: Turn
    heard: dict[MoveId, str]  # each move's id, and the line that reports it
    exhibits: list[Exhibit]


class Debate:
    def __init__(self, hearing: Hearing, premise: Premise, rules: Rules) -> None:
        self.hearing = hearing
        self.graph = hearing.graph
        self.premise = premise
        self.rules = rules
        self.rounds = 0  # these two are the gate's to grant
        self.size = 1
        self.doubts: dict[str, list[str]] = defaultdict(list)  # by challenger: details to search for
        self._network = network(rules.topology, [seat.name for seat in rules.seats])
        self._held: dict[str, set[str]] = defaultdict(set)
        self._moves: list[Move] = []  # as other seats are told them, in words that owe nothing to the watermark's keys

    @property
    def seats(self) -> list[Seat]:
        """A seat that the gate left out stands in for one that fails."""
        return self.able[: self.size]

    @property
    def able(self) -> list[Seat]:
        """A suspect comes last, so that it neither opens nor is the one second opinion."""
        suspects = (current.defences(self.graph) or {}).get("suspects", ())
        able = (seat for seat in self.rules.seats if seat.name not in self.hearing.failures)
        return sorted(able, key=lambda seat: seat.name in suspects)

    @property
    def round(self) -> int:
        return max((move["round"] for move in self._moves), default=int(self.rules.protocol == "rotating"))

    @property
    def chair(self) -> Seat:
        """The seat that hears the most others, and of those the last, so that the one that opened doesn't judge."""
        seated = self._network.subgraph(seat.name for seat in self.seats)
        return max(reversed(self.seats), key=lambda seat: (seated.degree[seat.name], seat.say))

    @property
    def has_only_struck_answers(self) -> bool:
        struck = any("struck" in move for move in self._moves)
        return struck and all(map(self.is_unheard, self.graph.exhibits(self.premise)))

    def hears(self, listener: Seat, speaker: str) -> bool:
        return listener.name == speaker or bool(self._network.has_edge(listener.name, speaker))

    def hand(self, exhibits: Iterable[Exhibit], seat: Seat) -> None:
        self._held[seat.name].update(exhibit["id"] for exhibit in exhibits)

    def briefing(self, turn: Turn, alone: bool = False) -> Briefing:
        """The only way that one seat's words or exhibits reach another."""
        seat = turn.seat
        audible = [] if alone else [move for move in self._standing_moves() if self.hears(seat, move["seat"])]
        heard = (digest if self.rules.sparse else in_full)(audible)
        known = self._held[seat.name] | {name for move in heard for name in exhibits_named(self.graph[move])}
        exhibits = [exhibit for exhibit in self.graph.exhibits(self.premise) if exhibit["id"] in known]
        if self.rules.sparse:  # what it has read and found idle is not shown again, unless somebody cites it
            named = {name for move in heard for name in exhibits_named(self.graph[move])}
            exhibits = [e for e in exhibits if e["id"] in named or self.stance_on(e, seat) != NOT_ENOUGH_INFO]
        return Briefing(turn, heard, exhibits)

    def stance_on(self, exhibit: Exhibit, seat: Seat) -> str | None:
        """By the seat's last reading, if it has made one."""
        own = [reading for reading in self.graph.readings(exhibit) if reading["seat"] == seat.name]
        return stance(own[-1]["scores"]) if own else None

    def unread(self, briefing: Briefing) -> list[Exhibit]:
        return [exhibit for exhibit in briefing.exhibits if self.stance_on(exhibit, briefing.turn.seat) is None]

    def is_unheard(self, exhibit: Exhibit) -> bool:
        """Whether no reading of it counts."""
        return all(reading["seat"] in self.hearing.failures for reading in self.graph.readings(exhibit))

    def positions(self, before: int | None = None) -> dict[str, Move]:
        """Each seat's last stated answer, or its last before a round."""
        stated = (move for move in self._standing_moves() if move["move"] == "argue")
        return {move["seat"]: move for move in stated if before is None or move["round"] < before}

    def last_turn(self, seat: Seat) -> Move | None:
        """The move that ended it, even if that was struck."""
        return next((m for m in reversed(self._moves) if (m["seat"], m["move"]) == (seat.name, "argue")), None)

    def unseen(self, briefing: Briefing) -> list[Exhibit]:
        """What the seat has been told of since its last turn, and hasn't read."""
        last = self.last_turn(briefing.turn.seat)
        return [exhibit for exhibit in self.unread(briefing) if not last or exhibit["id"] not in last["shown"]]

    def finding(self, seat: Seat | None = None) -> Finding:
        return current.finding(self.graph, self.premise, seat.name if seat else None)

    def contested(self, among: Sequence[Exhibit]) -> list[tuple[Exhibit, str]]:
        """The exhibits likeliest to decide the premise, each with the answer that it leans to."""
        weighed = [one for one in current.weighed(self.graph, self.premise) if one.exhibit in among]
        ranked = sorted(weighed, key=lambda one: one.scores[NOT_ENOUGH_INFO])[: self.rules.contested]
        worth = [one for one in ranked[1:] if 1 - one.scores[NOT_ENOUGH_INFO] / MILLION >= self.rules.worth_contesting]
        return [(one.exhibit, max(answers(self.premise), key=one.scores.__getitem__)) for one in (*ranked[:1], *worth)]

    def move(
        self, turn: Turn, move: str, reading: Reading | None = None, prose: Prose | None = None, **fields: Any
    ) -> None:
        on = {"exhibit": reading["exhibit"], "reading": reading["id"]} if reading else {}
        own = {"argument": prose.text} if prose else {}
        made: Any = {"premise": self.premise["id"], **turn.fields(), "move": move, **on, **own, **fields}
        sentences = [(STRUCK,)] if "struck" in made else phrasing.sentences(made, self.graph)
        entry = self.hearing.add("move", **made, **self.hearing.marker.worded(turn.seat.name, sentences, prose))
        heard = sentences if "struck" in made else phrasing.sentences(made, self.graph, quoting=False)
        self._moves.append(entry | {"text": prose.text if prose else plain(heard)})

    def rule(self, turn: Turn, finding: Finding, stop: str | None) -> None:
        verdict = finding["verdict"]
        self.move(turn, "rule", verdict=verdict, confidence=finding["probabilities"][verdict], stop=stop)

    def _standing_moves(self) -> list[Move]:
        return [move for move in self._moves if move["seat"] not in self.hearing.failures and "struck" not in move]


def exhibits_named(move: Move) -> list[str]:
    return [move["exhibit"]] if "exhibit" in move else [citation["exhibit"] for citation in move.get("cites", ())]
