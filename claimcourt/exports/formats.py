"""From a format's name to a verdict's text in it."""

from __future__ import annotations

import json
from typing import Any

from claimcourt.errors import InputError
from claimcourt.exports.claimreview import claimreview
from claimcourt.exports.graphml import graphml
from claimcourt.exports.prov import prov
from claimcourt.exports.report import report
from claimcourt.exports.transcript import transcript
from claimcourt.pipeline.run.current_verdicts import standing_reviews, why_out_of_date
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.pipeline.storage.records import bundle_of, intact_record, mark_keys
from claimcourt.provenance.bundle import bundle_text, revealing
from claimcourt.provenance.graph import EvidenceGraph

FORMATS = ("bundle", "transcript", "markdown", "graphml", "prov", "claimreview")


def exported(
    storage: Storage, verdict_id: str, format: str, *, with_sources: bool, reveal_marks: bool, names: bool
) -> str:
    format = format.strip().lower()
    if format not in FORMATS:
        raise InputError(f"There is no format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    if format != "bundle" and (with_sources or reveal_marks):
        raise InputError("Only a bundle holds sources or watermark keys. Use --format bundle, or leave them out.")
    if not names and format not in ("transcript", "markdown"):
        raise InputError("Only a transcript or a report can leave names out. Use --format transcript or markdown.")
    if format == "bundle":
        bundle = bundle_of(storage, verdict_id, with_sources)
        if reveal_marks:
            bundle = revealing(bundle, mark_keys(storage, intact_record(storage, verdict_id)[1], needed=True))
        return bundle_text(bundle)
    verdict_id, entries = intact_record(storage, verdict_id)
    reviews = standing_reviews(storage, verdict_id)
    graph = EvidenceGraph([*entries, *(one | {"id": f"H{number}"} for number, one in enumerate(reviews, 1))])
    match format:
        case "transcript":
            return transcript(graph, names)
        case "markdown":
            return report(verdict_id, graph, names, why_out_of_date(storage, verdict_id, entries))
        case "graphml":
            return graphml(verdict_id, graph)
        case "prov":
            return _json(prov(verdict_id, graph))
    return _json(claimreview(verdict_id, entries, reviews, why_out_of_date(storage, verdict_id, entries)))


def _json(value: Any) -> str:
    # JSON-LD is pasted into a script element, which a claim that spells its closing tag must not end.
    return json.dumps(value, ensure_ascii=False, indent=1).replace("<", "\\u003c") + "\n"
