"""Check a draft against the pages that it links to, as well as the documents that it cites."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

from claimcourt.corpora.documents import Document
from claimcourt.corpora.web.client import Client
from claimcourt.pipeline.drafts.cited import Catalogue
from claimcourt.pipeline.drafts.findings import Finding, Link, catalogue_of, found, with_citation
from claimcourt.pipeline.drafts.links import Fetched, addresses_in, fetch_all
from claimcourt.pipeline.drafts.manuscripts import Manuscript
from claimcourt.pipeline.drafts.statements import Statement, statements
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.results.verdicts import ERROR, Verdict
from claimcourt.pipeline.run.batch import Batch
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, VERDICTS

_FINDINGS = {"dead": "dead_link", "closed": "paywall", "partial": "paywall"}
_UNCITED = "It cites no link, and there is no corpus to check it against."
_UNFETCHED = "What it cites could not be read, and there is no corpus to check it against."


@dataclass(frozen=True)
class _Cited:
    """`names` are of documents in the corpus. Some citation `is_missing` if it is neither there nor a link."""

    links: list[Link]
    pages: list[Document]
    names: list[str]
    is_missing: bool


def fetch_cited(manuscript: Manuscript, client: Client, as_of: date | None) -> dict[str, Fetched]:
    citations = (citation for one in statements(manuscript) if one.claim for citation in one.citations)
    return fetch_all((one for citation in citations for one in addresses_in(citation)), client, as_of)


def check_linked_draft(
    batch: Batch, manuscript: Manuscript, fetched: Mapping[str, Fetched], progress: Callable[[], None]
) -> Iterator[Finding]:
    said, scope = list(statements(manuscript)), batch.scope
    has_means = bool(scope.snapshots or batch.reach)
    catalogue = catalogue_of(batch) if any(one.claim and one.citations for one in said) else Catalogue((), lambda _: ())
    cited = [_cited(one, fetched, catalogue) for one in said]
    claims = [(_claim(one.claim, own, batch), own) for one, own in zip(said, cited, strict=True) if one.claim]
    heard = batch.run([claim for claim, own in claims if has_means or own.pages])
    verdicts = (next(heard) if has_means or own.pages else _unheard(claim, own) for claim, own in claims)
    for one, own, finding in zip(said, cited, found(manuscript, said, verdicts), strict=True):
        yield _with_links(finding, own, batch) if one.claim and one.citations else finding
        progress()


def _cited(statement: Statement, fetched: Mapping[str, Fetched], catalogue: Catalogue) -> _Cited:
    """A copy in the corpus stands in for a page that can't be read whole."""
    got, names, is_missing = list[Fetched](), list[str](), False
    for citation in statement.citations if statement.claim else ():
        own = [fetched[address] for address in addresses_in(citation)]
        held = catalogue.meant_by(citation) if all(one.link.status != "ok" for one in own) else []
        got, names, is_missing = [*got, *own], [*names, *held], is_missing or not (own or held)
    pages = {page.id: page for one in got for page in one.documents if page.id not in names}
    return _Cited(list(dict.fromkeys(one.link for one in got)), [*pages.values()], [*dict.fromkeys(names)], is_missing)


def _claim(text: str, cited: _Cited, batch: Batch) -> Claim:
    if not cited.pages:
        return Claim(text, sources=cited.names or None)
    return Claim(text, context=[*cited.pages, *_held(cited.names, batch)])


def _held(names: Sequence[str], batch: Batch) -> Iterator[Document]:
    for name in names:
        yield next(one.document(name) for one in batch.scope.snapshots.values() if one.added(name))


def _unheard(claim: Claim, cited: _Cited) -> Verdict:
    reason = _UNFETCHED if cited.links else _UNCITED
    return Verdict("", claim.text, NOT_ENOUGH_INFO, 0.0, dict.fromkeys(VERDICTS, 0.0), reason)


def _with_links(finding: Finding, cited: _Cited, batch: Batch) -> Finding:
    """A page that was read only in part can confirm or contradict a sentence, but its silence says nothing."""
    finding = replace(finding, cited=[*(page.id for page in cited.pages), *cited.names], links=cited.links)
    is_settled = finding.verdict != NOT_ENOUGH_INFO
    faulty = [one for one in cited.links if one.status != "ok" and not (one.status == "partial" and is_settled)]
    if faulty and finding.verdict != ERROR:
        return replace(finding, citation=_FINDINGS.get(faulty[0].status, "link_not_fetched"))
    return with_citation(finding, cited.is_missing, batch)
