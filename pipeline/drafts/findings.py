"""What was found of each sentence of a draft or an answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from claimcourt.errors import InputError
from claimcourt.pipeline.drafts.cited import Catalogue
from claimcourt.pipeline.drafts.manuscripts import Manuscript
from claimcourt.pipeline.drafts.statements import Statement, statements
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.results.verdicts import ERROR, Evidence, HumanRuling, Verdict, standing_answer, without_unset
from claimcourt.pipeline.results.why import Why, as_typed, find_words
from claimcourt.pipeline.run.batch import Batch
from claimcourt.provenance.verdicts import DISPUTED, REFUTED, SUPPORTED
from claimcourt.retrievers.hybrid import hybrid_search

NOT_CHECKED = "NOT_CHECKED"
GATES = ("refuted", "unsupported")
CITATION_FINDINGS = {
    "confirmed": "The cited source says this.",
    "not_in_cited_source": "The cited source doesn't say this.",
    "in_another_source": "The cited source doesn't say this, but another source does.",
    "source_not_in_corpus": "The cited source is not in the corpus.",
    "dead_link": "The cited link is dead.",
    "paywall": "The cited page is behind a paywall, a sign-in or a consent form.",
    "link_not_fetched": "The cited link was not read.",
}

_OF_THE_COURT = ("confirmed", "not_in_cited_source")
_SEARCHED = 5


@dataclass(frozen=True)
class Link:
    """One that was fetched. `status` is ok, partial, dead, closed, refused, unreachable, unreadable or later."""

    address: str
    status: str
    detail: str = ""


@dataclass(frozen=True)
class Finding:
    """`text` is the sentence, from `start` to `end`, and `claim` is what the court heard.

    Where it cites documents, the verdict is on those alone. If they fail it, `elsewhere` is the whole corpus's.
    """

    text: str
    start: int
    end: int
    line: int
    page: int | None
    claim: str | None
    verdict: str
    reason: str
    confidence: float | None = None
    verdict_id: str | None = None
    evidence: list[Evidence] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    citation: str | None = None
    cited: list[str] = field(default_factory=list)
    elsewhere: Verdict | None = None
    support: float | None = None  # the chance that it is supported
    why: Why = field(default_factory=Why)
    links: list[Link] = field(default_factory=list)
    human_ruling: HumanRuling | None = None  # the latest on its claim. `verdict` stays the court's.

    def as_ruled(self) -> Finding:
        """To be shown or counted: with a reviewer's answer, where that stands, in place of the court's."""
        human = self.human_ruling
        if not human or standing_answer(self.verdict, human) == self.verdict:
            return self
        said = f"{human.reviewer} ruled: “{human.reason}” Before that: {self.reason}"
        citation = None if self.citation in _OF_THE_COURT else self.citation
        return replace(self, verdict=human.verdict, reason=said, confidence=None, citation=citation)

    @property
    def words(self) -> tuple[int, int] | None:
        """The offsets of `why.claim_words`, if the sentence has them as they were heard."""
        words = as_typed(self.why.claim_words or "", self.text)
        at = find_words(words, self.text)
        return (self.start + at, self.start + at + len(words)) if at >= 0 else None

    def to_dict(self) -> dict[str, Any]:
        row = asdict(self, dict_factory=without_unset) | {"elsewhere": self.elsewhere and self.elsewhere.to_dict()}
        return {name: value for name, value in row.items() if value or name != "links"}


@dataclass(frozen=True)
class DraftCheck:
    """The findings' offsets are into `text`, which for Markdown and plain text is the file's own."""

    source: str
    text: str = field(repr=False)
    findings: list[Finding]

    def as_ruled(self) -> DraftCheck:
        return replace(self, findings=[finding.as_ruled() for finding in self.findings])

    def fails(self, fail_on: str) -> bool:
        return any(trips(finding.verdict, fail_on) for finding in self.findings)


def trips(verdict: str, fail_on: str) -> bool:
    if fail_on not in GATES:
        raise InputError(f"There is no gate {fail_on!r}. Choose one of: {', '.join(GATES)}.")
    return verdict in (REFUTED, ERROR) or (fail_on == "unsupported" and verdict not in (SUPPORTED, NOT_CHECKED))


def check_draft(batch: Batch, manuscript: Manuscript, progress: Callable[[], None]) -> Iterator[Finding]:
    said = list(statements(manuscript))
    catalogue = catalogue_of(batch) if any(one.claim and one.citations for one in said) else None
    cited = [[catalogue.meant_by(cite) for cite in one.citations] if catalogue and one.claim else [] for one in said]
    ids = [list(dict.fromkeys(name for names in each for name in names)) for each in cited]
    claims = [Claim(one.claim, sources=names or None) for one, names in zip(said, ids, strict=True) if one.claim]
    batch.require_evidence_for(claims)
    for each, names, finding in zip(cited, ids, found(manuscript, said, batch.run(claims)), strict=True):
        yield with_citation(replace(finding, cited=names), not all(each), batch) if each else finding
        progress()


def found(manuscript: Manuscript, said: Sequence[Statement], verdicts: Iterable[Verdict]) -> Iterator[Finding]:
    """`verdicts` has one for each statement that has a claim."""
    remaining = iter(verdicts)
    for one in said:
        place = one.start, one.end, manuscript.line(one.start), manuscript.page(one.start)
        made = partial(Finding, manuscript.text[one.start : one.end], *place, one.claim)
        if not one.claim:
            yield made(NOT_CHECKED, str(one.kind))
            continue
        ruled = next(remaining)
        opposite = {SUPPORTED: REFUTED, REFUTED: SUPPORTED} if one.denied else {}
        reason = f"The answer denies this. {ruled.reason}" if one.denied else ruled.reason
        grounds = ruled.confidence, ruled.verdict_id, ruled.evidence, ruled.flags
        support = ruled.probabilities[opposite.get(SUPPORTED, SUPPORTED)]
        finding = made(opposite.get(ruled.verdict, ruled.verdict), reason, *grounds)
        human = None if one.denied else ruled.human_ruling  # which was on the claim, and not on its denial
        yield replace(finding, support=support, why=ruled.why, human_ruling=human)


def with_citation(finding: Finding, any_missing: bool, batch: Batch) -> Finding:
    if finding.verdict == ERROR:
        return finding
    if any_missing:
        return replace(finding, citation="source_not_in_corpus")
    if finding.verdict == SUPPORTED:
        return replace(finding, citation="confirmed")
    if not (batch.scope.snapshots or batch.reach):
        return replace(finding, citation="not_in_cited_source")
    [wider] = batch.run([Claim(str(finding.claim))])
    others = [one for one in wider.evidence if one.stance == SUPPORTED and one.doc_id not in finding.cited]
    is_elsewhere = others and wider.verdict in (SUPPORTED, DISPUTED)
    return replace(finding, citation="in_another_source" if is_elsewhere else "not_in_cited_source", elsewhere=wider)


def catalogue_of(batch: Batch) -> Catalogue:
    searches = [partial(hybrid_search, one, batch.court.runtime) for one in batch.scope.indexes(Claim("")).values()]
    labels = (label for snapshot in batch.scope.snapshots.values() for _, label in snapshot.labels())
    return Catalogue(labels, lambda query: [hit.document for one in searches for hit in one(query, _SEARCHED)])
