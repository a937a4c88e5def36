"""The pages of a recheck: of one verdict's claim, or of all that a change to the documents could affect."""

from __future__ import annotations

from fastapi import APIRouter, Request, Response

from claimcourt.errors import InputError
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts
from claimcourt.web.desk import AtDesk
from claimcourt.web.rendering import page, redirect

router = APIRouter(include_in_schema=False)


@router.post("/recheck")
async def start(request: Request, desk: AtDesk) -> Response:
    desk.recheck()
    return redirect(request, "/recheck")


@router.get("/recheck")
def progress(request: Request, desk: AtDesk) -> Response:
    is_running = desk.is_rechecking  # before the report is read, so that the last page has all of it
    with desk.storage() as storage:
        out_of_date = CurrentVerdicts(storage).out_of_date(desk.corpus)
    values = {"report": desk.rechecked, "is_running": is_running, "out_of_date": out_of_date}
    return page(request, "recheck.html", title="Check again", **values)


@router.post("/verdicts/{verdict_id}/recheck")
async def again(request: Request, desk: AtDesk, verdict_id: str) -> Response:
    report, current = await desk.recheck_one(verdict_id)
    if report.failures:
        raise InputError(report.failures[0])
    said = "Checked again. " + ("The verdict has changed." if report.changes else "The verdict is the same.")
    return redirect(request, f"/verdicts/{current.verdict_id}", said=said)
