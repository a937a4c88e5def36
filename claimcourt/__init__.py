"""Check claims against your own documents, with verdicts that a stranger can verify."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from claimcourt.auditing import audit_bundle
    from claimcourt.corpora.documents import Document
    from claimcourt.errors import ClaimcourtError
    from claimcourt.evaluator import CourtEvaluator
    from claimcourt.pipeline.court.seats import Seat
    from claimcourt.pipeline.inputs.claims import Claim
    from claimcourt.pipeline.inputs.questions import Question
    from claimcourt.pipeline.results.decisions import Decision
    from claimcourt.pipeline.results.verdicts import Verdict
    from claimcourt.workspace import Workspace

__all__ = [
    "Claim",
    "ClaimcourtError",
    "CourtEvaluator",
    "Decision",
    "Document",
    "Question",
    "Seat",
    "Verdict",
    "Workspace",
    "audit_bundle",
]

# In a checkout, links lead from here to the inner packages beside this one. On Windows, git makes files of those.
if Path(__file__).with_name("pipeline").is_file():
    __path__.append(str(Path(__file__).parents[1]))

# Imported on first use, so that `--help` and `audit` start at once.
_HOMES = {
    "Claim": "pipeline.inputs.claims",
    "ClaimcourtError": "errors",
    "CourtEvaluator": "evaluator",
    "Decision": "pipeline.results.decisions",
    "Document": "corpora.documents",
    "Question": "pipeline.inputs.questions",
    "Seat": "pipeline.court.seats",
    "Verdict": "pipeline.results.verdicts",
    "Workspace": "workspace",
    "audit_bundle": "auditing",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'claimcourt' has no attribute {name!r}")
    return getattr(import_module(f"claimcourt.{_HOMES[name]}"), name)
