"""Set up a court from a workspace's settings and a caller's."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from claimcourt.pipeline.calibration import Calibration
from claimcourt.pipeline.court.options import arranged, checked
from claimcourt.pipeline.court.rules import Rules, rules_for, undebated
from claimcourt.pipeline.court.trial import Court
from claimcourt.pipeline.llm.exchange import Exchange
from claimcourt.pipeline.site import Site

_CONCURRENCY = 4


def convene(
    site: Site, effort: str | None = None, debate: bool = True, cache: bool = True, options: Mapping[str, Any] = {}
) -> Court:
    chosen = {**site.config.court, **checked(options)}
    rules = arranged(rules_for(effort or site.config.effort), chosen, site.config.seats)
    limits = {name: chosen[name] for name in ("concurrency", "max_tokens") if name in chosen}
    court = court_of(site, rules if debate else undebated(rules), site.calibration(), cache, **limits)
    _ = court.constitution  # a missing key or model is the whole run's fault, and not each row's
    return court


def court_of(
    site: Site,
    rules: Rules,
    calibration: Calibration,
    cache: bool = True,
    concurrency: int = _CONCURRENCY,
    max_tokens: int | None = None,
) -> Court:
    exchange = Exchange(site.connect, site.hardware.floats, reuse=cache, concurrency=concurrency, max_tokens=max_tokens)
    return Court(site.runtime(calibration, reuse=cache), rules, calibration, exchange, site.keyring.watermark_secret)
