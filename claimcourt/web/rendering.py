"""A page from its template, and a table of verdicts as the reader has filtered, sorted and paged it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Literal, TypeVar
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from claimcourt.exports.pages import templates
from claimcourt.pipeline.run.claim_tables import ClaimTable, Wanted

T = TypeVar("T")

_PER_PAGE = 50


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    def link(**changes: Any) -> str:
        """To this page with other settings, and by default from its first row."""
        settings = {**request.query_params, "page": None, **changes}
        return f"?{urlencode({name: value for name, value in settings.items() if value})}"

    shared = {"path": request.url.path, "corpus": request.app.state.desk.corpus, "link": link}
    return HTMLResponse(templates(str(__package__)).get_template(template).render(shared | values), status)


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
