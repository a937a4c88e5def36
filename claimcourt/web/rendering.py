"""A page from its template, and a table of verdicts as the reader has filtered, sorted and paged it."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from pydantic import BaseModel

from claimcourt.exports.pages import templates
from claimcourt.pipeline.run.jobs import JobRow

T = TypeVar("T")

_PER_PAGE = 50
_ORDERS: dict[str, Callable[[JobRow], Any]] = {
    "claim": lambda row: row.listing.claim.casefold(),
    "verdict": lambda row: row.listing.verdict,
    "confidence": lambda row: row.listing.confidence,
    "flags": lambda row: (not row.listing.flags, row.listing.flags),
}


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
    def of(cls, rows: Sequence[T], number: int) -> Paged[T]:
        last = max(math.ceil(len(rows) / _PER_PAGE), 1)
        number = min(max(number, 1), last)
        return cls(rows[(number - 1) * _PER_PAGE : number * _PER_PAGE], len(rows), number, last)


class View(BaseModel):
    verdict: str = ""
    flag: str = ""
    confidence: Literal["", "low", "middle", "high"] = ""
    text: str = ""
    sort: Literal["", "claim", "verdict", "confidence", "flags"] = ""
    reverse: bool = False
    page: int = 1

    def table(self, rows: Sequence[JobRow]) -> dict[str, Any]:
        """The values for `table.html`."""
        shown = list(filter(self._keeps, rows))
        shown = sorted(shown, key=_ORDERS[self.sort]) if self.sort else shown
        return {
            "view": self,
            "paged": Paged.of(shown[::-1] if self.reverse else shown, self.page),
            "counts": Counter(row.listing.verdict for row in rows),
            "flags": sorted({flag for row in rows for flag in row.listing.flags}),
        }

    def _keeps(self, row: JobRow) -> bool:
        one = row.listing
        band = "low" if one.confidence < 0.7 else "middle" if one.confidence < 0.9 else "high"
        flagged = not self.flag or self.flag in one.flags or (self.flag == "any" and bool(one.flags))
        named = self.verdict in ("", one.verdict) and self.confidence in ("", band)
        return named and flagged and self.text.strip().casefold() in one.claim.casefold()
