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
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts, claim_record, human_ruling, human_ruling_on
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.pipeline.storage.records import intact_record
from claimcourt.provenance import reviews
from claimcourt.provenance.entries import Entry, Review, header_of
from claimcourt.provenance.record import entry_hash, seal_over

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
    reviewer, reason = _filled("name", reviewer), _filled("reason", reason)
    (name, entries), key = claim_record(storage, verdict_id), storage.keyring.signing_key()
    earlier = human_ruling_on(storage, name)
    with storage.db as db:
        db.execute("BEGIN IMMEDIATE")  # so that nobody rules between this look and this write
        last = next((review for _, review in reversed(storage.log.reviews(name))), None)
        if last is None and earlier and (after or not earlier.stale):
            _followed(storage.log.reviews(earlier.of)[-1][1], after)  # it was made on another hearing of the claim
            after = None
        previous = _followed(last, after)
        struck = [*(last["struck"] if last else ())]
        struck += [] if strike is None else [_exhibit(strike, entries, struck)]
        action = reviews.STRIKE if strike is not None else reviews.CONFIRM if overrule is None else reviews.OVERRULE
        found = reviews.verdict_without(entries, struck) if overrule is None else label_of(overrule, "The ruling")
        review: Review = {
            "kind": "review",
            "id": "review",
            "format": reviews.REVIEW_FORMAT,
            "of": name,
            "seal": entry_hash(seal_over(entries)).hex(),
            "after": previous,
            "action": action,
            "verdict": found,
            "struck": struck,
            "created": datetime.now(UTC).isoformat(timespec="seconds"),
            "reviewer": reviewer,
            "reason": reason,
        }
        storage.log.append([review], key)
    storage.witness.follow(storage.log)
    return human_ruling(review)


def labels(storage: Storage) -> Iterator[dict[str, Any]]:
    """A row of a labelled file for each claim whose human ruling is on the evidence as it was last heard.

    A row can't hold `as_of`, so a claim that was heard with one is left out.
    """
    for listed in reversed(CurrentVerdicts(storage.db).latest() if storage.exists else []):
        if (human := listed.human_ruling) and not human.stale:
            _, entries = intact_record(storage, listed.verdict_id)
            if "as_of" in header_of(entries):
                continue
            row = {"id": listed.verdict_id, "claim": listed.claim, "label": human.verdict, "reviewer": human.reviewer}
            if header_of(entries).get("context"):
                yield row | {
                    "context": [stored_text(storage.db, e["sha256"]) for e in entries if e["kind"] == "source"]
                }
            else:
                yield row | {"sources": list(map(json.loads, header_of(entries).get("sources", ())))}


def _followed(last: Review | None, after: str | None) -> str | None:
    """The id of the ruling that a new one follows, provided that its maker has seen that."""
    previous, seen = reviews.review_id(last) if last else None, (after or "").strip().lower() or None
    if last and seen != previous:
        raise CollisionError(
            f"{last['reviewer']} has already {reviews.described(last)}, at {last['created']}: “{last['reason']}” "
            f"Yours was not recorded. To rule all the same, do so after ruling {previous}."
        )
    if seen and not last:
        raise InputError(f"Nobody has ruled on this verdict, so there is no ruling {after!r} to follow.")
    return previous


def _exhibit(given: str, entries: list[Entry], struck: list[str]) -> str:
    left = [entry["id"] for entry in entries if entry["kind"] == "exhibit" and entry["id"] not in struck]
    if (name := given.strip().upper()) not in left:
        raise InputError(f"There is no exhibit {given!r} to strike. Those that stand are: {', '.join(left) or 'none'}.")
    return name


def _filled(what: str, text: str) -> str:
    if not (kept := " ".join(storable(text).split())):
        raise InputError(f"A ruling needs a {what}. Fill it in.")
    if len(kept) > LONGEST[what]:
        raise InputError(f"The {what} is over the limit of {LONGEST[what]:,} characters. Shorten it.")
    return kept
