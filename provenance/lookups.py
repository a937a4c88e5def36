"""What a record says of its outside sources: which failed, what was left out, and whether it may be given again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from claimcourt.provenance.entries import Entry, LeftOut, Lookup, Ruled, header_of
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO

_UNREAD = ("closed", "refused", "unreachable", "unreadable")


def failures(lookups: Sequence[Lookup]) -> dict[str, str]:
    """By service. One whose every page was out of reach has failed too."""
    causes = {one["service"]: one["failure"] for one in lookups if "failure" in one}
    barren = [
        one for one in lookups if not any(other["found"] for other in lookups if other["service"] == one["service"])
    ]
    lost = ((one["service"], page) for one in barren for page in one["left_out"] if page["problem"] in _UNREAD)
    return {name: f"none of the pages that it found could be read ({page['cause']})" for name, page in lost} | causes


def retracted(lookups: Sequence[Lookup]) -> list[LeftOut]:
    found = {page["address"]: page for one in lookups for page in one["left_out"] if page["problem"] == "retracted"}
    return list(found.values())


def on_failures(lookups: Sequence[Lookup]) -> str:
    return " ".join(f"The source {name} failed: {cause}." for name, cause in failures(lookups).items())


def with_remarks(reason: str, ruling: Ruled, graph: EvidenceGraph) -> str:
    """Where nothing was settled, a failure comes first, since it may be why."""
    failed = on_failures(graph.all("lookup"))
    if failed and ruling["verdict"] == NOT_ENOUGH_INFO:
        return " ".join([failed, "So there may be evidence that was not seen.", reason, *_remarks(ruling, graph)])
    return " ".join(filter(None, [reason, *_remarks(ruling, graph), failed]))


def _remarks(ruling: Ruled, graph: EvidenceGraph) -> Iterator[str]:
    standing = {finding["premise"] for finding in ruling["premises"]}
    outranked = (one for one in graph.all("premise") if "reopens" in one and one["id"] not in standing)
    if any(current.final_finding(graph, one)["verdict"] != NOT_ENOUGH_INFO for one in outranked):
        yield "An outside source would settle it, but your own documents point the other way."
    if papers := retracted(graph.all("lookup")):
        others = f", and {len(papers) - 1} more" if papers[1:] else ""
        yield f"A retracted paper was found and not used: {papers[0]['address']}{others}."


def is_fresh(entries: Sequence[Entry]) -> bool:
    """A verdict that went outside is given again only while its pages would be, and never after a failure."""
    header, lookups = header_of(entries), [entry for entry in entries if entry["kind"] == "lookup"]
    if not lookups:
        return True
    age = datetime.now(UTC) - datetime.fromisoformat(header["created"])
    return age < timedelta(minutes=header["outside"]["fresh_minutes"]) and not failures(lookups)
