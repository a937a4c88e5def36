"""Turn rows into work that can run side by side, and a row's fault into its result."""

from __future__ import annotations

import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeVar

from claimcourt.errors import ClaimcourtError, ClusterError, EmbedderError, ModelError, StorageError
from claimcourt.pipeline.inputs.claims import Claim, Unreadable
from claimcourt.pipeline.models.interleaving import in_order
from claimcourt.pipeline.results.decisions import Decision
from claimcourt.pipeline.results.verdicts import Cost, Verdict
from claimcourt.pipeline.run.trial import UnfinishedError

log = logging.getLogger(__name__)

Row = TypeVar("Row", bound=Claim)
Result = TypeVar("Result", bound=Verdict | Decision)
Fail = Callable[[str, str, str, Cost], Result]  # from a row's id, its text, the error and what was spent

_FIRST_BLOCK, _LONGEST_BLOCK = 4, 64


def row_work(
    rows: Iterable[Row | Unreadable], settle: Callable[[Row, str], Result], fail: Fail[Result]
) -> Iterator[Callable[[], Result]]:
    """Only a fault that would fail every later row too is raised."""

    def with_columns(row_id: str, row: Row | Unreadable) -> Result:
        return replace(result(row_id, row), columns=dict(row.columns))

    def result(row_id: str, row: Row | Unreadable) -> Result:
        if isinstance(row, Unreadable):
            return fail(row_id, row.text, row.problem, Cost())
        try:
            return settle(row, row_id)
        except (ClusterError, EmbedderError, ModelError, StorageError, sqlite3.Error, OSError):
            raise
        except ClaimcourtError as error:
            cost = Cost.of(error.cost) if isinstance(error, UnfinishedError) else Cost()
            return fail(row_id, row.text, str(error), cost)
        except Exception as error:
            log.debug("Row %s failed", row_id, exc_info=True)
            return fail(row_id, row.text, f"Unexpected {error!r}. Run with --verbose for details.", Cost())

    return (partial(with_columns, str(place if row.id is None else row.id), row) for place, row in enumerate(rows, 1))


def in_blocks(work: Iterator[Callable[[], Result]], width: int, between: Callable[[], None]) -> Iterator[Result]:
    """Of 4, 4, 8, 16 rows and so on. The sizes are fixed, so that resumed and parallel runs agree."""
    done = 0
    while True:
        size, before = min(max(done, _FIRST_BLOCK), _LONGEST_BLOCK), done
        for result in in_order(islice(work, size), width):
            done += 1
            yield result
        if done < before + size:
            return
        between()
