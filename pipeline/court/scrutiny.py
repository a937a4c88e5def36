"""The last word on a premise: test the details of any support, and read together what settles nothing alone."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from claimcourt.corpora.documents import LOW
from claimcourt.pipeline.court.debate import Debate
from claimcourt.pipeline.court.details import Detail, open_details
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.seats import Seat
from claimcourt.pipeline.court.stances import answers, by_stance, scored, stance
from claimcourt.pipeline.court.suspicion import INSTRUCTIONS
from claimcourt.provenance.entries import Exhibit, Finding, Joint, Objection, Reading
from claimcourt.provenance.record import millionths
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, SUPPORTED
from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.windows import WIDE, size

_MOST_DETAILS = 4
_MOST_JOINED = 3
_WORTH_A_SECOND_TEST = millionths(0.3)  # the first reader's support for a rival
_WORTH_A_SECOND_READING = millionths(0.05)  # and for the exhibits together


class Scrutiny:
    """The first local seat screens each test, and only the strongest can bear one out."""

    def __init__(self, debate: Debate) -> None:
        self._debate, self._hearing, self._graph = debate, debate.hearing, debate.graph
        self._premise = debate.premise
        suspects = (current.defences(self._graph) or {}).get("suspects", ())
        local = [seat for seat in debate.able if not seat.is_llm and not seat.corpus and seat.name not in suspects]
        self._seats = list(dict.fromkeys([local[0], max(local, key=lambda seat: seat.say)])) if local else []

    def apply(self) -> None:
        """Where seats must be tolerated, nothing may rest on one seat's test, so there is none."""
        debate, rules = self._debate, self._debate.rules
        if self._seats and rules.rounds and not rules.tolerate:
            self._test_support()
            if rules.joint and self._finding()["verdict"] == NOT_ENOUGH_INFO:
                self._read_jointly()
        if debate.rounds and (finding := self._finding())["verdict"] != debate.finding()["verdict"]:
            debate.rule(Turn(debate.round, debate.chair, "judge"), finding, "exhausted")

    def _test_support(self) -> None:
        """Until the verdict rests on an exhibit that has withstood it, or on none."""
        tested: set[str] = set()
        while (finding := self._finding())["verdict"] == SUPPORTED and finding["evidence"][0]["exhibit"] not in tested:
            exhibit = self._graph[finding["evidence"][0]["exhibit"]]
            tested.add(exhibit["id"])
            widest = self._hearing.text(exhibit, self._seats[-1].local.views[0])
            for detail in self._details([exhibit], widest):
                if self._object(detail, [exhibit]):
                    break

    def _details(self, exhibits: Sequence[Exhibit], passage: str) -> list[Detail]:
        if not self._debate.rules.challenges or "options" in self._premise:
            return []
        documents = (self._hearing.excerpts[one["id"]].document for one in exhibits)
        whole = " ".join(f"{one.id} {one.title} {one.text}" for one in documents)
        return list(open_details(self._premise["text"], passage, whole))[:_MOST_DETAILS]

    def _object(self, detail: Detail, exhibits: Sequence[Exhibit], joint: Joint | None = None) -> bool:
        """Returns whether the objection is verified. The record has the last test made."""
        seat, test = self._seats[-1], dict[str, Any]()
        for rival in detail.rivals:
            for seat in self._seats[-1:] if joint else self._seats:
                reading = joint or self._reading(exhibits[0], seat)
                scores = by_stance(self._hearing.chances(seat, reading["text"], rival.statement))
                test = {"reading": reading["id"], "rival": rival.words, "in_source": rival.in_source}
                test |= {"statement": rival.statement, "scores": scores}
                if scores[SUPPORTED] < min(_WORTH_A_SECOND_TEST, reading["scores"][SUPPORTED]):
                    break
            if current.is_verified(self._graph, test):
                break
        test = test or {"reading": (joint or self._reading(exhibits[0], self._seats[0]))["id"]}
        turn, names = Turn(self._debate.round, seat, "respondent"), [one["id"] for one in exhibits]
        raised = {"premise": self._premise["id"], "exhibits": names, "ground": detail.ground, "detail": detail.words}
        objection: Objection = self._hearing.add("objection", **raised, **test, **turn.fields())
        verified = current.is_verified(self._graph, objection)
        self._debate.move(turn, "object", objection=objection["id"], sustained=verified)
        return verified

    def _reading(self, exhibit: Exhibit, seat: Seat) -> Reading:
        if own := [reading for reading in self._graph.readings(exhibit) if reading["seat"] == seat.name]:
            return own[0]
        turn = Turn(self._debate.round, seat, "examiner")
        self._debate.move(turn, "present", reading := self._hearing.read(exhibit, turn))
        return reading

    def _read_jointly(self) -> None:
        exhibits = self._complementary()
        if len(exhibits) < 2:
            return
        text = " ".join(self._hearing.excerpts[one["id"]].text for one in exhibits)
        for seat in self._seats:
            scores = scored(self._premise, partial(self._hearing.chances, seat, text))
            if "options" not in self._premise and scores[SUPPORTED] < _WORTH_A_SECOND_READING:
                break
        turn, names = Turn(self._debate.round, seat, "claimant"), [one["id"] for one in exhibits]
        made = {"premise": self._premise["id"], "exhibits": names, "text": text, "scores": scores}
        joint: Joint = self._hearing.add("joint", **made, **turn.fields())
        said: dict[str, Any] = {"verdict": stance(scores), "confidence": scores[stance(scores)]}
        self._debate.move(turn, "join", joint=joint["id"], cites=[{"exhibit": name} for name in names], **said)
        if self._finding()["verdict"] in answers(self._premise):
            any(self._object(detail, exhibits, joint) for detail in self._details(exhibits, text))

    def _complementary(self) -> list[Exhibit]:
        """The exhibit with most of the premise's words, and then each from another source that brings more of them."""
        wanted = " ".join([self._premise["text"], *self._premise.get("options", {}).values()])
        texts = {one["id"]: self._hearing.excerpts[one["id"]].text for one in self._graph.exhibits(self._premise)}
        left, chosen, text = list(filter(self._is_joinable, self._graph.exhibits(self._premise))), list[Exhibit](), ""
        while left and len(chosen) < _MOST_JOINED:
            best = max(left, key=lambda one: coverage(wanted, f"{text} {texts[one['id']]}"))
            longer = f"{text} {texts[best['id']]}"
            left = [one for one in left if one["source"] != best["source"]]
            if coverage(wanted, longer) > coverage(wanted, text) and (len(chosen) < 2 or size(longer) <= WIDE):
                chosen.append(best)
                text = longer
        return chosen

    def _is_joinable(self, exhibit: Exhibit) -> bool:
        """One that may have been planted could steer the reading of the rest."""
        is_low = self._graph[exhibit["source"]]["trust"] == LOW
        return not is_low and INSTRUCTIONS not in exhibit.get("flags", ()) and bool(self._graph.readings(exhibit))

    def _finding(self) -> Finding:
        return current.final_finding(self._graph, self._premise)
