import re
import shutil

import pytest

from claimcourt import Claim

pytestmark = pytest.mark.models

S, R, N, D = "SUPPORTED", "REFUTED", "NOT_ENOUGH_INFO", "DISPUTED"


def test_the_demo_s_claims_get_their_verdicts_with_exact_quotations(harbour, root):
    verdicts = list(harbour.verify_many(root / "examples" / "claims.csv"))
    assert [verdict.verdict for verdict in verdicts] == [S, R, S, R, R, S, S, R, D, S, N, N]
    for verdict in verdicts:
        assert verdict.evidence or verdict.verdict == N
        for evidence in verdict.evidence:
            text = harbour.document(evidence.doc_id).text
            assert [text[q.start : q.end] for q in evidence.quotes] == [q.text for q in evidence.quotes] != []
        assert harbour.audit(verdict.verdict_id).passed


@pytest.mark.parametrize("effort", ["fast", "standard", "thorough"])
def test_without_its_deciding_document_a_claim_is_not_decided(harbour, effort):
    claim = "The Gannet Island lighthouse was built in 1871."
    assert harbour.verify(claim, effort=effort).verdict == S
    assert harbour.verify(Claim(claim, sources=["*.md", "*.jsonl"]), effort=effort).verdict == N


def test_the_readme_s_python_runs(root, capsys):
    shutil.copytree(root / "examples", "examples")
    exec(re.search(r"```python\n(.*?)```", (root / "README.md").read_text("utf-8"), re.S)[1], {})
    assert R in capsys.readouterr().out
