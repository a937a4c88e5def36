"""Three specialists, each with its own notes, choose a pump. Then the panel tests each option as a claim."""

import shutil
from pathlib import Path

from claimcourt import Workspace

HERE = Path(__file__).parent
FOLDER = HERE / ".claimcourt"
OPTIONS = ["The diaphragm pump", "The magnetic-drive pump", "The sealed centrifugal pump"]

for notes in sorted((HERE / "notes").glob("*.md")):
    with Workspace(FOLDER, corpus=notes.stem) as workspace:
        workspace.ingest(notes)
shutil.copy(HERE / "config.toml", FOLDER)

with Workspace(FOLDER) as workspace:
    decision = workspace.decide("What is suitable for the caustic line?", OPTIONS)
    print(f"Decision: {decision.final_choice_text}. {decision.reasoning}")
    for position in decision.trace:
        print(f"  Round {position.round}, {position.seat} as {position.role}: {position.text}")
    print("Dissent:", ", ".join(position.seat for position in decision.dissent) or "none")
    for option in OPTIONS:
        verdict = workspace.verify(f"{option} is suitable for the caustic line.")
        print(f"{verdict.verdict}: {verdict.claim}")
