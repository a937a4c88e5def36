"""What the pages and the API share: a workspace to read, the models' thread, and the way that uploads go in."""

from __future__ import annotations

import asyncio
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request, Response, UploadFile

from claimcourt.corpora.ingest import IngestReport
from claimcourt.corpora.loading import Upload
from claimcourt.corpora.originals import keep_original
from claimcourt.corpora.textfiles import storable
from claimcourt.errors import InputError
from claimcourt.exports.pages import html_report
from claimcourt.outputs import VERDICT_COLUMNS, result_writer
from claimcourt.pipeline.inputs.claimfiles import RowFile, read_claims
from claimcourt.pipeline.inputs.claims import Claim, Unreadable
from claimcourt.pipeline.run.config import Config
from claimcourt.pipeline.run.jobs import Job, Jobs
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.web.model_thread import BusyError, ModelThread
from claimcourt.workspace import Workspace

MOST_BATCHES = 16
MEDIA = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "jsonl": "application/x-ndjson",
    "html": "text/html",
    "json": "application/json",
}
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"|?*]')
_LONGEST_NAME = 200  # bytes


class Desk:
    def __init__(self, folder: Path, corpus: str = "default", device: str | None = None) -> None:
        self.folder, self.corpus, self.device = folder, corpus, device
        self.checking: dict[str, asyncio.Task[None]] = {}  # drafts, by their ids
        Config.load(folder)  # a bad setting is reported at the start, and not on every page
        self.model_thread = ModelThread(Workspace(folder, corpus=corpus, device=device), Jobs(Storage(folder)), corpus)

    def workspace(self) -> Workspace:
        """For one request, and for nothing that needs a model."""
        return Workspace(self.folder, corpus=self.corpus)

    def storage(self) -> closing[Storage]:
        return closing(Storage(self.folder))

    async def ingest(self, files: Sequence[UploadFile], trust: str | None) -> IngestReport:
        def work(workspace: Workspace) -> IngestReport:
            with saved(files) as paths:
                report = workspace.ingest(list(map(Upload, paths)), trust=trust)
                with self.storage() as storage:
                    for path in (one for one in paths if not any(one.name in said for said in report.failures)):
                        keep_original(storage.db, self.corpus, f"uploads/{path.name}", path)
                return report

        return await self.model_thread.do(work)

    def start(self, name: str, rows: Iterable[Claim | Unreadable], effort: str | None) -> Job:
        if self.model_thread.batches_waiting >= MOST_BATCHES:
            raise BusyError(f"{MOST_BATCHES} batches are already waiting. Try again when one has finished.")
        with self.storage() as storage:
            job = Jobs(storage).add(name, self.corpus, effort, rows)
        self.model_thread.take_up(job)
        return job

    def start_file(self, file: UploadFile, claim_column: str | None, effort: str | None) -> Job:
        with saved([file]) as [path]:
            try:
                return self.start(path.name, read_claims(RowFile(path, claim_column or None)), effort)
            except InputError as error:
                raise InputError(str(error).replace(str(path), path.name)) from None

    def results(self, batch_id: str, kind: str) -> Response:
        """The rows that are finished, as `verify -o` or `report` would write them."""
        with self.storage() as storage, tempfile.TemporaryDirectory() as folder:
            job, path = (jobs := Jobs(storage)).get(batch_id), Path(folder, f"verdicts.{kind}")
            if kind == "html":
                return download(html_report(storage, job.id), f"report-{job.id}.html")
            with result_writer(path, VERDICT_COLUMNS, jobs.columns(job)) as write:
                for verdict in jobs.verdicts(job):
                    write(verdict)
            return download(path.read_bytes(), f"verdicts-{job.id}.{kind}")

    def report(self, verdict_id: str) -> Response:
        with self.storage() as storage:
            name = storage.log.resolve(verdict_id)  # so that it can't be taken for a path
            return download(html_report(storage, name), f"report-{name}.html")


def download(content: str | bytes, name: str) -> Response:
    """`name` is never a user's text."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, headers=headers, media_type=MEDIA[name.rpartition(".")[2]])


@contextmanager
def saved(files: Sequence[UploadFile]) -> Iterator[list[Path]]:
    """Under the last part of the names that they came with, each in a folder of its own."""
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for number, file in enumerate(files):
            name = _NOT_IN_A_NAME.sub("_", re.split(r"[/\\]", storable(file.filename or ""))[-1]).strip()
            if not name.strip("."):
                raise InputError("A file came without a name. Choose one to upload.")
            paths.append(Path(folder, str(number), name.encode()[-_LONGEST_NAME:].decode(errors="ignore")))
            paths[-1].parent.mkdir()
            with paths[-1].open("wb") as kept:
                shutil.copyfileobj(file.file, kept)
        yield paths


async def _desk(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk)]
