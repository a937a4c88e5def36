"""Each program of a claim's parts, run, with the features by which the chooser tells what the claim means."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from claimcourt.corpora.embedding import Embedder
from claimcourt.pipeline.figures.chooser import Features, Option
from claimcourt.pipeline.figures.figure_programs import Program, Programs
from claimcourt.pipeline.figures.ledger import Ledger
from claimcourt.pipeline.figures.likeness import likeness
from claimcourt.pipeline.figures.matching import Matcher
from claimcourt.pipeline.figures.parts import Part, parts_of
from claimcourt.pipeline.figures.sums import DoubtError, Sum, done
from claimcourt.pipeline.figures.units import DATE
from claimcourt.pipeline.figures.vocabulary import JUDGING, LESS_IS_BETTER, LIGHT
from claimcourt.provenance.verdicts import NOT_ENOUGH_INFO, REFUTED, SUPPORTED

_MOST_ASTRAY = 1.5  # words


@dataclass(frozen=True)
class Reckoned:
    """A program that was run. `left` are the part's words that it doesn't account for.

    The part `lacks_words` of its rows'. It `is_adrift` if the two differ too much for a miss to be a refutation.
    """

    part: Part
    program: Program
    sums: Sequence[Sum]
    left: frozenset[str]
    lacks_words: bool
    is_adrift: bool
    doubt: str | None = None

    @property
    def is_loose(self) -> bool:
        return bool(self.left) or self.lacks_words


def figure_options(claim: str, ledger: Ledger, embedder: Embedder) -> list[list[Option[Reckoned]]]:
    if not ledger.cells or not (parts := parts_of(claim)):
        return []
    near = likeness(parts[0].outline.text, (label.text for label in ledger.labels), embedder)
    return [[Option(_of_part(part, "none")), *_options(Matcher(part, ledger, near))] for part in parts]


def _options(matcher: Matcher) -> Iterator[Option[Reckoned]]:
    part = matcher.part
    for program, left in _plausible(matcher):
        sums, doubt = _run(part, program)
        if doubt and len(program.steps[0][1]) > 1 and "scale" not in doubt and "higher" not in doubt:
            continue  # no sum that anyone would mean
        outcome = NOT_ENOUGH_INFO if doubt else SUPPORTED if all(one.holds for one in sums) else REFUTED
        features = _of_meaning(matcher, program, left) | _of_result(program, sums, outcome)
        telling = frozenset(word for word, size in left.items() if size > 0.5) - LIGHT - part.operators
        lacking = any(matcher.of_cell(cell).get("row lacks words", 0) > 0.5 for cell in program.named)
        adrift = _is_adrift(matcher, program, telling)
        yield Option(features, outcome, Reckoned(part, program, sums, telling, lacking, adrift, doubt))


def _plausible(matcher: Matcher) -> list[tuple[Program, dict[str, float]]]:
    """Each with the words that it leaves. None may pass over a name that labels a row, if another takes them all."""
    part = matcher.part
    programs = [] if part.is_beyond_a_sum else list(Programs(matcher))
    if part.is_negated:
        programs = [one for one in programs if not part.quantity and one.kind.startswith("extreme")]
    found = [(program, matcher.left_over(program.named)) for program in programs]
    names = part.names & matcher.ledger.known - LIGHT
    is_met = any(left.keys() <= LIGHT | part.operators for _, left in found)
    return [(program, left) for program, left in found if not is_met or names.isdisjoint(left)]


def _is_adrift(matcher: Matcher, program: Program, left: frozenset[str]) -> bool:
    part, named = matcher.part, [matcher.of_cell(cell) for cell in program.named]
    roles = [role for role in ("row", "column", "clause") if role != program.unnamed]
    lacking = max(sum(own.get(f"{role} lacks words", 0) for role in roles) for own in named)
    labelled = {word for cell in program.named for word in matcher.explained(cell)}
    borrows_words = len(part.outline.quantities) > 2 and not part.others and part.own.isdisjoint(labelled - LIGHT)
    return (
        borrows_words or lacking + len(left - part.names) + len(left & part.names & matcher.ledger.known) > _MOST_ASTRAY
    )


def _run(part: Part, program: Program) -> tuple[list[Sum], str | None]:
    name = program.named[0].name
    if program.kind != "value" and JUDGING.search(part.text) and LESS_IS_BETTER.search(name):
        return [], f'can\'t tell whether the claim means a higher number or a lower for "{name}"'
    try:
        return [one for assertion, cells in program.steps for one in done(assertion, cells)], None
    except DoubtError as error:
        return [], str(error)


def _of_part(part: Part, kind: str) -> Features:
    """What in its wording points to that kind of program."""
    unit = part.quantity.unit if part.quantity else None
    measure = "nothing" if unit is None else unit.measure if unit.is_relative or unit.measure == DATE else bool(unit)
    cues = [
        "",
        f"of {measure}",
        f"after {part.beside[0]}",
        f"before {part.beside[1]}",
        f"{min(len(part.ends), 3)} dates",
    ]
    cues += [f"move: {bool(part.move)}", f"comparison: {bool(part.comparison)}", f"extreme: {bool(part.extreme)}"]
    cues += [f"asked for {cue}" for cue in part.cues] or ["nothing asked"]
    cues += [f"several figures: {len(part.outline.quantities) > 1}", *["negated"] * part.is_negated]
    return {f"{kind}, {cue}": 1 for cue in cues}


def _of_meaning(matcher: Matcher, program: Program, left: dict[str, float]) -> Features:
    part, kind, found = matcher.part, program.kind, Counter[str]()
    for cell in program.named:
        own = matcher.of_cell(cell).items()
        skipped = (program.unnamed, "label lacks") if program.unnamed else ()
        found.update({name: size / len(program.named) for name, size in own if not name.startswith(skipped)})
    operation = kind.partition(" ")[0]
    found.update({f"{operation}, asked for {cue}": 1 for cue in part.cues})
    found.update(_of_part(part, kind) | matcher.of_wording(program.named, left))
    found.update({f"{operation}, with {word}": size for word, size in left.items() if word not in part.names})
    found.update([*program.notes, *(f"{kind}, {note}" for note in program.notes)])
    found[f"{kind}, in prose"] = any(cell.around.is_prose for cell in program.named)
    if part.quantity and not part.quantity.unit.is_relative:
        ours, theirs = part.quantity.unit, program.named[0].quantity.unit
        found[f"money: {bool(ours.currency)} for {bool(theirs.currency)}"] = 1
        found[f"measure: {bool(ours.measure)} for {bool(theirs.measure)}"] = 1
    return {name: size for name, size in found.items() if size}


def _of_result(program: Program, sums: Sequence[Sum], outcome: str) -> Features:
    """A sum that gives the claim's figure to several digits is seldom chance. One that is far off is seldom meant."""
    family = "look-up" if program.steps[0][0].operation == "value" else "sum"
    if not sums or not (claimed := sums[0].claimed):
        return {f"{outcome}, {'no figure' if sums else 'in doubt'}": 1}
    if sums[0].holds:
        is_bound = claimed.hedge in (">", ">=", "<", "<=")
        return {f"{family} fits, {'a bound' if is_bound else f'{min(claimed.digits, 4)} digits'}": 1}
    ratio = abs(sums[0].result / claimed.value) if claimed.value else 0
    apart = abs(math.log10(ratio)) if ratio else 9
    return {f"{family} misses, by {next((limit for limit in (0.004, 0.05, 0.2, 1) if apart < limit), 'more')}": 1}
