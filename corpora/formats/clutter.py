"""What is on a web page besides its article: scripts, hidden or struck-out text, menus and readers' comments."""

from __future__ import annotations

import re
from typing import Any

from claimcourt.corpora.formats.styles import Styles

_NEVER_SHOWN = {"head", "script", "style", "noscript", "template", "svg", "iframe", "object", "select", "textarea"}
_NEVER_SHOWN |= {"annotation", "annotation-xml", "ix:header", "rp"}
_STRUCK = {"s", "del", "strike"}
_UNSEEN_CLASSES = {"hidden", "d-none", "sr-only", "visually-hidden", "screen-reader-text"}
_SHOWN_ON_WIDE_SCREENS = re.compile(r":|\bd-(?:sm|md|lg|xx?l)-(?!none)")
_OPENED_BY = "//@aria-controls | //@data-target | //@data-bs-target | //a[@data-toggle or @data-bs-toggle]/@href"
_PANEL = re.compile(r"accordion|collaps|faq|tab-?(?:pane|content)|expand|answer", re.I)
_ABOVE_CLUTTER = re.compile(
    r"\d[\d,]* (?:comments?|responses?|replies)\b.*|comments \(\d+\)"
    r"|(?:reader|user|customer)s?['’]? (?:comments|reviews)"
    r"|leave a (?:reply|comment)|most (?:read|popular|viewed)|related (?:stories|articles|posts)|you may also like",
    re.I,
)
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "dialog", "complementary"}
_NAMED = ("div", "section", "ul", "ol", "li", "span", "table", "article", "aside", "form")
_COMMENTS = {"comment", "comments", "commentlist", "disqus", "respond", "reply", "replies"}
_FURNITURE = _COMMENTS | set(
    re.findall(
        r"\w+",
        "nav navbar navbox navigation sidebar footer breadcrumb breadcrumbs ad ads advert adverts advertisement toc "
        "editsection catlinks printfooter dropdown portlet newsletter sponsored promo outbrain taboola",
    )
)
_MAYBE_FURNITURE = {"menu", "cookie", "cookies", "consent", "share", "social", "related"}  # or shares, or a dinner
_FITTINGS = {"bar", "banner", "popup", "notice", "buttons", "icons", "links", "posts", "articles", "stories", "widget"}
_LAYOUT = _FITTINGS | set(
    re.findall(
        r"\w+",
        "site page main top bottom left right mw vector js box list item area block section wrap wrapper container "
        "inner content body thread slot unit signup user reader post",
    )
)
_MOSTLY_LINKS, _MANY_LINKS = 0.7, 0.3
_LABEL_CHARS, _ARTICLE_CHARS = 40, 60


def drop_unseen(page: Any) -> None:
    """A panel that the reader can open stays."""
    styles = Styles(page)
    panels = {name.lstrip("#") for names in page.xpath(_OPENED_BY) for name in names.split()}

    def is_unseen(element: Any) -> bool:
        if element.tag in _NEVER_SHOWN or element.tag in _STRUCK or styles.strikes(element):
            return True
        if element.tag == "body" or not _is_hidden(element, styles):
            return False
        if element.get("id") in panels or _is_panel(element):
            return False
        if shown := styles.shown_within(element):
            element.text, element[:] = None, shown
            for one in shown:
                one.tail = " "
        return not shown

    _drop([one for one in list(page.iterdescendants()) if is_unseen(one)])
    for element in filter(styles.raises, page.iter("span", "font")):
        element.tag = "sup"


def articles(page: Any) -> list[Any]:
    """The parts that the page marks as its content, or else all of it, without the furniture."""
    _drop_comments(page)
    marked = page.xpath("(//main | //*[@role='main'])[1]") or page.xpath("//article[not(ancestor::article)]")
    # A teaser marked as an article must not stand for a page whose real text is unmarked.
    roots = marked if sum(map(_length, marked)) > sum(map(_length, page.iter("p"))) / 4 else [page]
    for root in roots:
        most = _length(root) / 2  # a wrapper may be named "sidebar-left"
        _drop([one for one in root.iterdescendants() if _is_furniture(one, root is page, most)])
    return roots


