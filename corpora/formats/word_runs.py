"""anydoc gives a DOCX's characters, but not that they are raised, hidden, in a font of symbols or in a form."""

from __future__ import annotations

import re
import zipfile
from typing import Any

from claimcourt.corpora.packages import repacked, xml_of
from claimcourt.corpora.typography import TICKED, UNTICKED, lowered, raised, symbol

Look = dict[str, str]

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_TEXT_PART = re.compile(r"word/(?:document\d*|\w+notes)\.xml")
_TO_CORRECT = re.compile(
    rb'vertAlign|:position |vanish|rStyle|:sym |ffData|showingPlcHdr|noBreakHyphen|Wingdings|"Symbol"'
)
_OFF = ("0", "false", "off")
_RAISED_BY = 5  # half points


def as_shown(package: zipfile.ZipFile) -> bytes:
    """The same file, with all that written out in its text."""
    names = package.namelist()
    styles = _styles(xml_of(package.read("word/styles.xml"))) if "word/styles.xml" in names else {}
    hiding = [f'"{name}"'.encode() for name, look in styles.items() if "vanish" in look]
    parts = ((name, package.read(name)) for name in filter(_TEXT_PART.fullmatch, names))
    roots = {name: xml_of(xml) for name, xml in parts if _TO_CORRECT.search(xml) or any(one in xml for one in hiding)}
    for root in roots.values():
        for prompt in root.findall(f".//{_W}sdtPr/{_W}showingPlcHdr/../../{_W}sdtContent"):
            for text in prompt.iter(f"{_W}t"):
                text.text = ""
        for paragraph in root.iter(f"{_W}p"):
            _write_out(paragraph, styles)
    return repacked(package, roots)


def _styles(root: Any) -> dict[str, Look]:
    styles: dict[str, Look] = {}
    for style in root.iter(f"{_W}style"):
        styles[style.get(f"{_W}styleId")] = styles.get(_value(style, "basedOn"), {}) | _look(style)
    return styles


def _look(holder: Any) -> Look:
    stated = holder.iterfind(f"{_W}rPr/*")
    return {one.tag.removeprefix(_W): one.get(f"{_W}val", one.get(f"{_W}ascii", "")) for one in stated}


def _value(holder: Any, tag: str, default: str = "") -> str:
    found = holder.find(f"{_W}{tag}")
    return default if found is None else str(found.get(f"{_W}val", "1"))


def _write_out(paragraph: Any, styles: dict[str, Look]) -> None:
    usual = styles.get(_value(paragraph, f"pPr/{_W}pStyle"), {})
    runs = [run for run in paragraph.iter(f"{_W}r") if next(run.iterancestors(f"{_W}p")) is paragraph]
    texts = ["", *(run.findtext(f"{_W}t") or "" for run in runs), ""]
    for run, before, after in zip(runs, texts, texts[2:], strict=False):
        look = usual | styles.get(_value(run, f"rPr/{_W}rStyle"), {}) | _look(run)
        for part in run:
            if part.tag == f"{_W}noBreakHyphen":
                part.tag, part.text = f"{_W}t", "-"
            if part.tag == f"{_W}t" and look:
                part.text = _shown(part.text or "", look, before[-1:], after[:1])
            elif part.tag == f"{_W}sym":
                letter = chr(int(part.get(f"{_W}char", "20"), 16))
                part.tag, part.text = f"{_W}t", symbol(letter, part.get(f"{_W}font", ""))
            elif part.tag == f"{_W}fldChar" and (chosen := _chosen(part)):
                run.addprevious(shown := run.makeelement(f"{_W}r"))
                shown.append(run.makeelement(f"{_W}t"))
                shown[0].text, part[:] = chosen, []


def _shown(text: str, look: Look, before: str, after: str) -> str:
    if look.get("vanish", "0") not in _OFF:
        return ""
    text, rise = symbol(text, look.get("rFonts", "")), look.get("position", "")
    is_lifted = rise.isdecimal() and int(rise) >= _RAISED_BY and before.isdigit()
    if is_lifted or look.get("vertAlign") == "superscript":
        return raised(text)
    return lowered(text) if look.get("vertAlign") == "subscript" and (before.isdigit() or after.isdigit()) else text


def _chosen(field: Any) -> str:
    """In a form's box or list, which has no text of its own."""
    if (box := field.find(f"{_W}ffData/{_W}checkBox")) is not None:
        return UNTICKED if _value(box, "checked", _value(box, "default", "0")) in _OFF else TICKED
    if (listed := field.find(f"{_W}ffData/{_W}ddList")) is None:
        return ""
    place = int(_value(listed, "result", _value(listed, "default", "0")))
    return "".join(one.get(f"{_W}val", "") for one in listed.findall(f"{_W}listEntry")[place : place + 1])
