"""A court as it is set up for a run, and the header that states it in each record."""

from __future__ import annotations

import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any

from claimcourt.corpora.documents import sha256
from claimcourt.errors import InputError
from claimcourt.pipeline.court.defences import conduct
from claimcourt.pipeline.court.protocols import PROTOCOLS
from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.court.seats import FIGURES_SEAT, LOCAL_READERS, Seat
from claimcourt.pipeline.figures import chooser
from claimcourt.pipeline.figures.parts import has_figures
from claimcourt.pipeline.llm import prompts
from claimcourt.pipeline.llm.exchange import Exchange
from claimcourt.pipeline.models.calibration import Calibration
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.provenance import reasons
from claimcourt.provenance.record import millionths
from claimcourt.provenance.watermark import keys

Marks = tuple[dict[str, Any], keys.Keys]  # the watermark as the header declares it, and each seat's key

# Set by judgement: no train split has questions, or a court in which one weak seat reads alone.
_POOLING = {"floor": 500, "enough": millionths(LOCAL_READERS["scout"].weight), "doubt": millionths(-3.0)}
_CHOOSING = {"floor": 50, "decline": millionths(-2.0), "margin": millionths(0.05), "cite": millionths(0.5)}
_VOTING = {"judge": millionths(0.75), "smoothing": millionths(1.0)}
_OBJECTIONS = {
    "rival": millionths(0.5),
    "rivalry": millionths(0.9),
    "objected": millionths(0.25),
    "against": millionths(0.3),
}
_CHOOSING_JOINTLY = {"joint": {"slope": millionths(1.0), "bias": -_CHOOSING["decline"]}}
_DEFENCES = {"sure": millionths(0.7), "backing": millionths(0.25), "objection": millionths(0.3)}


@dataclass(frozen=True)
class Court:
    runtime: Runtime
    rules: Rules
    calibration: Calibration
    exchange: Exchange
    watermark_secret: Callable[[], bytes]
    suspects: Mapping[str, dict[str, Any]] = field(default_factory=dict)  # the seats in bad repute, and why

    @cached_property
    def description(self) -> dict[str, Any]:
        """All that a verdict depends on besides its claim and evidence. It goes in the header and the cache key."""
        settings = {one.name: getattr(self.rules, one.name) for one in fields(self.rules)}
        del settings["referee"], settings["refer_below"]  # the header's `referral` states them
        settings |= {"seats": [self._described(seat) for seat in self._everyone], "gated": self.rules.gate}
        settings["shortlists"] = list(self.rules.shortlists)
        return {
            "software": f"claimcourt {version('claimcourt')}",
            "protocol": settings.pop("protocol"),
            **({"protocol_plugin": package} if (package := PROTOCOLS[self.rules.protocol].package) else {}),
            "models": self.runtime.description,
            "settings": settings | {"gate": dict(self.calibration.gate)},
            "ruling": self._ruling(self._readers),
            "explanation": reasons.VERSION,
            **({"reputation": dict(self.suspects)} if conduct.is_watched(self.rules) else {}),
        }

    @cached_property
    def description_for_questions(self) -> dict[str, Any]:
        return self.description | {"ruling": self._ruling(self._pooling(3, _CHOOSING | _VOTING), _CHOOSING_JOINTLY)}

    def description_for(self, claim: str) -> dict[str, Any]:
        """The figures seat joins the court for a claim that it may have a use for."""
        usual = self.description
        if not self.rules.figures or not has_figures(claim):
            return usual
        seats = [
            *usual["settings"]["seats"],
            {"name": FIGURES_SEAT.name, "kind": "figures", "weights": chooser.digest()},
        ]
        with_sums = {"version": 5, "parameters": {"readers": self._readers}}
        ruling = usual["ruling"] if self.rules.defences else self._ruling(with_sums)
        return usual | {"settings": usual["settings"] | {"seats": seats}, "ruling": ruling}

    def header_for(self, text: str, scope: dict[str, Any], options: Sequence[str] = ()) -> dict[str, Any]:
        header = {"claim": text, **scope, **(self.description_for_questions if options else self.description_for(text))}
        if referee := self.rules.referee:
            ruling = self._with_referee_seated.header_for(text, scope, options)["ruling"]
            header["referral"] = {"seat": referee.name, "below": millionths(self.rules.refer_below), "ruling": ruling}
        return header

    @property
    def only_english(self) -> bool:
        return self.runtime.reads_only_english and not all(seat.is_llm for seat in self.rules.seats)

    def marks_for(self, header: dict[str, Any], subject: dict[str, Any]) -> Marks:
        """A marked reply is only good for its key, so a claim that is resumed must get the keys that it had."""
        nonce = sha256(json.dumps([header, subject], sort_keys=True))[:32]
        nonce = nonce if self.exchange.reuse else secrets.token_hex(16)
        seats = [seat["name"] for seat in header["settings"]["seats"]]
        derived = keys.derive(self.watermark_secret(), nonce, seats) if self.rules.watermark else {}
        return keys.declared(nonce, derived), derived

    @property
    def _everyone(self) -> tuple[Seat, ...]:
        return (*self.rules.seats, *filter(None, [self.rules.referee]))

    @cached_property
    def _with_referee_seated(self) -> Court:
        return replace(self, rules=replace(self.rules, seats=self._everyone, referee=None))

    @property
    def _readers(self) -> Mapping[str, Any]:
        fitted = self.calibration.ruling
        return fitted if self.rules.as_fitted else self._pooling(2, {"undebated": fitted["parameters"]["undebated"]})

    def _ruling(self, readers: Mapping[str, Any], bar: Mapping[str, Any] = {}) -> Mapping[str, Any]:
        own = {"readers": readers, "tolerate": self.rules.tolerate, "suspects": sorted(self.suspects)}
        sources = {"version": 6, "parameters": _DEFENCES | own} if self.rules.defences else readers
        votes = {"votes": self.rules.tolerate + 1} if self.rules.tolerate else {}
        return {"version": 7, "parameters": {**_OBJECTIONS, **self.calibration.bar, **bar, **votes, "sources": sources}}

    def _pooling(self, ruling_version: int, parameters: dict[str, Any]) -> dict[str, Any]:
        lowered = dict.fromkeys(self.suspects, conduct.SUSPECT_SAY)
        says = {seat.name: millionths(seat.say * lowered.get(seat.name, 1)) for seat in self.rules.seats}
        # A court of weak seats must still be able to rule when all of them agree.
        pooling = _POOLING | {"seats": says, "enough": min(_POOLING["enough"], max(says.values()))}
        return {"version": ruling_version, "parameters": pooling | parameters}

    def _described(self, seat: Seat) -> dict[str, Any]:
        own = {"name": seat.name, "brief": seat.brief, "corpus": seat.corpus}
        if not seat.is_llm:
            own |= self.runtime.plugin(seat.local.model)
            return own | {"reader": seat.local.model, "adapted": seat.local.adapted, "views": list(seat.local.views)}
        try:
            return own | self.exchange.describe(seat) | {"prompts": prompts.VERSION, "wordings": seat.wordings}
        except InputError as error:
            raise InputError(f"Seat {seat.name!r}: {error}") from None