def _is_panel(element: Any) -> bool:
    """By its role, its name, or the button before it."""
    if element.get("role") == "tabpanel" or _PANEL.search(element.get("class", "")):
        return True
    before = element.getprevious()
    return before is not None and any("aria-expanded" in one.attrib for one in (before, *before[:3]))


def _is_hidden(element: Any, styles: Styles) -> bool:
    if styles.hides(element):
        return True
    if styles.displays(element) and element.get("aria-hidden") != "true":
        return False
    names = element.get("class", "")
    classed = _UNSEEN_CLASSES.intersection(names.split()) and not _SHOWN_ON_WIDE_SCREENS.search(names)
    return bool(classed or element.get("hidden") not in (None, "until-found") or element.get("aria-hidden") == "true")


def _drop_comments(page: Any) -> None:
    """They may be longer than the article. Where there is no article, as on a forum, they are the page."""
    found = {
        one: None
        for one in page.iter(*_NAMED)
        if any(words & _COMMENTS and words <= _COMMENTS | _LAYOUT for words in _names(one))
        or one.get("itemtype", "").endswith("/Comment")
    }
    for heading in (one for one in page.iter("h2", "h3", "h4") if one.getprevious() is None):
        if _ABOVE_CLUTTER.fullmatch(" ".join(heading.text_content().split())) and heading.getparent().tag in _NAMED:
            found[heading.getparent()] = None
    outermost = [one for one in found if found.keys().isdisjoint(one.iterancestors()) and one.find(".//h1") is None]
    within = sum(_length(paragraph) for one in outermost for paragraph in one.iter("p"))
    if outermost and sum(map(_length, page.iter("p"))) - within > _ARTICLE_CHARS:
        _drop(outermost)


def _is_furniture(element: Any, whole_page: bool, most: float) -> bool:
    tag = element.tag
    if tag == "button":  # one that opens a panel may be its question or heading
        opens = element.get("aria-expanded") or element.get("aria-controls")
        is_heading = element.getparent().tag in ("h2", "h3", "h4", "h5", "dt")
        return not (is_heading or (opens and len(element.text_content().split()) > 2))
    if tag in ("nav", "menu", "dialog") or element.get("role") in _FURNITURE_ROLES:
        return True
    if tag == "sup":  # a link to a footnote
        return bool(element.xpath(".//a[starts-with(@href, '#')]"))
    if tag in ("aside", "footer") or (tag == "header" and not element.xpath(".//h1")):
        return whole_page
    if tag in _NAMED and _is_named_as_furniture(element):
        return _length(element) < most
    if tag in ("ul", "div") and whole_page and len(element) > 1 and element.find("p") is None:
        links = element.xpath("a | li/a")
        return len(links) > 1 and sum(map(_length, links)) > _MOSTLY_LINKS * _length(element)
    return False


def _is_named_as_furniture(element: Any) -> bool:
    """A name such as "share-capital" is not enough: it must look like furniture too."""
    names = [words for words in _names(element) if words & (_FURNITURE | _MAYBE_FURNITURE) and not words & _COMMENTS]
    if not names:
        return False
    plain = (words for words in names if words <= _FURNITURE | _MAYBE_FURNITURE | _LAYOUT)
    if element.tag != "table" and any(words & (_FURNITURE | _FITTINGS) for words in plain):
        return True
    length, links = _length(element), sum(map(_length, element.iter("a")))
    is_label = length < _LABEL_CHARS and element.tag in ("div", "ul") and not re.search(r"\d", element.text_content())
    return is_label or links > _MANY_LINKS * length or (element.find(".//button") is not None and length < 300)


def _names(element: Any) -> list[set[str]]:
    """The words of each. A section's id is made from its heading, which may be "Related work"."""
    own = element.get("id", "") if element.tag in ("div", "ul", "ol") or element.get("id") == "comments" else ""
    return [set(re.findall(r"[a-z]+", name.lower())) for name in f"{element.get('class', '')} {own}".split()]


def _length(element: Any) -> int:
    return len("".join(element.text_content().split()))


def _drop(elements: list[Any]) -> None:
    """A cell stays, empty, so that the rest of its row keeps its columns."""
    for element in elements:
        if element.tag in ("td", "th") and "none" not in element.get("style", ""):
            element.text, element[:] = None, []
        else:
            element.clear(keep_tail=True)
            element.tag = "span"
