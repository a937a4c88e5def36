"""People's rulings on a claim. Each names the verdict that its maker saw, and holds for every verdict on that claim."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from claimcourt.pipeline.results.verdicts import HumanRuling
from claimcourt.pipeline.storage.records import changed_record
from claimcourt.provenance import redactions
from claimcourt.provenance.entries import Entry, Exhibit, Review
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.provenance.log import Log
from claimcourt.provenance.reviews import is_a_person_s_own, review_id, verdict_without


def human_ruling(review: Review, stale: bool = False) -> HumanRuling:
    stated: dict[str, Any] = {
        name: review[name] for name in ("of", "action", "verdict", "reviewer", "reason", "created", "struck")
    }
    return HumanRuling(review_id(review), **stated, stale=stale)


class ClaimRulings:
    def __init__(self, db: sqlite3.Connection, log: Log, matter: str, strict: bool = True) -> None:
        """A ruling that has been changed is an error, or without `strict` is left out."""
        self._log = log
        query = "SELECT id, outcome FROM docket WHERE matter = ?"
        self._outcomes: dict[str, str] = dict(db.execute(query, (matter,)).fetchall())
        self.placed: list[tuple[int, Review]] = []  # in the order made, each with its position in the log
        for position, review in sorted(one for name in self._outcomes for one in log.reviews(name)):
            if log.intact_entries(review_id(review)):
                self.placed.append((position, review))
            elif strict:
                raise changed_record(review["of"])

    @property
    def all(self) -> list[Review]:
        return [review for _, review in self.placed]

    def up_to_the_last_on(self, name: str) -> list[Review]:
        """That is the last which was made on this verdict's outcome, as before a change that has since been undone.

        If none was, it is the last of all.
        """
        same = [number for number, one in enumerate(self.all, 1) if self._is_on_the_outcome_of(one, name)]
        return self.all[: same[-1]] if same else self.all

    def each_on(self, name: str) -> list[HumanRuling]:
        """All of them, as they bear on one verdict. The last that is not `stale` stands."""
        if not (last := self.on(name)):
            return []
        each = (human_ruling(one, last.stale or not self._is_on_the_outcome_of(one, name)) for one in self.all)
        return [last if one.id == last.id else one for one in each]

    def on(self, name: str) -> HumanRuling | None:
        """The one that bears on a verdict. `struck` has that verdict's exhibits."""
        if not self.placed:
            return None
        last, struck = self.up_to_the_last_on(name)[-1], self.struck(name)
        stale = not self._is_on_the_outcome_of(last, name)
        if not stale and not is_a_person_s_own(last) and struck and (last["of"], last["struck"]) != (name, struck):
            # What is left once they are struck may differ, though the court came out the same.
            entries = self._log.intact_entries(name)
            is_lost = not entries or redactions.has_lost_its_sums(entries)
            stale = is_lost or verdict_without(entries or [], struck) != last["verdict"]
        return replace(human_ruling(last, stale), struck=struck)

    def struck(self, name: str) -> list[str]:
        """A verdict's exhibits that anybody has struck, on this hearing of the claim or on another."""
        latest = {review["of"]: review["struck"] for review in self.all if review["struck"]}
        found = latest.pop(name, [])
        if latest and (entries := self._log.intact_entries(name)):
            for other, names in latest.items():
                found = [*found, *_same_exhibits(self._log.intact_entries(other) or [], names, entries)]
        return list(dict.fromkeys(found))

    def _is_on_the_outcome_of(self, review: Review, name: str) -> bool:
        return self._outcomes[review["of"]] == self._outcomes.get(name)


def _same_exhibits(earlier: Sequence[Entry], names: Sequence[str], later: Sequence[Entry]) -> Iterator[str]:
    """Those with the same words from the same document, or failing that with some of them."""
    before, after = EvidenceGraph(earlier), EvidenceGraph(later)

    def subject(graph: EvidenceGraph, exhibit: Exhibit) -> tuple[str, str]:
        return graph[exhibit["source"]]["doc_id"], graph[exhibit["premise"]]["text"]

    def words(exhibit: Exhibit) -> set[str]:
        return {quote["text"] for quote in exhibit["quotes"]}

    for struck in (one for one in before.all("exhibit") if one["id"] in names):
        alike = [one for one in after.all("exhibit") if subject(after, one) == subject(before, struck)]
        same = [one for one in alike if words(one) == words(struck)]
        yield from (one["id"] for one in same or alike if words(one) & words(struck))
