"""Where verify and decide send their results, and what they say about them on standard error."""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from claimcourt.cli.options import SOME_FAILED, note
from claimcourt.cli.progress import progress
from claimcourt.outputs import json_line, result_writer

Write = Callable[[Any], object]


@contextmanager
def destination(
    out: Path | None, as_json: bool, columns: Sequence[str], show: Callable[[list[Any]], None]
) -> Iterator[Write]:
    if out:
        with result_writer(out, columns) as write:
            yield write
    elif as_json:
        yield lambda result: click.echo(json_line(result), nl=False)
    else:
        results: list[Any] = []
        yield results.append
        show(results)


def refuse_overwriting(file: Path | None, out: Path | None, noun: str) -> None:
    if file and out and out.exists() and out.samefile(file):
        raise click.UsageError(f"The output would overwrite the {noun}s. Choose another name for -o.")


class Tally:
    """Counts a file's results as they pass."""

    def __init__(self, noun: str, ids: Iterable[str | None], outcome: Callable[[Any], str]) -> None:
        self._noun = noun
        self._outcome = outcome
        self._ids = Counter(ids)
        self._counts: Counter[str] = Counter()
        self._tokens = self._with_failed_seat = 0
        self._started = time.monotonic()
        if repeated := [str(name) for name, count in self._ids.items() if count > 1]:
            note(f"Warning: more than one row has the id {', '.join(repeated[:5])}.")

    def follow(self, results: Iterable[Any], write: Write) -> None:
        with progress(f"{self._noun}s", self._ids.total()) as advance:
            for result in results:
                write(result)
                self._counts["ERROR" if result.error else self._outcome(result)] += 1
                self._tokens += result.cost.tokens
                self._with_failed_seat += "seat_failed" in result.flags
                if result.error:
                    note(f"{self._noun.capitalize()} {result.id}: {result.error}")
                advance()

    def finish(self, verb: str, out: Path | None) -> None:
        counts = ", ".join(f"{count} {outcome}" for outcome, count in self._counts.most_common())
        seconds = time.monotonic() - self._started
        note(f"{verb} {self._counts.total()} in {seconds:.0f} s: {counts}.{f' Wrote {out}.' if out else ''}")
        if self._tokens:
            note(f"They took {self._tokens:,} tokens, counting replies kept from earlier runs.")
        if self._with_failed_seat:
            note(f"Warning: a seat failed on {self._with_failed_seat} of them. `claimcourt audit VERDICT_ID` says why.")
        if self._counts["ERROR"]:
            sys.exit(SOME_FAILED)
