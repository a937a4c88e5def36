"""Pages from the web: which addresses may be reached, the HTTP client, and how a reply becomes a document."""

import re


class Submitted(str):
    """An address that somebody sent to the server. Unlike one that its owner typed, it may not be private."""


def is_url(item: object) -> bool:
    return isinstance(item, str) and bool(re.match(r"\s*https?://", item, re.I))
