"""Find the passage that decides a claim, and the words on which it turns. The ruling is already made."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache, partial

from claimcourt.corpora import json_text
from claimcourt.corpora.splitting import Span
from claimcourt.pipeline.court.claim_phrases import Read
from claimcourt.pipeline.court.differences import differing
from claimcourt.pipeline.court.extracts import Extractor
from claimcourt.pipeline.court.hearing import Hearing, quoted
from claimcourt.pipeline.court.omissions import unstated
from claimcourt.pipeline.court.rules import Rules
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.provenance.entries import Cited, ExhibitId, Finding, Passage, Premise, Ruled, Why, WorkedSum
from claimcourt.provenance.reasons import objection_to
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import DISPUTED, NOT_ENOUGH_INFO, REFUTED, SIDES, SUPPORTED
from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.sentences import as_read, reading_text

_LONGEST_JOINED = 400  # characters; neighbouring sentences that come to more are shown apart
_NEAR = 0.5  # of the premise's words, in an exhibit that the ranker doesn't find relevant
_CLAIMED = ", and the claim has "


class Explainer:
    def __init__(self, hearing: Hearing, rules: Rules, runtime: Runtime) -> None:
        self._hearing, self._graph, self._runtime = hearing, hearing.graph, runtime
        self._local = {one.name: one for one in rules.seats if not one.is_llm and one.name not in hearing.failures}
        self._fully = rules.explains_fully
        self._claim = self._graph["header"]["claim"]

    def why(self, ruling: Ruled) -> Why:
        """It also records an extract of each cited exhibit."""
        shown = {one["premise"]: self._cited_passages(one) for one in ruling["premises"]}
        [finding] = (one for one in ruling["premises"] if one["premise"] == ruling["deciding"])
        premise, own = self._graph[finding["premise"]], shown.pop(finding["premise"])
        if finding["verdict"] == NOT_ENOUGH_INFO:
            return self._unsettled(premise)
        why: Why = {"quote": own[0][0] if own else None, "claim_words": None, "source_words": None}
        also = [one for passages in own for one in passages if one is not why["quote"]]
        if finding["verdict"] == DISPUTED:
            why["against"], also = own[-1][0], []
        elif finding["verdict"] == SUPPORTED:
            also += [one for part in shown.values() for passages in part for one in passages]
        if also := _apart_from(why["quote"], also):
            why["also"] = also
        if finding["verdict"] in (REFUTED, DISPUTED):
            contrary = own[-1] if finding["verdict"] == DISPUTED else own[0]
            why["claim_words"], why["source_words"] = self._pair(premise, contrary) or (None, None)
        return why

    def _cited_passages(self, finding: Finding) -> list[list[Passage]]:
        """For each citation that it takes to see the finding. Others only say the same again."""
        cited, sums = finding["evidence"], self._sums(finding["premise"])
        is_joint = any(one["exhibits"] == [c["exhibit"] for c in cited] for one in self._graph.standing("joint"))
        firsts = [next(one for one in cited if one["stance"] == side) for side in {c["stance"]: 0 for c in cited}]
        needed = cited if sums or is_joint else firsts
        found = []
        for citation in cited:
            extractor = self._extractor(citation["exhibit"])
            if sums:
                spans = self._rows(citation, sums)
            elif is_joint or not (self._fully or citation in needed):
                spans = extractor.likeliest()[:1]
            else:
                spans = extractor.extract(citation, citation in needed)
            if citation in needed:
                found.append(list(self._passages(citation["exhibit"], spans)))
        return found

    def _rows(self, citation: Cited, sums: Sequence[WorkedSum]) -> list[Span]:
        """The exhibit's quotations that hold a cell, in the order in which the sums use them."""
        spans = [(one["start"], one["end"]) for one in self._graph[citation["exhibit"]]["quotes"]]
        cells = [cell["start"] for done in sums for cell in done["cells"] if cell["exhibit"] == citation["exhibit"]]
        return list(dict.fromkeys(span for at in cells for span in spans if span[0] <= at < span[1]))[:3] or spans[:1]

    def _passages(self, exhibit: ExhibitId, spans: Sequence[Span]) -> Iterator[Passage]:
        """The first has the best sentence. Sentences that follow one another in one paragraph make one."""
        document, runs = self._hearing.excerpts[exhibit].document, list[list[Span]]()
        for span in sorted(spans):
            gap = document.text[runs[-1][-1][1] : span[0]] if runs else "x"
            is_prose = "|" not in document.text[slice(*span)] and not json_text.members(document.text)
            joins = is_prose and gap.count("\n") < 2 and not gap.strip() and span[1] - runs[-1][0][0] <= _LONGEST_JOINED
            runs[-1:] = [[*runs[-1], span]] if joins and span[0] >= runs[-1][-1][1] else [*runs[-1:], [span]]
        for run in sorted(runs, key=lambda run: spans[0] not in run):
            [whole] = quoted(document, [span := (run[0][0], run[-1][1])])
            passage: Passage = {
                "exhibit": exhibit,
                "text": whole["text"],
                "start": span[0],
                "end": span[1],
                "place": whole["place"],
            }
            words, readings = as_read(document, span), self._graph.readings(self._graph[exhibit])
            if words and words != " ".join(whole["text"].split()) and any(words in one["text"] for one in readings):
                passage["as_read"] = words
            yield passage

    def _pair(self, premise: Premise, passages: Sequence[Passage]) -> tuple[str, str] | None:
        first = passages[0]
        if sums := [one for one in self._sums(premise["id"]) if one["cells"][0]["exhibit"] == first["exhibit"]]:
            done = sums[0]
            is_look_up = len(sums) == 1 and done["operation"] == "value" and _CLAIMED in done["working"]
            pair = (done["working"].rpartition(_CLAIMED)[2], done["cells"][0]["text"]) if is_look_up else None
        else:
            title, spans = (
                self._hearing.excerpts[first["exhibit"]].document.title,
                [(p["start"], p["end"]) for p in passages],
            )
            pair = differing(
                premise["text"], first["text"], title, self._runtime, self._reader(first["exhibit"], spans)
            )
        return pair if pair and all(pair) and pair[0] in self._claim and pair[1] in first["text"] else None

    def _unsettled(self, premise: Premise) -> Why:
        why: Why = {"quote": None, "claim_words": None, "source_words": None}
        objection = objection_to(premise, self._graph)
        if nearest := objection["exhibits"][0] if objection else self._nearest(premise):
            spans, document = self._extractor(nearest).likeliest(), self._hearing.excerpts[nearest].document
            if objection and objection.get("in_source"):
                spans.sort(key=lambda one: objection["rival"] not in as_read(document, one))
            why["quote"] = next(self._passages(nearest, spans[:1]))
        if "options" in premise or self._graph["header"]["ruling"]["version"] == 4:
            return why
        words = objection["detail"] if objection else None
        if nearest and not objection:
            read = " ".join(one["text"] for one in self._graph.readings(self._graph[nearest]))
            words = unstated(premise["text"], read, self._reader(nearest, spans[:3]) if self._fully else None)
        why["claim_words"] = self._in_claim(words or premise["text"])
        return why

    def _nearest(self, premise: Premise) -> ExhibitId | None:
        exhibits = self._graph.exhibits(premise)
        if exhibits and (alone := current.finding(self._graph, premise))["verdict"] in SIDES:
            return alone["evidence"][0]["exhibit"]
        for one in exhibits:
            if (
                one["signals"]["relevance"] >= 0
                or coverage(premise["text"], self._hearing.excerpts[one["id"]].text) >= _NEAR
            ):
                return one["id"]
        return None

    def _in_claim(self, words: str) -> str | None:
        """A part of a claim may have been given its subject again."""
        shared = SequenceMatcher(None, self._claim, words, autojunk=False).find_longest_match()
        return self._claim[shared.a : shared.a + shared.size].strip(" .") or None

    def _reader(self, exhibit: ExhibitId, spans: Sequence[Span]) -> Read | None:
        text = reading_text(self._hearing.excerpts[exhibit].document, spans)
        return next((cache(partial(self._hearing.chances, seat, text)) for seat in self._local.values()), None)

    def _extractor(self, exhibit: ExhibitId) -> Extractor:
        return Extractor(self._hearing, self._graph[exhibit], self._local, self._runtime)

    def _sums(self, premise: str) -> list[WorkedSum]:
        return [done for one in self._graph.all("reckoning") if one["premise"] == premise for done in one["sums"]]


def _apart_from(quote: Passage | None, others: Sequence[Passage]) -> list[Passage]:
    """Two parts of a claim may rest on one sentence."""
    distinct = {one["text"]: one for one in others if not quote or one["text"] not in quote["text"]}
    return list(distinct.values())
