"""What is kept of one claim between the steps of its road: its hearing, its premises and its cost."""

from __future__ import annotations

import secrets
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, Self

from claimcourt.corpora.languages import other_language
from claimcourt.errors import ClaimcourtError, RecordError
from claimcourt.pipeline.court.debate import Debate
from claimcourt.pipeline.court.defences import conduct
from claimcourt.pipeline.court.explaining import Explainer
from claimcourt.pipeline.court.hearing import Hearing, Turn
from claimcourt.pipeline.court.llm_calls import LlmCalls
from claimcourt.pipeline.court.premises import is_faithful, may_be_compound, split_premises
from claimcourt.pipeline.court.referral import refer
from claimcourt.pipeline.court.searches import CorpusSearches, Indexes, searches_for
from claimcourt.pipeline.court.stances import lettered
from claimcourt.pipeline.court.steps import NoQuorumError, Steps
from claimcourt.pipeline.court.transcript.marking import Marker
from claimcourt.pipeline.inputs.claims import is_question
from claimcourt.pipeline.llm.exchange import TokenCapError
from claimcourt.pipeline.models.interleaving import own_clock
from claimcourt.pipeline.run.court import Court, Marks
from claimcourt.provenance.entries import Entry, Lookup, Premise, Ruled, Spent, Why
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.lookups import failures, on_failures
from claimcourt.provenance.record import Record
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, REFUTED

if TYPE_CHECKING:
    from claimcourt.pipeline.court.figures import FiguresSeat
    from claimcourt.pipeline.court.lookups import Reach

_ABSTAINING = {"version": 4, "parameters": {}}


class UnfinishedError(ClaimcourtError):
    """The court could not finish. What it spent is still owed."""

    def __init__(self, cause: object, cost: Spent) -> None:
        super().__init__(str(cause))
        self.cost = cost

    def __reduce__(self) -> tuple[Any, ...]:
        return UnfinishedError, (str(self), self.cost)


