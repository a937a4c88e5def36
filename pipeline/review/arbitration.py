"""A person confirms a verdict, overrules it or strikes an exhibit, and those rulings serve as labels."""

from __future__ import annotations

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from claimcourt.corpora.store import stored_text
from claimcourt.corpora.textfiles import storable
from claimcourt.errors import CollisionError, InputError
from claimcourt.pipeline.inputs.claimfiles import label_of
from claimcourt.pipeline.results.verdicts import HumanRuling
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts, claim_record
from claimcourt.pipeline.run.human_rulings import ClaimRulings, human_ruling
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.pipeline.storage.records import intact_record
from claimcourt.provenance import acts, redactions, reviews
from claimcourt.provenance.entries import Entry, Review, header_of
from claimcourt.provenance.record import entry_hash

LONGEST = {"name": 100, "reason": 4000}


def rule_on(
    storage: Storage,
    verdict_id: str,
    reviewer: str,
    reason: str,
    overrule: str | None,
    strike: str | None,
    after: str | None,
) -> HumanRuling:
    if overrule is not None and strike is not None:
        raise InputError("Either overrule or strike an exhibit. To do both, rule twice.")
    reviewer, reason = filled("name", reviewer), filled("reason", reason)
    verdict = None if overrule is None else label_of(overrule, "The ruling")
    _ = storage.log
    with storage.appending() as append:  # so that nobody rules between this look and this write
        name, entries = claim_record(storage, verdict_id)
        if storage.log.acts(acts.WITHDRAW, name):
            raise InputError(f"Verdict {name} has been withdrawn. Check the claim again, and rule on that verdict.")
        rulings = CurrentVerdicts(storage).rulings(name)
        standing, earlier = rulings.on(name), rulings.up_to_the_last_on(name)
        if not rulings.all or (after or "").strip().lower() != reviews.review_id(rulings.all[-1]):
            _require_seen(earlier, after, bool(standing and standing.stale and _predates(storage, rulings, name)))
        struck = rulings.struck(name)
        struck += [] if strike is None else [_exhibit(strike, entries, struck)]
        stands = bool(standing and not standing.stale)
        keeps_overrule = strike is not None and stands and reviews.is_a_person_s_own(earlier[-1])
        verdict = earlier[-1]["verdict"] if keeps_overrule else verdict or _worked_out(entries, struck)
        own = [one for one in rulings.all if one["of"] == name]
        review: Review = {
            "kind": "review",
            "id": "review",
            "format": reviews.UNDER_AN_OVERRULE if keeps_overrule else reviews.REVIEW_FORMAT,
            "of": name,
            "seal": entry_hash(redactions.original_seal(entries)).hex(),
            "after": reviews.review_id(own[-1]) if own else None,
            "action": reviews.STRIKE
            if strike is not None
            else reviews.CONFIRM
            if overrule is None
            else reviews.OVERRULE,
            "verdict": verdict,
            "struck": struck,
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "reviewer": reviewer,
            "reason": reason,
        }
        append([review])
        CurrentVerdicts(storage)  # which catches up
    return human_ruling(review)


def labels(storage: Storage) -> Iterator[dict[str, Any]]:
    """A row of a labelled file for each claim whose human ruling is on the evidence as it was last heard.

    A row can't hold `as_of`, so a claim that was heard with one is left out, as is one whose evidence was erased.
    """
    for listed in reversed(CurrentVerdicts(storage).latest(ruled=True) if storage.exists else []):
        if (human := listed.human_ruling) and not human.stale:
            _, entries = intact_record(storage, listed.verdict_id)
            if "as_of" in header_of(entries) or redactions.is_redacted(entries):
                continue
            row = {"id": listed.verdict_id, "claim": listed.claim, "label": human.verdict, "reviewer": human.reviewer}
            if header_of(entries).get("context"):
                yield row | {
                    "context": [stored_text(storage.db, e["sha256"]) for e in entries if e["kind"] == "source"]
                }
            else:
                yield row | {"sources": list(map(json.loads, header_of(entries).get("sources", ())))}


def objection_to(last: Review) -> str:
    """To a ruling whose maker had not seen that one."""
    ruled = f"{last['reviewer']} has already {reviews.described(last)}, at {last['created']}"
    return f"{ruled}: “{last['reason']}” Yours was not recorded."


def is_repeat_of(last: Review, name: str, reviewer: str, reason: str, action: str, choice: str | None) -> bool:
    """`choice` is the verdict of an overrule, or the exhibit of a strike."""
    chosen = {reviews.OVERRULE: [last["verdict"]], reviews.STRIKE: last["struck"][-1:]}.get(last["action"], [None])
    same = (last["of"], last["action"], chosen) == (name, action, [choice])
    return same and (last["reviewer"], last["reason"]) == (filled("name", reviewer), filled("reason", reason))


def _require_seen(earlier: list[Review], after: str | None, is_old_news: bool) -> None:
    """That the maker of a ruling has seen the one that it would follow, whichever verdict that was made on."""
    last, seen = next(reversed(earlier), None), (after or "").strip().lower() or None
    if last and seen != reviews.review_id(last) and (seen or not is_old_news):
        way_on = f"To rule all the same, do so after ruling {reviews.review_id(last)}."
        raise CollisionError(f"{objection_to(last)} {way_on}")
    if seen and not last:
        raise InputError(f"Nobody has ruled on this verdict, so there is no ruling {after!r} to follow.")


def _predates(storage: Storage, rulings: ClaimRulings, name: str) -> bool:
    """Whether the last ruling was made before this verdict became its claim's current one."""
    query = "SELECT 1 FROM claims JOIN docket USING (position) WHERE id = ? AND since > ?"
    return bool(storage.db.execute(query, (name, rulings.placed[-1][0])).fetchone())


def _worked_out(entries: list[Entry], struck: list[str]) -> str:
    if redactions.has_lost_its_sums(entries):
        raise InputError("The figures that this verdict rests on were erased. Check the claim again, or overrule it.")
    return reviews.verdict_without(entries, struck)


def _exhibit(given: str, entries: list[Entry], struck: list[str]) -> str:
    left = [entry["id"] for entry in entries if entry["kind"] == "exhibit" and entry["id"] not in struck]
    if (name := given.strip().upper()) not in left:
        raise InputError(f"There is no exhibit {given!r} to strike. Those that stand are: {', '.join(left) or 'none'}.")
    return name


def filled(what: str, text: str, noun: str = "ruling") -> str:
    if not (kept := " ".join(storable(text).split())):
        raise InputError(f"A {noun} needs a {what}. Fill it in.")
    if len(kept) > LONGEST[what]:
        raise InputError(f"The {what} is over the limit of {LONGEST[what]:,} characters. Shorten it.")
    return kept
