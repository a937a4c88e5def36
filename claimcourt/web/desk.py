"""What the pages and the API share: a workspace to read, the models' thread, and the work that is under way."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated, TypeVar

from fastapi import Depends, Request, Response

from claimcourt.corpora.ingest import IngestReport
from claimcourt.errors import InputError
from claimcourt.exports.pages import html_report
from claimcourt.pipeline.inputs.claims import Claim, Unreadable
from claimcourt.pipeline.results.verdicts import Verdict
from claimcourt.pipeline.review.recheck import Recheck, recheck, recheck_steps
from claimcourt.pipeline.run.config import Config
from claimcourt.pipeline.run.current_verdicts import CurrentVerdicts, claim_record, current_verdict
from claimcourt.pipeline.run.jobs import Job, Jobs, KeptFile
from claimcourt.pipeline.run.resources import Resources
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.provenance.entries import header_of
from claimcourt.web.downloads import download
from claimcourt.web.library import Library
from claimcourt.web.model_thread import BusyError, ModelThread, failure_of
from claimcourt.web.notices import Notices
from claimcourt.web.outside import Outside
from claimcourt.web.uploads import HeldUploads
from claimcourt.workspace import Workspace

log = logging.getLogger(__name__)

T = TypeVar("T")

MOST_BATCHES = 16


class Desk:
    def __init__(
        self, folder: Path, corpus: str = "default", device: str | None = None, outside: Outside | None = None
    ) -> None:
        self.folder, self.corpus, self.device = folder, corpus, device
        self.outside = outside or Outside()
        self.checking: dict[str, asyncio.Task[None]] = {}  # drafts, by their ids
        self.notices, self.held = Notices(), HeldUploads()
        self.rechecked: Recheck | None = None  # the last, so far as it has got
        self._rechecking: asyncio.Task[Recheck] | None = None
        Config.load(folder)  # a bad setting is reported at the start, and not on every page
        with closing(Resources(folder, corpus, device)) as resources:
            self.outside.require_settings(resources)
        workspace = Workspace(folder, corpus=corpus, device=device)
        self.model_thread = ModelThread(workspace, Jobs(Storage(folder)), corpus, self.outside)

    def workspace(self) -> Workspace:
        """For one request, and for nothing that needs a model."""
        return Workspace(self.folder, corpus=self.corpus)

    def storage(self) -> closing[Storage]:
        return closing(Storage(self.folder))

    @contextmanager
    def library(self) -> Iterator[Library]:
        with closing(Resources(self.folder, self.corpus, self.device)) as resources:
            yield Library(resources)

    async def in_library(self, work: Callable[[Library], T]) -> T:
        """On the models' thread."""

        def opened(_: Workspace) -> T:
            with self.library() as library:
                return work(library)

        return await self.model_thread.do(opened)

    async def add_pages(self, addresses: Sequence[str]) -> IngestReport:
        given, private = self.outside.submitted(addresses), self.outside.allow_private
        return await self.model_thread.do(lambda workspace: workspace.ingest(given, allow_private=private))

    @property
    def is_rechecking(self) -> bool:
        return bool(self._rechecking and not self._rechecking.done())

    def recheck(self) -> asyncio.Task[Recheck]:
        """In the background, and one at a time: while one runs, that is the one returned."""

        def steps(report: Recheck) -> Iterator[None]:
            with closing(Resources(self.folder, self.corpus, self.device)) as resources:
                try:
                    yield from recheck_steps(resources, report, **self.outside.options)
                except Exception as error:
                    log.debug("The recheck failed", exc_info=True)
                    report.failures.append(failure_of(error))

        async def run(report: Recheck) -> Recheck:
            await self.model_thread.step_through(steps(report))
            return report

        if self._rechecking is None or self._rechecking.done():
            self.rechecked = Recheck()
            self._rechecking = asyncio.create_task(run(self.rechecked))
        return self._rechecking

    async def recheck_one(self, verdict_id: str) -> tuple[Recheck, Verdict]:
        """In the verdict's own corpus, since lists span them all. It gives the claim's current verdict too."""

        def work(_: Workspace) -> tuple[Recheck, Verdict]:
            with self.storage() as storage:
                corpus = header_of(claim_record(storage, verdict_id)[1])["corpus"]
            with closing(Resources(self.folder, corpus["name"] if corpus else self.corpus, self.device)) as resources:
                report = recheck(resources, lambda: None, verdict_id, **self.outside.options)
                return report, current_verdict(resources, verdict_id, CurrentVerdicts(resources))

        return await self.model_thread.do(work)

    def cancel(self, batch_id: str) -> Job:
        with self.storage() as storage:
            if (job := (jobs := Jobs(storage)).get(batch_id)).status != "done":
                jobs.cancel(job)
            return jobs.get(job.id)

    def resume(self, batch_id: str) -> Job:
        """One that has failed or was cancelled."""
        with self.storage() as storage:
            if (job := (jobs := Jobs(storage)).get(batch_id)).status in ("failed", "cancelled"):
                if job.corpus != self.corpus:
                    raise InputError(f"That batch is of corpus {job.corpus!r}, and this desk serves {self.corpus!r}.")
                jobs.resume(job)
                self.model_thread.take_up(job)
            return jobs.get(job.id)

    def start(
        self, name: str, rows: Iterable[Claim | Unreadable], effort: str | None, file: KeptFile | None = None
    ) -> Job:
        if self.model_thread.batches_waiting >= MOST_BATCHES:
            raise BusyError(f"{MOST_BATCHES} batches are already waiting. Try again when one has finished.")
        with self.storage() as storage:
            job = Jobs(storage).add(name, self.corpus, effort, rows, file)
        self.model_thread.take_up(job)
        return job

    def report(self, verdict_id: str) -> Response:
        with self.storage() as storage:
            name = storage.log.resolve(verdict_id)  # so that it can't be taken for a path
            return download(html_report(storage, name), f"report-{name}.html")


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk)]
