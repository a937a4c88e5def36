"""The check of an answer, as a llama-index evaluator."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from llama_index.core.evaluation import BaseEvaluator, EvaluationResult

from claimcourt.errors import InputError
from claimcourt.exports.remarks import remark
from claimcourt.pipeline.drafts.findings import trips
from claimcourt.workspace import Workspace


class CourtEvaluator(BaseEvaluator):
    """It passes a response that its contexts support. `settings` are those of `Workspace.check_answer`."""

    def __init__(self, workspace: Workspace | None = None, *, fail_on: str = "unsupported", **settings: Any) -> None:
        trips("", fail_on)
        self._workspace = workspace or Workspace()
        self._fail_on = fail_on
        self._settings = settings

    async def aevaluate(
        self, query: str | None = None, response: str | None = None, contexts: Sequence[str] | None = None, **_: Any
    ) -> EvaluationResult:
        given: dict[str, Any] = {"query": query, "response": response, "contexts": contexts}
        try:
            check = self._workspace.check_answer(response or "", contexts or (), question=query or "", **self._settings)
        except InputError as error:
            return EvaluationResult(**given, passing=False, invalid_result=True, invalid_reason=str(error))
        feedback = "\n\n".join(f"{remark(one)}\nIn the response: {one.text}" for one in check.unsupported)
        feedback = feedback or check.verdict
        return EvaluationResult(**given, passing=not check.fails(self._fail_on), score=check.support, feedback=feedback)

    def _get_prompts(self) -> dict[str, Any]:
        return {}

    def _update_prompts(self, prompts_dict: dict[str, Any]) -> None:
        """It has none."""
