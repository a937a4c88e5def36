"""A page from its template, and a table of verdicts as the reader has filtered, sorted and paged it."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Literal, TypeVar
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel

from claimcourt.exports.pages import templates
from claimcourt.pipeline.run.claim_tables import ClaimTable, Wanted
from claimcourt.web.wording import for_a_page

T = TypeVar("T")

_PER_PAGE = 50
_NOTICE = "notice"


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    def link(**changes: Any) -> str:
        """To this page with other settings, and by default from its first row."""
        settings = {**request.query_params, "page": None, _NOTICE: None, **changes}
        return f"?{urlencode({name: value for name, value in settings.items() if value})}"

    desk = request.app.state.desk
    shared = {"path": request.url.path, "corpus": desk.corpus, "outside": desk.outside, "link": link}
    return HTMLResponse(_rendered(template, shared | {"notice": notice_of(request)} | values), status)


def refusal(status: int, message: str, headers: Mapping[str, str]) -> HTMLResponse:
    """It says nothing of the workspace, since the asker may have no right to it."""
    values = {"path": "", "corpus": "default", "notice": {}, "title": "That didn't work", "message": message}
    return HTMLResponse(_rendered("error.html", values), status, headers)


def redirect(request: Request, to: str, **notice: Any) -> RedirectResponse:
    """The answer to every form. The page that it leads to is given the `notice`."""
    if any(notice.values()):
        to += f"{'&' if '?' in to else '?'}{_NOTICE}={request.app.state.desk.notices.keep(notice)}"
    return RedirectResponse(to, 303)


def sent_from(request: Request) -> str:
    """The page that has the form. Only the path and query are taken from the browser, so it is always one of ours."""
    with suppress(ValueError):
        referrer = urlsplit(request.headers.get("referer", ""))
        query = urlencode([pair for pair in parse_qsl(referrer.query) if pair[0] != _NOTICE])
        return f"/{quote(unquote(referrer.path).lstrip('/'))}{'?' * bool(query)}{query}"
    return "/"


def notice_of(request: Request) -> dict[str, Any]:
    notice: dict[str, Any] = request.app.state.desk.notices.get(request.query_params.get(_NOTICE))
    return notice


def is_for_a_person(path: str, headers: Mapping[str, str]) -> bool:
    """A page, or a link under /v1 that a browser has followed. Only then does it send either of these headers."""
    is_followed = headers.get("sec-fetch-mode") == "navigate" or "upgrade-insecure-requests" in headers
    return is_followed or not path.startswith("/v1/")


def _rendered(template: str, values: Mapping[str, Any]) -> str:
    environment = templates(str(__package__))
    environment.filters["for_a_page"] = for_a_page
    return environment.get_template(template).render(values)


@dataclass(frozen=True)
class Paged(Generic[T]):
    rows: Sequence[T]
    total: int
    number: int
    last: int

    @classmethod
    def of(cls, total: int, number: int, fetch: Callable[[int, int], Sequence[T]]) -> Paged[T]:
        """`fetch` takes an offset and a limit."""
        last = max(math.ceil(total / _PER_PAGE), 1)
        number = min(max(number, 1), last)
        return cls(fetch((number - 1) * _PER_PAGE, _PER_PAGE), total, number, last)


class View(BaseModel):
    verdict: str = ""
    flag: str = ""
    confidence: Literal["", "low", "middle", "high"] = ""
    text: str = ""
    sort: Literal["", "claim", "verdict", "confidence", "flags"] = ""
    reverse: bool = False
    page: int = 1

    def table(self, claims: ClaimTable) -> dict[str, Any]:
        """The values for `table.html`."""
        wanted = Wanted(**self.model_dump(exclude={"page"}))
        paged = Paged.of(claims.count(wanted), self.page, partial(claims.rows, wanted))
        totals = {"counts": claims.counts, "flags": claims.flags, "out_of_date": claims.out_of_date}
        return {"view": self, "paged": paged, **totals}
