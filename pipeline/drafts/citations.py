"""The citations in a draft, and its text without them."""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass

from claimcourt.pipeline.drafts.manuscripts import REFERENCE, Manuscript

DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>\[\]]*[^\s\"<>\[\].,;)]")
URL = re.compile(r"https?://[^\s\"<>\[\]]*[^\s\"<>\[\].,;)]")

_NO_AUTHOR = "|".join(
    [
        *calendar.month_name[1:],
        "FY",
        "Q[1-4]",
        "Since",
        "In",
        "From",
        "Spring",
        "Summer",
        "Winter",
        "Budget",
        "Forecast",
        "Actual",
    ]
)
_NAME = rf"(?!(?:{_NO_AUTHOR})\b)[A-ZÀ-Þ][\w'’-]{{1,30}}"
_AUTHORS = rf"(?P<author>{_NAME})(?:(?:,| and| &)? {_NAME}){{0,4}}(?: et al\.?)?"
_AUTHOR_YEAR = re.compile(rf"{_AUTHORS},? \(?(?P<year>(?:19|20)\d\d)[a-z]?\b")
_CITATION = re.compile(
    r"!?\[(?P<anchor>[^\[\]]{0,300})\](?:\((?P<target>(?:[^()\s]|\([^()\s]*\)){1,2000})(?: \"[^\"]*\")?\)"
    r"|(?<![\d]\])\[(?P<label>[^\[\]^\d][^\[\]]{0,60})\])"
    r"|\[\^(?P<note>[^\[\]]{1,60})\]|\[(?P<numbers>\d{1,3}(?: ?[,–-] ?\d{1,3}){0,20})\]"
    rf"|\(?(?:(?i:doi): ?|<)?(?P<address>{URL.pattern}|{DOI.pattern})>?\)?"
    rf"|[(\[](?:(?:see|cf\.|e\.g\.),? )?(?:(?:van|von|de|der) )*(?P<works>{_NAME}[^()\[\]]{{0,200}}?(?:19|20)\d\d[a-z]?"
    r"(?:[,:] (?:pp?\. ?)?[\d–-]+)?)[)\]]"
    rf"|(?P<narrative>{_AUTHORS.replace('?P<author>', '?:')} \((?:19|20)\d\d[a-z]?\))"
    r"(?=,| [a-z]+ that\b| (?:found|finds|show|report|says|said|note|state))"
)
_ENTRY = re.compile(r"^[ \t]*(?:\[\^?(?P<label>[^\[\]\n]{1,60})\]:?|(?P<number>\d{1,3})[.)]|[-*+])[ \t]", re.M)
_POINTER = re.compile(r"\W*(?:source|link|here|ref\w*|\d+)?\W*", re.I)
_EMPHASIS = re.compile(r"\*{1,3}(?=\S)|(?<=\S)\*{1,3}|(?<!\w)_{1,2}(?=\w)|(?<=\w)_{1,2}(?!\w)|`|^[ \t]*>", re.M)
_LONGEST_RUN = 20


@dataclass(frozen=True)
class Citation:
    """`text` is as the sentence has it, and `entry` all that the draft says of the work."""

    start: int
    text: str
    entry: str
    author: str | None = None
    year: str | None = None


def citations(manuscript: Manuscript) -> tuple[list[Citation], str]:
    """And the text at the same offsets, with spaces in place of them and of emphasis. A link keeps its words."""
    entries, found = dict(_entries(manuscript)), list[Citation]()

    def blanked(match: re.Match[str]) -> str:
        text, start = match[0], match.start()
        cited = list(_cited(match, entries))
        found.extend(cited)
        if not cited and not text.startswith("!"):
            return text
        enclosed = manuscript.text[start - 1 : start] == "(" and manuscript.text[match.end() : match.end() + 1] == ")"
        keeps = match["anchor"] and cited and not enclosed and not _POINTER.fullmatch(match["anchor"])
        return text if match["narrative"] else (f" {match['anchor']}" if keeps else "").ljust(len(text))

    return found, _EMPHASIS.sub(lambda mark: " " * len(mark[0]), _CITATION.sub(blanked, manuscript.text))


def _cited(match: re.Match[str], entries: dict[str, str]) -> Iterator[Citation]:
    def cite(entry: str, text: str = match[0]) -> Citation:
        work = _AUTHOR_YEAR.search(entry) or re.search(
            rf"^\W*(?P<author>{_NAME}),.*?\b(?P<year>(?:19|20)\d\d)\b", entry
        )
        return Citation(match.start(), text, entry, *(work.group("author", "year") if work else ()))

    if match["target"] and not match[0].startswith("!") and not match["target"].startswith(("#", "mailto:")):
        yield cite(f"{match['target']} {match['anchor']}")
    elif (match["label"] or "").casefold() in entries:
        yield cite(f"{entries[match['label'].casefold()]} {match['anchor']}")
    elif match["note"]:
        yield cite(entries.get(match["note"].casefold(), match["note"]))
    elif match["address"]:
        yield cite(match["address"], match["address"])
    for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", match["numbers"] or ""):
        for number in map(str, range(int(first), int(last or first) + 1)[:_LONGEST_RUN]):
            yield cite(entries.get(number, number), f"[{number}]")
    for work in _AUTHOR_YEAR.finditer(match["works"] or match["narrative"] or ""):
        listed = (one for one in entries.values() if work["author"] in one[:60] and work["year"] in one)
        text = work[0].replace("(", "")
        yield Citation(match.start(), text, f"{text} {next(listed, '')}".strip(), work["author"], work["year"])


def _entries(manuscript: Manuscript) -> Iterator[tuple[str, str]]:
    """The notes and the list of references, by label. One without a label goes by its place in the list."""
    blocks = (manuscript.text[start:end] for start, end, kind in manuscript.blocks if kind == REFERENCE)
    count = 0
    for block in blocks:
        marks = list(_ENTRY.finditer(block))
        ends = [*(mark.start() for mark in marks[1:]), len(block)]
        labelled = [(m["label"] or m["number"], block[m.end() : end]) for m, end in zip(marks, ends, strict=False)]
        for label, entry in labelled or [(None, line) for line in block.split("\n")]:
            count += 1
            yield (label or str(count)).casefold(), " ".join(entry.split())
