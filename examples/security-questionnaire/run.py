"""Check a questionnaire's draft answers against the policies, before they go to a customer."""

from pathlib import Path

from claimcourt import Seat, Workspace

HERE = Path(__file__).parent
SEATS = [
    Seat("defender", reader="scout", brief="what the policy requires"),
    Seat("attacker", reader="scholar", brief="exceptions and gaps"),
    Seat("assessor", reader="historian"),
]
ACTIONS = {"SUPPORTED": "send", "REFUTED": "correct"}

with Workspace(HERE / ".claimcourt") as workspace:
    workspace.ingest(HERE / "policies")
    for verdict in workspace.verify_many(HERE / "answers.csv", seats=SEATS):
        print(f"{verdict.id} {ACTIONS.get(verdict.verdict, 'ask the owner')}: {verdict.claim}\n  {verdict.reason}")
