"""Set up a court from a workspace's settings and a caller's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from claimcourt.pipeline.court.options import arranged, checked
from claimcourt.pipeline.court.rules import Rules, rules_for, undebated
from claimcourt.pipeline.llm.exchange import Exchange
from claimcourt.pipeline.models.calibration import Calibration
from claimcourt.pipeline.run.court import Court
from claimcourt.pipeline.run.resources import Resources

_CONCURRENCY = 4


def set_up_court(
    resources: Resources,
    effort: str | None = None,
    debate: bool = True,
    cache: bool = True,
    options: Mapping[str, Any] = {},
) -> Court:
    config = resources.config
    chosen = {**config.court, **checked(options)}
    rules = arranged(rules_for(effort or config.effort), chosen, config.seats, config.court.get("llm"))
    limits = {name: chosen[name] for name in ("concurrency", "max_tokens") if name in chosen}
    court = court_of(resources, rules if debate else undebated(rules), resources.calibration(), cache, **limits)
    _ = court.description  # a missing key or model is the whole run's fault, and not each row's
    return court


def court_of(
    resources: Resources,
    rules: Rules,
    calibration: Calibration,
    cache: bool = True,
    concurrency: int = _CONCURRENCY,
    max_tokens: int | None = None,
) -> Court:
    exchange = Exchange(
        resources.connect, resources.hardware.floats, reuse=cache, concurrency=concurrency, max_tokens=max_tokens
    )
    return Court(resources.runtime(calibration, reuse=cache), rules, calibration, exchange, resources.watermark_secret)
