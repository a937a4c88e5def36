"""Hear again the claims that a change in the corpus could affect, each in the court that it had."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from claimcourt.corpora.snapshot import Snapshot
from claimcourt.errors import InputError, RecordError
from claimcourt.pipeline.court.options import LLM_SEAT
from claimcourt.pipeline.court.searches import searches_for
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.results import verdicts
from claimcourt.pipeline.results.verdicts import Verdict
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts, claim_record
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.setup import set_up_court
from claimcourt.pipeline.run.staleness import changed_sources
from claimcourt.pipeline.storage.records import intact_record
from claimcourt.provenance.entries import Entry, Header, header_of
from claimcourt.provenance.record import MILLION

_SAME_SETTINGS = ("topology", "sparse", "quorum", "watermark", "figures", "defences", "tolerate")


@dataclass(frozen=True)
class Change:
    """`documents` are those responsible, each with what became of it: added, changed or removed."""

    old: Verdict
    new: Verdict
    documents: dict[str, str]


@dataclass
class Recheck:
    """Of the `outdated` verdicts, so many were `heard` again. `returned` have a human ruling that needs a new look."""

    outdated: int = 0
    heard: int = 0
    changes: list[Change] = field(default_factory=list)
    returned: list[Verdict] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def recheck(
    resources: Resources,
    progress: Callable[[], None],
    only: str | None = None,
    outside: Any = None,
    allow_private: bool = False,
) -> Recheck:
    report = Recheck()
    for _ in recheck_steps(resources, report, only, outside, allow_private):
        progress()
    return report


def recheck_steps(
    resources: Resources, report: Recheck, only: str | None = None, outside: Any = None, allow_private: bool = False
) -> Iterator[None]:
    """A step for each verdict that is looked at. The claim of `only` is heard again after any change at all."""
    snapshot, by_court = resources.corpus().snapshot(), defaultdict(list)
    snapshot.require_documents()
    listings, leaves = CurrentVerdicts(resources), len(resources.log)
    if only is None:
        report.outdated = listings.predating(snapshot.name, snapshot.version)
        outdated = listings.open_to_change(snapshot.name, snapshot.version, snapshot.last_addition())
    else:
        name, entries = claim_record(resources, only)
        if (header_of(entries)["corpus"] or {}).get("name") != snapshot.name:
            raise InputError(f"Verdict {name} was not checked against corpus {snapshot.name!r}.")
        outdated, report.outdated = [listings.newer(name) or name], 1
    for name in outdated:
        try:
            by_court[json.dumps(_court_of(header_of(intact_record(resources, name)[1])), sort_keys=True)].append(name)
        except RecordError as error:
            report.failures.append(str(error))
    for court, names in by_court.items():
        effort, debate, as_of, options, went_outside = json.loads(court)
        try:
            batch = Batch(resources, set_up_court(resources, effort, debate, options=options), as_of=as_of)
        except InputError as error:
            report.failures.append(
                f"The court of {len(names)} verdicts, such as {names[0]}, can't be set up again: {error}"
            )
            continue
        if outside and went_outside:
            batch.go_outside(outside, resources.web_client(allow_private))
        batch.scope.sources_may_be_gone = True
        yield from _hear_again(resources, batch, names, report, only is not None)
    if only is None and outdated and not report.failures and not resources.is_read_only:
        _note_looked_at(resources, snapshot, leaves)


def _note_looked_at(resources: Resources, snapshot: Snapshot, leaves: int) -> None:
    """What was not heard again has been held against every document so far, and the next recheck needn't repeat that.

    That is not known of a version on which a batch has sealed more since the log had so many `leaves`.
    """
    with resources.writing() as db:
        CurrentVerdicts(resources)  # which catches up
        query = """UPDATE heard_versions SET generation = ?1 WHERE corpus = ?2 AND generation < ?1
                   AND version NOT IN (SELECT version FROM docket WHERE position >= ?3 AND corpus = ?2)"""
        db.execute(query, (snapshot.generation, snapshot.name, leaves))


def _hear_again(
    resources: Resources, batch: Batch, names: Sequence[str], report: Recheck, surely: bool
) -> Iterator[None]:
    affected: list[tuple[Claim, Verdict, dict[str, str]]] = []
    for name in names:
        entries = intact_record(resources, name)[1]
        claim = Claim(header_of(entries)["claim"], name, list(map(json.loads, header_of(entries).get("sources", ()))))
        old = verdicts.from_record(name, claim.text, name, entries)
        documents = dict(_newer_documents(resources, batch, claim, entries))
        documents |= {source["doc_id"]: fate for source, fate in changed_sources(resources.db, entries)}
        asked = " --outside ".join(dict.fromkeys(one["service"] for one in entries if one["kind"] == "lookup"))
        if not (surely or documents or "crowded" in old.flags):
            yield
        elif asked and not batch.reach:
            report.failures.append(f"Verdict {name} went outside. Hear it again with `recheck --outside {asked}`.")
            yield
        else:
            affected.append((claim, old, documents))
    for (_, old, documents), new in zip(affected, batch.run([claim for claim, _, _ in affected]), strict=True):
        report.heard += 1
        if new.error:
            report.failures.append(f"Verdict {old.verdict_id}: {new.error}")
        elif new.verdict != old.verdict:
            cited = {
                one.doc_id: documents[one.doc_id] for one in (*new.evidence, *old.evidence) if one.doc_id in documents
            }
            report.changes.append(Change(old, new, cited or documents))
        report.returned += [new] if new.human_ruling and new.human_ruling.stale else []
        yield


def _newer_documents(
    resources: Resources, batch: Batch, claim: Claim, entries: Sequence[Entry]
) -> Iterator[tuple[str, str]]:
    """Those stored since the hearing, if only with another date, that it read or that its searches would now find."""
    query = "SELECT generation FROM heard_versions WHERE corpus = :name AND version = :version"
    heard = resources.db.execute(query, header_of(entries)["corpus"] or {}).fetchone()
    since = heard[0] if heard else 0  # unknown for an earlier release's
    read = {entry["doc_id"] for entry in entries if entry["kind"] == "source" and "service" not in entry}
    asked = [entry["query"] for entry in entries if entry["kind"] == "exhibit"]
    snapshot, indexes = batch.scope.snapshots[None], batch.scope.indexes(claim)
    yield from ((doc_id, "changed") for doc_id in sorted(read) if since and snapshot.added(doc_id) > since)
    for premise in (entry["text"] for entry in entries if entry["kind"] == "premise"):
        searches = searches_for(premise, header_of(entries)["claim"], indexes, batch.court.rules, batch.court.runtime)[
            0
        ]
        for match in (
            match for one in (searches.main, searches.high, searches.low) if one for match in one.within_reach(asked)
        ):
            if match.document.id not in read and snapshot.added(match.document.id) > since:
                yield match.document.id, "added"


def _court_of(header: Header) -> list[Any]:
    settings, referral = header["settings"], header.get("referral", {})
    everyone = [seat["name"] for seat in settings["seats"] if seat.get("kind") != "figures"]
    named = [name for name in everyone if name != referral.get("seat")]
    options = {name: settings.get(name) for name in _SAME_SETTINGS}
    # A record has no model's address, so for one that was given without a name, config.toml's `llm` stands in.
    options["llm"] = None if LLM_SEAT in everyone else referral.get("seat", "none")
    options["llm_below"] = referral["below"] / MILLION if referral else None
    options |= {"protocol": header["protocol"], "gate": settings.get("gated", True)}
    options["seats"] = "auto" if settings.get("gate_chooses_seats") else named
    return [settings["effort"], settings["rounds"] > 0, header.get("as_of"), options, "outside" in header]
