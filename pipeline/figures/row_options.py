"""Each program over a table's records, run, with the features by which the chooser tells what a claim means."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from claimcourt.corpora.documents import Document
from claimcourt.pipeline.figures.chooser import Features, Option
from claimcourt.pipeline.figures.mentions import Mention, Wording
from claimcourt.pipeline.figures.records import Records, records_of, stems
from claimcourt.pipeline.figures.row_programs import Filter, RowProgram, RowPrograms
from claimcourt.pipeline.figures.row_steps import Count
from claimcourt.pipeline.figures.vocabulary import LIGHT
from claimcourt.provenance.verdicts import REFUTED, SUPPORTED

_MOST_TABLES, _MOST_MENTIONS, _MOST_FILTERS, _MOST_TOKENS = 2, 9, 14, 60
# Rough costs, which only make the shortlist of filters.
_SKIPPING = {
    "heading": -0.5,
    "title": -0.3,
    "light": -0.3,
    "one": 0.3,
    "scrap": 0.0,
    "number of rows": 0.0,
    "part": 1.5,
    "ordinal": 1.0,
    "whole": 3.0,
}


def row_options(claim: str, documents: Iterable[Document]) -> list[list[Option[RowProgram]]]:
    said = stems(claim)

    def overlap(records: Records) -> int:
        own = records.setting.union(*(column.stems for column in records.columns))
        return sum(stem in own or any(stem in column.rows_with for column in records.columns) for stem in said)

    tables = heapq.nlargest(_MOST_TABLES, (one for document in documents for one in records_of(document)), key=overlap)
    wordings = [Wording(claim, one) for one in tables if overlap(one) == overlap(tables[0])]
    found = [option for wording in wordings if _is_small(wording) for option in _options(wording)]
    return [[Option({"none": 1}), *found]] if found else []


def _is_small(wording: Wording) -> bool:
    return len(wording.mentions) <= _MOST_MENTIONS and len(wording.tokens) <= _MOST_TOKENS


def _options(wording: Wording) -> Iterator[Option[RowProgram]]:
    programs, records = RowPrograms(wording), wording.records
    heads = {place for places in wording.named.values() for place in places}
    loose = [
        wording.tokens[n] for n in wording.free if n not in heads and wording.tokens[n].stem not in records.setting
    ]
    strange = min(sum(bool(token.stem) and token.stem not in LIGHT for token in loose), 6)
    cues = {token.stem or token.word for token in loose} | {one.word for one in wording.tokens if one.is_ordinal}
    by_kind: dict[str, Features] = {}
    run = [(one, [(p, all(step.holds for step in p.steps)) for p in programs.of(one)]) for one in _filters(wording)]
    holding = {(p.kind, _mentioned(one)) for one, own in run for p, holds in own if holds}
    for chosen, own_programs in run:
        shared = _of_filter(wording, chosen) | {
            f"{strange} strange words": 1,
            f"{min(len(records.columns), 3)} columns": 1,
        }
        for program, holds in own_programs:
            kind = program.kind
            if kind not in by_kind:
                by_kind[kind] = {kind: 1, f"{kind}, strange words": strange / 3} | {
                    f"{kind}, with {cue}": 1 for cue in cues
                }
            own = _of_program(wording, chosen, program, holds)
            outcome = {f"{holds}, strange words": strange / 3, f"{holds}, {min(len(records.columns), 3)} columns": 1}
            if not holds and (kind, _mentioned(chosen)) in holding:
                outcome[f"{kind} holds on other columns"] = 1
            outcome |= {
                name: 1
                for cue in programs.unanswered(program)
                for name in (f"unanswered: {cue}", f"{holds}, unanswered: {cue}")
            }
            yield Option(shared | by_kind[kind] | own | outcome, SUPPORTED if holds else REFUTED, program)


def _mentioned(chosen: Filter) -> tuple[int, ...]:
    return tuple(mention.start for mention, _ in chosen.taken)


def _filters(wording: Wording) -> list[Filter]:
    beam = [(0.0, Filter())]
    for mention in wording.mentions:
        grown = [(cost + more, wider) for cost, chosen in beam for more, wider in _uses(chosen, mention)]
        beam = heapq.nsmallest(_MOST_FILTERS, grown, key=lambda pair: pair[0])
    return [chosen for cost, chosen in beam if cost <= beam[0][0] + 3]


def _uses(chosen: Filter, mention: Mention) -> Iterator[tuple[float, Filter]]:
    for rank, condition in enumerate(mention.conditions):
        yield 0.4 * rank, replace(chosen, taken=[*chosen.taken, (mention, condition)])
    if mention.number is not None and not chosen.answer:
        yield 0.1 if mention.kind == "count" else 0.5, replace(chosen, answer=mention)
    yield _SKIPPING.get(mention.kind, 2.0), replace(chosen, skipped=[*chosen.skipped, mention])


def _of_filter(wording: Wording, chosen: Filter) -> Features:
    found = Counter[str]()
    for mention, condition in chosen.taken:
        found.update([*condition.notes, f"taken: {mention.kind}"])
        found.update([f"taken, after {wording.word(mention.start - 1)}"] * (mention.number is not None))
        found.update(["taken, heading named in full"] * (wording.named_share(condition.column) == 1))
        found.update(["taken, and true of every row"] * (condition.rows & wording.records.rows == wording.records.rows))
    for mention in chosen.skipped:
        found.update([f"skipped: {mention.kind}"])
        found.update(
            [f"skipped: {wording.tokens[mention.start].word}"]
            * (mention.end == mention.start + 1 and mention.kind != "figure")
        )
    if answer := chosen.answer:
        found.update([f"answer after {wording.word(answer.start - 1)}", f"answer before {wording.word(answer.end)}"])
        found.update([f"answer could be a cell: {any(one.rows for one in answer.conditions)}"])
    return dict(found)


def _of_program(wording: Wording, chosen: Filter, program: RowProgram, holds: bool) -> Features:
    kind, used = program.kind, {program.column, *(one.column for one in chosen.conditions)}
    accounted = {place for column, places in wording.named.items() if column in used for place in places}
    unused = [column for column, places in wording.named.items() if not accounted.issuperset(places)]
    family = "order" if kind in ("extreme", "compare", "nth", "difference") else kind
    names = [
        *(f"{family}, {note}" for note in program.notes),
        f"{kind}, {holds}",
        f"{kind}, {min(len(chosen.taken), 3)} taken",
    ]
    names += [f"{kind}, {holds}, {note}" for note in program.notes if note.endswith("conditions")]
    names += (
        [f"{kind}, answer is {chosen.answer.kind}", f"{kind}, {holds}, answer {chosen.answer.bound == '='}"]
        if chosen.answer
        else []
    )
    names += [
        f"{kind}, counts {min(int(step.result), 2)}"
        for step in program.steps[:1]
        if isinstance(step, Count) and chosen.answer
    ]
    if program.column:
        names += [f"{kind}, column is named: {program.column in wording.named}"]
        names += ["column is named in full"] * (wording.named_share(program.column) == 1)
        names += [f"{kind}, column is a condition's"] * any(one.column is program.column for one in chosen.conditions)
    found: Features = dict.fromkeys(names, 1)
    for column in unused:
        for name in (f"unused {column.kind} column", f"{holds}, unused column", f"{kind}, unused {column.kind} column"):
            found[name] = found.get(name, 0) + 1
    return found | {f"{holds}, skipped: {mention.kind}": 1 for mention in chosen.skipped}
