"""The pages. Each works without its script, which adds only shortcuts and live progress."""

from __future__ import annotations

from contextlib import suppress
from typing import Annotated, Literal
from urllib.parse import quote, unquote

from fastapi import APIRouter, Form, Query, Request, Response

from claimcourt.annotating import SPREADSHEETS
from claimcourt.corpora.loading import KINDS
from claimcourt.corpora.store import Corpus
from claimcourt.errors import ClaimcourtError, CollisionError, InputError, NotFoundError, WorkspaceError
from claimcourt.exports.dossier import Dossier
from claimcourt.exports.pages import templates
from claimcourt.pipeline.inputs.claims import Claim
from claimcourt.pipeline.inputs.tables import NO_COLUMN
from claimcourt.pipeline.review.arbitration import is_repeat_of, objection_to
from claimcourt.pipeline.run.claim_tables import ClaimTable
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts
from claimcourt.pipeline.run.jobs import Jobs
from claimcourt.web.desk import AtDesk
from claimcourt.web.rendering import View, notice_of, page, redirect
from claimcourt.web.wording import for_a_page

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
        listings, batches, ready = CurrentVerdicts(storage), Jobs(storage).all(desk.corpus), False
        totals = {"waiting": listings.waiting(), "out_of_date": listings.out_of_date(desk.corpus)}
        with suppress(WorkspaceError):
            Corpus(storage.db, desk.corpus).snapshot().require_documents()
            ready = True
    shown = batches if "all" in request.query_params else batches[:_RECENT_BATCHES]
    ready = ready or bool(desk.outside.sources)
    values = {"ready": ready, "batches": shown, "older": len(batches) - len(shown), "kinds": KINDS}
    return page(request, "home.html", title="Check claims", **totals, **values)


@router.post("/claims")
async def verify(request: Request, desk: AtDesk, claim: Field = "") -> Response:
    try:
        verdict = await desk.model_thread.verify(Claim(claim))
        if verdict.error:
            raise InputError(verdict.error)
    except ClaimcourtError as error:
        return redirect(request, "/", problem=for_a_page(str(error)), claim=claim)
    return redirect(request, f"/verdicts/{verdict.verdict_id}")


@router.get("/batches/{batch_id}")
def batch(request: Request, desk: AtDesk, batch_id: str, view: Viewed) -> Response:
    with desk.storage() as storage:
        job = (jobs := Jobs(storage)).get(batch_id)
        file = jobs.file(job, with_content=False)
        table = view.table(ClaimTable(CurrentVerdicts(storage), batch=job.id))
    own = {
        "is_spreadsheet": bool(file) and job.name.lower().endswith(SPREADSHEETS),
        "context": file.context_column if file and file.context_column != NO_COLUMN else None,
    }
    return page(request, "batch.html", title=job.name, job=job, **own, **table)


@router.post("/batches/{batch_id}/cancel")
def cancel(request: Request, desk: AtDesk, batch_id: str) -> Response:
    return redirect(request, f"/batches/{desk.cancel(batch_id).id}")


@router.post("/batches/{batch_id}/resume")
def resume(request: Request, desk: AtDesk, batch_id: str) -> Response:
    return redirect(request, f"/batches/{desk.resume(batch_id).id}")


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
        dossier = Dossier(storage, verdict_id, listings := CurrentVerdicts(storage))
        queue = {"following": listings.next_in_queue(dossier.id), "waiting": listings.waiting(besides=dossier.id)}
        form = {"reviewer": unquote(request.cookies.get("reviewer", ""))} | notice_of(request)
        return page(request, "verdict.html", title=dossier.verdict.claim, d=dossier, form=form, **queue)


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
    typed = {"action": action, "reviewer": reviewer, "reason": reason, **choices}
    with desk.workspace() as workspace, desk.storage() as storage:
        here = f"/verdicts/{(name := storage.log.resolve(verdict_id))}"
        try:
            chosen = {action: choices[action]} if action in choices else {}
            workspace.review(name, reviewer=reviewer, reason=reason, after=after, **chosen)
        except CollisionError:
            last = CurrentVerdicts(storage).rulings(name).up_to_the_last_on(name)[-1]
            if not is_repeat_of(last, name, reviewer, reason, action, choices.get(action)):  # as by a double click
                return redirect(
                    request, here, problem=f"{objection_to(last)} Sign again to rule all the same.", **typed
                )
        except ClaimcourtError as error:
            return redirect(request, here, problem=for_a_page(str(error)), **typed)
    response = redirect(request, here)
    response.set_cookie("reviewer", quote(" ".join(reviewer.split())), max_age=_YEAR, httponly=True, samesite="strict")
    return response
