import pytest
from llama_index.core import Document, SimpleDirectoryReader
from llama_index.core.llms import MockLLM
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.retrievers import BaseRetriever


def test_llama_index_documents_ingest(empty, write):
    write("docs/tide.txt", "High water is at noon.")
    loaded = SimpleDirectoryReader("docs", filename_as_id=True).load_data()
    assert empty.ingest([*loaded, Document(text="Seals breed.", id_="seals", metadata={"title": "Seals"})]).added == 2
    assert empty.document("seals").title == "Seals"
    assert empty.search("high water")[0].source.endswith("tide.txt")


def test_loading_the_same_files_again_adds_nothing(empty, write):
    write("docs/tide.txt", "High water is at noon.")
    empty.ingest(SimpleDirectoryReader("docs", filename_as_id=True).load_data())
    assert empty.ingest(SimpleDirectoryReader("docs", filename_as_id=True).load_data()).unchanged == 1


@pytest.mark.models
@pytest.mark.parametrize("kind", ["hybrid", "pro", "contra", "progressive"])
def test_each_retriever_drives_a_query_engine(harbour, kind):
    retriever = harbour.retriever(kind, k=2)
    assert isinstance(retriever, BaseRetriever)
    engine = RetrieverQueryEngine.from_args(retriever, llm=MockLLM())
    node = engine.query("The boat is driven by electricity.").source_nodes[0].node
    assert node.ref_doc_id.endswith("ferry.md")
    assert harbour.document(node.ref_doc_id).text[node.start_char_idx : node.end_char_idx] == node.text
