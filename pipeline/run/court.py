"""A claim's or a question's way through the court: split, retrieve, read, debate if unsettled, rule."""

from __future__ import annotations

import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.corpora.languages import other_language
from claimcourt.errors import ClaimcourtError, InputError, RecordError
from claimcourt.pipeline.court.debate import Debate
from claimcourt.pipeline.court.defences import conduct
from claimcourt.pipeline.court.defences.safeguards import Safeguards
from claimcourt.pipeline.court.hearing import Hearing, Turn
from claimcourt.pipeline.court.llm_calls import LlmCalls
from claimcourt.pipeline.court.premises import is_faithful, may_be_compound, split_premises
from claimcourt.pipeline.court.protocols import PROTOCOLS
from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.court.searches import Indexes
from claimcourt.pipeline.court.seats import FIGURES_SEAT, LOCAL_READERS, Seat
from claimcourt.pipeline.court.stances import lettered
from claimcourt.pipeline.court.steps import NoQuorumError, Steps
from claimcourt.pipeline.court.transcript.marking import Marker
from claimcourt.pipeline.figures.assertions import has_figures
from claimcourt.pipeline.llm import prompts
from claimcourt.pipeline.llm.exchange import Exchange, TokenCapError
from claimcourt.pipeline.models.calibration import Calibration
from claimcourt.pipeline.models.interleaving import own_clock
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.pipeline.results import reasons
from claimcourt.provenance.record import Entry, Record, millionths
from claimcourt.provenance.rulings import current
from claimcourt.provenance.watermark import keys

Marks = tuple[Entry, keys.Keys]  # the watermark as the header declares it, and each seat's key

# Set by judgement: no train split has questions, or a court in which one weak seat reads alone.
_POOLING = {"floor": 500, "enough": millionths(LOCAL_READERS["scout"].weight), "doubt": millionths(-3.0)}
_CHOOSING = {"floor": 50, "decline": millionths(-2.0), "margin": millionths(0.05), "cite": millionths(0.5)}
_VOTING = {"judge": millionths(0.75), "smoothing": millionths(1.0)}
_DEFENCES = {"sure": millionths(0.7), "backing": millionths(0.25), "objection": millionths(0.3)}
_ABSTAINING = {"version": 4, "parameters": {}}


class UnfinishedError(ClaimcourtError):
    """The court could not finish. What it spent is still owed."""

    def __init__(self, cause: object, cost: Entry) -> None:
        super().__init__(str(cause))
        self.cost = cost

    def __reduce__(self) -> tuple[Any, ...]:
        return UnfinishedError, (str(self), self.cost)


