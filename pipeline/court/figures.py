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
from claimcourt.pipeline.figures import row_working, working
from claimcourt.pipeline.figures.prose import in_prose, repeats_figures
from claimcourt.pipeline.figures.quantities import quantities
from claimcourt.pipeline.figures.reckoning import Answer, Reckoning, reckoned
from claimcourt.pipeline.figures.row_steps import Step
from claimcourt.pipeline.figures.sums import Sum
from claimcourt.pipeline.figures.surroundings import Surroundings
from claimcourt.pipeline.models.runtime import Runtime
from claimcourt.provenance import entries
from claimcourt.provenance.entries import Exhibit, ExhibitId
from claimcourt.provenance.record import millionths
from claimcourt.provenance.rulings import current
from claimcourt.provenance.verdicts import REFUTED, SIDES, SUPPORTED
from claimcourt.retrievers.hybrid import Match
from claimcourt.retrievers.progressive import Excerpt

_DOCUMENTS = 12  # reports that look alike rank alike
_PROSE_EXHIBITS = 3
_PLAUSIBLE = 0.25  # a side's chance by the programs, below which a reader's word on their table needs no weighing
_NOT_THIS_ROW = "finds the claim's figure in the table, but not under the claim's words"
_UNCONFIRMED = "can't confirm or contradict it from the source's table"
_AT_ODDS = "leans towards the claim, but the source's wording leans against it"


