import json
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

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


EXPECTED = {
    "plant-panel": ["Decision: The magnetic-drive pump", "REFUTED: The diaphragm", "DISPUTED: The sealed centrifugal"],
    "security-questionnaire": ["A1 send", "A2 correct", "D1 send", "T1 ask the owner"],
    "legal-brief": ["para-2 SUPPORTED", "para-3 SUPPORTED", "para-4 REFUTED", "para-5 WRONG CITATION, see Exhibit C"],
    "change-description": [
        f"{end} | diff: {v} | docs: {v}" for end, v in (("seconds.", S), ("times.", R), ("gzip.", N))
    ],
    "draft": [
        f"line 5: {S} (confirmed)",
        f"line 5: {R} (not_in_cited_source) The Saltmere ferry carries",
        f"line 6: {N} (in_another_source)",
        f"line 6: {S} (no citation) The Gannet Island lighthouse is 31",
        "(source_not_in_corpus)",
        "line 3: NOT_CHECKED (no citation) opinion",
    ],
    "langgraph-loop": [f"Check 1: {S} {R} {N}", f"Check 2: {S} {S}", "The crossing takes 35 minutes"],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_example_runs_and_finds_what_its_readme_says(root, capsys, name):
    shutil.copytree(root / "examples", "examples", ignore=shutil.ignore_patterns(".claimcourt"))
    runpy.run_path(f"examples/{name}/run.py")
    printed = capsys.readouterr().out
    assert [line for line in EXPECTED[name] if line not in printed] == []


def test_the_build_step_stops_the_answer_that_invents_something(root, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    assert subprocess.run([root / "examples" / "ci-check" / "check.sh"], check=False).returncode == 4
    rows = map(json.loads, Path("findings.jsonl").read_text("utf-8").splitlines())
    assert [[span["text"] for span in row["unsupported"]] for row in rows] == [[], ["It has a restaurant on board."]]
