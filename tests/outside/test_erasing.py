import json
from pathlib import Path

import pytest
from web_double import article

from claimcourt import Claim, ClaimcourtError, Document
from claimcourt.pipeline.lifecycle.redacting import redacted

OPEN = "The museum opens on Mondays."
PAGE = f"{OPEN} The museum opens on Mondays for Quenby alone."


def files_with_the_page():
    files = (path for path in Path(".claimcourt").rglob("*") if path.is_file())
    return [path.name for path in files if b"quenby" in path.read_bytes().lower()]


def check_that_it_is_erased(workspace, name, verdict_id):
    assert files_with_the_page()
    assert workspace.erase(name).verdicts == [verdict_id]
    assert files_with_the_page() == []
    assert workspace.audit_all().passed
    assert workspace.erase(name).versions == 0


def test_a_page_that_a_search_found_is_erased_by_its_address(empty, searching, other_site):
    verdict = empty.verify(OPEN, **searching(museum=PAGE))
    check_that_it_is_erased(empty, f"{other_site.url}/museum", verdict.verdict_id)


def test_a_page_that_a_draft_cites_is_erased_by_its_address(empty, site, write, configure):
    configure()
    site.pages["/museum"] = article(PAGE)
    draft = write("draft.md", f"The museum [opens on Mondays]({site.url}/museum).")
    [finding] = empty.check(draft, fetch_cited=True, allow_private=True).findings
    check_that_it_is_erased(empty, f"{site.url}/museum", finding.verdict_id)


@pytest.mark.parametrize("is_whole", [True, False])
def test_what_a_retriever_gave_is_erased_by_its_file_or_by_its_own_id(empty, is_whole):
    from llama_index.core import MockEmbedding, VectorStoreIndex
    from llama_index.core.schema import TextNode

    node = TextNode(text=PAGE, metadata={"file_path": "handbook.md"})
    verdict = empty.verify(OPEN, outside={"own": VectorStoreIndex([node], embed_model=MockEmbedding(8)).as_retriever()})
    [cited] = verdict.evidence
    check_that_it_is_erased(empty, cited.source if is_whole else cited.doc_id, verdict.verdict_id)


def test_a_context_is_not_taken_for_a_page(empty):
    empty.verify(Claim(OPEN, context=[Document("memo", PAGE)]))
    with pytest.raises(ClaimcourtError, match="has no document 'memo'"):
        empty.erase("memo")


def test_a_name_that_a_later_query_took_from_the_page_goes_from_its_address_too():
    entries = [
        {"kind": "header", "id": "header", "claim": OPEN},
        {"kind": "source", "id": "S1", "doc_id": "page", "sha256": "ab"},
        {"kind": "exhibit", "id": "E1", "source": "S1", "quotes": [{"text": "The keeper is Müller."}]},
        {"kind": "lookup", "id": "L1", "query": "Müller", "requests": [{"url": "https://a.test/?q=M%C3%BCller"}]},
    ]
    assert "ller" not in json.dumps(redacted(entries, ["ab"]))
