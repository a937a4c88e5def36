"""What a document's metadata says of how it was fetched."""

from __future__ import annotations

from claimcourt.corpora.documents import Document

FETCHED = "claimcourt.fetched"  # the `url` that answered, the `time`, and the `sha256` of its bytes
SERVICE = "claimcourt.service"  # the outside source that found it
WALL = "claimcourt.wall"  # what may hide the rest of it
FULL_TEXT = "claimcourt.full_text"  # where a paper's front page says that its PDF is


def proof_of(document: Document) -> dict[str, str] | None:
    stated = document.metadata.get(FETCHED)
    return {name: str(stated.get(name)) for name in ("url", "time", "sha256")} if isinstance(stated, dict) else None