@dataclass(frozen=True)
class Court:
    runtime: Runtime
    rules: Rules
    calibration: Calibration
    exchange: Exchange
    watermark_secret: Callable[[], bytes]
    suspects: Mapping[str, Entry] = field(default_factory=dict)  # the seats in bad repute, and why

    @cached_property
    def description(self) -> dict[str, Any]:
        """All that a verdict depends on besides its claim and evidence. It goes in the header and the cache key."""
        settings = {one.name: getattr(self.rules, one.name) for one in fields(self.rules)}
        settings |= {"seats": [self._described(seat) for seat in self.rules.seats], "gated": self.rules.gate}
        settings["shortlists"] = list(self.rules.shortlists)
        return {
            "software": f"claimcourt {version('claimcourt')}",
            "protocol": settings.pop("protocol"),
            "models": self.runtime.description,
            "settings": settings | {"gate": dict(self.calibration.gate)},
            "ruling": self._defended(
                self.calibration.ruling if self.rules.as_fitted else self._pooling(2, self._tables)
            ),
            **({"reputation": dict(self.suspects)} if conduct.is_watched(self.rules) else {}),
        }

    @cached_property
    def description_for_questions(self) -> dict[str, Any]:
        return self.description | {"ruling": self._defended(self._pooling(3, _CHOOSING | _VOTING))}

    def description_for(self, claim: str) -> dict[str, Any]:
        """The figures seat joins the court for a claim that it may have a use for."""
        usual = self.description
        if not self.rules.figures or not has_figures(claim):
            return usual
        seats = [*usual["settings"]["seats"], {"name": FIGURES_SEAT.name, "kind": "figures"}]
        ruling = usual["ruling"] if self.rules.defences else {"version": 5, "parameters": {"readers": usual["ruling"]}}
        return usual | {"settings": usual["settings"] | {"seats": seats}, "ruling": ruling}

    def header_for(self, claim: str, scope: dict[str, Any]) -> Entry:
        return {"claim": claim, **scope, **self.description_for(claim)}

    def try_claim(self, claim: str, indexes: Indexes, scope: dict[str, Any], marks: Marks | None = None) -> list[Entry]:
        """`scope` says for the header what `indexes` holds. Returns the record's entries, ready to seal."""
        header, subject = self.header_for(claim, scope), {"text": claim}
        return self._try(header, subject, indexes, marks or self.marks_for(header, subject))

    def try_question(self, text: str, options: Sequence[str], indexes: Indexes, scope: dict[str, Any]) -> list[Entry]:
        on_evidence = indexes.shared is not None or bool(indexes.own)
        question = {"text": text, "options": lettered(options), "on_evidence": on_evidence}
        header = {"claim": text, **scope, **self.description_for_questions}
        return self._try(header, question, indexes, self.marks_for(header, question))

    def _try(self, header: dict[str, Any], subject: Entry, indexes: Indexes, marks: Marks) -> list[Entry]:
        """`subject` is the claim or question, as one premise."""
        started = own_clock()
        if self._only_english and (language := other_language(subject["text"])):
            return self._abstain(header, subject, marks, language, started)
        hearing = self._hearing(header, marks)
        llm_calls = LlmCalls(hearing, self.exchange, self.rules.seats)
        try:
            parts = (
                [subject]
                if "options" in subject
                else [{"text": one} for one in self._split(subject["text"], hearing, llm_calls)]
            )
            self._hold([hearing.add("premise", **part) for part in parts], hearing, llm_calls, indexes)
            if (unread := hearing.graph.all("unread")) and not hearing.graph.all("exhibit"):
                return self._abstain(header, subject, marks, unread[0]["language"], started, unread)
            for fault in (
                conduct.faults(hearing.graph, header["ruling"]["parameters"]) if "reputation" in header else ()
            ):
                hearing.add("fault", **fault)
            return _ruled(hearing, started)
        except (NoQuorumError, RecordError, TokenCapError) as error:
            if isinstance(error, NoQuorumError):
                llm_calls.forget_useless_replies()
            raise UnfinishedError(error, _cost(hearing, started)) from None

    def _abstain(
        self,
        header: dict[str, Any],
        subject: Entry,
        marks: Marks,
        language: str,
        started: float,
        unread: Sequence[Entry] = (),
    ) -> list[Entry]:
        hearing = self._hearing(header | {"language": language, "ruling": _ABSTAINING}, marks)
        hearing.add("premise", **subject)
        for source in unread:
            hearing.add("unread", doc_id=source["doc_id"], language=source["language"])
        return _ruled(hearing, started)

    def _hearing(self, header: dict[str, Any], marks: Marks) -> Hearing:
        created, (watermark, seat_keys) = datetime.now(UTC).isoformat(timespec="seconds"), marks
        record = Record(created=created, nonce=secrets.token_hex(16), watermark=watermark, **header)
        return Hearing(record, self.runtime, Marker(seat_keys), self._only_english)

    @property
    def _only_english(self) -> bool:
        return self.runtime.reads_only_english and not all(seat.is_llm for seat in self.rules.seats)

    def marks_for(self, header: Entry, subject: Entry) -> Marks:
        """A marked reply is only good for its key, so a claim that is resumed must get the keys that it had."""
        nonce = sha256(json.dumps([header, subject], sort_keys=True))[:32]
        nonce = nonce if self.exchange.reuse else secrets.token_hex(16)
        seats = [seat["name"] for seat in header["settings"]["seats"]]
        derived = keys.derive(self.watermark_secret(), nonce, seats) if self.rules.watermark else {}
        return keys.declared(nonce, derived), derived

    def _hold(self, premises: Sequence[Entry], hearing: Hearing, llm_calls: LlmCalls, indexes: Indexes) -> None:
        """A seat that fails takes its readings with it, so an earlier premise that rested on them is heard again."""
        waiting, held = list(premises), {}
        while waiting:
            premise, failed = waiting.pop(0), set(hearing.failures)
            inquiries = indexes.inquiries(premise["text"], self.rules, self.runtime)
            debate = Debate(hearing, premise, self.rules)
            steps = Steps(debate, llm_calls, inquiries, self.calibration.gate)
            steps.retrieve()
            steps.read()
            if steps.pass_gate():
                PROTOCOLS[self.rules.protocol](steps)
            if self.rules.defences:
                Safeguards(steps, inquiries).apply()
            held[premise["id"]] = debate, inquiries
            lost = [one for one in hearing.graph.all("reading") if one["seat"] in hearing.failures.keys() - failed]
            unsound = {hearing.graph[reading["exhibit"]]["premise"] for reading in lost} - {premise["id"]}
            waiting += [one for one in premises if one["id"] in unsound and one not in waiting]
            if debate.has_only_struck_answers:
                raise NoQuorumError(
                    "No seat gave an answer that stands: each cited nothing, or words that are not in the source. "
                    "Seat a local reader too, or a stronger model."
                )
        if any(seat.get("kind") == "figures" for seat in hearing.graph["header"]["settings"]["seats"]):
            from claimcourt.pipeline.court.figures import FiguresSeat

            for debate, inquiries in held.values():
                FiguresSeat(debate, inquiries, self.runtime).speak()

    def _split(self, claim: str, hearing: Hearing, llm_calls: LlmCalls) -> list[str]:
        """By the first language model, if its parts say what the claim says and no seat has to be tolerated."""
        splitters = [] if self.rules.tolerate else [seat for seat in self.rules.seats if seat.name not in self.suspects]
        turns = [Turn(0, seat, "clerk") for seat in splitters if seat.is_llm]
        if turns and may_be_compound(claim) and (answer := llm_calls.premises(claim, turns[0])):
            if is_faithful(answer.value, claim):
                return answer.value if len(answer.value) > 1 else [claim]
            struck = {"ground": "changes_the_claim", "detail": " ".join(answer.value), "exhibit": None}
            hearing.add("strike", call=answer.call["id"], **struck, **turns[0].fields())
        return split_premises(claim)

    @property
    def _tables(self) -> dict[str, Any]:
        return {"undebated": self.calibration.ruling["parameters"]["undebated"]}

    def _defended(self, readers: Mapping[str, Any]) -> Mapping[str, Any]:
        own = {"readers": readers, "tolerate": self.rules.tolerate, "suspects": sorted(self.suspects)}
        return {"version": 6, "parameters": _DEFENCES | own} if self.rules.defences else readers

    def _pooling(self, ruling_version: int, parameters: dict[str, Any]) -> dict[str, Any]:
        lowered = dict.fromkeys(self.suspects, conduct.SUSPECT_SAY)
        says = {seat.name: millionths(seat.say * lowered.get(seat.name, 1)) for seat in self.rules.seats}
        # A court of weak seats must still be able to rule when all of them agree.
        pooling = _POOLING | {"seats": says, "enough": min(_POOLING["enough"], max(says.values()))}
        return {"version": ruling_version, "parameters": pooling | parameters}

    def _described(self, seat: Seat) -> dict[str, Any]:
        own = {"name": seat.name, "brief": seat.brief, "corpus": seat.corpus}
        if not seat.is_llm:
            return own | {"reader": seat.local.model, "adapted": seat.local.adapted, "views": list(seat.local.views)}
        try:
            return own | self.exchange.describe(seat) | {"prompts": prompts.VERSION, "wordings": seat.wordings}
        except InputError as error:
            raise InputError(f"Seat {seat.name!r}: {error}") from None


def _ruled(hearing: Hearing, started: float) -> list[Entry]:
    ruling = current.rule(hearing.graph)
    hearing.record.add("ruling", **ruling, reason=reasons.reason(ruling, hearing.graph), cost=_cost(hearing, started))
    hearing.record.check()
    return hearing.record.entries


def _cost(hearing: Hearing, started: float) -> Entry:
    tokens = sum(call["tokens"]["prompt"] + call["tokens"]["reply"] for call in hearing.graph.all("call"))
    return {"milliseconds": round(1000 * (own_clock() - started)), "reads": hearing.reads, "tokens": tokens}
