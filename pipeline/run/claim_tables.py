"""Claims as the rows of a table: filtered, sorted and counted by their standing answers, and read a page at a time."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from claimcourt.pipeline.results.verdicts import ERROR
from claimcourt.pipeline.run.current_verdicts import CLAIMS, LISTED, QUEUE_ORDER, CurrentVerdicts, Listing

WAITING = "WAITING"
ANY_FLAG, OUT_OF_DATE = "any", "out_of_date"

_OF_A_BATCH = f"""(
    SELECT row_id, number, error, current.id, claims.matter, batch_rows.claim, current.verdict, ruling,
           COALESCE(standing, IIF(COALESCE(verdict_id, error) IS NULL, '{WAITING}', '{ERROR}')) AS standing,
           COALESCE(claims.confidence, 0) AS confidence, COALESCE(claims.flags, '') AS flags,
           COALESCE(out_of_date, 0) AS out_of_date
    FROM batch_rows LEFT JOIN docket heard ON heard.id = verdict_id LEFT JOIN claims ON claims.matter = heard.matter
    LEFT JOIN docket current ON current.position = claims.position WHERE batch = :batch) AS claims"""
_BANDS = {"low": "< 0.7", "middle": ">= 0.7 AND claims.confidence < 0.9", "high": ">= 0.9"}
_ORDERS = {
    "claim": "casefold(claim)",
    "verdict": "standing",
    "confidence": "claims.confidence",
    "flags": "claims.flags = '', claims.flags",
}


@dataclass(frozen=True)
class Wanted:
    """Whatever is left empty lets every row through."""

    verdict: str = ""
    flag: str = ""
    confidence: str = ""
    text: str = ""
    sort: str = ""
    reverse: bool = False


@dataclass(frozen=True)
class Row:
    """One of a batch that is not finished has the verdict WAITING."""

    id: str
    listing: Listing
    error: str | None


class ClaimTable:
    """Every claim, newest first; or those in the `queue`; or the rows of a `batch`."""

    def __init__(self, listings: CurrentVerdicts, *, queue: bool = False, batch: str | None = None) -> None:
        self._listings, self._batch = listings, batch
        self._db = listings.db
        self._db.create_function("casefold", 1, str.casefold, deterministic=True)
        self._among = "waiting" if queue else "TRUE"
        self._order = "number" if batch else QUEUE_ORDER if queue else "since DESC"

    @property
    def counts(self) -> Counter[str]:
        """By standing answer."""
        counts: Counter[str] = Counter()
        for standing, _, _, count in self._groups:
            counts[standing] += count
        return counts

    @property
    def out_of_date(self) -> int:
        return sum(count for _, is_old, _, count in self._groups if is_old)

    @property
    def flags(self) -> list[str]:
        return sorted({flag for _, _, flags, _ in self._groups for flag in flags.split()})

    def count(self, wanted: Wanted) -> int:
        return int(self._select("COUNT(*)", wanted, words=bool(wanted.text.strip()))[0][0])

    def rows(self, wanted: Wanted, offset: int, limit: int) -> list[Row]:
        keys = ", ".join([*([_ORDERS[wanted.sort]] if wanted.sort else []), self._order]).split(", ")
        if wanted.reverse:
            keys = [key.removesuffix(" DESC") if key.endswith(" DESC") else f"{key} DESC" for key in keys]
        page = f"ORDER BY {', '.join(keys)} LIMIT {limit:d} OFFSET {offset:d}"
        if not self._batch:
            found = enumerate(self._select(LISTED, wanted, page), offset + 1)
            return [Row(str(number), self._listings.listed(row), None) for number, row in found]
        return [Row(row["row_id"], self._listing(row), row["error"]) for row in self._select("*", wanted, page)]

    def _listing(self, row: Any) -> Listing:
        return self._listings.listed(row) if row["id"] else Listing("", row["claim"], row["standing"], 0.0, [])

    @cached_property
    def _groups(self) -> list[Any]:
        group = "standing, out_of_date, claims.flags"
        return self._select(f"{group}, COUNT(*)", Wanted(), f"GROUP BY {group}", words=False)

    def _select(self, columns: str, wanted: Wanted, rest: str = "", words: bool = True) -> list[Any]:
        """Without `words` it spares looking up each claim's line in `docket`."""
        flagged = {ANY_FLAG: "claims.flags != ''", OUT_OF_DATE: "out_of_date"}
        tests = {
            "standing = :verdict": wanted.verdict,
            flagged.get(wanted.flag, "instr(' ' || claims.flags || ' ', ' ' || :flag || ' ')"): wanted.flag,
            f"claims.confidence {_BANDS.get(wanted.confidence)}": wanted.confidence in _BANDS,
            "instr(casefold(claim), :text)": wanted.text.strip(),
        }
        where = " AND ".join([self._among, *(test for test, is_wanted in tests.items() if is_wanted)])
        source = _OF_A_BATCH if self._batch else CLAIMS if words else "claims"
        values = vars(wanted) | {"text": wanted.text.strip().casefold(), "batch": self._batch}
        return self._db.execute(f"SELECT {columns} FROM {source} WHERE {where} {rest}", values).fetchall()
