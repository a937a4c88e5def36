"""Check each statement of fact in a brief against the exhibit that it cites, and then against the others."""

from pathlib import Path

from claimcourt import Workspace

HERE = Path(__file__).parent

with Workspace(HERE / ".claimcourt") as workspace:
    workspace.ingest(HERE / "exhibits")
    for verdict in workspace.verify_many(HERE / "brief.csv", protocol="three-round"):
        finding = verdict.verdict
        if finding == "NOT_ENOUGH_INFO":
            wider = workspace.verify(verdict.claim, protocol="three-round")
            finding = f"WRONG CITATION, see {wider.evidence[0].title}" if wider.verdict == "SUPPORTED" else finding
        print(f"{verdict.id} {finding}\n  {verdict.claim}")
