"""Word processors' files: DOCX, DOC, RTF and ODT."""

from __future__ import annotations

import re
import zipfile
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits, opendocument
from claimcourt.corpora.formats import clutter
from claimcourt.corpora.formats.converted import converted_page
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.formats.html import add_html, number_lists, parsed
from claimcourt.corpora.formats.legacy import add_what_styles_show, legacy_markup
from claimcourt.corpora.formats.word_runs import as_shown
from claimcourt.corpora.packages import blaming, opening_package

_LONGEST_HEADING = 80
_RTF_WORD = re.compile(rb"\\(?:[\\{}]|(deleted|v|super|nosupersub|sub|up|i)(-?\d*)(?![a-zA-Z\d]) ?)")


def read_word(path: Path) -> ExtractedText:
    return _extracted(word_page(path), path)


def word_page(path: Path) -> Any:
    """As HTML, with tracked changes as if accepted."""
    with opening_package(path, "Word file"), zipfile.ZipFile(path) as package:
        page = converted_page(as_shown(package), "docx", path)
    _find_headings(page)
    return page


def read_odt(path: Path) -> ExtractedText:
    data = opendocument.as_shown(path, kind := "OpenDocument text")
    with blaming(path, kind):
        return _extracted(converted_page(data, "odt", path), path)


def read_rtf(path: Path) -> ExtractedText:
    """anydoc tells only what is bold, italic or struck out. So deletions are struck, and what is raised is italic."""

    def restated(word: re.Match[bytes]) -> bytes:
        is_on = word[2] != b"0"
        if word[1] in (b"deleted", b"v"):
            return rb"\strike " if is_on else rb"\strike0 "
        if word[1] == b"i":
            return b"{}"
        return (rb"\i " if is_on and word[1] in (b"super", b"up") else rb"\i0 ") if word[1] else word[0]

    with blaming(path, "rich text file"):
        limits.require_within(str(path), path.stat().st_size, limits.TEXT_BYTES)
        if not (data := path.read_bytes()).lstrip().startswith(rb"{\rtf"):
            raise ValueError("no header")
        limits.require_few_tags(str(path), data.count(b"\\"))
        return _extracted(converted_page(_RTF_WORD.sub(restated, data), "rtf", path, italic_is_raised=True), path)


def read_old_word(path: Path) -> ExtractedText:
    """Programs often give this suffix to rich text, or to a newer file."""
    with blaming(path, "Word file"), path.open("rb") as file:
        if (start := file.read(5)) == rb"{\rtf" or start.startswith(b"PK"):
            return read_word(path) if start.startswith(b"PK") else read_rtf(path)
        add_what_styles_show(page := parsed(legacy_markup(path, "doc"), path), path)
        clutter.drop_unseen(page)
        for running in page.xpath("//header | //footer | //figcaption[. = 'Embedded OLE Object']"):
            running.drop_tree()
        return _extracted(page, path, numbered=False)


def _extracted(page: Any, path: Path, numbered: bool = True) -> ExtractedText:
    """Each note follows the paragraph that refers to it."""
    extracted = ExtractedText()
    with blaming(path, "document"):
        extracted.title = tidy(page.xpath("string(body/*[1][self::h1])"))
        _find_headings(page)
        _bring_notes_up(page)
        if numbered:
            number_lists(page)
        add_html(extracted, page)
    return extracted


def _find_headings(page: Any) -> None:
    """Many writers make one with capitals or bold, and no style but the title's."""
    if page.xpath("count(//h1) > 1 or //h2 or //h3 or //h1[preceding-sibling::*]"):
        return
    for paragraph in page.xpath("body/p"):
        if 0 < len(text := tidy(paragraph.text_content())) <= _LONGEST_HEADING and not text.endswith((".", "!", "?")):
            bold = text == tidy("".join(paragraph.xpath(".//strong//text()")))
            paragraph.tag = "h2" if bold or text.isupper() else "p"


def _bring_notes_up(page: Any) -> None:
    notes = {f"#{note.get('id')}": note for note in page.xpath("//li[starts-with(@id, 'note-')]")}
    for link in reversed(page.xpath("//sup/a[starts-with(@href, '#note-')]")):
        if (note := notes.pop(link.get("href"), None)) is not None:
            [block] = link.xpath("ancestor::*[parent::body]")
            if block is not note:
                block.addnext(note)
