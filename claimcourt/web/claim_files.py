"""A file of claims on the desk: how its columns will be read, and then its batch."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import BaseModel

from claimcourt.errors import InputError, NotFoundError
from claimcourt.pipeline.inputs.claimfiles import ParsedRows, RowFile, read_claims
from claimcourt.pipeline.inputs.claims import Unreadable
from claimcourt.pipeline.inputs.tables import NO_COLUMN
from claimcourt.pipeline.run.jobs import MOST_ROWS, KeptFile, require_few_rows
from claimcourt.web.desk import AtDesk, Desk
from claimcourt.web.rendering import page, redirect
from claimcourt.web.uploads import saved
from claimcourt.web.wording import for_a_page

router = APIRouter(include_in_schema=False)

_SHOWN_ROWS, _SHOWN_COLUMNS = 5, 8


class Columns(BaseModel):
    """Whatever its header says, a column is the user's own notes unless it is named here."""

    column: str = ""
    context: str = ""
    sources: str = ""

    def of(self, path: Path, **more: Any) -> RowFile:
        return RowFile(
            path, self.column.strip() or None, None, self.context or NO_COLUMN, self.sources or NO_COLUMN, **more
        )


@router.post("/claim-files")
def upload(request: Request, desk: AtDesk, file: UploadFile) -> Response:
    with saved([file]) as paths:
        return redirect(request, f"/claim-files/{desk.held.hold(paths, None)}")


@router.get("/claim-files/{name}")
def preview(request: Request, desk: AtDesk, name: str, chosen: Annotated[Columns, Query()]) -> Response:
    path, warnings = _held(desk, name), list[str]()
    values: dict[str, Any] = {"title": path.name, "name": name, "chosen": chosen, "warnings": warnings}
    try:
        rows = _rows(chosen.of(path, warn=lambda said: warnings.append(said.removeprefix("Warning: "))))
    except InputError as error:
        return page(request, "claim_file.html", **values, rows=None, problem=for_a_page(str(error)))
    own = rows.own_columns
    problems = [row.problem for row in rows if isinstance(row, Unreadable)]
    shown = {"first": list(islice(rows, _SHOWN_ROWS)), "own": own, "shown_columns": own[:_SHOWN_COLUMNS]}
    return page(request, "claim_file.html", **values, rows=rows, problems=problems, **shown)


@router.post("/claim-files/{name}")
def start(request: Request, desk: AtDesk, name: str, chosen: Annotated[Columns, Form()]) -> Response:
    started = _start(request, desk, chosen.of(_held(desk, name)))
    if held := desk.held.take(name):
        held.folder.cleanup()
    return started


@router.post("/batches")
def start_at_once(request: Request, desk: AtDesk, file: UploadFile, column: Annotated[str, Form()] = "") -> Response:
    with saved([file]) as [path]:
        return _start(request, desk, Columns(column=column).of(path))


def _held(desk: Desk, name: str) -> Path:
    if paths := desk.held.paths(name):
        return paths[0]
    raise NotFoundError("That file is no longer waiting. If it was started, it is listed under Check.")


def _start(request: Request, desk: Desk, file: RowFile) -> Response:
    job = desk.start(file.path.name, _rows(file), None, KeptFile.of(file))
    return redirect(request, f"/batches/{job.id}")


def _rows(file: RowFile) -> ParsedRows:
    with _by_its_name(file.path):
        rows = ParsedRows(islice(read_claims(file), MOST_ROWS + 1))
    require_few_rows(rows.count)
    return rows


@contextmanager
def _by_its_name(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(str(path), path.name)) from None
