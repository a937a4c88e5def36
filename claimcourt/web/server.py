"""The application, its answers to errors, and the socket that it listens on."""

from __future__ import annotations

import logging
import socket
import sqlite3
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from claimcourt import errors
from claimcourt.corpora.textfiles import storable
from claimcourt.web import api, claim_files, documents, drafts, pages, rechecks, sources
from claimcourt.web.desk import Desk
from claimcourt.web.guard import Access, Guard
from claimcourt.web.model_thread import BusyError
from claimcourt.web.rendering import is_for_a_person, redirect, refusal, sent_from
from claimcourt.web.wording import for_a_page

log = logging.getLogger(__name__)

_STATUSES = (
    (errors.NotFoundError, 404),
    (errors.InputError, 422),
    (BusyError, 429),
    ((errors.ModelError, errors.StorageError), 503),
    (errors.ClaimcourtError, 409),
)
_OF_A_FORM = (errors.ClaimcourtError, RequestValidationError, OSError, sqlite3.Error)
_RETRY_SECONDS = "10"
_MOST_CONNECTIONS = 512


def application(desk: Desk, access: Access) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        desk.model_thread.stop()
        desk.held.clear()

    # FastAPI's own pages for the API load their scripts from another host.
    app = FastAPI(
        title="claimcourt",
        version=version("claimcourt"),
        openapi_url="/v1/openapi.json",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.state.desk = desk
    for part in (api, pages, claim_files, documents, rechecks, sources, drafts):
        app.include_router(part.router)
    for kind in (*_OF_A_FORM, HTTPException, Exception):
        app.add_exception_handler(kind, _answer)
    app.add_middleware(Guard, access=access)
    return app


class Server:
    def __init__(self, desk: Desk, access: Access, port: int) -> None:
        is_v6 = ":" in access.host
        try:
            self._socket = socket.create_server(
                (access.host, port), family=socket.AF_INET6 if is_v6 else socket.AF_INET
            )
        except OSError as error:
            desk.model_thread.stop()
            raise errors.InputError(
                f"Can't listen on {access.host}, port {port}: {error.strerror}. Try another --port."
            ) from error
        self.url = f"http://{f'[{access.host}]' if is_v6 else access.host}:{self._socket.getsockname()[1]}"
        app = application(desk, access)
        self._server = uvicorn.Server(
            uvicorn.Config(app, log_level="warning", ws="none", limit_concurrency=_MOST_CONNECTIONS)
        )

    def run(self) -> None:
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _answer(request: Request, error: Exception) -> Response:
    status, message, headers = _explained(error)
    if not is_for_a_person(request.url.path, request.headers):
        return JSONResponse({"error": storable(message)}, status, headers)
    if isinstance(error, RequestValidationError):
        message = f"“{error.errors()[0]['loc'][-1]}” is missing, or is not something that this page takes."
    elif isinstance(error, HTTPException) and status in (404, 405):
        message = "There is nothing at this address."
    if request.method == "POST" and isinstance(error, _OF_A_FORM) and not request.url.path.startswith("/v1/"):
        return redirect(request, sent_from(request), problem=for_a_page(message))
    return refusal(status, for_a_page(message), headers)


def _explained(error: Exception) -> tuple[int, str, Mapping[str, str]]:
    if isinstance(error, HTTPException):
        return error.status_code, str(error.detail), error.headers or {}
    if isinstance(error, RequestValidationError):
        return 422, " ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}." for one in error.errors()[:5]), {}
    for kind, status in _STATUSES:
        if isinstance(error, kind):
            return status, str(error), {"Retry-After": _RETRY_SECONDS} if status == 429 else {}
    if not isinstance(error, OSError | sqlite3.Error):
        return 500, "Something unexpected went wrong. The server's terminal says what.", {}
    log.error("A request failed: %s", error)
    return 503, "The workspace can't be read or written. Check its disk space and permissions.", {}
