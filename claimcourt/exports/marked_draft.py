"""A draft's paragraphs, each with its sentences marked and their findings to go beside it."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import dataclass

from claimcourt.exports.layout import Block, Mark, laid_out
from claimcourt.exports.remarks import on_citation
from claimcourt.pipeline.drafts.findings import NOT_CHECKED, DraftCheck, Finding


@dataclass(frozen=True)
class Note:
    number: int
    finding: Finding

    @property
    def citation(self) -> str:
        """What is amiss with it, if anything."""
        return "" if self.finding.citation == "confirmed" else on_citation(self.finding)


def paragraphs(check: DraftCheck) -> list[tuple[Block, list[Note]]]:
    """A piece's `strength` is its sentence's verdict, and its `note` that one's number."""
    checked = (one for one in check.findings if one.verdict != NOT_CHECKED)
    notes, marks = [Note(*one) for one in enumerate(checked, 1)], []
    for note in notes:
        one = note.finding
        marks.append(Mark(one.start, one.end, one.verdict, note.number))
        if one.words and one.why.in_claim(one.claim or "")[1]:
            marks.append(Mark(*one.words, f"{one.verdict} words", note.number))
    blocks, starts = list(laid_out(check.text, (), marks)), [one.finding.start for one in notes]
    firsts = [0, *(bisect_left(starts, block.start) for block in blocks[1:]), len(notes)]
    return [(block, notes[firsts[place] : firsts[place + 1]]) for place, block in enumerate(blocks)]
