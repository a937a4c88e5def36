"""Where verify and decide get their rows and send their results, and what they say about them on standard error."""

from __future__ import annotations

import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from claimcourt.cli.options import FAIL_ON_TRIPPED, SOME_FAILED, note
from claimcourt.cli.progress import progress
from claimcourt.outputs import json_line, result_writer
from claimcourt.pipeline.inputs.parsed import ParsedRows
from claimcourt.provenance.reasons import LANGUAGE_SETTING

Write = Callable[[Any], object]

_ROWS_PER_TABLE = 200
_MOST_NAMED = 5


@contextmanager
def rereadable(file: Path) -> Iterator[Path]:
    """A file's encoding and kind are told by looking ahead, which a pipe doesn't allow."""
    if str(file) != "-" and file.is_file():
        yield file
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "stdin" if str(file) == "-" else file.name)
        with click.open_file(str(file), "rb") as pipe, copy.open("wb") as kept:
            shutil.copyfileobj(pipe, kept)
        yield copy


@contextmanager
def destination(
    out: Path | None, as_json: bool, columns: Sequence[str], show: Callable[[list[Any]], None], own: Sequence[str] = ()
) -> Iterator[Write]:
    if out:
        with result_writer(out, columns, own) as write:
            yield write
    elif as_json:
        yield lambda result: click.echo(json_line(result), nl=False)
    else:
        results: list[Any] = []

        def gather(result: Any) -> None:
            if len(results) == _ROWS_PER_TABLE:
                show(results)
                results.clear()
            results.append(result)

        yield gather
        show(results)


def refuse_overwriting(file: Path | None, out: Path | None, noun: str) -> None:
    source = Path("/dev/stdin") if str(file) == "-" else file
    if source and out and source.exists() and out.is_file() and out.samefile(source):
        raise click.UsageError(f"The output would overwrite the {noun}s. Choose another name for -o.")


class Tally:
    """Counts a file's results as they pass. `columns` has the names of the user's other ones."""

    def __init__(self, noun: str, rows: ParsedRows, outcome: Callable[[Any], str]) -> None:
        self._noun = noun
        self._outcome = outcome
        self._counts: Counter[str] = Counter()
        self._flags: Counter[str] = Counter()
        self._found: set[str] = set()  # by the court, which is what a gate goes by
        self._overruled = 0
        self._tokens = 0
        self._started = time.monotonic()
        self._rows = rows
        self._unmatched = 0
        self.columns, self._total = rows.columns, rows.count
        if repeated := rows.repeated_ids:
            more = f" and {len(repeated) - _MOST_NAMED} others" if repeated[_MOST_NAMED:] else ""
            note(f"Warning: more than one row has the id {', '.join(repeated[:_MOST_NAMED])}{more}.")

    def follow(self, results: Iterable[Any], write: Write) -> None:
        with progress(f"{self._noun}s", self._total) as advance:
            for result in results:
                write(result)
                outcome = "ERROR" if result.error else self._outcome(result)
                standing = result.standing if getattr(result, "human_ruling", None) else outcome
                self._counts[standing] += 1
                self._found.add(outcome)
                self._overruled += standing != outcome
                self._tokens += result.cost.tokens
                self._flags.update(result.flags)
                if result.error:
                    note(f"{self._noun.capitalize()} {result.id}: {result.error}")
                    self._unmatched += "`sources`" in result.error
                advance()

    def finish(self, verb: str, out: Path | None, trips: Callable[[str], bool] = lambda _: False) -> None:
        counts = ", ".join(f"{count} {outcome}" for outcome, count in self._counts.most_common())
        seconds = time.monotonic() - self._started
        note(f"{verb} {self._counts.total()} in {seconds:.0f} s: {counts}.{f' Wrote {out}.' if out else ''}")
        if self._overruled:
            note(f"{self._overruled:,} of them {'is' if self._overruled == 1 else 'are'} counted as a reviewer ruled.")
        for column, count in self._rows.against.items():
            note(
                f'{count:,} of them {"was" if count == 1 else "were"} checked against the row\'s own "{column}", '
                "and not the corpus. If that holds notes, pass --context-column none."
            )
        if self._unmatched:
            note(
                f"{self._unmatched:,} failed on their sources. If that column holds notes, pass --sources-column none."
            )
        if self._tokens:
            note(f"They took {self._tokens:,} tokens, counting replies kept from earlier runs.")
        if failed := self._flags["seat_failed"]:
            note(f"Warning: a seat failed on {failed} of them. `claimcourt audit VERDICT_ID` says why.")
        if foreign := self._flags["other_language"]:
            note(f"Warning: {foreign} of them, or their sources, are not in English. {LANGUAGE_SETTING}")
        if any(map(trips, self._found)):
            sys.exit(FAIL_ON_TRIPPED)
        if self._counts["ERROR"]:
            sys.exit(SOME_FAILED)
