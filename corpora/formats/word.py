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
from claimcourt.corpora.formats.legacy import legacy_markup
from claimcourt.corpora.packages import blaming, opening_package, repacked, xml_of
from claimcourt.corpora.typography import TICKED, UNTICKED, raised, symbol

_LONGEST_HEADING = 80
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_TO_CORRECT = re.compile(rb"superscript|vanish|rStyle|:sym |checkBox|Wingdings|\"Symbol\"")
_OFF = ("0", "false", "off")
_RTF_WORD = re.compile(rb"\\(?:[\\{}]|(deleted|v|super|nosupersub|sub|up|i)(-?\d*)(?![a-zA-Z\d]) ?)")


def read_word(path: Path) -> ExtractedText:
    return _extracted(word_page(path), path)


def word_page(path: Path) -> Any:
    """As HTML, with tracked changes as if accepted."""
    with opening_package(path, "Word file"), zipfile.ZipFile(path) as package:
        names = [
            name for name in package.namelist() if re.fullmatch(r"word/(?:document\d*|\w+notes|styles)\.xml", name)
        ]
        parts = {name: xml for name in names if _TO_CORRECT.search(xml := package.read(name))}
        styles = _run_styles(parts.pop("word/styles.xml", None))
        corrected = {name: _as_shown(xml_of(xml), styles) for name, xml in parts.items()}
        page = converted_page(repacked(package, corrected), "docx", path)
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
        clutter.drop_unseen(page := parsed(legacy_markup(path, "doc"), path))
        for running in page.xpath("//header | //footer"):
            running.drop_tree()
        return _extracted(page, path, numbered=False)  # its reader doesn't tell bullets from numbers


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


def _run_styles(xml: bytes | None) -> dict[str, list[Any]]:
    return {one.get(f"{_W}styleId"): one.findall(f"{_W}rPr/*") for one in xml_of(xml).iter(f"{_W}style")} if xml else {}


def _as_shown(root: Any, styles: dict[str, list[Any]]) -> Any:
    """anydoc gives each run's characters, but not that they are raised, hidden, or in a font of symbols."""
    for run in list(root.iter(f"{_W}r")):
        own = run.findall(f"{_W}rPr/*")
        named = (one for style in own if style.tag == f"{_W}rStyle" for one in styles.get(style.get(f"{_W}val"), ()))
        look = {one.tag.removeprefix(_W): one.get(f"{_W}val", one.get(f"{_W}ascii", "")) for one in (*named, *own)}
        for part in run:
            if part.tag == f"{_W}t" and look.get("vanish", "0") not in _OFF:
                part.text = ""
            elif part.tag == f"{_W}t" and look:
                text = symbol(part.text or "", look.get("rFonts", ""))
                part.text = raised(text) if look.get("vertAlign") == "superscript" else text
            elif part.tag == f"{_W}sym":
                part.tag, part.text = (
                    f"{_W}t",
                    symbol(chr(int(part.get(f"{_W}char", "20"), 16)), part.get(f"{_W}font", "")),
                )
            elif part.tag == f"{_W}fldChar" and (box := part.find(f"{_W}ffData/{_W}checkBox")) is not None:
                states = [*box.findall(f"{_W}checked"), *box.findall(f"{_W}default")]
                run.addprevious(shown := run.makeelement(f"{_W}r"))
                shown.append(run.makeelement(f"{_W}t"))
                shown[0].text = TICKED if states and states[0].get(f"{_W}val") not in _OFF else UNTICKED
                part[:] = []
    return root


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
