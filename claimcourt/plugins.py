"""All that a package needs to add a reader, a file format or a protocol. docs/architecture.md shows each."""

from claimcourt.corpora.formats.extracted import ExtractedText
from claimcourt.corpora.formats.suffixes import Format
from claimcourt.corpora.formats.tables import add_table
from claimcourt.corpora.places import Place
from claimcourt.errors import InputError, PluginError
from claimcourt.pipeline.court.hearing import Turn
from claimcourt.pipeline.court.protocols import DebateProtocol
from claimcourt.pipeline.court.steps import Steps
from claimcourt.pipeline.models.precision import Hardware
from claimcourt.pipeline.models.readers import Reader

__all__ = [
    "DebateProtocol",
    "ExtractedText",
    "Format",
    "Hardware",
    "InputError",
    "Place",
    "PluginError",
    "Reader",
    "Steps",
    "Turn",
    "add_table",
]
