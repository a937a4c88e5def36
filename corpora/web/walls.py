"""Tell a page from what may stand in its place with the status 200: a paywall, a consent form, or "not found"."""

from __future__ import annotations

import re
from typing import Any

from claimcourt.corpora.documents import Document
from claimcourt.corpora.web.addresses import parsed
from claimcourt.corpora.web.replies import FetchError

SHORT = 1200  # characters. A page with more text than this has something to say, whatever else is on it.
_NOTICE = 400  # characters
_NOT_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.I)
_MARKED_CLOSED = (
    "//meta[@property='article:content_tier'][@content='locked']"
    " | //meta[@itemprop='isAccessibleForFree'][translate(@content, 'F', 'f')='false']"
)
_GATE = re.compile(r"(?:^|[./_-])(?:consent|cookies?|log-?in|sign-?in|sso|auth|subscribe|paywall)(?:$|[./_-])", re.I)
_DEMAND = re.compile(
    r"\b(?:subscribe|sign in|log ?in|register|purchase|buy|pay)\b[^.!?]{0,60}"
    r"\bto (?:continue|keep|read|view|access|unlock)"
    r"|\b(?:subscribers|members) only\b|\b(?:only|available|reserved) (?:available )?(?:to|for) (?:\w+ )?subscribers\b"
    r"|\balready a subscriber\b|\bfree articles\b",
    re.I,
)
_CONSENT = re.compile(
    r"\b(?:accept|allow|agree to|reject|enable|we use|(?:site|partners) uses?)\b[^.!?]{0,40}\bcookies\b"
    r"|\bbefore you continue\b|\bwe value your privacy\b",
    re.I,
)
_FOR_BROWSERS = re.compile(
    r"\b(?:enable|turn on|requires?|needs?) javascript\b|\bjavascript (?:is|must be|has been) (?:required|\w+abled)"
    r"|\b(?:verify|confirm|prove)(?:ing)? (?:that )?you(?: are|['’]re) (?:a )?(?:human|not a (?:ro)?bot)"
    r"|\bchecking your browser\b",
    re.I,
)
_NOT_FOUND = re.compile(
    r"^\W*(?:error )?404\b|\b(?:page|article|file) (?:was |could )?not (?:be )?found\b|^not found", re.I
)


def require_page(asked: str, reached: str, document: Document | None) -> None:
    """`document` is None if no text was found. `asked` redirected to `reached`."""
    before, after, text = parsed(asked), parsed(reached), document.text if document else ""
    is_short = len(text) < SHORT
    if _is_gate(after) and not _is_gate(before) and (is_short or len(str(after.path).split("-")) < 3):
        raise FetchError(f"it leads to a consent or sign-in page at {after.netloc}", "closed")
    if (
        after.path == "/" != before.path
        and not after.query
        and not re.fullmatch(r"/(?:index|home)\b.*", str(before.path))
    ):
        raise FetchError(f"it leads only to the front page of {after.netloc}", "dead")
    if document and is_short and _NOT_FOUND.search(document.title):
        raise FetchError(f"{after.netloc} says that there is no such page", "dead")
    if len(text) < _NOTICE and _FOR_BROWSERS.search(text):
        raise FetchError(f"{after.netloc} shows it only to a browser", "unreadable")


def wall_on(page: Any, text: str) -> str | None:
    """What keeps all or part of an HTML page from a visitor. `text` is what could be read of it."""
    described = " ".join(page.xpath("//script[@type='application/ld+json']/text()"))
    if _NOT_FREE.search(described) or page.xpath(_MARKED_CLOSED):
        return "a paywall"
    if len(text) >= SHORT:
        return None
    shown = " ".join(page.xpath("//body//text()[not(ancestor::script or ancestor::style)]"))
    if _DEMAND.search(shown):
        return "a paywall"
    if page.xpath("//input[@type='password']"):
        return "a sign-in form"
    # A banner beside a short article is left out of its text, and hides nothing.
    return "a consent form" if _CONSENT.search(text if text.strip() else shown) else None


def _is_gate(url: Any) -> bool:
    return bool(_GATE.search(f"{url.host}{url.path}"))
