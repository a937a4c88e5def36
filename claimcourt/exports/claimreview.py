"""A verdict as a schema.org ClaimReview, in JSON-LD."""

from __future__ import annotations

from typing import Any

from claimcourt.errors import InputError
from claimcourt.pipeline.results import verdicts
from claimcourt.provenance.entries import Entry, Review
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.percentages import percent
from claimcourt.provenance.reviews import described

# Missing evidence is no point on a scale from false to true, so it has a name and no value.
_RATINGS = {"REFUTED": 1, "DISPUTED": 2, "SUPPORTED": 3}


def claimreview(verdict_id: str, entries: list[Entry], reviews: list[Review], warning: str = "") -> dict[str, Any]:
    graph = EvidenceGraph(entries)
    header = graph["header"]
    if any("options" in premise for premise in graph.all("premise")):
        raise InputError(f"{verdict_id} is the decision of a question, and a ClaimReview is of a claim. Try markdown.")
    verdict = verdicts.from_record("", header["claim"], verdict_id, entries)
    rated, explanation = verdict.verdict, f"{verdict.reason} Confidence: {percent(verdict.confidence)}."
    for last in reviews[-1:]:
        court = f"The court found {rated.replace('_', ' ')}. {explanation}"
        rated, explanation = last["verdict"], f"{last['reviewer']} {described(last)}: “{last['reason']}” {court}"
    explanation = f"{warning} {explanation}" if warning else explanation
    value = _RATINGS.get(rated)
    return {
        "@context": "https://schema.org",
        "@type": "ClaimReview",
        "identifier": verdict_id,
        "datePublished": header["created"],
        "author": {"@type": "Organization", "name": "claimcourt"},
        "claimReviewed": verdict.claim,
        "itemReviewed": {"@type": "Claim", "text": verdict.claim},
        "reviewBody": explanation if reviews or warning else verdict.reason,
        "reviewRating": {
            "@type": "Rating",
            "alternateName": rated.replace("_", " ").capitalize(),
            "ratingExplanation": explanation,
            **({"ratingValue": value, "worstRating": 1, "bestRating": len(_RATINGS)} if value else {}),
        },
        "citation": [
            {
                "@type": "CreativeWork",
                "identifier": item.doc_id,
                "name": item.title or item.doc_id,
                "hasPart": [{"@type": "Quotation", "text": quote.text} for quote in item.quotes],
            }
            for item in verdict.evidence
        ],
    }
