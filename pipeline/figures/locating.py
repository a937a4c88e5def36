"""Find the cells that a phrase could mean. Its names and period must be theirs, so another company's never do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from claimcourt.pipeline.figures.cells import MOST_ROWS, Cell, Label
from claimcourt.pipeline.figures.periods import Period
from claimcourt.pipeline.figures.phrases import Phrase
from claimcourt.pipeline.figures.sums import DoubtError
from claimcourt.pipeline.figures.vocabulary import ACCOUNTS, CONTRASTED, QUALIFIERS, UNREALISED

PERIOD = -1  # as an axis, beside the places of a cell's labels

_MOST_STRANGE = 3  # words of a phrase that the table and its surroundings lack


class Ledger:
    """The cells of the documents that were found."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        self.cells = list(cells)
        self.known: set[str] = set()  # every word of a label, title or caption
        self._tables: dict[int, list[Cell]] = defaultdict(list)
        self._labelling: dict[int, set[str]] = defaultdict(set)
        self._titling: set[str] = set()
        for cell in self.cells:
            self._tables[id(cell.around)].append(cell)
            self._labelling[id(cell.around)].update(*(label.needed for label in cell.labels))
            self._titling |= cell.around.title
            self.known.update(cell.around.subject, cell.labelled)

    def table_of(self, cell: Cell) -> list[Cell]:
        return self._tables[id(cell.around)]

    def best(
        self, phrase: Phrase, fits: Callable[[Cell], bool], by_unit: bool, unnamed: int | None = None
    ) -> list[Cell]:
        """All that tie. What is measured may go unnamed if it is known `by_unit`, and so may the axis `unnamed`."""
        scored = [(self._score(cell, phrase, by_unit, unnamed), cell) for cell in self.cells if fits(cell)]
        top = max((score for score, _ in scored if score is not None), default=None)
        return [cell for score, cell in scored if score is not None and score == top]

    def along(self, cell: Cell, axis: int) -> list[Cell]:
        """Those of its table that differ from it on that axis alone, itself among them, and no total."""
        if cell.around.partial:
            raise DoubtError(f"reads no more than {MOST_ROWS:,} rows of a table, and this needs them all")
        table = self.table_of(cell)
        rows = {one.row.start: one.keys for one in table}.values()
        # A row's other labels only describe it, unless it takes them to tell the rows apart.
        repeats = 0 <= axis < len(cell.keys) and len({_dated(keys, axis) for keys in rows}) < len(rows)

        def place(one: Cell) -> list[object]:
            if axis == PERIOD:
                return [*(label.needed for label in one.labels), one.period.part and one.period.part[0]]
            if axis < len(one.keys):
                return [one.column, one.period, *(key for n, key in enumerate(one.keys) if n != axis and repeats)]
            return [one.row, one.period]

        own = place(cell)
        alike = (one for one in table if place(one) == own and one.quantity.unit == cell.quantity.unit)
        return [one for one in alike if axis == PERIOD or not (one.labels[axis].is_total or one.labels[axis].is_part)]

    def could_be_about(self, cell: Cell, phrase: Phrase) -> bool:
        """By its period and names alone. Prose may mention a rival, so a name that is only there seldom counts."""
        around = cell.around
        rest = (phrase.own & phrase.names) - cell.labelled - around.subject
        allowed = around.nearby if phrase.names & around.title else around.topic
        elsewhere = self._labelling[id(around)] | self._titling
        return not (rest - allowed or rest & elsewhere) and (phrase.period or Period()).means(cell.period, True)

    def is_broader(self, cell: Cell, phrase: Phrase) -> bool:
        """Whether a label has a word that makes it another figure, as in "GDP per capita" or "Interest expense"."""
        section, *keys = cell.keys
        for label in (*keys, cell.column, *([] if any(key.needed for key in keys) else [section])):
            missing, shared = label.needed - phrase.claimed - cell.around.subject, label.needed & phrase.claimed
            if shared and (missing & QUALIFIERS or (missing and shared <= ACCOUNTS)) and not label.unit.measure:
                return True
        return bool(cell.labelled & UNREALISED - phrase.claimed)

    def is_plain(self, cell: Cell, phrase: Phrase) -> bool:
        """Whether the table accounts for every word that matters, verbs too."""
        return not phrase.telling - cell.labelled - cell.around.subject - phrase.names

    def is_narrower(self, cell: Cell, phrase: Phrase) -> bool:
        """Whether the phrase means a part or a kind of what the cell gives, by a word that the table lacks."""
        around, labelled = cell.around, cell.labelled
        rest = phrase.own - labelled - around.subject
        # Beside a label that is only half named, the strange word may stand for its other half.
        needed = frozenset().union(*(label.needed for label in cell.labels if label.needed <= phrase.claimed))
        measured = (needed | around.subject - around.title - labelled) - phrase.names
        measured &= ACCOUNTS if any(key.needed - ACCOUNTS for key in cell.keys) else measured  # else it is a row's name
        narrowed = {a for a, b in phrase.narrowing if b in measured and (b in labelled or a not in around.nearby)}
        return bool(rest & (narrowed | QUALIFIERS | CONTRASTED))

    def _score(self, cell: Cell, phrase: Phrase, by_unit: bool, unnamed: int | None) -> float | None:
        wanted, around, labelled = phrase.period, cell.around, cell.labelled
        if wanted and not wanted.means(cell.period, within=unnamed == PERIOD):
            return None
        named = [_is_named(label, phrase) or n == unnamed for n, label in enumerate(cell.labels)]
        keys = [one for key, one in zip(cell.keys[1:], named[1:], strict=False) if key.needed or key.is_total]
        lacking = [cell.keys[1]] * bool(keys and not any(keys)) + [cell.column] * (not named[-1] and not cell.only)
        if lacking[by_unit:] or any(label.needed & QUALIFIERS or not _may_go_unnamed(cell, label) for label in lacking):
            return None
        rest = phrase.own - labelled - around.subject
        strange = rest - around.nearby
        rivals = rest & self._labelling[id(around)]
        if not self.could_be_about(cell, phrase) or rest & (QUALIFIERS | CONTRASTED) or len(strange) > _MOST_STRANGE:
            return None
        if self.is_broader(cell, phrase):
            return None
        if (self.is_narrower(cell, phrase) or rivals) and not (by_unit and not lacking):
            return None
        if not phrase.claimed & (labelled | around.subject - around.title) and not cell.only:
            return None
        shown = (label for n, label in enumerate(cell.labels) if n != unnamed and named[n])
        dated = any(label.period != Period() for label in cell.labels)
        return (
            2 * len(phrase.said & labelled)
            + len(phrase.claimed & labelled)
            + 2.5 * len(phrase.claimed & around.subject - labelled)
            - 1.5 * sum(len(label.needed - phrase.claimed - around.subject) for label in shown)
            - 3.5 * len(lacking)
            - 0.1 * (dated and not wanted and unnamed != PERIOD)
            + 0.1 * bool(wanted and wanted.part == cell.period.part and unnamed != PERIOD)
        )


def _dated(keys: tuple[Label, ...], axis: int) -> tuple[object, ...]:
    return keys[axis], *(key.period for key in keys)


def _is_named(label: Label, phrase: Phrase) -> bool:
    """A physical unit already tells "Range per charge" from any other range."""
    qualified = (label.needed - phrase.claimed) & QUALIFIERS - ({"per"} if label.unit.measure else set())
    return not label.needed or bool(label.needed & phrase.claimed and not qualified)


def _may_go_unnamed(cell: Cell, label: Label) -> bool:
    """Only a label that says what is measured, as one does that has the unit or stands by a cell that has its own."""
    return bool(label.unit.measure) or any(map(str.isalpha, cell.quantity.text))
