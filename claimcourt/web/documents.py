"""The pages on which documents are listed, read, added, replaced, removed and trusted."""

from __future__ import annotations

from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile

from claimcourt.corpora.ingest import IngestReport
from claimcourt.corpora.loading import KINDS
from claimcourt.errors import ClaimcourtError
from claimcourt.exports.layout import laid_out
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts
from claimcourt.web.desk import AtDesk
from claimcourt.web.library import Library
from claimcourt.web.rendering import Paged, View, notice_of, page, redirect
from claimcourt.web.schemas import Trust
from claimcourt.web.uploads import saved
from claimcourt.web.wording import for_a_page

router = APIRouter(include_in_schema=False)

# An id may be any text, such as ../notes, so it goes in the query and never in the path.
DocId = Annotated[str, Query(alias="id")]
WholeFile = Annotated[bool, Form()]


@router.get("/documents")
def documents(request: Request, desk: AtDesk, view: Annotated[View, Query()]) -> Response:
    with desk.library() as library, desk.storage() as storage:
        catalogue, listings = library.catalogue, CurrentVerdicts(storage)
        found = catalogue.ids(view.text)
        values = {
            "paged": Paged.of(len(found), view.page, lambda at, most: catalogue.listed(found[at : at + most])),
            "total": len(catalogue.ids() if view.text else found),
            "out_of_date": listings.out_of_date(desk.corpus),
            "has_verdicts": listings.has_any(),
            "held": desk.held.names(notice_of(request).get("held")),
        }
    return page(request, "documents.html", title="Documents", view=view, kinds=KINDS, **values)


@router.post("/documents")
async def add(
    request: Request, desk: AtDesk, files: list[UploadFile], trust: Annotated[Trust | None, Form()] = None
) -> Response:
    """Those that would replace a document are held back, and the page asks about them."""

    def work(library: Library) -> tuple[IngestReport | None, str | None]:
        with saved(files) as paths:
            replacing = list(filter(library.would_replace, paths))
            others = [path for path in paths if path not in replacing]
            report = library.add(others, trust) if others else None
            return report, desk.held.hold(replacing, trust) if replacing else None

    report, held = await desk.in_library(work)
    return redirect(request, "/documents", report=report, held=held)


@router.post("/documents/pages")
async def add_pages(request: Request, desk: AtDesk, addresses: Annotated[str, Form()] = "") -> Response:
    lines = [line.strip() for line in addresses.splitlines() if line.strip()]
    try:
        return redirect(request, "/documents", report=await desk.add_pages(lines))
    except ClaimcourtError as error:
        return redirect(request, "/documents", problem=for_a_page(str(error)), addresses=addresses)


@router.post("/documents/held/{name}")
async def answer(
    request: Request, desk: AtDesk, name: str, choice: Annotated[Literal["replace", "both", "cancel"], Form()]
) -> Response:
    def work(library: Library) -> dict[str, object]:
        if not (held := desk.held.take(name)):
            return {"said": "That upload is no longer waiting. If it is not in the list, add the file again."}
        with held.folder:
            if choice == "cancel":
                return {"said": "Nothing was replaced."}
            if choice == "replace":
                return {"report": library.add(held.paths, held.trust)}
            return {"report": library.add(list(map(library.renamed, held.paths)), held.trust)}

    return redirect(request, "/documents", **await desk.in_library(work))


@router.get("/document")
def document(request: Request, desk: AtDesk, doc_id: DocId) -> Response:
    with desk.library() as library, desk.storage() as storage:
        one = library.document(doc_id)
        values = {
            "blocks": laid_out(one.text, one.places, ()),
            "in_its_file": len(_chosen(library, doc_id, whole_file=True)),
            "out_of_date": CurrentVerdicts(storage).out_of_date(desk.corpus),
        }
    return page(request, "document.html", title=one.title or one.id, document=one, kinds=KINDS, **values)


@router.post("/document/trust")
def set_trust(
    request: Request, desk: AtDesk, doc_id: DocId, trust: Annotated[Trust, Form()], whole_file: WholeFile = False
) -> Response:
    with desk.library() as library:
        library.set_trust(chosen := _chosen(library, doc_id, whole_file), trust)
    return redirect(request, _page_of(doc_id), said=f"Trust is now {trust} for {_counted(chosen)}.")


@router.post("/document/replace")
async def replace(request: Request, desk: AtDesk, doc_id: DocId, file: UploadFile) -> Response:
    def work(library: Library) -> IngestReport:
        with saved([file]) as [path]:
            return library.replace(doc_id, path)

    return redirect(request, _page_of(doc_id), report=await desk.in_library(work))


@router.post("/document/remove")
def remove(request: Request, desk: AtDesk, doc_id: DocId, whole_file: WholeFile = False) -> Response:
    """One that has gone already, as after a double click, is no error."""
    with desk.library() as library:
        chosen = _chosen(library, doc_id, whole_file) if library.catalogue.listed([doc_id]) else []
        library.remove(chosen)
    return redirect(request, "/documents", said=f"Removed {_counted(chosen or [doc_id])}.")


def _chosen(library: Library, doc_id: str, whole_file: bool) -> list[str]:
    source = library.document(doc_id).source
    return library.catalogue.ids(source=source) if whole_file and source else [doc_id]


def _counted(doc_ids: list[str]) -> str:
    return doc_ids[0] if len(doc_ids) == 1 else f"{len(doc_ids):,} documents"


def _page_of(doc_id: str) -> str:
    return f"/document?{urlencode({'id': doc_id})}"
