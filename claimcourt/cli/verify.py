from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from claimcourt.cli.options import (
    FILE,
    NEW_FILE,
    SOME_FAILED,
    debate_option,
    effort_option,
    json_option,
    note,
    open_workspace,
    place_options,
)

if TYPE_CHECKING:
    from claimcourt.pipeline.verdicts import Verdict


@click.command("verify", short_help="Check a claim, or a file of them.")
@click.argument("file", type=FILE, required=False)
@click.option("--claim", help="One claim to check.")
@click.option("-o", "--out", type=NEW_FILE, help="Write the verdicts here: .jsonl or .csv.")
@effort_option
@debate_option
@click.option("--no-cache", is_flag=True, help="Reuse no verdict, reading or unfinished batch.")
@json_option
@place_options
def command(
    file: Path | None,
    claim: str | None,
    out: Path | None,
    effort: str | None,
    no_debate: bool,
    no_cache: bool,
    as_json: bool,
) -> None:
    """Check claims against the corpus. FILE is JSONL, CSV or one claim a line.

    A row has `claim`, and may have `id`, `sources` and `context`. After an interruption, the same command resumes.

    \b
      claimcourt verify --claim "The ferry runs on Sundays."
      claimcourt verify claims.csv -o verdicts.csv
    """
    if (file is None) == (claim is None):
        raise click.UsageError("Give either a FILE of claims or --claim TEXT.")
    if file and out and out.exists() and out.samefile(file):
        raise click.UsageError("The output would overwrite the claims. Choose another name for -o.")
    settings: dict[str, Any] = {"effort": effort, "debate": not no_debate, "cache": not no_cache}
    with _destination(out, as_json, single=file is None) as write:
        if file is None:
            write(open_workspace().verify(claim or "", **settings))
            return
        started, counts = time.monotonic(), _verify_file(file, write, settings)
    tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    note(f"Checked {counts.total()} in {time.monotonic() - started:.0f} s: {tally}.{f' Wrote {out}.' if out else ''}")
    if counts["ERROR"]:
        sys.exit(SOME_FAILED)


def _verify_file(file: Path, write: Callable[[Verdict], object], settings: dict[str, Any]) -> Counter[str]:
    from claimcourt.cli.progress import progress
    from claimcourt.pipeline.claimfiles import read_claims

    ids = Counter(claim.id for claim in read_claims(file))
    if repeated := [str(name) for name, count in ids.items() if count > 1]:
        note(f"Warning: more than one row has the id {', '.join(repeated[:5])}.")
    counts: Counter[str] = Counter()
    with progress("claims", ids.total()) as advance:
        for verdict in open_workspace().verify_many(file, **settings):
            write(verdict)
            counts[verdict.verdict] += 1
            if verdict.error:
                note(f"Claim {verdict.id}: {verdict.error}")
            advance()
    return counts


@contextmanager
def _destination(out: Path | None, as_json: bool, single: bool) -> Iterator[Callable[[Verdict], object]]:
    from claimcourt.cli.display import show_answer, show_verdicts
    from claimcourt.outputs import json_line, verdict_writer

    if out:
        with verdict_writer(out) as write:
            yield write
    elif as_json:
        yield lambda verdict: click.echo(json_line(verdict), nl=False)
    elif single:
        yield show_answer
    else:
        verdicts: list[Verdict] = []
        yield verdicts.append
        show_verdicts(verdicts)
