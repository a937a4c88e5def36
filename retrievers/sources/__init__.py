"""The evidence source seam: a query in, documents out. Each built-in source is one module here."""

from __future__ import annotations

from claimcourt.registry import Registry
from claimcourt.retrievers.sources.contract import SourceMaker
from claimcourt.retrievers.sources.europepmc import EuropePmc
from claimcourt.retrievers.sources.mediawiki import MediaWiki, Wikipedia
from claimcourt.retrievers.sources.searxng import SearxNg

SOURCES: Registry[SourceMaker] = Registry(
    "source", {"wikipedia": Wikipedia, "mediawiki": MediaWiki, "europepmc": EuropePmc, "searxng": SearxNg}
)