class Trial:
    def __init__(
        self,
        court: Court,
        header: dict[str, Any],
        options: Sequence[str],
        indexes: Indexes,
        marks: Marks | None,
        reach: Reach | None = None,
    ) -> None:
        self._court, self._header, self._indexes = court, header, indexes
        asked = {"options": lettered(options), "on_evidence": bool(indexes or reach)} if options else {}
        self._whole = {"text": header["claim"], **asked}  # as one premise
        self._marks = marks or court.marks_for(header, self._whole)
        self._started = own_clock()
        self._language = court.only_english and other_language(header["claim"])
        self._asks = not options and is_question(header["claim"])
        self._hearing = self._opened(header)
        self._llm_calls = LlmCalls(self._hearing, court.exchange, court.rules.seats)
        self._figures: dict[str, FiguresSeat] = {}  # by the premises that it has yet to speak on
        self._debates: dict[str, Debate] = {}
        self._lookups = reach.lookups(self._hearing) if reach else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, NoQuorumError):
            self._llm_calls.forget_useless_replies()
        if isinstance(error, NoQuorumError | RecordError | TokenCapError):
            raise UnfinishedError(error, self._cost()) from None

    def split(self) -> list[Premise]:
        """A question with options is one premise. One without, or a claim that the court can't read, has none."""
        if self._language or self._asks:
            return []
        parts = [self._whole] if "options" in self._whole else [{"text": one} for one in self._parts()]
        where = {"outside": True} if self._lookups and not self._indexes else {}
        return [self._hearing.add("premise", **part, **where) for part in parts]

    def left_open(self) -> list[Premise]:
        """Each premise again, for the outside sources, unless the user's own documents have settled it or the claim."""
        graph = self._hearing.graph
        if not (self._lookups and self._indexes and graph.all("premise")):
            return []
        ruling = current.rule(graph)
        unsettled = [one["premise"] for one in ruling["premises"] if one["verdict"] == NOT_ENOUGH_INFO]
        return [
            self._hearing.add("premise", **self._whole | {"text": graph[name]["text"]}, outside=True, reopens=name)
            for name in (unsettled if ruling["verdict"] != REFUTED else ())
        ]

    def in_turn(self, premises: Sequence[Premise]) -> Iterator[Steps]:
        """A seat that fails takes its readings with it, so an earlier premise that rested on them comes again."""
        court, hearing, waiting = self._court, self._hearing, list(premises)
        while waiting:
            premise, failed = waiting.pop(0), set(hearing.failures)
            searches = self._searches(premise)
            steps = Steps(Debate(hearing, premise, court.rules), self._llm_calls, searches, court.calibration.gate)
            self._debates[premise["id"]] = steps.debate
            yield steps
            lost = [one for one in hearing.graph.all("reading") if one["seat"] in hearing.failures.keys() - failed]
            unsound = {hearing.graph[reading["exhibit"]]["premise"] for reading in lost} - {premise["id"]}
            waiting += [one for one in premises if one["id"] in unsound and one not in waiting]
            if steps.debate.has_only_struck_answers:
                raise NoQuorumError(
                    "No seat gave an answer that stands: each cited nothing, or words that are not in the source. "
                    "Seat a local reader too, or a stronger model."
                )

    def figures_settle(self, steps: Steps) -> bool:
        """Whether a sum will decide the premise, whatever a debate might find."""
        if not any(seat.get("kind") == "figures" for seat in self._header["settings"]["seats"]):
            return False
        from claimcourt.pipeline.court.figures import FiguresSeat

        seat = self._figures[steps.debate.premise["id"]] = FiguresSeat(
            steps.debate, steps.searches, self._court.runtime
        )
        return seat.settles_it()

    def work_out_figures(self) -> None:
        for seat in self._figures.values():
            seat.speak()
        self._figures = {}

    def refer_if_doubtful(self) -> None:
        if self._court.rules.referee and self._debates:
            refer(self._hearing, self._debates, self._court.rules.referee, self._llm_calls)

    def evidence(self) -> EvidenceGraph:
        """All that the ruling goes by. If nothing could be heard, the record only says why not."""
        graph, lookups = self._hearing.graph, self._hearing.graph.all("lookup")
        if lookups and not self._indexes and not graph.all("exhibit") and _have_all_failed(lookups):
            raise UnfinishedError(f"Not checked. {on_failures(lookups)}", self._cost())
        unread = [] if graph.all("exhibit") else graph.all("unread")
        language = unread[0]["language"] if unread else self._language
        if language or self._asks:
            cause = {"asks": True} if self._asks else {"language": language}
            self._hearing = self._opened(self._header | cause | {"ruling": _ABSTAINING})
            self._hearing.add("premise", **self._whole)
            for source in unread:
                self._hearing.add("unread", doc_id=source["doc_id"], language=source["language"])
            for lookup in lookups:
                kept = {name: value for name, value in lookup.items() if name not in ("kind", "id")}
                self._hearing.add("lookup", **kept | {"premise": "P1"})
        elif "reputation" in self._header:
            for fault in conduct.faults(graph, current.defences(graph) or {}):
                self._hearing.add("fault", **fault)
        return self._hearing.graph

    def explain(self, ruling: Ruled) -> Why:
        return Explainer(self._hearing, self._court.rules, self._court.runtime).why(ruling)

    def record(self, ruling: Ruled, why: Why, reason: str) -> list[Entry]:
        """Its entries, ready to seal."""
        record = self._hearing.record
        record.add("ruling", **ruling, reason=reason, why=why, cost=self._cost())
        record.check()
        if self._lookups:
            self._lookups.keep_what_was_read()
        return record.entries

    def _searches(self, premise: Premise) -> list[CorpusSearches]:
        claim, court = self._header["claim"], self._court
        if self._lookups and "outside" in premise:
            return self._lookups.searches(premise, claim, court.rules, court.runtime)
        return searches_for(premise["text"], claim, self._indexes, court.rules, court.runtime)

    def _parts(self) -> list[str]:
        """By the first language model, if its parts say what the claim says and no seat has to be tolerated."""
        claim, rules = self._header["claim"], self._court.rules
        able = [] if rules.tolerate else [seat for seat in rules.seats if seat.name not in self._court.suspects]
        turns = [Turn(0, seat, "clerk") for seat in able if seat.is_llm]
        if turns and may_be_compound(claim) and (answer := self._llm_calls.premises(claim, turns[0])):
            if is_faithful(answer.value, claim):
                return answer.value if len(answer.value) > 1 else [claim]
            struck = {"ground": "changes_the_claim", "detail": " ".join(answer.value), "exhibit": None}
            self._hearing.add("strike", call=answer.call["id"], **struck, **turns[0].fields())
        return split_premises(claim)

    def _opened(self, header: dict[str, Any]) -> Hearing:
        created, (watermark, seat_keys) = datetime.now(UTC).isoformat(timespec="seconds"), self._marks
        record = Record(created=created, nonce=secrets.token_hex(16), watermark=watermark, **header)
        return Hearing(record, self._court.runtime, Marker(seat_keys), self._court.only_english)

    def _cost(self) -> Spent:
        hearing, seconds = self._hearing, own_clock() - self._started
        tokens = sum(call["tokens"]["prompt"] + call["tokens"]["reply"] for call in hearing.graph.all("call"))
        return {"milliseconds": round(1000 * seconds), "reads": hearing.reads, "tokens": tokens}


def _have_all_failed(lookups: Sequence[Lookup]) -> bool:
    return failures(lookups).keys() == {one["service"] for one in lookups}
