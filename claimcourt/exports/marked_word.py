"""A draft as a Word file, with a comment on each sentence that was checked."""

from __future__ import annotations

import re
from copy import deepcopy
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

from claimcourt.corpora.packages import opening_package
from claimcourt.corpora.textfiles import for_xml
from claimcourt.exports.remarks import remark
from claimcourt.pipeline.drafts.findings import NOT_CHECKED, DraftCheck

_ADDED_IN_READING = re.compile(r"\[\^\d+\]|\]\((?:[^()\s]|\([^()\s]*\))*\)")
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def write_marked_word(check: DraftCheck, path: Path) -> None:
    """A copy, if the draft is a Word file. Otherwise a new one of its text."""
    import docx
    from docx.text.run import Run

    is_copy = check.source.lower().endswith(".docx")
    if is_copy:
        with opening_package(Path(check.source), "Word file"):
            document = docx.Document(check.source)
    else:
        document = docx.Document()
        turns = [later.start for one, later in pairwise(check.findings) if one.page != later.page]
        for start, end in pairwise([0, *turns, len(check.text)]):
            for number, paragraph in enumerate(re.split(r"\n\s*\n", check.text[start:end].strip("\n"))):
                added = document.add_paragraph(for_xml(paragraph))
                added.paragraph_format.page_break_before = True if start and not number else None
    paragraphs, reached = document.element.body.xpath(".//w:p"), (0, 0)
    for finding in (one for one in check.findings if one.verdict != NOT_CHECKED):
        words = _ADDED_IN_READING.sub("", finding.text) if is_copy else finding.text
        runs, reached = _runs_of(_letters(words), paragraphs, reached)
        anchors = [Run(run, document) for run in runs] or [document.add_paragraph().add_run(for_xml(words))]
        document.add_comment(anchors, for_xml(remark(finding)), author="claimcourt", initials="cc")
    with path.open("wb") as file:
        document.save(file)


def _runs_of(letters: str, paragraphs: list[Any], since: tuple[int, int]) -> tuple[list[Any], tuple[int, int]]:
    """Those that hold the letters' next occurrence, and where that ends: by paragraph, and letters into it."""
    for number in range(since[0], len(paragraphs)):
        held = "".join(_letters(run.text) for run in paragraphs[number].xpath(".//w:r"))
        if letters and (start := held.find(letters, since[1] if number == since[0] else 0)) >= 0:
            end = start + len(letters)
            for edge in (start, end):
                _split(paragraphs[number], edge)
            runs = paragraphs[number].xpath(".//w:r")
            ends = list(accumulate(len(_letters(run.text)) for run in runs))
            return [
                run for run, last in zip(runs, ends, strict=True) if start < last <= end and _letters(run.text)
            ] or runs, (number, end)
    return [], since


def _split(paragraph: Any, edge: int) -> None:
    """End a run after that many letters, so that a comment covers one sentence. All else in the run keeps its place."""
    for run in paragraph.xpath(".//w:r"):
        is_inside = 0 < edge < len(_letters(run.text))
        for number, text in enumerate(run.xpath("w:t") if is_inside else ()):
            places = [place for place, character in enumerate(text.text or "") if character.isalnum()]
            if edge < len(places):
                _cut(run, number, places[edge])
                return
            edge -= len(places)
        edge -= len(_letters(run.text))


def _cut(run: Any, number: int, place: int) -> None:
    """At that place in that one of its texts."""
    run.addnext(rest := deepcopy(run))
    first, second = (one.xpath("w:t")[number] for one in (run, rest))
    for later in list(first.itersiblings()):
        run.remove(later)
    for earlier in [one for one in second.itersiblings(preceding=True) if one is not rest.rPr]:
        rest.remove(earlier)
    first.text, second.text = first.text[:place], second.text[place:]
    for text in (first, second):
        text.set(_XML_SPACE, "preserve")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
