"""Where a reply sends its reader on to: by its status, or by a page that has nothing but a refresh."""

from __future__ import annotations

import re
from urllib.parse import urljoin

from urllib3.util import Url

from claimcourt.corpora.web.addresses import parsed
from claimcourt.corpora.web.replies import FetchError, Reply

_STATUSES = (301, 302, 303, 307, 308)
_LONGEST_STUB = 16_000  # bytes
_REFRESHES = "//meta[translate(@http-equiv, 'REFSH', 'refsh')='refresh'][not(ancestor::noscript)]/@content"
# After ten seconds or more, the page is there to be read first.
_SOON = re.compile(r"""\s*\d(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)


def onward(reply: Reply, is_page: bool) -> Url | None:
    """Only what `is_page` is looked at for a refresh, which is how some publishers' DOIs reach their papers."""
    if reply.status in _STATUSES and "location" in reply.headers:
        # Headers are read as Latin-1, and servers write this one in UTF-8.
        return _joined(reply, reply.headers["location"].encode("latin-1").decode(errors="replace"))
    if is_page and (target := _refresh(reply)) and (url := _joined(reply, target)).url != reply.url:
        return url
    return None


def _joined(reply: Reply, target: str) -> Url:
    try:
        return parsed(urljoin(reply.url, target.strip()))
    except (ValueError, FetchError):
        raise FetchError("it redirects to something that is not a plain http or https address", "refused") from None


def _refresh(reply: Reply) -> str | None:
    from lxml import etree

    if reply.status != 200 or "html" not in reply.headers.get("content-type", "") or reply.body[_LONGEST_STUB:]:
        return None
    page = etree.HTML(reply.body, etree.HTMLParser(encoding="utf-8"))
    found = () if page is None else map(_SOON.match, page.xpath(_REFRESHES))
    return next((one[1] for one in found if one), None)
