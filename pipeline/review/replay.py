"""Have the local readers read a record's passages again, and compare their scores with the recorded ones."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from claimcourt.errors import PluginError
from claimcourt.pipeline.court.stances import scored
from claimcourt.pipeline.models.cache import NoCache
from claimcourt.pipeline.models.calibration import EDITIONS, Calibration, shipped_adapters
from claimcourt.pipeline.models.hub import PROFILES
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.provenance.checks import Outcome
from claimcourt.provenance.entries import Entry, ExhibitId, ReadingId
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import MILLION
from claimcourt.provenance.redactions import is_redacted

# How far rounding moves a score: by the coarser of the two runs' precisions.
_ROUNDING = {"float32": 0.001, "bfloat16": 0.08, "int8": 0.2}
_MOST_NAMED = 5


def replayed(storage: Storage, entries: Sequence[Entry]) -> Outcome:
    if is_redacted(entries):
        return "skipped", "text that was read has been erased"
    graph = EvidenceGraph(entries)
    recorded, seats = graph["header"]["models"], {one["name"]: one for one in graph["header"]["settings"]["seats"]}
    readings: list[Any] = [reading for reading in graph.all("reading") if "reader" in seats[reading["seat"]]]
    if not readings:
        return "skipped", "no local reader read anything"
    tests = [objection for objection in graph.standing("objection") if "scores" in objection]
    others = len(graph.all("reading")) - len(readings)
    readings += [*graph.standing("joint"), *graph.all("extract"), *tests]
    used = [seats[name] for name in dict.fromkeys(reading["seat"] for reading in readings)]
    runtime = _runtime_of(Resources(storage.folder, ""), recorded, {seat["reader"] for seat in used})
    if runtime is None:
        return "skipped", "the models or adapters that made these readings are not at hand"
    for seat in used:
        if "plugin" in seat and not _is_installed(seat, runtime):
            return "skipped", f"the reader {seat['reader']!r} from {seat['plugin']} is not at hand with those weights"
    allowed = max(_ROUNDING.get(one["precision"], 0) for one in (recorded, runtime.description))
    gaps = {}
    for reading in readings:
        exhibits = reading.get("exhibits") or [reading["exhibit"]]
        premise = graph[graph[ExhibitId(exhibits[0])]["premise"]]
        text = graph[ReadingId(reading["reading"])]["text"] if reading["kind"] == "objection" else reading["text"]
        premise = premise | {"text": reading.get("statement", premise["text"])}
        again = scored(premise, partial(_read, runtime, seats[reading["seat"]], text))
        gap = max(abs(score - reading["scores"][answer]) for answer, score in again.items()) / MILLION
        gaps[f"{reading['id']} ({reading['seat']} on {' and '.join(exhibits)})"] = gap
    if differing := [f"{name} by {gap:.3f}" for name, gap in gaps.items() if gap > allowed]:
        named = ", ".join(differing[:_MOST_NAMED])
        return "failed", f"{len(differing)} of {len(readings)} readings differ beyond rounding: {named}"
    left = f"; {others} by language models are not replayed" if others else ""
    return "passed", f"all {len(readings)} local readings recur, to within {max(gaps.values()):.4f}{left}"


def _is_installed(seat: dict[str, Any], runtime: Runtime) -> bool:
    try:
        now = runtime.plugin(seat["reader"])
    except PluginError:
        return False
    return all(now.get(name) == seat[name] for name in ("identity", "max_tokens"))


def _read(runtime: Runtime, seat: dict[str, Any], passage: str, statement: str) -> list[float]:
    return runtime.read(seat["reader"], seat["adapted"], statement, [passage])[0]


def _runtime_of(resources: Resources, recorded: dict[str, Any], readers: set[str]) -> Runtime | None:
    """With no cache, which would only repeat the record."""
    needed = [name for reader in readers for name in (reader, f"{reader}_adapter")]
    profile = next((name for name, one in PROFILES.items() if str(one.embedder) == recorded["embedder"]), "english")
    models = resources.models_of(profile, "float32" if recorded["precision"] == "float32" else None)
    tuned = (Calibration.load(folder).adapters for folder in resources.tunings.all())
    for adapters in ({}, *map(shipped_adapters, EDITIONS), *tuned):
        runtime = Runtime(models, NoCache(), adapters)
        if all(runtime.description.get(name) == recorded.get(name) for name in needed):
            return runtime
    return None
