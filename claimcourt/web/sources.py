"""A source as the court read it, open at the passage that decides a claim."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool

from claimcourt.corpora.originals import Original, original
from claimcourt.corpora.places import described, place_at
from claimcourt.corpora.store import stored_text
from claimcourt.errors import NotFoundError
from claimcourt.exports.layout import Mark, laid_out
from claimcourt.exports.page_picture import page_picture
from claimcourt.pipeline.results.verdicts import Verdict
from claimcourt.pipeline.results.why import Why, find_words
from claimcourt.pipeline.run.current_verdicts import claim_record, stored_verdict
from claimcourt.provenance.entries import Exhibit, Source
from claimcourt.provenance.graph import EvidenceGraph
from claimcourt.web.desk import AtDesk, Desk
from claimcourt.web.rendering import page

router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class _Opened:
    """`marks` has the strongest last. The page opens at `deciding`."""

    verdict: Verdict
    exhibit: Exhibit
    source: Source
    text: str | None
    file: Original
    marks: list[Mark]
    deciding: Mark
    place: str

    @property
    def pictured(self) -> int | None:
        return place_at(self.file.places, self.deciding.start).get("page") if self.file.pdf and self.text else None


@router.get("/verdicts/{verdict_id}/exhibits/{name}")
def source(request: Request, desk: AtDesk, verdict_id: str, name: str) -> Response:
    one = _opened(desk, verdict_id, name)
    if one.text is None:
        blocks = laid_out("\n\n".join(quote["text"] for quote in one.exhibit["quotes"]), (), ())
    else:
        blocks = laid_out(one.text, one.file.places, one.marks, one.deciding.start)
    shown = {"blocks": blocks, "is_whole": one.text is not None, "picture": one.pictured, "place": one.place}
    title = one.source["title"] or one.source["doc_id"]
    return page(request, "source.html", title=title, verdict=one.verdict, source=one.source, **shown)


@router.get("/verdicts/{verdict_id}/exhibits/{name}/page.png")
async def picture(desk: AtDesk, verdict_id: str, name: str) -> Response:
    one = await run_in_threadpool(_opened, desk, verdict_id, name)
    pdf, number, text = one.file.pdf, one.pictured, one.text
    if not (pdf and number and text):
        raise NotFoundError("This source has no page to show.")
    words = next((text[mark.start : mark.end] for mark in one.marks if mark.strength == "words"), None)
    passage = text[one.deciding.start : one.deciding.end]
    # On the thread that reads uploads, since only one at a time may use pdfium.
    png = await desk.model_thread.do(lambda _: page_picture(pdf, number, passage, words))
    return Response(png, media_type="image/png")


def _opened(desk: Desk, verdict_id: str, name: str) -> _Opened:
    with desk.storage() as storage:
        verdict, graph = stored_verdict(storage, verdict_id), EvidenceGraph(claim_record(storage, verdict_id)[1])
        exhibit = next((one for one in graph.all("exhibit") if one["id"] == name), None)
        if exhibit is None:
            raise NotFoundError(f"This verdict has no exhibit {name!r}.")
        named = graph[exhibit["source"]]
        text = stored_text(storage.db, named["sha256"])
        file = original(storage.db, storage.folder, named["doc_id"], named["sha256"])
    if text and any(text[one["start"] : one["end"]] != one["text"] for one in exhibit["quotes"]):
        text = None
    best = exhibit["quotes"][0]
    own = [one for one in verdict.why.passages if one.exhibit == name]
    deciding = Mark(own[0].start, own[0].end, "deciding") if own else Mark(best["start"], best["end"], "deciding")
    marks = [
        *(Mark(one["start"], one["end"], "read") for one in exhibit["quotes"]),
        deciding,
        *_deciding(verdict.why, name),
    ]
    place = own[0].place if own else described(best.get("place", {}))
    return _Opened(verdict, exhibit, named, text, file, marks, deciding, place)


def _deciding(why: Why, exhibit: str) -> Iterator[Mark]:
    yield from (Mark(one.start, one.end, "deciding") for one in why.passages if one.exhibit == exhibit)
    contrary, words = why.against or why.quote, why.source_words
    if contrary and words and contrary.exhibit == exhibit and (at := find_words(words, contrary.text)) >= 0:
        yield Mark(contrary.start + at, contrary.start + at + len(words), "words")
