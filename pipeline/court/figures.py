"""The figures seat's turn. It speaks last on a premise, and its sums outrank any reading of the same numbers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from claimcourt.corpora.documents import HIGH, LOW, NORMAL, Document
from claimcourt.corpora.tables import Span
from claimcourt.pipeline.court.debate import Debate
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.searches import CorpusSearches
from claimcourt.pipeline.court.seats import FIGURES_SEAT, LOCAL_READERS
from claimcourt.pipeline.figures import working
from claimcourt.pipeline.figures.assertions import needs_arithmetic
from claimcourt.pipeline.figures.cells import cells_of
from claimcourt.pipeline.figures.locating import Ledger
from claimcourt.pipeline.figures.prose import in_prose, repeats_figures
from claimcourt.pipeline.figures.quantities import quantities
from claimcourt.pipeline.figures.reckoning import reckoned
from claimcourt.pipeline.figures.sums import DoubtError, Sum
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.provenance.entries import Exhibit, Reckoning
from claimcourt.provenance.record import millionths
from claimcourt.provenance.rulings import current
from claimcourt.retrievers.hybrid import Match
from claimcourt.retrievers.progressive import Excerpt

_DOCUMENTS = 12  # reports that look alike rank alike
_PROSE_EXHIBITS = 3
_SURE_OF_CELLS, _SURE_OF_PROSE = millionths(0.96), millionths(0.9)
_NO_CELL = "can't tell which cell is meant, if any, or which sum"


class FiguresSeat:
    def __init__(self, debate: Debate, by_corpus: Sequence[CorpusSearches], runtime: Runtime) -> None:
        self._debate = debate
        self._hearing = debate.hearing
        self._claim: str = debate.premise["text"]
        self.embed, self.rank, self._read = runtime.embed, runtime.rank, runtime.read
        self._exhibits = debate.graph.exhibits(debate.premise)
        self._turn = Turn(max((move["round"] for move in debate.graph.all("move")), default=0), FIGURES_SEAT, "expert")
        # Low sources are searched only if the others settled nothing, which is when the readers turned to them.
        searched = [
            (searches.corpus, one)
            for searches in by_corpus
            for one in (searches.main, searches.high, searches.low if searches.low and searches.low.admitted else None)
        ]
        self._found: dict[Document, tuple[Match, str | None]] = {
            match.document: (match, corpus) for corpus, one in searched if one for match in one.with_tables(_DOCUMENTS)
        }

    def entailments(self, claim: str, passages: Sequence[str]) -> list[float]:
        self._hearing.reads += len(passages)
        reader = LOCAL_READERS[str(FIGURES_SEAT.reader)]
        return [chances[0] for chances in self._read(reader.model, reader.adapted, claim, passages)]

    def speak(self) -> None:
        for ledger in self._ledgers():
            try:
                tabled, doubt = reckoned(self._claim, ledger, self), None
            except DoubtError as error:
                tabled, doubt = [], str(error)
            if tabled:
                break
        written = list(self._in_prose(any_figure=bool(tabled)))
        for sums in tabled:
            self._report(sums, _SURE_OF_CELLS)
        for sums in written:
            self._report(sums, _SURE_OF_PROSE)
        if not tabled and not written:
            self._abstain(ledger, doubt)

    def _ledgers(self) -> Iterator[Ledger]:
        """Each adds the next level of trust, so that a less trusted table can't outbid or muddle another."""
        cells = {document: list(cells_of(document, self._claim)) for document in self._found}
        levels = [level for level in (HIGH, NORMAL, LOW) if any(document.trust == level for document in cells)]
        for count in range(1, len(levels)) if self._debate.rules.defences else ():
            yield Ledger(cell for document in cells if document.trust in levels[:count] for cell in cells[document])
        yield Ledger(cell for own in cells.values() for cell in own)

    def _abstain(self, ledger: Ledger, doubt: str | None) -> None:
        """Silently, unless it has a doubt of its own or a reader has quoted a table."""
        suspect = self._exhibits if ledger.cells and needs_arithmetic(self._claim) else []
        barred = [one["id"] for one in suspect if self._rests_on_a_table(one, ledger)]
        if barred or doubt:
            reckoning = self._reckoning(sums=[], bars=barred, doubt=doubt or _NO_CELL)
            self._debate.move(self._turn, "abstain", reckoning=reckoning["id"])

    def _in_prose(self, any_figure: bool) -> Iterator[list[Sum]]:
        """Where a source has the claim's own figures and no table speaks, the readers need no help."""
        excerpts = [self._hearing.excerpts[one["id"]] for one in self._exhibits[:_PROSE_EXHIBITS]]
        if not any_figure and any(repeats_figures(self._claim, _prose(one)) for one in excerpts):
            return
        for exhibit, excerpt in zip(self._exhibits, excerpts, strict=False):
            if sums := in_prose(self._claim, excerpt.document, _outside_tables(excerpt), self, any_figure):
                self._found[excerpt.document] = excerpt.match, self._debate.graph[exhibit["source"]].get("corpus")
                yield sums

    def _rests_on_a_table(self, exhibit: Exhibit, ledger: Ledger) -> bool:
        """Readers take the right number in the wrong row for support, so their word on figures there doesn't count."""
        excerpt = self._hearing.excerpts[exhibit["id"]]
        if quantities(self._claim) and repeats_figures(self._claim, _prose(excerpt)):
            return False
        rows = {cell.row[:2] for cell in ledger.cells if cell.around.document.id == excerpt.document.id}
        read = [quote for one in (exhibit, *self._debate.graph.readings(exhibit)) for quote in one["quotes"]]
        return any(quote["start"] < end and start < quote["end"] for start, end in rows for quote in read)

    def _report(self, sums: Sequence[Sum], confidence: int) -> None:
        cells, exhibits = [cell for one in sums for cell in one.cells], {}
        for key, around in {id(cell.around): cell.around for cell in cells}.items():
            spans = dict.fromkeys([*(cell.row[:2] for cell in cells if cell.around is around), *around.quoted])
            match, corpus = self._found[around.document]
            excerpt = Excerpt(self._claim, match, tuple(spans), 0.0, self._claim, "pro", match.score)
            exhibits[key] = self._hearing.exhibit(self._debate.premise, excerpt, self._turn, corpus)["id"]
        reckoning = self._reckoning(
            sums=[working.recorded(one, exhibits) for one in sums], bars=[], confidence=confidence
        )
        found: dict[str, Any] = {"verdict": current.side(reckoning, self._debate.graph), "confidence": confidence}
        cites = [{"exhibit": name} for name in dict.fromkeys(exhibits.values())]
        self._debate.move(self._turn, "reckon", reckoning=reckoning["id"], cites=cites, **found)

    def _reckoning(self, **fields: object) -> Reckoning:
        made: Reckoning = self._hearing.add(
            "reckoning", premise=self._debate.premise["id"], **fields, **self._turn.fields()
        )
        return made


def _prose(excerpt: Excerpt) -> str:
    return " ".join(excerpt.document.text[start:end] for start, end in _outside_tables(excerpt))


def _outside_tables(excerpt: Excerpt) -> list[Span]:
    tables = [table.span for table in excerpt.document.all_tables]
    return [(start, end) for start, end in excerpt.spans if not any(start < b and a < end for a, b in tables)]
