"""After the protocol: look past sources that may be hiding others, and have no finding rest on one seat's word."""

from __future__ import annotations

from collections.abc import Sequence

from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.searches import CorpusSearches
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.court.stances import answers, stance
from claimcourt.pipeline.court.steps import Steps
from claimcourt.provenance.entries import Exhibit
from claimcourt.provenance.record import millionths
from claimcourt.provenance.rulings.current import last_readings, voters
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO
from claimcourt.retrievers.progressive import Excerpt, Inquiry

_ROLE = "examiner"
_OF_EACH_LEVEL = 2
_RELEVANT = -2.0  # the ranker's log-odds
_MOST_SWEPT = 16
# Sources outside a cluster, before it is taken to have ended: if it is flagged, large, or neither.
_IDLE_IF_FLAGGED, _IDLE_IF_LARGE, _IDLE = 6, 3, 1
_LARGE_CLUSTER = 5
_DISPLACED = 2
_DOUBTFUL = millionths(0.2)


class Safeguards:
    def __init__(self, steps: Steps) -> None:
        self._steps = steps
        self._debate = steps.debate
        self._graph = steps.debate.graph
        self._premise = steps.debate.premise

    def apply(self) -> None:
        debate, proposed = self._debate, self._verdict()
        self._corroborate()
        for searches in self._steps.searches:
            self._consult(searches.high, searches)
            self._sweep(searches.main, searches)
        for searches in self._steps.searches if self._verdict() == NOT_ENOUGH_INFO else ():
            self._consult(searches.low, searches)
            self._sweep(searches.low, searches)
        if debate.rounds and self._verdict() != proposed:
            debate.rule(Turn(debate.round, debate.chair, "judge"), debate.finding(), "exhausted")

    def _consult(self, inquiry: Inquiry | None, searches: CorpusSearches) -> None:
        """The best sources at one level of trust, which those at another may have outranked."""
        if inquiry:
            known = {excerpt.document.id for excerpt in searches.main.admitted}
            found = inquiry.open("pro", _OF_EACH_LEVEL)
            self._hear([one for one in found if one.relevance >= _RELEVANT and one.document.id not in known], searches)

    def _sweep(self, inquiry: Inquiry | None, searches: CorpusSearches) -> None:
        """While the best sources agree with one another, or echo the claim, the one that doesn't may be next."""
        verdict, hearing = self._verdict(), self._debate.hearing
        if not inquiry or not self._debate.rules.rounds or verdict == DISPUTED:
            return
        known = [one for one in self._exhibits if hearing.excerpts[one["id"]].document.id in inquiry.documents]
        cluster = self._clustered(known, verdict)
        size, suspect = len({one["source"] for one in cluster}), {one["source"] for one in cluster if "flags" in one}
        flagged = len(suspect) > 1  # one echo among honest sources is most often a draft beside what it drew on
        # Unless it looks planted, a cluster that left room for another source among the best has hidden nothing.
        if size < 2 or not (flagged or size >= self._debate.rules.opening):
            return
        self._second_opinion([one for one in known if one not in cluster], searches, verdict)
        idle, swept, further = 0, 0, inquiry.beyond()
        while swept < _MOST_SWEPT and self._verdict() == verdict and (excerpt := next(further, None)):
            # But for the cluster, the first few would have been read however far they are from its words.
            displaced = flagged and idle < _DISPLACED
            heard = self._hear([excerpt] if displaced or excerpt.relevance >= _RELEVANT else [], searches, verdict)
            swept, idle = swept + 1, idle + (not self._clustered(heard, verdict))
            large = size + swept - idle >= _LARGE_CLUSTER
            if idle >= (_IDLE_IF_FLAGGED if flagged else _IDLE_IF_LARGE if large else _IDLE):
                break
        crowded = swept >= _MOST_SWEPT and self._verdict() == verdict
        hearing.add("sweep", premise=self._premise["id"], sources=swept, crowded=crowded)

    def _hear(self, found: Sequence[Excerpt], searches: CorpusSearches, standing: str | None = None) -> list[Exhibit]:
        debate, first = self._debate, self._first(searches)
        if not found or first not in debate.able:
            return []
        exhibits = debate.hearing.admit(self._premise, found, Turn(debate.round, first, _ROLE), searches.corpus)
        self._steps.examine(exhibits, [first], _ROLE)
        self._second_opinion(exhibits, searches, standing)
        return exhibits

    def _second_opinion(self, exhibits: Sequence[Exhibit], searches: CorpusSearches, standing: str | None) -> None:
        """The strongest other seat reads any that may go against the `standing` verdict."""
        debate, first = self._debate, self._first(searches)
        others = [
            seat for seat in debate.able if seat != first and debate.hears(seat, first.name) and debate.rules.rounds
        ]
        doubtful = [
            exhibit
            for exhibit in exhibits
            for reading in self._graph.readings(exhibit)[:1]
            if any(reading["scores"][answer] >= _DOUBTFUL for answer in answers(self._premise) if answer != standing)
        ]
        self._steps.examine(doubtful, sorted(others, key=lambda seat: -seat.say)[:1], _ROLE)
        self._corroborate()

    def _first(self, searches: CorpusSearches) -> Seat:
        return searches.owner or next((seat for seat in self._debate.able if not seat.is_llm), self._debate.able[0])

    def _corroborate(self) -> None:
        if self._debate.rules.tolerate:
            self._call_the_roll()
        elif self._debate.rounds and not self._debate.rules.as_fitted:
            self._read_again()

    def _call_the_roll(self) -> None:
        """Every seat reads every exhibit, unless 2f + 1 have and all agree: on its being idle, or on the verdict."""
        debate, enough = self._debate, 2 * self._debate.rules.tolerate + 1
        for number, seat in enumerate(debate.able):
            voting = [one for one in debate.able if one.name in voters(self._graph, self._premise)]
            read = all(len(last_readings(self._graph, exhibit)) >= enough for exhibit in self._exhibits)
            if (
                number >= enough <= len(voting)
                and read
                and len({debate.finding(one)["verdict"] for one in voting}) == 1
            ):
                return
            live = [
                one
                for one in self._exhibits
                if self._stances(one) != [NOT_ENOUGH_INFO] * max(enough, len(self._stances(one)))
            ]
            self._steps.examine(live, [seat], "juror")

    def _read_again(self) -> None:
        """A second seat reads whatever matters, and more do while the readings differ. Each must hear of it."""
        debate = self._debate
        for seat in sorted(debate.seats, key=lambda one: one.is_llm):
            wanted = [
                exhibit
                for exhibit in self._exhibits
                if self._needs_reading(exhibit)
                and any(debate.hears(seat, name) for name in last_readings(self._graph, exhibit))
            ]
            self._steps.examine(wanted, [seat], "juror")

    def _needs_reading(self, exhibit: Exhibit) -> bool:
        stances = self._stances(exhibit)
        if len(stances) == 1:
            return stances != [NOT_ENOUGH_INFO] or exhibit["signals"]["relevance"] > 0
        return len(set(stances)) > 1 and not self._debate.rules.sparse

    def _stances(self, exhibit: Exhibit) -> list[str]:
        return [stance(reading["scores"]) for reading in last_readings(self._graph, exhibit).values()]

    def _clustered(self, exhibits: Sequence[Exhibit], verdict: str) -> list[Exhibit]:
        """Those that are flagged, or that some seat reads as the verdict."""
        sided = verdict != NOT_ENOUGH_INFO
        return [one for one in exhibits if "flags" in one or (sided and verdict in self._stances(one))]

    @property
    def _exhibits(self) -> list[Exhibit]:
        return self._graph.exhibits(self._premise)

    def _verdict(self) -> str:
        return str(self._debate.finding()["verdict"])
