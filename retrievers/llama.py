"""The retrievers behind llama-index's interface. Apart from them, because llama-index is slow to import."""

from __future__ import annotations

from collections.abc import Callable

from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeRelationship, NodeWithScore, QueryBundle, RelatedNodeInfo, TextNode

from claimcourt.corpora.documents import Passage
from claimcourt.retrievers.strategies import Found


class CorpusRetriever(BaseRetriever):
    def __init__(self, find: Callable[[str], Found]) -> None:
        super().__init__()
        self._find = find

    def _retrieve(self, query_bundle: QueryBundle) -> list[NodeWithScore]:
        return [
            NodeWithScore(node=_node(passage), score=score) for passage, score in self._find(query_bundle.query_str)
        ]


def _node(passage: Passage) -> TextNode:
    document = passage.document
    return TextNode(
        id_=f"{document.id}:{passage.start}-{passage.end}",
        text=passage.text,
        start_char_idx=passage.start,
        end_char_idx=passage.end,
        metadata={**document.metadata, "doc_id": document.id, "title": document.title, "source": document.source},
        relationships={NodeRelationship.SOURCE: RelatedNodeInfo(node_id=document.id)},
    )
