"""A person's ruling on a verdict: a later leaf of the log, which names the verdict's seal and changes nothing in it."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import cast

from claimcourt.errors import NewerFormatError
from claimcourt.provenance import redactions, rulings
from claimcourt.provenance.blame import without
from claimcourt.provenance.checks import Outcome
from claimcourt.provenance.entries import Entry, Review, Ruling
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.record import entry_hash, id_of_leaf, seal_over, verdict_id
from claimcourt.provenance.shapes import malformation

REVIEW_FORMAT = 1
UNDER_AN_OVERRULE = 2  # the format of a strike that leaves an earlier overrule standing
CONFIRM, OVERRULE, STRIKE = "confirm", "overrule", "strike"


def review_id(review: Review) -> str:
    return verdict_id(seal_over([review]))


def is_a_person_s_own(review: Review) -> bool:
    """Whether its verdict is somebody's word, and not worked out from the exhibits."""
    return review["action"] == OVERRULE or review["format"] == UNDER_AN_OVERRULE


def verdict_without(entries: Sequence[Entry], struck: Collection[str]) -> str:
    return str(rulings.rule(EvidenceGraph(without(entries, lambda entry: entry["id"] in struck)))["verdict"])


def checked_reviews(entries: Sequence[Entry], reviews: Sequence[Review]) -> Outcome:
    """That each names this verdict and the review before it, and follows from the record unless it overrules."""
    seal, previous = entry_hash(redactions.original_seal(entries)), None
    for review in reviews:
        if review["format"] > UNDER_AN_OVERRULE:
            raise NewerFormatError(f"A review is in format {review['format']} and needs a newer claimcourt.")
        name = review_id(review)
        if problem := malformation([review]):
            return "failed", f"review {name} is malformed: {problem}"
        if (review["kind"], review["of"], review["seal"]) != ("review", id_of_leaf(seal), seal.hex()):
            return "failed", f"review {name} is of another verdict"
        if review["after"] != previous:
            return "failed", f"the review before {name} is missing"
        if review["format"] == UNDER_AN_OVERRULE and review["action"] != STRIKE:
            return "failed", f"review {name} is in the format of a strike, and is none"
        is_worked_out = not is_a_person_s_own(review) and not redactions.has_lost_its_sums(entries)
        if is_worked_out and review["verdict"] != verdict_without(entries, review["struck"]):
            return "failed", f"review {name} gives a verdict that does not follow from the exhibits that it leaves"
        previous = name
    last, ruling = reviews[-1], cast(Ruling, entries[-1])
    return "passed", f"{last['verdict']} by {last['reviewer']}, where the court found {ruling['verdict']}"


def described(review: Review) -> str:
    """To follow the reviewer's name."""
    verdict = review["verdict"].replace("_", " ")
    if review["format"] == UNDER_AN_OVERRULE:
        return f"struck {review['struck'][-1]}, and the earlier overrule with {verdict} stands"
    if review["action"] == STRIKE:
        return f"struck {review['struck'][-1]}, which leaves {verdict}"
    return f"confirmed {verdict}" if review["action"] == CONFIRM else f"overruled the court with {verdict}"
