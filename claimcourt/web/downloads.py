"""A batch's results as a file: the user's own spreadsheet with five more columns, or what `verify -o` writes."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from fastapi import Response

from claimcourt.annotating import NOT_CHECKED, annotated_name, annotating, can_annotate
from claimcourt.errors import InputError
from claimcourt.exports.pages import html_report
from claimcourt.outputs import VERDICT_COLUMNS, result_writer
from claimcourt.pipeline.inputs.claimfiles import ParsedRows, RowFile, read_claims
from claimcourt.pipeline.results.verdicts import Cost, Verdict, failed
from claimcourt.pipeline.run.jobs import Job, Jobs
from claimcourt.pipeline.storage.folder import Storage

ANNOTATED = "annotated"
MEDIA = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "xlsm": "application/vnd.ms-excel.sheet.macroEnabled.12",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "jsonl": "application/x-ndjson",
    "html": "text/html",
    "json": "application/json",
}


def download(content: str | bytes, name: str, own_name: str = "") -> Response:
    """`name` is never a user's text. `own_name` may be, and a browser prefers it."""
    disposition = f'attachment; filename="{name}"' + (f"; filename*=UTF-8''{quote(own_name, '')}" if own_name else "")
    media = MEDIA.get(name.rpartition(".")[2], "text/plain")
    return Response(content, headers={"Content-Disposition": disposition}, media_type=media)


def batch_results(storage: Storage, batch_id: str, kind: str, every_row: bool) -> Response:
    """The name of an unfinished batch's file says so. With `every_row`, so does each row that is still to come."""
    job = (jobs := Jobs(storage)).get(batch_id)
    so_far = f"-only-{job.done}-of-{job.total}" if job.done < job.total else ""
    if kind == "html":
        return download(html_report(storage, job.id), f"report-{job.id}{so_far}.html")
    with tempfile.TemporaryDirectory() as folder:
        file, rows = _as_uploaded(jobs, job, Path(folder)) if kind in (ANNOTATED, "xlsx") else (None, None)
        if kind != ANNOTATED:
            path = Path(folder, f"verdicts-{job.id}{so_far}.{kind}")
            with result_writer(path, VERDICT_COLUMNS, jobs.columns(job)) as write:
                for verdict in _plain(jobs, job, rows, every_row):
                    write(verdict)
            return download(path.read_bytes(), path.name)
        if not file or not rows or not can_annotate(file):
            raise InputError("This batch has no spreadsheet of its own to give back. Download it in another format.")
        with annotating(file, rows, path := Path(folder, annotated_name(file))) as note:
            for _, checked in jobs.every_row(job):
                note(checked)
        name = f"checked-{job.id}{so_far}{path.suffix.lower()}"
        return download(path.read_bytes(), name, f"{path.stem}{so_far}{path.suffix}")


def _as_uploaded(jobs: Jobs, job: Job, folder: Path) -> tuple[RowFile | None, ParsedRows | None]:
    """Not if a later release reads other rows in it, since a verdict would then land beside the wrong claim."""
    if not (kept := jobs.file(job)):
        return None, None
    (folder / "uploaded").mkdir()
    rows = ParsedRows(read_claims(file := kept.saved(folder / "uploaded" / job.name)))
    return (file, rows) if [row.text for row in rows] == jobs.claims(job) else (None, None)


def _plain(jobs: Jobs, job: Job, rows: ParsedRows | None, every_row: bool) -> Iterator[Verdict]:
    """The file's own `rows` have its cells' types and links, which the stored ones lack."""
    originals = iter(rows or ())
    for stored, verdict in jobs.every_row(job):
        columns = next(originals, stored).columns
        if not verdict and every_row:
            verdict = replace(failed(str(stored.id), stored.text, "", Cost()), verdict=NOT_CHECKED, error=None)
        if verdict:
            yield replace(verdict, columns=dict(columns))
