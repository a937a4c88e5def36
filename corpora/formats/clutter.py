"""What is on a web page besides its article: scripts, hidden text and menus."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import Any

_NEVER_SHOWN = ("head", "script", "style", "noscript", "template", "svg", "iframe", "object", "select", "textarea")
_HIDING = re.compile(
    r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|(?:opacity|font-size)\s*:\s*0(?![.\d])"
    r"|(?:left|top|text-indent)\s*:\s*-\d{4})",
    re.I,
)
_UNSEEN_CLASSES = {"hidden", "d-none", "sr-only", "visually-hidden", "screen-reader-text"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog", "complementary"}
_FURNITURE_NAMES = re.compile(
    r"(?:^|[\s_-])(?:nav|navbar|navbox|navigation|menu|sidebar|footer|breadcrumbs?|cookies?|consent|ads?|advert\w*"
    r"|share|social|related|comments|toc|editsection|catlinks|printfooter|dropdown|portlet)(?:$|[\s_-])",
    re.I,
)
_CSS_RULE = re.compile(r"([^{}]*)([{}])")
_MOST_RULES = 200
_MOSTLY_LINKS = 0.7


def drop_unseen(page: Any) -> None:
    styled = _hidden_by_style_sheets(page)
    _drop([one for one in page.iterdescendants() if one.tag in _NEVER_SHOWN or one in styled or _is_hidden(one)])


def articles(page: Any) -> list[Any]:
    """The parts that the page marks as its content, or else all of it, without the furniture."""
    marked = page.xpath("(//main | //*[@role='main'])[1]") or page.xpath("//article[not(ancestor::article)]")
    # A teaser marked as an article must not stand for a page whose real text is unmarked.
    roots = marked if sum(map(_length, marked)) > sum(map(_length, page.iter("p"))) / 4 else [page]
    for root in roots:
        most = _length(root) / 2  # a wrapper may be named "has-sidebar"
        _drop([one for one in root.iterdescendants() if _is_furniture(one, root is page, most)])
    return roots


def _is_hidden(element: Any) -> bool:
    classed = _UNSEEN_CLASSES.intersection(names := element.get("class", "").split()) and ":" not in "".join(names)
    stated = element.get("hidden") not in (None, "until-found") or element.get("aria-hidden") == "true"
    return element.tag != "body" and bool(classed or stated or _HIDING.search(element.get("style", "")))


def _hidden_by_style_sheets(page: Any) -> set[Any]:
    """By the page's own, outside any @media."""
    from cssselect import SelectorError

    selectors, depth, selector = [], 0, ""
    sheets = re.sub(r"/\*.*?(?:\*/|\Z)", "", " ".join(style.text or "" for style in page.iter("style")), flags=re.S)
    for text, brace in _CSS_RULE.findall(f"{sheets}{{"):
        if brace == "{":
            depth, selector = depth + 1, text.rpartition(";")[2]
        else:
            selectors += [selector] if depth == 1 and _HIDING.search(text) else []
            depth = max(depth - 1, 0)
    hidden: set[Any] = set()
    for selector in selectors[:_MOST_RULES]:
        with suppress(SelectorError, RecursionError):
            hidden.update(one for one in page.cssselect(selector) if one.tag != "body")
    return hidden


def _is_furniture(element: Any, whole_page: bool, most: float) -> bool:
    tag = element.tag
    if tag in ("nav", "button", "menu", "dialog") or element.get("role") in _FURNITURE_ROLES:
        return True
    if tag == "sup":  # a link to a footnote
        return bool(element.xpath(".//a[starts-with(@href, '#')]"))
    if tag in ("aside", "footer") or (tag == "header" and not element.xpath(".//h1")):
        return whole_page
    if tag in ("div", "section", "ul", "span", "table") and _FURNITURE_NAMES.search(_names(element)):
        return _length(element) < most
    if tag in ("ul", "div") and len(element) > 1 and element.find("p") is None:
        links = element.xpath("a | li/a")
        return len(links) > 1 and whole_page and sum(map(_length, links)) > _MOSTLY_LINKS * _length(element)
    return False


def _names(element: Any) -> str:
    """A section's id is made from its heading, which may be "Related work"."""
    return f"{element.get('class', '')} {element.get('id', '') if element.tag in ('div', 'ul') else ''}"


def _length(element: Any) -> int:
    return len("".join(element.text_content().split()))


def _drop(elements: list[Any]) -> None:
    for element in elements:
        element.clear(keep_tail=True)
        element.tag = "span"
