"""EPUB, XML, reStructuredText and subtitles."""

from __future__ import annotations

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from claimcourt.corpora import limits
from claimcourt.corpora.formats import clutter
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.formats.html import add_html, number_lists, parsed
from claimcourt.corpora.packages import blaming, opening_package, xml_of
from claimcourt.corpora.textfiles import decoded, for_xml, whole_text
from claimcourt.errors import InputError

_CLOSED_AT_ONCE = re.compile(
    r"<(title|script|style|a|s|del|iframe|textarea)(\s[^<>]*)?/>"
)  # which HTML would leave open
_AS_HTML = {"para": "p", "row": "tr", "entry": "td", "informaltable": "table", "superscript": "sup", "title": "h2"}
_AS_HTML |= {name: name for name in ("p", "table", "tr", "td", "th", "thead", "tbody", "sup", "del", "strike", "br")}
_AS_HTML |= {"article-title": "h1", "head": "h2", "heading": "h2", "tgroup": "span"}
_LONGEST_LINE = 10_000  # past which docutils gives nothing
_RECORD_CHARS = 600
_PAUSE = 3000  # milliseconds between two cues that ends a paragraph
_SENTENCE_END = re.compile(r"[.!?。！？…][\"”’')\]]*$")


def read_book(path: Path) -> ExtractedText:
    """An EPUB's chapters, in order."""
    extracted = ExtractedText()
    with opening_package(path, "book"), zipfile.ZipFile(path) as package:
        listing = xml_of(package.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        book = xml_of(package.read(listing))
        extracted.title = tidy(book.findtext(".//{*}title") or "")
        items = {
            one.get("id"): one.get("href") for one in book.iter("{*}item") if "nav" not in one.get("properties", "")
        }
        chapters = dict.fromkeys(filter(None, (items.get(one.get("idref")) for one in book.iter("{*}itemref"))))
        is_locked = "META-INF/encryption.xml" in package.namelist()
        locked = package.read("META-INF/encryption.xml").decode(errors="replace") if is_locked else ""
        if any(chapter in locked for chapter in chapters):
            raise InputError(f"{path} is encrypted. Use a copy without copy protection.")
        sheets = for_xml(" ".join(decoded(package.read(name)) for name in package.namelist() if name.endswith(".css")))
        for chapter in chapters:
            data = package.read(posixpath.normpath(posixpath.join(posixpath.dirname(listing), unquote(chapter))))
            markup = _CLOSED_AT_ONCE.sub(r"<\1\2></\1>", decoded(data, is_markup=True))
            page = parsed(markup, path)
            page.insert(0, style := page.makeelement("style"))
            style.text = sheets
            clutter.drop_unseen(page)
            number_lists(page)
            add_html(extracted, page)
    return extracted


def read_restructured(path: Path, encoding: str | None) -> ExtractedText:
    from docutils.core import publish_parts

    limits.require_within(str(path), path.stat().st_size, limits.SOURCE_BYTES)
    # What Sphinx adds is unknown here. A role keeps its words, and a directive its body.
    source = re.sub(r":(?!su[pb])[\w:-]{1,30}:`~?([^`<]+)(?:<[^`]*>)?`", r"\1", whole_text(path, encoding))
    source = re.sub(r"(?m)^( *)\.\. (version\w+|deprecated|seealso|\w+:\w+)::", r"\1.. admonition:: \2", source)
    if max(map(len, source.splitlines()), default=0) > _LONGEST_LINE:
        raise InputError(f"{path} has a line over the limit of {_LONGEST_LINE:,} characters. Break it.")
    quiet = {"report_level": 5, "halt_level": 5, "warning_stream": io.StringIO(), "_disable_config": True}
    closed = {"file_insertion_enabled": False, "raw_enabled": False, "stylesheet_path": [], "syntax_highlight": "none"}
    extracted = ExtractedText()
    with blaming(path, "reStructuredText file"):
        parts = publish_parts(source, writer="html5", settings_overrides=quiet | closed | {"strip_comments": True})
        page = parsed(parts["html_body"], path)
        for mark in page.xpath("//a[@role='doc-noteref']"):
            mark.drop_tree()
        extracted.title = tidy(page.xpath("string(//h1)"))
        number_lists(page)
        add_html(extracted, page)
    return extracted


def read_xml(path: Path, encoding: str | None) -> ExtractedText:
    """Prose is read as such. Data is written as names and values, a record to a paragraph."""
    from lxml import etree, html

    source, extracted = whole_text(path, encoding, is_markup=True), ExtractedText()
    limits.require_few_tags(str(path), source.count("<"), limits.PAGE_TAGS)
    try:
        root = xml_of(re.sub(r"\A\s*<\?xml[^<>]*>", "", source).encode())
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path} is not valid XML ({error.msg}).") from error
    for entity in list(root.iter(etree.Entity)):
        entity.tail = unescape(entity.text) + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    page = html.Element("div")
    _write_element(page, root, is_prose=False)
    clutter.drop_unseen(page)
    extracted.title = tidy(page.xpath("string((.//h1 | .//h2)[1])"))
    add_html(extracted, page)
    return extracted


