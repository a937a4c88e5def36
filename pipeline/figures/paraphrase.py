"""Where a claim's words name no one cell, ask a reader which would bear it out if it held the claim's figure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from claimcourt.corpora.embedding import Embedder
from claimcourt.pipeline.figures.assertions import Assertion
from claimcourt.pipeline.figures.cells import Cell
from claimcourt.pipeline.figures.locating import Ledger
from claimcourt.pipeline.figures.sums import Sum, fits
from claimcourt.retrievers.sentences import Ranker

_MOST_RANKED, _MOST_READ = 40, 4
_SURE, _LIKELY = 0.85, 0.5
_LEAD = 3  # times the doubt that is left for the next best


class Models(Embedder, Ranker, Protocol):
    def entailments(self, claim: str, passages: Sequence[str]) -> list[float]:
        """For each, the chance that it supports the claim."""


def paraphrased(claim: str, assertion: Assertion, ledger: Ledger, models: Models) -> Cell | None:
    """The reader sees none of the table's figures, so it can't be led by the right number in the wrong row."""
    [phrase], claimed = assertion.operands, assertion.quantity
    possible = [cell for cell in ledger.cells if fits(assertion, cell) and ledger.could_be_about(cell, phrase)]
    if phrase.period:
        possible = [cell for cell in possible if phrase.period.means(cell.period)]
    if claimed:  # a range is likelier to mean a range, and money to mean money
        possible = [one for one in possible if claimed.upper is None or one.quantity.upper is not None] or possible
        possible = [one for one in possible if not claimed.unit.currency or one.quantity.unit.currency] or possible
    if not claimed or not possible or len(possible) > _MOST_RANKED:
        return None
    stated = {cell: _statement(cell, claimed.text) for cell in possible}
    ranked = _best_first(possible, models.rank(claim, list(stated.values())))[:_MOST_READ]
    chances = dict(zip(ranked, models.entailments(claim, [stated[cell] for cell in ranked]), strict=True))
    best, *rest = _best_first(ranked, list(chances.values()))
    periods = {cell.period.order for cell in possible if cell.around is best.around}
    is_clear = chances[best] >= _SURE and all(1 - chances[other] >= _LEAD * (1 - chances[best]) for other in rest)
    is_other = ledger.is_narrower(best, phrase) or ledger.is_broader(best, phrase)
    return best if is_clear and not is_other and (phrase.period or len(periods) == 1) else None


def bears_out(claim: str, sums: Sequence[Sum], models: Models) -> bool:
    """Whether their cells would, if they held the claim's figures."""
    stated = dict.fromkeys(
        _statement(one.cells[0], one.assertion.quantity.text) for one in sums if one.assertion.quantity
    )
    return models.entailments(claim, [" ".join(stated)])[0] >= _LIKELY


def _best_first(cells: Sequence[Cell], scores: Sequence[float]) -> list[Cell]:
    return [cell for cell, _ in sorted(zip(cells, scores, strict=True), key=lambda pair: -pair[1])]


def _statement(cell: Cell, figure: str) -> str:
    around = cell.around
    setting = dict.fromkeys(filter(None, (around.document.title, around.caption.rstrip("."))))
    return f"{'. '.join(setting)}. {cell.name}: {figure}."
