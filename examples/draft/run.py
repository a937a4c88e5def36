"""Check an article against the harbour's documents, and against the source that each sentence cites."""

from pathlib import Path

from claimcourt import Workspace

HERE = Path(__file__).parent

with Workspace(HERE / ".claimcourt") as workspace:
    workspace.ingest(HERE.parent / "harbour")
    for finding in workspace.check(HERE / "article.md").findings:
        cited = finding.citation or "no citation"
        print(f"line {finding.line}: {finding.verdict} ({cited}) {finding.claim or finding.reason}")
