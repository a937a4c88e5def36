"""Word and PowerPoint files from before 2007. office-oxide keeps their raised figures and leaves out deletions."""

from __future__ import annotations

from collections import defaultdict, deque
from contextlib import suppress
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits
from claimcourt.corpora.formats.converted import converted_page
from claimcourt.corpora.formats.html import number_lists
from claimcourt.errors import InputError

_PARAGRAPHS = ("p", "li", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6")


def legacy_markup(path: Path, kind: str) -> str:
    from office_oxide import Document, OfficeOxideError

    limits.require_within(str(path), path.stat().st_size, limits.FILE_BYTES)
    try:
        return str(Document.from_bytes(path.read_bytes(), kind).to_html())
    except OfficeOxideError as error:
        if "encrypt" in str(error).lower() or "password" in str(error).lower():
            raise InputError(f"{path} is encrypted. Save it again without a password.") from error
        raise


def add_what_styles_show(page: Any, path: Path) -> None:
    """office-oxide doesn't follow a DOC's styles. anydoc does, and gives paragraphs' numbers and what is struck."""
    import anydoc

    others: dict[str, deque[Any]] = defaultdict(deque)
    with suppress(anydoc.ConvertError, InputError):
        number_lists(other := converted_page(path.read_bytes(), "doc", path, keep_struck=True))
        for one in other.iter("p"):
            others[_letters("".join(part.text_content() for part in one))].append(one)
    for paragraph in [one for one in page.iter(*_PARAGRAPHS) if next(one.iterdescendants(*_PARAGRAPHS), None) is None]:
        if alike := others.get(_letters(paragraph.text_content())):
            same = alike.popleft()
            if same.find("s") is not None:
                _strike(paragraph, [part.tag == "s" for part in same for _ in _letters(part.text_content())])
            paragraph.text = (same.text or "") + (paragraph.text or "")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _strike(paragraph: Any, struck: list[bool]) -> None:
    """Each letter has its flag. Punctuation goes with the letter before it."""
    flags, is_struck = iter(struck), False
    for text in paragraph.xpath(".//text()"):
        kept = ""
        for one in text:
            is_struck = next(flags) if one.isalnum() else is_struck and one in ".,;:!?'’"
            kept += "" if is_struck else one
        setattr(text.getparent(), "tail" if text.is_tail else "text", kept)
