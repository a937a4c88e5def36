"""A draft as one text, whatever its file: links and notes are written as in Markdown."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from claimcourt.corpora.formats import clutter, html, pdf, text, word
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.packages import blaming
from claimcourt.corpora.places import Place, place_at
from claimcourt.corpora.splitting import sentence_spans
from claimcourt.corpora.textfiles import storable
from claimcourt.errors import InputError

PROSE, HEADING, CODE, TABLE, REFERENCE = "prose", "heading", "code", "table", "reference"
MOST_CHARS = 2_000_000

_KINDS = {"heading_open": HEADING, "paragraph_open": PROSE, "fence": CODE, "code_block": CODE, "html_block": CODE}
_KINDS |= {"table_open": TABLE}
_NOTE = re.compile(r" {0,3}\[\^?[^\[\]\n]{1,60}\]:|\[\d{1,3}\] (?![a-z]+ )")
_LISTED = re.compile(r"\d|[/.]\w|^\s*[-*+\[]|^\W*\w+\W*$", re.M)  # unlike prose
_UNSHOWN = re.compile(r"<head\b.*?</head>|<[^<>]*>|&\w+;", re.S)
_REFERENCES = re.compile(r"\W*(?:references|bibliography|sources|works cited|(?:foot|end)notes)\W*", re.I)
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*?\n---\n", re.S)
_LONGEST_HEADING = 10  # words, in a file that doesn't mark them


class Block(NamedTuple):
    start: int
    end: int
    kind: str


@dataclass(frozen=True)
class Manuscript:
    """`lines` has the offset at which each line begins, or each paragraph in a file that has no lines."""

    text: str
    blocks: Sequence[Block]
    title: str = ""
    lines: Sequence[int] = ()
    places: Sequence[Place] = ()
    markup: str = field(default="", repr=False)  # a web page's own

    def line(self, offset: int) -> int:
        """Or, in a Word file or a PDF, the paragraph."""
        if not self.markup:
            return max(bisect_right(self.lines, offset), 1)
        offsets, lines = self._lines_in_markup
        return lines[max(bisect_right(offsets, offset) - 1, 0)]

    def page(self, offset: int) -> int | None:
        return place_at(self.places, offset).get("page")

    @cached_property
    def _lines_in_markup(self) -> tuple[list[int], list[int]]:
        """Each sentence's offset, and the line that has its first words."""
        shown = _UNSHOWN.sub(lambda tag: "\n" * tag[0].count("\n") or " ", self.markup)
        offsets, lines, reached = [0], [1], 0
        for start, end in sentence_spans(self.text):
            opening = re.findall(r"[A-Za-z0-9]+", re.sub(r"\[\^\d+\]", "", self.text[start:end]).partition("](")[0])[:3]
            if match := re.compile(r"\W+".join(opening)).search(shown, reached):
                offsets.append(start)
                lines.append(lines[-1] + shown.count("\n", reached, match.start()))
                reached = match.start()
        return offsets, lines


def read_manuscript(path: Path, encoding: str | None = None) -> Manuscript:
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"{path} is not a readable file. Check the path.")
    if suffix in (".md", ".markdown", ".txt", ".text", ""):
        found = from_text(text.read_plain(path, encoding).text, plain=suffix in (".txt", ".text"))
    elif suffix == ".pdf":
        found = _from_extracted(pdf.read(path), marked=False)
    elif suffix == ".docx":
        found = _from_page(word.word_page(path), "")
    elif suffix in (".html", ".htm", ".xhtml"):
        with blaming(path, "web page"):
            page = html.parsed(markup := html.markup_of(path), path)
            title = tidy(page.findtext(".//title") or "")
            clutter.drop_unseen(page)
            for menu in page.xpath("//nav"):
                menu.drop_tree()
            found = replace(_from_page(page, title), markup=markup)
    else:
        raise InputError(f"Can't check a {suffix} file. Give Markdown, text, DOCX, PDF or HTML, or JSONL of answers.")
    if not found.blocks:
        raise InputError(f"{path} is empty.")
    return found


def from_text(whole: str, plain: bool = False) -> Manuscript:
    """In `plain` text, an indent is no code."""
    from markdown_it import MarkdownIt

    whole = _within_limit(whole)
    starts = list(accumulate((len(line) + 1 for line in whole.split("\n")), initial=0))
    body = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), whole).replace("\r", " ")
    parser = MarkdownIt().enable("table").disable(["inline", "reference", *(["code", "html_block"] if plain else [])])
    blocks = []
    for token in (token for token in parser.parse(body) if token.type in _KINDS and token.map):
        start, end = (min(starts[number], len(whole)) for number in token.map or ())
        blocks.append(Block(start, start + len(whole[start:end].rstrip()), _KINDS[token.type]))
    return Manuscript(whole, list(_with_references(whole, blocks)), lines=starts)


def _from_page(root: Any, title: str) -> Manuscript:
    extracted = ExtractedText()
    _write_notes(root)
    for link in root.xpath(".//a[@href][not(starts-with(@href, '#'))]"):
        link.text, link.tail = f"[{link.text or ''}", f"]({link.get('href').replace(' ', '%20')}){link.tail or ''}"
    html.add_html(extracted, root)
    extracted.title = title
    return _from_extracted(extracted, marked=True)


def _write_notes(page: Any) -> None:
    notes = {f"#{one.get('id')}": one for one in page.xpath(".//li[@id] | .//p[@id] | .//aside[@id]")}
    numbers: dict[str, int] = {}
    for link in page.xpath(".//sup//a[@href] | .//a[@href][sup]"):
        if (name := link.get("href")) in notes:
            if name not in numbers:
                numbers[name] = len(numbers) + 1
                note = notes[name]
                first = note[0] if len(note) and note[0].tag != "a" and not (note.text or "").strip() else note
                first.text = f"[^{numbers[name]}]: {first.text or ''}"
            link.clear(keep_tail=True)
            link.tag, link.text = "span", f"[^{numbers[name]}]"


def _from_extracted(extracted: ExtractedText, marked: bool) -> Manuscript:
    whole = _within_limit(extracted.text)
    headings = {place.heading for place in extracted.places} | {extracted.title}
    tables = [one.span for one in extracted.tables]
    blocks = []
    for found in re.finditer(r"[^\n]+", whole):
        is_bare = not marked and len(found[0].split()) <= _LONGEST_HEADING and found[0][-1].isalnum()
        in_table = any(start <= found.start() < end for start, end in tables)
        blocks.append(
            Block(*found.span(), TABLE if in_table else HEADING if found[0] in headings or is_bare else PROSE)
        )
    return Manuscript(
        whole, list(_with_references(whole, blocks)), extracted.title, [one.start for one in blocks], extracted.places
    )


def _with_references(whole: str, blocks: Sequence[Block]) -> Iterator[Block]:
    """A note is one wherever it stands, and so is all that is under a heading such as "References"."""
    listing = False
    for start, end, kind in blocks:
        heads_list = bool(_REFERENCES.fullmatch(whole[start:end].partition("\n")[0]))
        listing = heads_list or (listing and kind != HEADING)
        is_reference = kind == PROSE and (_NOTE.match(whole, start) or (listing and _LISTED.search(whole, start, end)))
        yield Block(start, end, REFERENCE if is_reference else kind)


def _within_limit(whole: str) -> str:
    if len(whole) > MOST_CHARS:
        raise InputError(f"The text is over the limit of {MOST_CHARS:,} characters. Split it.")
    return storable(whole)