class FiguresSeat:
    def __init__(self, debate: Debate, by_corpus: Sequence[CorpusSearches], runtime: Runtime) -> None:
        self._debate, self._hearing, self._by_corpus = debate, debate.hearing, by_corpus
        self._claim: str = debate.premise["text"]
        self.embed, self._read = runtime.embed, runtime.read
        self._found: dict[Document, tuple[Match, str | None]] = {}
        self._turn = Turn(0, FIGURES_SEAT, "expert")
        self._reckoned: dict[tuple[Document, ...], Reckoning] = {}

    def entailments(self, claim: str, passages: Sequence[str]) -> list[float]:
        self._hearing.reads += len(passages)
        reader = LOCAL_READERS[str(FIGURES_SEAT.reader)]
        return [chances[0] for chances in self._read(reader.model, reader.adapted, claim, passages)]

    def settles_it(self) -> bool:
        """Whether the most trusted documents give sums, so that no debate could change the verdict."""
        return not self._debate.rules.tolerate and bool(self._reckon(next(self._by_trust())).answers)

    def speak(self) -> None:
        graph = self._debate.graph
        self._turn = Turn(max((move["round"] for move in graph.all("move")), default=0), FIGURES_SEAT, "expert")
        for documents in self._by_trust():
            if (reckoning := self._reckon(documents)).answers:
                break
        is_tabled = any(not _surroundings(one)[0].is_prose for answer in reckoning.answers for one in answer.steps)
        written = list(self._in_prose(any_figure=is_tabled)) if is_tabled or not reckoning.answers else []
        for answer in (*reckoning.answers, *written):
            self._report(answer)
        if not reckoning.answers and not written:
            self._abstain(reckoning)

    @property
    def _exhibits(self) -> list[Exhibit]:
        return self._debate.graph.exhibits(self._debate.premise)

    def _reckon(self, documents: tuple[Document, ...]) -> Reckoning:
        if documents not in self._reckoned:
            self._reckoned[documents] = reckoned(self._claim, documents, self)
        return self._reckoned[documents]

    def _by_trust(self) -> Iterator[tuple[Document, ...]]:
        """Each adds the next level of trust, so that a less trusted table can't outbid or muddle another."""
        # Low sources are searched only if the others settled nothing, which is when the readers turned to them.
        for searches in self._by_corpus:
            for one in (searches.main, searches.high, searches.low if searches.low and searches.low.admitted else None):
                self._found |= {
                    match.document: (match, searches.corpus) for match in (one.with_tables(_DOCUMENTS) if one else ())
                }
        for exhibit in self._exhibits[:_PROSE_EXHIBITS] if quantities(self._claim) else ():
            excerpt = self._hearing.excerpts[exhibit["id"]]
            self._found.setdefault(
                excerpt.document, (excerpt.match, self._debate.graph[exhibit["source"]].get("corpus"))
            )
        trusts = {one.trust for one in self._found} | {
            self._debate.graph[one["source"]]["trust"] for one in self._exhibits
        }
        levels = [level for level in (HIGH, NORMAL, LOW) if level in trusts]
        for count in range(1, len(levels)) if self._debate.rules.defences else ():
            yield tuple(document for document in self._found if document.trust in levels[:count])
        yield tuple(self._found)

    def _abstain(self, reckoning: Reckoning) -> None:
        """Silently, unless it has a doubt of its own or the readers' verdict goes against what it found."""
        lean, barred, doubt = self._debate.finding()["verdict"], [], reckoning.doubt
        on_tables = [one["id"] for one in self._exhibits if self._rests_on_a_table(one)]
        support, refutation = (reckoning.chances[side] for side in SIDES)
        if lean == REFUTED and (support > max(refutation, _PLAUSIBLE) or doubt):
            barred = [one["id"] for one in self._exhibits] if support > refutation else on_tables
            doubt = doubt or _AT_ODDS  # its figures may be in running text, with no table near
        elif lean == REFUTED and (reckoning.is_numeric or reckoning.is_wide) and refutation < 2 * _PLAUSIBLE:
            barred = on_tables
        elif lean == SUPPORTED and reckoning.has_the_figure and support < _PLAUSIBLE:
            # Readers take the right number in the wrong row for support.
            barred, doubt = on_tables, doubt or (_NOT_THIS_ROW if on_tables else None)
        elif lean == SUPPORTED and reckoning.is_wide and support < _PLAUSIBLE:
            barred = on_tables  # on train tables, such support is wrong three times in four
        elif lean == SUPPORTED and (refutation > max(support, _PLAUSIBLE) or doubt):
            barred = on_tables
        if barred or (doubt and lean not in SIDES):
            chances = {side: millionths(0.02 + 0.3 * chance) for side, chance in reckoning.chances.items()}
            made = self._reckoning(sums=[], bars=barred, doubt=doubt or _UNCONFIRMED, chances=chances)
            self._debate.move(self._turn, "abstain", reckoning=made["id"])

    def _in_prose(self, any_figure: bool) -> Iterator[Answer]:
        """Where a source has the claim's own figures and no table speaks, the readers need no help."""
        excerpts = [self._hearing.excerpts[one["id"]] for one in self._exhibits[:_PROSE_EXHIBITS]]
        is_repeated = not any_figure and any(repeats_figures(self._claim, _prose(one)) for one in excerpts)
        for exhibit, excerpt in zip(self._exhibits, excerpts, strict=False):
            if answer := in_prose(
                self._claim, excerpt.document, _outside_tables(excerpt), self, is_repeated, any_figure
            ):
                self._found[excerpt.document] = excerpt.match, self._debate.graph[exhibit["source"]].get("corpus")
                yield answer

    def _rests_on_a_table(self, exhibit: Exhibit) -> bool:
        excerpt = self._hearing.excerpts[exhibit["id"]]
        if quantities(self._claim) and repeats_figures(self._claim, _prose(excerpt)):
            return False
        read = [quote for one in (exhibit, *self._debate.graph.readings(exhibit)) for quote in one["quotes"]]
        tables = (table.span for table in excerpt.document.all_tables)
        return any(quote["start"] < end and start < quote["end"] for start, end in tables for quote in read)

    def _report(self, answer: Answer) -> None:
        quoted: dict[int, tuple[Surroundings, list[Span]]] = {}
        for step in answer.steps:
            for around, span in _quoted(step):
                quoted.setdefault(id(around), (around, []))[1].append(span)
        exhibits = {key: self._exhibit(around, spans) for key, (around, spans) in quoted.items()}
        sums = [
            working.recorded(one, exhibits)
            if isinstance(one, Sum)
            else row_working.recorded(one, exhibits[id(one.records.around)])
            for one in answer.steps
        ]
        made = self._reckoning(sums=sums, bars=[], confidence=millionths(answer.confidence))
        found: dict[str, Any] = {"verdict": current.side(made, self._debate.graph), "confidence": made["confidence"]}
        cites = [{"exhibit": name} for name in dict.fromkeys(exhibits.values())]
        self._debate.move(self._turn, "reckon", reckoning=made["id"], cites=cites, **found)

    def _exhibit(self, around: Surroundings, spans: Sequence[Span]) -> ExhibitId:
        match, corpus = self._found[around.document]
        excerpt = Excerpt(
            self._claim, match, tuple(dict.fromkeys([*spans, *around.quoted])), 0.0, self._claim, "pro", match.score
        )
        return self._hearing.exhibit(self._debate.premise, excerpt, self._turn, corpus)["id"]

    def _reckoning(self, **fields: object) -> entries.Reckoning:
        made: entries.Reckoning = self._hearing.add(
            "reckoning", premise=self._debate.premise["id"], **fields, **self._turn.fields()
        )
        return made


def _surroundings(step: Sum | Step) -> list[Surroundings]:
    return [around for around, _ in _quoted(step)]


def _quoted(step: Sum | Step) -> Iterator[tuple[Surroundings, Span]]:
    """Each row that it uses, and any note elsewhere that gives a row its scale."""
    if not isinstance(step, Sum):
        yield from ((step.records.around, step.records.table.rows[row][:2]) for row in row_working.rows_of(step))
        return
    for cell in step.cells:
        yield cell.around, cell.row[:2]
        if cell.has_usual_scale and cell.around.usual_scale:
            yield cell.around, cell.around.usual_scale[0]


def _prose(excerpt: Excerpt) -> str:
    return " ".join(excerpt.document.text[start:end] for start, end in _outside_tables(excerpt))


def _outside_tables(excerpt: Excerpt) -> list[Span]:
    tables = [table.span for table in excerpt.document.all_tables]
    return [(start, end) for start, end in excerpt.spans if not any(start < b and a < end for a, b in tables)]
