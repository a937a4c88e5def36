"""The JSON API. A verdict is the row that `verify` writes."""

from __future__ import annotations

import asyncio
import json
import tempfile
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query, Response, UploadFile

from claimcourt.corpora.catalogue import ListedDocument
from claimcourt.corpora.ingest import IngestReport
from claimcourt.errors import CollisionError, InputError
from claimcourt.pipeline.results.verdicts import HumanRuling, Verdict
from claimcourt.pipeline.run.claim_tables import OUT_OF_DATE, ClaimTable, Wanted
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts, Listing
from claimcourt.pipeline.run.jobs import MOST_ROWS, Job, Jobs
from claimcourt.pipeline.run.search import Hit
from claimcourt.web import schemas
from claimcourt.web.desk import AtDesk
from claimcourt.web.downloads import MEDIA, batch_results, download
from claimcourt.web.library import Library
from claimcourt.web.uploads import saved
from claimcourt.workspace import Workspace

_PROBLEMS = {
    400: "The request is malformed, or its Host is not this server's",
    401: "The token is missing or wrong",
    403: "The request came from another site",
    404: "No verdict, batch or document has that id",
    409: "There is no corpus yet, somebody else has ruled, an upload's name is taken, or a record is damaged",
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
    desk: AtDesk,
    files: list[UploadFile],
    trust: Annotated[schemas.Trust | None, Form()] = None,
    replace: Annotated[bool, Form()] = True,
) -> IngestReport:
    """Each file becomes `uploads/NAME`. It replaces an earlier one of that name, unless `replace` is false."""

    def work(library: Library) -> IngestReport:
        with saved(files) as paths:
            if taken := [path.name for path in paths if not replace and library.would_replace(path)]:
                raise CollisionError(f"Nothing was added, since {', '.join(taken)} would replace an earlier upload.")
            return library.add(paths, trust)

    return await desk.in_library(work)


@router.post("/pages")
async def add_pages(desk: AtDesk, body: schemas.Pages) -> IngestReport:
    """Each becomes a document whose id is its address. The server must have been started with `--fetch`."""
    return await desk.add_pages(body.addresses)


@router.get("/documents")
def list_documents(
    desk: AtDesk, text: str = "", source: str | None = None, offset: Offset = 0, limit: Limit = 100
) -> list[ListedDocument]:
    """By id. `text` is looked for in each one's id, title, source and text. `source` is their file."""
    with desk.library() as library:
        return library.catalogue.listed(library.catalogue.ids(text, source)[offset : offset + limit])


@router.get("/documents/{doc_id:path}", response_model=schemas.StoredDocument)
def get_document(desk: AtDesk, doc_id: str) -> Response:
    with desk.library() as library:
        document = library.document(doc_id)
    return _json({name: getattr(document, name) for name in schemas.StoredDocument.model_fields})


@router.put("/documents/{doc_id:path}")
async def replace_document(desk: AtDesk, doc_id: str, file: UploadFile) -> IngestReport:
    """It keeps its id and its trust, whatever the file is called."""

    def work(library: Library) -> IngestReport:
        with saved([file]) as [path]:
            return library.replace(doc_id, path)

    return await desk.in_library(work)


@router.patch("/documents/{doc_id:path}")
def set_trust(desk: AtDesk, doc_id: str, body: schemas.NewTrust) -> ListedDocument:
    with desk.library() as library:
        library.set_trust([library.document(doc_id).id], body.trust)
        return library.catalogue.listed([doc_id])[0]


@router.delete("/documents/{doc_id:path}", status_code=204)
def remove_document(desk: AtDesk, doc_id: str) -> None:
    """Its text stays in the workspace, so that old verdicts still audit."""
    with desk.library() as library:
        library.remove([library.document(doc_id).id])


