"""Which check vouches for each signed field, so that an audit can say what it has taken on the signer's word.

A signature shows only that a field is unchanged. A field that is named nowhere here is reported as unchecked.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from claimcourt.provenance.checks import Check


class Fields(NamedTuple):
    """`check` is None where nothing can vouch for them. A name with no kind before it is of every kind."""

    words: str
    check: str | None
    names: str


COVERAGE = (
    Fields("the quotations", "quotations", "quotes source.sha256"),
    Fields("the text that the readers were shown", "readings", "reading.text extract.text joint.text premise.text"),
    Fields(
        "the verdict and its confidence",
        "ruling",
        "ruling.verdict ruling.probabilities ruling.deciding ruling.premises",
    ),
    Fields("the reason and its quotation", "explanation", "ruling.reason ruling.why"),
    Fields(
        "the sources' names, titles, trust, dates and pages",
        "documents",
        "source.doc_id source.title source.source source.trust source.date",
    ),
    Fields("the local readers' scores", "replay", "scores"),
    Fields("which seat wrote each turn", "marks", "move.mark"),
    Fields(
        "when it was heard, by which court and on which corpus",
        None,
        """header.created header.software header.corpus header.own_corpora header.context header.sources header.as_of
        header.protocol header.protocol_plugin header.models header.settings header.ruling header.reputation
        header.language header.asks header.referral ruling.cost source.corpus source.plugin
        unread.doc_id unread.language""",
    ),
    Fields(
        "what the searches found and missed, and the flags on it",
        None,
        "exhibit.query exhibit.retriever exhibit.signals exhibit.flags source.origin sweep.sources sweep.crowded",
    ),
    Fields(
        "the course and wording of the debate",
        None,
        """round seat role view gate.chance gate.rounds gate.seats move.text move.move move.verdict move.confidence
        move.cites move.argument move.check move.struck move.against move.sustained move.stop ground detail
        objection.rival objection.in_source objection.statement failure.cause fault.entry""",
    ),
    Fields(
        "what outside sources were asked, and where and when a page was fetched",
        None,
        """header.outside source.service source.fetched lookup.service lookup.to lookup.query lookup.side
        lookup.requests lookup.found lookup.left_out lookup.failure""",
    ),
    Fields("what language models were asked and replied", None, "call.template call.prompt call.reply call.tokens"),
    Fields(
        "which cells a sum uses and how their values are read",
        None,
        "reckoning.sums reckoning.bars reckoning.confidence reckoning.doubt reckoning.chances",
    ),
)
# What was asked, and how entries name one another: these say nothing that could be false.
_NO_ASSERTION = """kind id erased premise exhibit exhibits exhibit.source reading reckoning joint objection call heard
    shown header.format header.nonce header.claim header.watermark header.explanation premise.options
    premise.on_evidence premise.outside premise.reopens"""
_SPLIT = "that the claim's parts say what it says"
_GROUP_OF = dict.fromkeys(_NO_ASSERTION.split()) | {name: group for group in COVERAGE for name in group.names.split()}


def on_trust(entries: Sequence[Any], checks: Sequence[Check]) -> list[str]:
    """In words, each part of this record that no check has vouched for."""
    passed, present = {check.name for check in checks if check.status == "passed"}, set(_groups(entries))
    known = [group.words for group in COVERAGE if group in present and group.check not in passed]
    split = [_SPLIT] if len({entry["text"] for entry in entries if entry["kind"] == "premise"}) > 1 else []
    return [*known, *split, *sorted(f"`{one}`" for one in present if isinstance(one, str))]


def is_listed(kind: str, field: str) -> bool:
    return f"{kind}.{field}" in _GROUP_OF or field in _GROUP_OF


def _groups(entries: Sequence[Any]) -> Iterator[Fields | str | None]:
    for entry in entries:
        for field in entry:
            name = f"{entry['kind']}.{field}"
            yield _GROUP_OF.get(name, _GROUP_OF.get(field)) if is_listed(entry["kind"], field) else name
