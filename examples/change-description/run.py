"""Check each line of a change's description against its diff and against its docs. No corpus is needed."""

from pathlib import Path

from claimcourt import Claim, Workspace

HERE = Path(__file__).parent
# A reader can't tell a removed line from an added one, so it is shown only what the change adds.
LINES = (HERE / "change.diff").read_text("utf-8").splitlines()
ADDED = [line[1:] for line in LINES if line.startswith("+") and not line.startswith("+++")]
EVIDENCE = {"diff": "\n\n".join(ADDED), "docs": (HERE / "docs.md").read_text("utf-8")}

with Workspace(HERE / ".claimcourt") as workspace:
    for line in (HERE / "description.txt").read_text("utf-8").splitlines():
        found = {name: workspace.verify(Claim(line, context=text), protocol="free") for name, text in EVIDENCE.items()}
        print(line, *(f"{name}: {verdict.verdict}" for name, verdict in found.items()), sep=" | ")
