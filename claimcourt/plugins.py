"""All that a package needs to add a reader, a file format, a protocol or a source. docs/architecture.md shows each."""

from claimcourt.corpora.documents import Document
from claimcourt.corpora.formats.extracted import ExtractedText
from claimcourt.corpora.formats.suffixes import Format
from claimcourt.corpora.formats.tables import add_table
from claimcourt.corpora.places import Place
from claimcourt.corpora.web.client import Web
from claimcourt.corpora.web.pages import html_document, page_document
from claimcourt.corpora.web.replies import BusyError, FetchError
from claimcourt.errors import InputError, PluginError
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.protocols import DebateProtocol
from claimcourt.pipeline.court.steps import Steps
from claimcourt.pipeline.models.precision import Hardware
from claimcourt.pipeline.models.readers import Reader
from claimcourt.retrievers.sources.contract import EvidenceSource, LeftOut, Query

__all__ = [
    "BusyError",
    "DebateProtocol",
    "Document",
    "EvidenceSource",
    "ExtractedText",
    "FetchError",
    "Format",
    "Hardware",
    "InputError",
    "LeftOut",
    "Place",
    "PluginError",
    "Query",
    "Reader",
    "Steps",
    "Turn",
    "Web",
    "add_table",
    "html_document",
    "page_document",
]
