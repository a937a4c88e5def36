"""A finding in words, for the margin of a draft."""

from __future__ import annotations

from collections.abc import Iterator

from claimcourt.pipeline.drafts.findings import CITATION_FINDINGS, Finding

_MOST_SOURCES = 2


def remark(finding: Finding) -> str:
    return "\n".join(_lines(finding))


def on_citation(finding: Finding) -> str:
    said = CITATION_FINDINGS.get(finding.citation or "", "")
    if finding.citation == "in_another_source" and finding.elsewhere:
        others = (one.doc_id for one in finding.elsewhere.evidence if one.doc_id not in finding.cited)
        return f"{said.rstrip('.')}: {', '.join(others)}."
    return said


def _lines(finding: Finding) -> Iterator[str]:
    sure = f" ({finding.confidence:.0%})" if finding.verdict_id else ""
    yield f"{finding.verdict.replace('_', ' ')}{sure}: {finding.claim}"
    yield from filter(None, (on_citation(finding), finding.reason))
    elsewhere = finding.elsewhere.evidence if finding.elsewhere and finding.citation == "in_another_source" else []
    for item in [*finding.evidence, *elsewhere][:_MOST_SOURCES]:
        quoted = " … ".join(" ".join(quote.text.split()) for quote in item.quotes)
        yield f"“{quoted}” ({', '.join(filter(None, (item.doc_id, item.place)))})"
    if finding.verdict_id:
        yield f"claimcourt audit {finding.verdict_id}"
