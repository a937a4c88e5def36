"""How well a cell answers to a part of a claim, as features. None of them looks at the cell's figure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from claimcourt.pipeline.figures.cells import BLANK, Cell, Label
from claimcourt.pipeline.figures.chooser import Features
from claimcourt.pipeline.figures.ledger import Ledger, vocabulary
from claimcourt.pipeline.figures.likeness import Likeness
from claimcourt.pipeline.figures.parts import Part, Words
from claimcourt.pipeline.figures.periods import Period
from claimcourt.pipeline.figures.vocabulary import CONTRASTED, LIGHT, QUALIFIERS, words

_MOST_COUNTED = 3  # words; more of a kind say no more


class Named(NamedTuple):
    """Of a label: the share of its words that the claim has, those that it lacks, and the claim's words for it."""

    share: float
    lacking: dict[str, float]
    by: dict[str, float]


class Matcher:
    def __init__(self, part: Part, ledger: Ledger, likeness: Likeness) -> None:
        self.part, self.ledger, self._likeness = part, ledger, likeness
        self._labels: dict[Label, Named] = {}
        self._cells: dict[Cell, Features] = {}
        self._explained: dict[Cell, dict[str, float]] = {}
        self._telling = part.own - LIGHT - part.operators

    def named(self, label: Label) -> Named:
        if label not in self._labels:
            said = {word: self._said(word) for word in label.words}
            lacking = {word: 1 - said[word][1] for word in label.needed & label.words if said[word][1] < 1}
            by = {ours: near for ours, near in sorted(said.values(), key=lambda one: one[1]) if near}
            self._labels[label] = Named(1 - sum(lacking.values()) / len(label.needed or [0]), lacking, by)
        return self._labels[label]

    def _said(self, word: str) -> tuple[str, float]:
        if word in self.part.claimed:
            return word, 1.0
        near = ((ours, size) for ours, size in self._likeness.get(word, {}).items() if ours in self.part.claimed)
        return max(near, key=lambda one: one[1], default=("", 0.0))

    def explained(self, cell: Cell) -> dict[str, float]:
        """The claim's words that its labels account for."""
        if cell not in self._explained:
            pairs = (pair for label in cell.labels for pair in self.named(label).by.items())
            self._explained[cell] = dict(sorted(pairs, key=lambda pair: pair[1]))
        return self._explained[cell]

    def promise(self, cell: Cell) -> float:
        """A rough score, which only makes the shortlist."""
        around, named = cell.around, [self.named(label) for label in cell.labels]
        said = sum(
            near * (0.3 if word in LIGHT else 1 + (word in self.part.own))
            for word, near in self.explained(cell).items()
        )
        lacking = 0 if around.is_prose else sum(min(sum(one.lacking.values()), 2) for one in named[1:])
        setting = len(self._telling & (around.subject | around.introduction) - cell.labelled)
        return said / (1 + around.is_prose * 0.3) + setting - 0.6 * lacking - 4 * bool(self.strangers(cell))

    def strangers(self, cell: Cell) -> Words:
        """Names of the claim's that its document lacks, or has only in passing while another is about them."""
        rest = self.part.names - LIGHT - cell.around.subject - self.explained(cell).keys()
        return rest - (vocabulary(cell.around.document) - self.ledger.titling)

    def of_cell(self, cell: Cell) -> Features:
        if cell not in self._cells:
            found = dict(self._of_prose(cell) if cell.around.is_prose else self._of_labels(cell))
            found["a name is strange"] = bool(self.strangers(cell))
            self._cells[cell] = {name: size for name, size in found.items() if size}
        return self._cells[cell]

    def _of_labels(self, cell: Cell) -> Features:
        group, *keys = cell.keys
        row = max(keys, key=lambda key: (bool(key.needed), self.named(key).share), default=group)
        if row.is_total and not row.needed and group.needed:  # a bare total goes by the name of its group
            group, row = BLANK, group
        found: Features = {}
        for role, own in (("group", group), ("row", row), ("column", cell.column)):
            share, lacking, by = self.named(own)
            lacking = {word: size for word, size in lacking.items() if word not in cell.around.title}
            role = "only column" if own is cell.column and cell.only else role
            found[f"{role} is blank"] = not own.needed
            found[f"{role} is a total"] = own.is_total
            found[f"{role} is named"] = share if own.needed else 0
            found[f"{role} is named in full"] = bool(own.needed and not lacking)
            found[f"{role} is unnamed{', and has the unit' * self._has_unit(own)}"] = bool(lacking and not by)
            found[f"{role} is named in another part"] = bool(by and not by.keys() & self.part.own)
            found[f"{role} lacks words"] = min(sum(lacking.values()), _MOST_COUNTED)
            found[f"{role} lacks its first word"] = bool(by and lacking.keys() & words(own.text.partition(" ")[0]))
            found[f"{role} lacks a qualifier"] = bool(lacking.keys() & (QUALIFIERS | CONTRASTED))
            found[f"{role} has other dates"] = own.period not in (Period(), cell.period) and not self.is_dated(own)
            found |= {f"{'group' if own is group else 'label'} lacks: {word}": size for word, size in lacking.items()}
        setting = cell.around.subject - cell.around.title
        found["caption is named"] = len(setting & self.part.claimed) / len(setting or [0])
        found["nothing is named"] = not (self.explained(cell).keys() | setting & self.part.claimed) - LIGHT
        return found | {f"caption lacks: {word}": 1 for word in setting - self.part.claimed if len(setting) < 12}

    def _of_prose(self, cell: Cell) -> Features:
        opening, clause = (self.named(label) for label in cell.keys)
        return {
            "prose": 1,
            "clause is named": clause.share if cell.keys[1].needed - LIGHT else opening.share,
            "clause is unnamed": not (clause.by.keys() - LIGHT) and bool(clause.lacking.keys() - LIGHT),
            "clause lacks words": min(len(clause.lacking.keys() - LIGHT), 2 * _MOST_COUNTED) / 2,
            "clause lacks a qualifier": bool(clause.lacking.keys() & (QUALIFIERS | CONTRASTED)),
        }

    def _has_unit(self, label: Label) -> bool:
        return bool(self.part.quantity and self.part.quantity.unit.measure and label.unit.measure)

    def is_dated(self, label: Label) -> bool:
        return any(one.means(label.period, within=True) for one in self.part.ends)

    def left_over(self, cells: Sequence[Cell]) -> dict[str, float]:
        """The part's words that neither the cells' labels nor their captions account for."""
        left = dict.fromkeys(self.part.own, 1.0)
        for cell in cells:
            # A caption doesn't account for a word that another row has, as "Operations" doesn't for "operating".
            setting = cell.around.subject - (self.ledger.labelling(cell) & QUALIFIERS)
            for word, near in (dict.fromkeys(setting, 1.0) | self.explained(cell)).items():
                if word in left:
                    left[word] = min(left[word], 1 - near)
        return {word: size for word, size in left.items() if size}

    def of_wording(self, cells: Sequence[Cell], left: dict[str, float]) -> Features:
        """By where else each word that is left over occurs."""
        around, found = cells[0].around, dict[str, float]()
        labelled = self.part.own.intersection(word for cell in cells for word in self.explained(cell))
        places = (
            ("a label of its table", frozenset[str]() if around.is_prose else self.ledger.labelling(cells[0])),
            ("the introduction", around.introduction),
            ("another label", self.ledger.known),
            ("the prose around", around.nearby),
            ("the document", vocabulary(around.document)),
        )
        for word in left.keys() & self._telling:
            place = next((name for name, own in places if word in own), "nothing")
            kinds = [f"{'name' if word in self.part.names else 'word'} left, in {place}"]
            kinds += ["qualifier left"] * (word in QUALIFIERS or word in CONTRASTED)
            if place != "the introduction" and word not in self.part.names:
                kinds += ["modifier left"] * any(a == word and b in labelled for a, b in self.part.modifiers)
            found |= {kind: min(found.get(kind, 0) + left[word], _MOST_COUNTED) for kind in kinds}
        asides = (one for one in self.part.asides if one & left.keys() & self._telling - self.part.names)
        found["a clause is left"] = any(one.isdisjoint(labelled - LIGHT) for one in asides)
        found |= {f"modifier left, with {a}": 1 for a, b in self.part.modifiers if a in left and b in labelled}
        found["share of words left"] = sum(left.get(word, 0) for word in self._telling) / len(self._telling or [0])
        found[f"words in {'clauses' if around.is_prose else 'labels'}"] = min(len(labelled - LIGHT), 2 * _MOST_COUNTED)
        found["light words in labels"] = min(len(labelled & LIGHT), _MOST_COUNTED)
        return found


def dating(wanted: Sequence[Period], cell: Cell) -> str | None:
    """How its period stands to those of the claim's that it could be of. None if it is plainly another."""
    own = cell.period
    wanted = [one for one in wanted if not any(label.period == one != own for label in cell.labels)]
    if not wanted:
        return "no period is claimed" if own != Period() else "no periods"
    if any(one.means(own) for one in wanted):
        return "the period"
    if not own.year and not own.part:
        return "undated"
    return "the year" if any(one.year == own.year and not own.split and own.length for one in wanted) else None
