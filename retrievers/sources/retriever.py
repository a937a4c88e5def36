"""Any llama-index retriever as a source. Each node that it returns is a document, since that is all that it gives."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from claimcourt.corpora.documents import Document, sha256
from claimcourt.corpora.web.client import Web
from claimcourt.corpora.web.pages import with_sound_date
from claimcourt.retrievers.sources.contract import Query


class LlamaRetriever:
    url: str | None = None
    pages = 8

    def __init__(self, retriever: Any) -> None:
        self._retriever = retriever

    def search(self, query: Query, web: Web) -> Iterator[Document]:
        for node in (found.node for found in self._retriever.retrieve(query.text)):
            text, stated = node.get_content(), node.metadata
            whole = str(stated.get("url") or stated.get("file_path") or stated.get("source") or node.ref_doc_id or "")
            name = f"{whole or 'node'}#{sha256(text)[:12]}"  # a node's own id is new each time that it is indexed
            metadata = {"origin": whole or name, **stated}
            yield with_sound_date(Document(name, text, str(stated.get("title") or ""), whole, metadata))
