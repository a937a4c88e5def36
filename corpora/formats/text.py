"""Plain text and Markdown, which are stored as they are, but for what Markdown shows as struck out or unticked."""

from __future__ import annotations

import re
from itertools import accumulate, pairwise
from pathlib import Path

from claimcourt.corpora.formats.extracted import ExtractedText
from claimcourt.corpora.places import Place
from claimcourt.corpora.textfiles import whole_text
from claimcourt.corpora.typography import NOT_TICKED
from claimcourt.errors import InputError

_TOP_HEADING = re.compile(r"\A\s*(?:---\n.*?\n---\s*)?# +([^\n]+)", re.S)
_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.S)
_DATE = re.compile(r"^date:(.+)", re.M | re.I)
_UNSAID = re.compile(
    r"(?P<code>^ {0,3}(?P<fence>```|~~~)(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)|`[^`\n]{1,500}`)"
    r"|(?P<item>^[ >]{0,20}(?:[-*+]|\d+[.)]) )\[ \]|(?<![~\\])~~(?![\s~])(?:[^~\n]|\n(?!\n)){1,2000}(?<!\s)~~"
    r"|<(?P<tag>del|s|strike)>[^<]{0,2000}</(?P=tag)>",
    re.M,
)
_LONGEST_HEADING = 200
_MOST_NUL = 0.3


def read_plain(path: Path, encoding: str | None) -> ExtractedText:
    extracted = ExtractedText(whole_text(path, encoding))
    if extracted.text.count("\0") > _MOST_NUL * extracted.length:
        raise InputError(f"{path} is mostly NUL bytes. If it is UTF-16 text, pass --encoding utf-16-le.")
    heading = _TOP_HEADING.match(extracted.text)
    extracted.title = heading[1].strip() if heading else ""
    return extracted


def read_markdown(path: Path, encoding: str | None) -> ExtractedText:
    from markdown_it import MarkdownIt

    plain = read_plain(path, encoding)
    extracted = ExtractedText(_UNSAID.sub(_as_shown, plain.text))
    extracted.title = plain.title
    starts = list(accumulate((len(line) + 1 for line in extracted.text.split("\n")), initial=0))
    if (front := _FRONT_MATTER.match(extracted.text)) and (dated := _DATE.search(front[0])):
        extracted.metadata["date"] = dated[1].strip("\"' ")
    body = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), extracted.text)
    for opening, content in pairwise(MarkdownIt().disable("inline").parse(body)):
        if opening.type == "heading_open" and opening.map:
            heading = " ".join(content.content.strip("*_` ").split())[:_LONGEST_HEADING]
            extracted.places.append(Place(starts[opening.map[0]], heading=heading))
    return extracted


def _as_shown(found: re.Match[str]) -> str:
    """Every line keeps its number."""
    return found["code"] or (f"{found['item']}{NOT_TICKED}" if found["item"] else "\n" * found[0].count("\n"))
