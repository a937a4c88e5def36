"""The JSON API. A verdict is the row that `verify` writes."""

from __future__ import annotations

import json
import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile

from claimcourt.corpora.ingest import IngestReport
from claimcourt.errors import InputError
from claimcourt.pipeline.results.verdicts import HumanRuling, Verdict
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts, Listing
from claimcourt.pipeline.run.human_rulings import human_ruling
from claimcourt.pipeline.run.jobs import MOST_ROWS, Job, Jobs
from claimcourt.pipeline.run.search import Hit
from claimcourt.web import schemas
from claimcourt.web.desk import MEDIA, AtDesk, download
from claimcourt.workspace import Workspace

_PROBLEMS = {
    400: "The request is malformed, or its Host is not this server's",
    401: "The token is missing or wrong",
    403: "The request came from another site",
    404: "No verdict or batch has that id",
    409: "There is no corpus yet, somebody else has ruled, or a record is damaged",
    413: "The body is too large",
    422: "The input can't be used",
    429: "The queue is full. See Retry-After.",
    503: "A model can't be loaded, or the workspace can't be written",
}
router = APIRouter(
    prefix="/v1",
    responses={status: {"model": schemas.Problem, "description": said} for status, said in _PROBLEMS.items()},
    generate_unique_id_function=lambda route: route.name,
)

Offset = Annotated[int, Query(ge=0, le=MOST_ROWS * 1000)]
Limit = Annotated[int, Query(ge=1, le=1000)]


@router.post("/documents")
async def add_documents(
    desk: AtDesk, files: list[UploadFile], trust: Annotated[schemas.Trust | None, Form()] = None
) -> IngestReport:
    """Each file becomes `uploads/NAME`, and replaces an earlier one of that name."""
    return await desk.ingest(files, trust)


@router.post("/search")
async def search(desk: AtDesk, body: schemas.Search) -> list[Hit]:
    return await desk.model_thread.do(lambda workspace: workspace.search(body.query, body.k, retriever=body.retriever))


@router.post("/verify", response_model=Verdict)
async def verify(desk: AtDesk, body: schemas.Verify) -> Response:
    verdict = await desk.model_thread.verify(body.as_claim(), effort=body.effort, debate=body.debate, as_of=body.as_of)
    if verdict.error:
        raise InputError(verdict.error)
    return _json(verdict.to_dict())


@router.post("/check", response_model=schemas.Findings)
async def check(desk: AtDesk, body: schemas.Check) -> Response:
    """Each sentence of a text. With `context`, the answer also has `verdict`, `support` and `unsupported`."""

    def work(workspace: Workspace) -> dict[str, Any]:
        if body.context is not None:
            return workspace.check_answer(body.text, body.context, question=body.question, effort=body.effort).to_dict()
        with tempfile.TemporaryDirectory() as folder:
            (draft := Path(folder, "draft.md")).write_bytes(body.text.encode())
            return {"findings": [one.to_dict() for one in workspace.check(draft, effort=body.effort).findings]}

    return _json(await desk.model_thread.do(work))


@router.post("/batches", status_code=202, response_model=schemas.Batch)
def start_batch(desk: AtDesk, body: schemas.NewBatch) -> Job:
    """It goes on in the background, and after a restart."""
    return desk.start(body.name, (row.as_claim() for row in body.claims), body.effort)


@router.get("/batches", response_model=list[schemas.Batch])
def list_batches(desk: AtDesk) -> list[Job]:
    with desk.storage() as storage:
        return Jobs(storage).all(desk.corpus)


@router.get("/batches/{batch_id}", response_model=schemas.Batch)
def get_batch(desk: AtDesk, batch_id: str) -> Job:
    with desk.storage() as storage:
        return Jobs(storage).get(batch_id)


@router.get("/batches/{batch_id}/verdicts", response_model=list[Verdict])
def get_batch_verdicts(desk: AtDesk, batch_id: str, offset: Offset = 0, limit: Limit = 100) -> Response:
    """Of the rows that are finished, in input order."""
    with desk.storage() as storage:
        jobs = Jobs(storage)
        return _json([verdict.to_dict() for verdict in jobs.verdicts(jobs.get(batch_id), offset, limit)])


@router.get(
    "/batches/{batch_id}/download",
    response_class=Response,
    responses={200: {"content": {one: {} for one in MEDIA.values()}}},
)
def download_batch(desk: AtDesk, batch_id: str, format: Literal["csv", "xlsx", "jsonl", "html"] = "csv") -> Response:
    return desk.results(batch_id, format)


@router.get("/queue")
def get_queue(desk: AtDesk, offset: Offset = 0, limit: Limit = 100) -> list[Listing]:
    """The verdicts that await a person, the most doubtful first."""
    with desk.storage() as storage:
        return CurrentVerdicts(storage).queue(offset, limit)


@router.get("/verdicts/{verdict_id}", response_model=Verdict)
def get_verdict(desk: AtDesk, verdict_id: str) -> Response:
    with desk.workspace() as workspace:
        return _json(workspace.verdict(verdict_id).to_dict())


@router.get("/verdicts/{verdict_id}/bundle", response_model=dict[str, Any])
def get_bundle(desk: AtDesk, verdict_id: str, with_sources: bool = False) -> Response:
    with desk.workspace() as workspace:
        bundle = workspace.render(verdict_id, "bundle", with_sources=with_sources)
    return download(bundle, f"verdict-{json.loads(bundle)['verdict_id']}.json")


@router.get("/verdicts/{verdict_id}/report", response_class=Response, responses={200: {"content": {MEDIA["html"]: {}}}})
def get_report(desk: AtDesk, verdict_id: str) -> Response:
    return desk.report(verdict_id)


@router.get("/verdicts/{verdict_id}/rulings")
def get_rulings(desk: AtDesk, verdict_id: str) -> list[HumanRuling]:
    """Every ruling on this verdict's claim, in the order made. The last stands, unless it is `stale`."""
    with desk.storage() as storage:
        name = storage.log.resolve(verdict_id)
        rulings = CurrentVerdicts(storage).rulings(name)
        return [*map(human_ruling, rulings.all[:-1]), *filter(None, [rulings.on(name)])]


@router.post("/verdicts/{verdict_id}/rulings", status_code=201)
def add_ruling(desk: AtDesk, verdict_id: str, body: schemas.Ruling) -> HumanRuling:
    with desk.workspace() as workspace:
        return workspace.review(verdict_id, **body.model_dump())


def _json(value: object) -> Response:
    return Response(json.dumps(value, default=str), media_type=MEDIA["json"])
