"""What the tables make of a claim: the programs that it most likely means, and how sure that is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from claimcourt.corpora.documents import Document
from claimcourt.corpora.embedding import Embedder
from claimcourt.pipeline.figures import chooser
from claimcourt.pipeline.figures.cells import Cell
from claimcourt.pipeline.figures.chooser import Choice, Option, opposite
from claimcourt.pipeline.figures.doubts import doubt_of, rival_of
from claimcourt.pipeline.figures.figure_options import Reckoned, figure_options
from claimcourt.pipeline.figures.ledger import Ledger
from claimcourt.pipeline.figures.quantities import has_units
from claimcourt.pipeline.figures.row_options import row_options
from claimcourt.pipeline.figures.row_programs import RowProgram
from claimcourt.pipeline.figures.row_steps import Step
from claimcourt.pipeline.figures.sums import Sum
from claimcourt.pipeline.figures.units import DATE
from claimcourt.provenance.verdicts import REFUTED, SIDES, SUPPORTED

# How sure a side must be to be called. Chosen on held-out train claims, so that few true ones are REFUTED.
_ENOUGH = 0.72
_ENOUGH_BY_ROWS = {SUPPORTED: 0.67, REFUTED: 0.81}
_RIVAL = 0.25  # the chance of the other side, past which the cell is in doubt
_LIKELY, _CLEAR_LEAD = 0.5, 0.3
_MOST_DOCUMENTS = 3


class Models(Embedder, Protocol):
    def entailments(self, claim: str, passages: Sequence[str]) -> list[float]:
        """For each, the chance that it supports the claim."""


@dataclass(frozen=True)
class Answer:
    side: str
    confidence: float
    steps: Sequence[Sum | Step]


@dataclass(frozen=True)
class Reckoning:
    """It has one answer, or one for each of two documents that differ. With none, `chances` say how it leans."""

    answers: Sequence[Answer]
    chances: dict[str, float]
    doubt: str | None = None
    has_the_figure: bool = False  # one of several like cells holds a figure of the claim's
    is_numeric: bool = False  # it is about a table with several figures of one kind
    is_wide: bool = False  # or one with several columns


def reckoned(claim: str, documents: Sequence[Document], models: Models) -> Reckoning:
    by_figures, by_rows = chooser.shipped("figures"), chooser.shipped("rows")
    ledger = Ledger(documents, claim)
    options = figure_options(claim, ledger, models)
    figures, rows = by_figures.choose(options), by_rows.choose(row_options(claim, documents))
    chances = {side: max(figures.chance(side), rows.chance(side)) for side in SIDES}
    is_plain = _takes_no_units(figures)
    answer, counted = _by_figures(claim, figures, models), _by_rows(rows) if is_plain else None
    if counted and _says_more(counted, figures):
        return Reckoning([counted], chances)
    if answer and (not is_plain or _leads(figures, rows, answer.side)):
        return Reckoning([answer, *_dissent(claim, options, figures, answer, models)], chances)
    if counted and _leads(rows, figures, counted.side):
        return Reckoning([counted], chances)
    chances = chances if is_plain else {side: figures.chance(side) for side in SIDES}
    among_others = [one for one in _programs(figures) if _is_among_others(one.program.named[0], ledger)]
    has_the_figure = any(one.program.kind == "value" and one.sums and one.sums[0].holds for one in among_others)
    is_wide = any(len(table.columns) > 2 for document in documents for table in document.all_tables)
    return Reckoning([], chances, doubt_of(claim, figures, ledger), has_the_figure, bool(among_others), is_wide)


def _by_figures(claim: str, choice: Choice[Reckoned], models: Models) -> Answer | None:
    side = choice.side
    sure, chosen = chooser.shipped("figures").confidence(choice, side, has_units(claim)), choice.programs(side)
    if not chosen or sure < _ENOUGH or choice.chance(opposite(side)) > _RIVAL or rival_of(choice, side):
        return None
    sums = [one for program in chosen for one in program.sums]
    looked_up = [program.program.named[0] for program in chosen if program.sums[0].operation == "value"]
    if len(set(looked_up)) < len(looked_up):  # two figures don't mean one cell
        return None
    if all(one.operation == "value" and one.cells[0].around.is_prose for one in sums):  # the readers see that unaided
        return None
    if side == REFUTED and chosen[0].is_adrift and not _is_one_look_up(chosen[0]):
        return None
    if any(one.is_loose for one in chosen) and not _bears_out(claim, chosen, side, models):
        return None
    return Answer(side, sure, sums)


def _is_one_look_up(chosen: Reckoned) -> bool:
    """Which a reader can confirm."""
    return chosen.program.kind == "value" and len(chosen.part.outline.quantities) == 1


def _by_rows(rows: Choice[RowProgram]) -> Answer | None:
    side = rows.side
    sure = chooser.shipped("rows").confidence(rows, side)
    return Answer(side, sure, rows.programs(side)[0].steps) if sure >= _ENOUGH_BY_ROWS[side] else None


def _leads(choice: Choice[Any], other: Choice[Any], side: str) -> bool:
    return choice.chance(side) - other.chance(opposite(side)) >= _CLEAR_LEAD


def _says_more(counted: Answer, figures: Choice[Reckoned]) -> bool:
    """One cell is no reason for "all of them", where the rows have been gone through."""
    chosen = figures.programs(figures.side)
    return all(one.program.kind == "value" for one in chosen) and len(counted.steps) > len(chosen)


def _bears_out(claim: str, chosen: Sequence[Reckoned], side: str, models: Models) -> bool:
    """Words that the table lacks may change the sense, as "closed" does in "closed 120 stores". A reader tells.

    It is shown the cells as if they held the claim's figures, so that it judges only whether they are meant.
    """
    looked_up = [one for one in chosen if one.program.kind == "value" and one.part.quantity]
    if len(looked_up) < len(chosen) or (side == REFUTED and len(chosen[0].part.outline.quantities) > 1):
        return True
    stated = dict.fromkeys(
        _statement(one.program.named[0], one.part.quantity.text) for one in looked_up if one.part.quantity
    )
    return models.entailments(claim, [" ".join(stated)])[0] >= _LIKELY


def _statement(cell: Cell, figure: str) -> str:
    around = cell.around
    setting = dict.fromkeys(filter(None, (around.document.title, around.caption.rstrip("."))))
    return f"{'. '.join(setting)}. {cell.name}: {figure}.".lstrip(". ")


def _dissent(
    claim: str, options: Sequence[Sequence[Option[Reckoned]]], choice: Choice[Reckoned], answer: Answer, models: Models
) -> Iterator[Answer]:
    """Another document on the same subject, whose cells of the same name give the other answer."""
    first = choice.programs(answer.side)[0].program.named[0]
    others = dict.fromkeys(one.program.named[0].around.document.id for one in _programs(choice))
    for name in [one for one in others if one != first.around.document.id][:_MOST_DOCUMENTS]:
        own = [
            [o for o in part if not o.program or {c.around.document.id for c in o.program.program.named} == {name}]
            for part in options
        ]
        alone = chooser.shipped("figures").choose(own)
        for rival in (one.program.named[0] for one in alone.programs(opposite(answer.side))):
            is_alike = (rival.labelled, rival.period.year) == (first.labelled, first.period.year)
            names = choice.programs(answer.side)[0].part.names
            is_one_subject = rival.around.title == first.around.title or (names and names <= rival.around.title)
            if (
                is_alike
                and is_one_subject
                and (other := _by_figures(claim, alone, models))
                and other.side != answer.side
            ):
                yield other
                return


def _takes_no_units(choice: Choice[Reckoned]) -> bool:
    """Whether the claim's numbers can be matched as they are written."""
    best = next(_programs(choice), None)
    if not best:
        return True
    units = [one.unit for one in (*best.part.outline.quantities, best.program.named[0].quantity)]
    return not any(unit.scale or unit.currency for unit in units)


def _programs(choice: Choice[Reckoned]) -> Iterator[Reckoned]:
    return (option.program for part in choice.parts for _, option in part if option.program)


def _is_among_others(cell: Cell, ledger: Ledger) -> bool:
    """Which a reader could take it for."""
    if cell.around.is_prose or cell.quantity.unit.measure == DATE:
        return False
    return sum(other.quantity.unit == cell.quantity.unit for other in ledger.table_of(cell)) > 2
