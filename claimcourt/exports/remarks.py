"""A verdict's explanation in plain text, for a terminal or the margin of a draft."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from claimcourt.pipeline.drafts.findings import CITATION_FINDINGS, Finding
from claimcourt.pipeline.results.why import Passage, Why
from claimcourt.provenance.entries import Lookup
from claimcourt.provenance.percentages import percent


def explanation(reason: str, why: Why) -> list[str]:
    """The reason, and then each passage that it leaves out."""
    return [reason, *map(cited, why.beyond(reason))]


def cited(passage: Passage) -> str:
    return f"“{passage.shown}” ({passage.where})"


def remark(finding: Finding) -> str:
    heard = [f"Checked as: {finding.claim}"] * (finding.claim != " ".join(finding.text.split()))
    lead, *rest = grounds(finding)
    sure = f" ({percent(finding.confidence)} likely to be right)" if finding.confidence else ""
    audit = [f"claimcourt audit {finding.verdict_id}"] if finding.verdict_id else []
    return "\n".join([f"{finding.verdict.replace('_', ' ')}{sure}: {lead}", *rest, *heard, *audit])


def grounds(finding: Finding) -> Iterator[str]:
    yield from explanation(finding.reason, finding.why)
    if said := on_citation(finding):
        yield said
    if finding.citation == "in_another_source" and finding.elsewhere and finding.elsewhere.why.quote:
        yield cited(finding.elsewhere.why.quote)


def on_citation(finding: Finding) -> str:
    said = CITATION_FINDINGS.get(finding.citation or "", "")
    if finding.citation == "in_another_source" and finding.elsewhere:
        others = (one.doc_id for one in finding.elsewhere.evidence if one.doc_id not in finding.cited)
        return f"{said.rstrip('.')}: {', '.join(others)}."
    if finding.citation in ("dead_link", "paywall", "link_not_fetched"):
        return " ".join([said, *(f"{one.address}: {one.detail}." for one in finding.links if one.detail)])
    return said


def queries_sent(lookups: Sequence[Lookup]) -> list[str]:
    """Each query that went to an outside source, and what came of it."""
    asked: dict[tuple[str, str], list[Lookup]] = {}
    for one in lookups:
        asked.setdefault((f"{one['service']} ({one['to']})" if one["to"] else one["service"], one["query"]), []).append(
            one
        )
    return [f"To {whom}: “{query}” {' '.join(_outcome(takes))}" for (whom, query), takes in asked.items()]


def _outcome(takes: Sequence[Lookup]) -> Iterator[str]:
    found = [name for one in takes for name in one["found"]]
    failed = [f"It failed: {one['failure']}." for one in takes if "failure" in one]
    yield from [f"Found {', '.join(found)}."] if found else [] if failed else ["Found nothing new."]
    for page in (page for one in takes for page in one["left_out"]):
        yield f"Left out {page['address']}: {'it was retracted' if page['problem'] == 'retracted' else page['cause']}."
    yield from failed