def _write_element(parent: Any, element: Any, is_prose: bool) -> None:
    name = _name(element.tag)
    has_text = any((text or "").strip() for text in (element.text, *(child.tail for child in element)))
    is_known = name in _AS_HTML and not (_AS_HTML[name] in ("tr", "td") and parent.tag == "div")
    if not is_prose and not is_known and (record := _record(element)) is not None:
        parent.append(made := parent.makeelement("p"))
        made.text = f"{record.rstrip('.')}." if record else ""
        return
    parent.append(made := parent.makeelement(_AS_HTML[name] if is_known else "span" if is_prose else "div"))
    made.attrib.update({key: element.get(key) for key in ("colspan", "rowspan") if element.get(key)})
    made.text = element.text
    if not (is_prose or is_known or has_text):
        made.text = "; ".join(_attributes(element))
    for child in element:
        _write_element(made, child, is_prose or has_text or made.tag in ("td", "th"))
        made[-1].tail = child.tail


def _record(element: Any) -> str | None:
    """None for one that holds prose or other records, or is too long to be one."""
    fields, length = [], 0
    for one in element.iter():
        text, is_mixed = tidy(one.text or ""), one is not element and (one.tail or "").strip()
        is_list = len({child.tag for child in one if len(child) or child.attrib}) < sum(
            bool(len(c) or c.attrib) for c in one
        )
        if is_mixed or is_list or (text and len(one)) or _AS_HTML.get(_name(one.tag)) in ("p", "table"):
            return None
        fields += [*([f"{_name(one.tag)}: {text}"] if text else []), *_attributes(one)]
        if (length := length + len(text) + 1) > _RECORD_CHARS and len(element):
            return None
    return "; ".join(fields)


def _attributes(element: Any) -> Iterator[str]:
    return (f"{name}: {value}" for name, value in element.items() if "}" not in name)


def _name(tag: str) -> str:
    return tag.rpartition("}")[2]


def read_subtitles(path: Path, encoding: str | None) -> ExtractedText:
    """A sentence runs on over its cues, and is cited by the time at which it starts."""
    import pysubs2

    extracted, last, ended = ExtractedText(), "", 0
    with blaming(path, "file of subtitles"):
        source = whole_text(path, encoding)
        source = (
            re.sub(r"(?m)^NOTE\b.*(?:\n.+)*|(?<=\n\n).+\n(?=.+ --> )", "", source) if "WEBVTT" in source[:9] else source
        )
        source = re.sub(r"<v(?:\.\w+)* ([^<>]+)>", r"\1: ", source)
        for cue in (one for one in pysubs2.SSAFile.from_string(source) if not one.is_comment):
            if (text := tidy(unescape(cue.plaintext))) in ("", last):
                continue
            runs_on = bool(last) and not _SENTENCE_END.search(last) and cue.start - ended < _PAUSE
            if not runs_on or extracted.length - extracted.places[-1].start > _RECORD_CHARS:
                minutes, seconds = divmod(cue.start // 1000, 60)
                extracted.move(heading=f"{minutes // 60}:{minutes % 60:02}:{seconds:02}")
            extracted.add(text, " " if runs_on else "\n\n")
            last, ended = text, cue.end
    return extracted
