"""A draft on the desk: pasted or uploaded, and given back with each sentence marked."""

from __future__ import annotations

import asyncio
import logging
import tempfile
from collections import Counter
from collections.abc import Generator, Iterator
from concurrent.futures import wait
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse

from claimcourt.corpora.textfiles import storable
from claimcourt.corpora.web.threads import in_background
from claimcourt.errors import ClaimcourtError, InputError
from claimcourt.exports.marked_draft import paragraphs
from claimcourt.exports.marked_html import marked_html
from claimcourt.exports.marked_word import write_marked_word
from claimcourt.pipeline.drafts.findings import Finding, check_draft
from claimcourt.pipeline.drafts.linked import check_linked_draft, fetch_cited
from claimcourt.pipeline.drafts.manuscripts import Manuscript
from claimcourt.pipeline.drafts.stored import Draft, Drafts
from claimcourt.pipeline.run.batch import Batch
from claimcourt.pipeline.run.jobs import Jobs
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.run.setup import set_up_court
from claimcourt.web.desk import AtDesk, Desk
from claimcourt.web.downloads import download
from claimcourt.web.model_thread import BusyError, failure_of
from claimcourt.web.outside import Outside
from claimcourt.web.rendering import page, redirect
from claimcourt.web.uploads import saved
from claimcourt.web.wording import for_a_page
from claimcourt.workspace import Workspace

log = logging.getLogger(__name__)
router = APIRouter(include_in_schema=False)

_MOST_AT_ONCE = 8
_GLANCE = 0.1  # seconds
_PASTED = "Pasted draft.md"


@router.get("/drafts")
def drafts(request: Request, desk: AtDesk) -> Response:
    with desk.storage() as storage:
        return page(request, "drafts.html", title="Check a draft", drafts=Drafts(storage).all(desk.corpus))


@router.post("/drafts")
async def add(
    request: Request, desk: AtDesk, file: UploadFile | None = None, text: Annotated[str, Form()] = ""
) -> Response:
    """One that is refused comes back in its form, so that nothing pasted is lost."""
    upload = file if file and file.filename else None

    def keep(_: Workspace) -> Draft:
        with (
            desk.storage() as storage,
            saved([upload] if upload else []) as paths,
            tempfile.TemporaryDirectory() as own,
        ):
            if not (desk.outside.sources or desk.outside.fetch):
                Jobs(storage).require_documents()
            [path] = paths or [Path(own, _PASTED)]
            if not upload:
                path.write_bytes(storable(text).encode())
            try:
                return Drafts(storage).add(path, desk.corpus)
            except InputError as error:
                raise InputError(str(error).replace(str(path), path.name)) from None

    try:
        if bool(upload) == bool(text.strip()):
            raise InputError("Paste a draft or choose a file" + (", but not both." if upload else "."))
        if len(desk.checking) >= _MOST_AT_ONCE:
            raise BusyError(f"{_MOST_AT_ONCE} drafts are being checked. Try again when one has finished.")
        draft = await desk.model_thread.do(keep)
    except ClaimcourtError as error:
        return redirect(request, "/drafts", problem=for_a_page(str(error)), text=text)
    _start(desk, draft)
    return RedirectResponse(f"/drafts/{draft.id}", 303)


@router.get("/drafts/{name}")
async def marked(request: Request, desk: AtDesk, name: str) -> Response:
    def shown(draft: Draft) -> Response:
        with desk.storage() as storage:
            check = Drafts(storage).check(draft)
        counts = Counter(one.verdict for one in check.findings).most_common()
        values = {"draft": draft, "paragraphs": paragraphs(check), "counts": counts}
        return page(request, "draft.html", title=draft.name, is_running=is_running, **values)

    draft = await run_in_threadpool(_draft, desk, name)
    if draft.status == "running":
        _start(desk, draft)  # the server may have been stopped part of the way through
    is_running = draft.id in desk.checking
    return await run_in_threadpool(shown, draft)


@router.post("/drafts/{name}/again")
async def again(desk: AtDesk, name: str) -> Response:
    _start(desk, draft := await run_in_threadpool(_draft, desk, name))
    return RedirectResponse(f"/drafts/{draft.id}", 303)


@router.post("/drafts/{name}/remove")
def remove(desk: AtDesk, name: str) -> Response:
    with desk.storage() as storage:
        for draft in (one for one in Drafts(storage).all(desk.corpus) if one.id == name):
            Drafts(storage).remove(draft)
    return RedirectResponse("/drafts", 303)


@router.get("/drafts/{name}/marked.docx")
@router.get("/drafts/{name}/marked.html")
def marked_copy(request: Request, desk: AtDesk, name: str) -> Response:
    with desk.storage() as storage, tempfile.TemporaryDirectory() as folder:
        if (draft := (kept := Drafts(storage)).get(name)).status != "done":
            raise InputError("This draft is not wholly checked yet, so a copy would pass over some sentences.")
        check = kept.check(draft)
        if request.url.path.endswith(".html"):
            return download(marked_html(check), f"marked-{draft.id}.html")
        copy = Path(folder, f"marked-{draft.id}.docx")
        write_marked_word(replace(check, source=str(kept.written(draft, Path(folder)))), copy)
        return download(copy.read_bytes(), copy.name)


def _draft(desk: Desk, name: str) -> Draft:
    with desk.storage() as storage:
        return Drafts(storage).get(name)


def _start(desk: Desk, draft: Draft) -> None:
    if draft.id not in desk.checking and draft.corpus == desk.corpus:
        desk.checking[draft.id] = asyncio.create_task(_check(desk, draft))


async def _check(desk: Desk, draft: Draft) -> None:
    try:
        await desk.model_thread.step_through(_steps(desk, draft))
    finally:
        del desk.checking[draft.id]


def _steps(desk: Desk, draft: Draft) -> Iterator[None]:
    """A sentence at a time."""
    with closing(Resources(desk.folder, desk.corpus, desk.device)) as resources:
        kept = Drafts(resources)
        try:
            with tempfile.TemporaryDirectory() as folder:
                manuscript = kept.begin(draft, kept.written(draft, Path(folder)))
            batch = Batch(resources, set_up_court(resources))
            findings = yield from _findings(desk.outside, batch, manuscript)
            for number, finding in enumerate(findings):
                if not kept.note(draft, number, finding):
                    return
                yield
        except Exception as error:
            log.debug("Draft %s failed", draft.id, exc_info=True)
            kept.fail(draft, failure_of(error))


def _findings(outside: Outside, batch: Batch, manuscript: Manuscript) -> Generator[None, None, Iterator[Finding]]:
    """Links are fetched on another thread, so that a slow site holds up no other request."""
    if outside.sources or outside.fetch:
        batch.go_outside(list(outside.sources), client := batch.resources.web_client(outside.allow_private))
    if not outside.fetch:
        return check_draft(batch, manuscript, lambda: None)
    fetching = in_background(partial(fetch_cited, manuscript, client, None))
    while not wait([fetching], _GLANCE).done:
        yield
    return check_linked_draft(batch, manuscript, fetching.result(), lambda: None)
