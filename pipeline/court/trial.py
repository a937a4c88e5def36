"""A claim's way through the court: split, retrieve, read, debate if unsettled, rule."""

from __future__ import annotations

import secrets
import time
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from typing import Any

from claimcourt.corpora.index import Searchable
from claimcourt.pipeline.calibration import Calibration
from claimcourt.pipeline.court import wording
from claimcourt.pipeline.court.debate import Debate
from claimcourt.pipeline.court.hearing import Hearing
from claimcourt.pipeline.court.premises import split_premises
from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.provenance import rulings
from claimcourt.provenance.record import Entry, Record
from claimcourt.retrievers.hybrid import HybridSearch
from claimcourt.retrievers.progressive import Inquiry


@dataclass(frozen=True)
class Court:
    runtime: Runtime
    rules: Rules
    calibration: Calibration

    @cached_property
    def constitution(self) -> dict[str, Any]:
        """All that a verdict depends on besides its claim and evidence. It goes in the header and the cache key."""
        return {
            "software": f"claimcourt {version('claimcourt')}",
            "protocol": "rotating",
            "models": self.runtime.description,
            "settings": {**asdict(self.rules), "gate": dict(self.calibration.gate)},
            "ruling": self.calibration.ruling,
        }

    def try_claim(self, claim: str, index: Searchable, scope: dict[str, Any]) -> list[Entry]:
        """`scope` says for the header what `index` holds. Returns the record's entries, ready to seal."""
        started = time.perf_counter()
        record = Record(
            claim=claim,
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            nonce=secrets.token_hex(16),
            watermark={"commitments": {}},
            **scope,
            **self.constitution,
        )
        hearing, search = Hearing(record, self.runtime), HybridSearch(index, self.runtime)
        debate = Debate(hearing, self.rules, self.calibration)
        debate.hold(split_premises(claim), lambda premise: Inquiry(premise, search, self.runtime))
        ruling = rulings.rule(hearing.graph)
        cost = {
            "milliseconds": round(1000 * (time.perf_counter() - started)),
            "reads": record.count("reading"),
            "tokens": 0,
        }
        record.add("ruling", **ruling, reason=wording.reason(ruling, hearing.graph), cost=cost)
        return record.entries