@router.post("/recheck", response_model=schemas.Rechecked)
async def recheck(desk: AtDesk) -> Response:
    """Hear again the claims that changes to the corpus could affect. Other requests get their turns meanwhile."""
    report = await asyncio.shield(desk.recheck())
    changes = [{"old": c.old.to_dict(), "new": c.new.to_dict(), "documents": c.documents} for c in report.changes]
    returned = [verdict.verdict_id for verdict in report.returned]
    return _json(vars(report) | {"changes": changes, "returned": returned})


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
            done = workspace.check(draft, effort=body.effort, fetch_cited=desk.outside.fetch, **desk.outside.options)
            return {"findings": [one.to_dict() for one in done.findings]}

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


@router.post("/batches/{batch_id}/cancel", response_model=schemas.Batch)
def cancel_batch(desk: AtDesk, batch_id: str) -> Job:
    """The rows that are finished stay."""
    return desk.cancel(batch_id)


@router.post("/batches/{batch_id}/resume", response_model=schemas.Batch)
def resume_batch(desk: AtDesk, batch_id: str) -> Job:
    """Go on with one that has failed or was cancelled."""
    return desk.resume(batch_id)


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
def download_batch(
    desk: AtDesk,
    batch_id: str,
    format: Literal["csv", "xlsx", "jsonl", "html", "annotated"] = "csv",
    every_row: bool = False,
) -> Response:
    """The finished rows, or with `every_row` the others too. `annotated` adds them to the uploaded sheet."""
    with desk.storage() as storage:
        return batch_results(storage, batch_id, format, every_row)


@router.get("/claims")
def list_claims(
    desk: AtDesk,
    standing: schemas.Answer | None = None,
    out_of_date: bool = False,
    text: str = "",
    offset: Offset = 0,
    limit: Limit = 100,
) -> list[Listing]:
    """Each claim with its current verdict and its standing answer, the one last answered first."""
    wanted = Wanted(standing or "", OUT_OF_DATE * out_of_date, text=text)
    with desk.storage() as storage:
        return [row.listing for row in ClaimTable(CurrentVerdicts(storage)).rows(wanted, offset, limit)]


@router.get("/key", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def get_key(desk: AtDesk) -> Response:
    """The public key that signs this workspace's verdicts, as a file for `claimcourt audit --key`."""
    with desk.workspace() as workspace:
        return download(f"{workspace.public_key()}\n", "claimcourt.pub")


@router.get("/queue")
def get_queue(desk: AtDesk, offset: Offset = 0, limit: Limit = 100) -> list[Listing]:
    """The verdicts that await a person, the most doubtful first."""
    with desk.storage() as storage:
        return CurrentVerdicts(storage).queue(offset, limit)


@router.get("/verdicts/{verdict_id}", response_model=Verdict)
def get_verdict(desk: AtDesk, verdict_id: str) -> Response:
    with desk.workspace() as workspace:
        return _json(workspace.verdict(verdict_id).to_dict())


@router.post("/verdicts/{verdict_id}/recheck", response_model=Verdict)
async def recheck_verdict(desk: AtDesk, verdict_id: str) -> Response:
    """Hear its claim again in the same court, if the corpus has changed. The answer is the claim's current verdict."""
    report, current = await desk.recheck_one(verdict_id)
    if report.failures:
        raise InputError(report.failures[0])
    return _json(current.to_dict())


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
    """Every ruling on this verdict's claim, in the order made. The last that is not `stale` stands."""
    with desk.storage() as storage:
        name = storage.log.resolve(verdict_id)
        return CurrentVerdicts(storage).rulings(name).each_on(name)


@router.post("/verdicts/{verdict_id}/rulings", status_code=201)
def add_ruling(desk: AtDesk, verdict_id: str, body: schemas.Ruling) -> HumanRuling:
    with desk.workspace() as workspace:
        return workspace.review(verdict_id, **body.model_dump())


def _json(value: object) -> Response:
    return Response(json.dumps(value, default=str), media_type=MEDIA["json"])
