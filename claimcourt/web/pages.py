"""The pages. Each works without its script, which adds only shortcuts and live progress."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from claimcourt.corpora.documents import Document
from claimcourt.corpora.loading import KINDS
from claimcourt.corpora.store import Corpus
from claimcourt.errors import CollisionError, InputError, NotFoundError, WorkspaceError
from claimcourt.exports.dossier import Dossier
from claimcourt.exports.pages import templates
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.run.claim_tables import ClaimTable
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts
from claimcourt.pipeline.run.jobs import Jobs
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.web.desk import AtDesk, Desk
from claimcourt.web.rendering import Paged, View, page
from claimcourt.web.schemas import Trust

router = APIRouter(include_in_schema=False)

Field = Annotated[str, Form()]
Viewed = Annotated[View, Query()]

_ASSETS = {"style.css": "text/css", "desk.css": "text/css", "desk.js": "text/javascript", "icon.svg": "image/svg+xml"}
_RECENT_BATCHES = 20
_YEAR = 365 * 24 * 3600


@router.get("/assets/{name}")
def asset(name: str) -> Response:
    if name not in _ASSETS:
        raise NotFoundError("There is no such file.")
    return Response(templates(str(__package__)).get_template(name).render(), media_type=_ASSETS[name])


@router.get("/")
def home(request: Request, desk: AtDesk) -> Response:
    with desk.storage() as storage:
        waiting, batches, ready = CurrentVerdicts(storage).waiting(), Jobs(storage).all(desk.corpus), False
        with suppress(WorkspaceError):
            Corpus(storage.db, desk.corpus).snapshot().require_documents()
            ready = True
    shown = batches if "all" in request.query_params else batches[:_RECENT_BATCHES]
    values = {"ready": ready, "waiting": waiting, "batches": shown, "older": len(batches) - len(shown), "kinds": KINDS}
    return page(request, "home.html", title="Check claims", **values)


@router.post("/claims")
async def verify(desk: AtDesk, claim: Field = "") -> Response:
    verdict = await desk.model_thread.verify(Claim(claim))
    if verdict.error:
        raise InputError(verdict.error)
    return RedirectResponse(f"/verdicts/{verdict.verdict_id}", 303)


@router.get("/documents")
def documents(request: Request, desk: AtDesk, view: Viewed) -> Response:
    return _documents(request, desk, view, None)


@router.post("/documents")
async def add_documents(
    request: Request, desk: AtDesk, files: list[UploadFile], trust: Annotated[Trust | None, Form()] = None
) -> Response:
    return await run_in_threadpool(_documents, request, desk, View(), await desk.ingest(files, trust))


@router.post("/batches")
def start_batch(desk: AtDesk, file: UploadFile, column: Field = "") -> Response:
    return RedirectResponse(f"/batches/{desk.start_file(file, column.strip(), None).id}", 303)


@router.get("/batches/{batch_id}")
def batch(request: Request, desk: AtDesk, batch_id: str, view: Viewed) -> Response:
    with desk.storage() as storage:
        job = Jobs(storage).get(batch_id)
        table = view.table(ClaimTable(CurrentVerdicts(storage), batch=job.id))
    return page(request, "batch.html", title=job.name, job=job, **table)


@router.post("/batches/{batch_id}/resume")
def resume(desk: AtDesk, batch_id: str) -> Response:
    with desk.storage() as storage:
        if (job := (jobs := Jobs(storage)).get(batch_id)).status == "failed" and job.corpus == desk.corpus:
            jobs.set_failure(job, None)
            desk.model_thread.take_up(job)
    return RedirectResponse(f"/batches/{job.id}", 303)


@router.get("/verdicts")
@router.get("/queue")
def verdicts(request: Request, desk: AtDesk, view: Viewed) -> Response:
    is_queue = request.url.path == "/queue"
    with desk.storage() as storage:
        table = view.table(ClaimTable(CurrentVerdicts(storage), queue=is_queue))
    return page(request, "verdicts.html", title="Queue" if is_queue else "Verdicts", is_queue=is_queue, **table)


@router.get("/verdicts/{verdict_id}")
def verdict(request: Request, desk: AtDesk, verdict_id: str) -> Response:
    with desk.storage() as storage:
        return _verdict(request, storage, verdict_id, {"reviewer": unquote(request.cookies.get("reviewer", ""))})


@router.post("/verdicts/{verdict_id}")
def rule(
    request: Request,
    desk: AtDesk,
    verdict_id: str,
    action: Annotated[Literal["confirm", "overrule", "strike"], Form()],
    reviewer: Field = "",
    reason: Field = "",
    overrule: Field = "",
    strike: Field = "",
    after: Field = "",
) -> Response:
    """A ruling that is refused comes back in its form, so that nothing typed is lost."""
    choices = {"overrule": overrule, "strike": strike}
    try:
        with desk.workspace() as workspace:
            chosen = {action: choices[action]} if action in choices else {}
            made = workspace.review(verdict_id, reviewer=reviewer, reason=reason, after=after, **chosen)
    except (CollisionError, InputError) as error:
        typed = {"action": action, "reviewer": reviewer, "reason": reason, "problem": str(error), **choices}
        with desk.storage() as storage:
            return _verdict(request, storage, verdict_id, typed, 409 if isinstance(error, CollisionError) else 422)
    response = RedirectResponse(f"/verdicts/{made.of}", 303)
    response.set_cookie("reviewer", quote(made.reviewer), max_age=_YEAR, httponly=True, samesite="strict")
    return response


def _verdict(request: Request, storage: Storage, verdict_id: str, form: dict[str, str], status: int = 200) -> Response:
    dossier = Dossier(storage, verdict_id, listings := CurrentVerdicts(storage))
    queue = {"following": listings.next_in_queue(dossier.id), "waiting": listings.waiting(besides=dossier.id)}
    queue["others"] = [queue["following"]] * queue["waiting"]
    return page(request, "verdict.html", status, title=dossier.verdict.claim, d=dossier, form=form, **queue)


def _documents(request: Request, desk: Desk, view: View, report: Any) -> Response:
    labels: list[Document] = []
    with desk.storage() as storage, suppress(WorkspaceError):
        labels = [label for _, label in Corpus(storage.db, desk.corpus).snapshot().labels()]
    found = [one for one in labels if view.text.strip().casefold() in f"{one.id} {one.title}".casefold()]
    values = {
        "paged": Paged.of(len(found), view.page, lambda at, most: found[at : at + most]),
        "total": len(labels),
        "view": view,
        "report": report,
        "kinds": KINDS,
    }
    return page(request, "documents.html", title="Documents", **values)
