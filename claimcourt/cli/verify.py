from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import click

from claimcourt.cli.court import court_options
from claimcourt.cli.options import (
    FAIL_ON_TRIPPED,
    NEW_FILE,
    as_of_option,
    cluster_options,
    column_option,
    debate_option,
    effort_option,
    encoding_option,
    evidence_column_options,
    fail_on_option,
    json_option,
    open_workspace,
    place_options,
    show_log,
)
from claimcourt.cli.outside import outside_options


class _ClaimFile(click.Path):
    """A newcomer's first try is often the claim itself, where the file's name goes."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if " " in str(value) and not os.path.exists(value):  # noqa: PTH110 (Path raises on a long claim)
            self.fail(f"File {value!r} does not exist. If that is the claim itself, put --claim before it.", param, ctx)
        return super().convert(value, param, ctx)


@click.command("verify", short_help="Check a claim, or a file of them.")
@click.argument("file", type=_ClaimFile(exists=True, dir_okay=False, allow_dash=True, path_type=Path), required=False)
@click.option("--claim", help="One claim to check.")
@click.option("-o", "--out", type=NEW_FILE, help="Write the verdicts here: .jsonl, .csv or .xlsx.")
@click.option(
    "--annotate",
    is_flag=True,
    help="Write a copy of the spreadsheet with five columns added, to -o or else FILE-checked beside it.",
)
@fail_on_option
@column_option
@evidence_column_options
@encoding_option
@as_of_option
@outside_options
@effort_option
@debate_option
@court_options
@click.option("--no-cache", is_flag=True, help="Reuse no verdict, reading, reply or unfinished batch.")
@cluster_options
@json_option
@place_options
def command(
    file: Path | None,
    claim: str | None,
    out: Path | None,
    annotate: bool,
    fail_on: str | None,
    claim_column: str | None,
    context_column: str | None,
    sources_column: str | None,
    encoding: str | None,
    no_debate: bool,
    no_cache: bool,
    as_json: bool,
    scheduler: str | None,
    workers: int | None,
    **court: Any,
) -> None:
    """Check claims against the corpus. FILE is a workbook, CSV, JSON, JSONL or one claim a line; - is standard input.

    A row has `claim`, and may have `id`, `sources` and `context`. Its other columns come back beside the verdict.
    After an interruption, the same command resumes.

    \b
      claimcourt verify --claim "The ferry runs on Sundays."
      claimcourt verify claims.xlsx --annotate
      claimcourt verify claims.csv -o verdicts.csv
      claimcourt verify claims.csv --outside wikipedia
      claimcourt verify claims.csv --protocol panel --seats 6 --topology star
    """
    from claimcourt.annotating import annotated_name, annotating
    from claimcourt.cli.display import show_answer, show_verdicts
    from claimcourt.cli.results import Tally, destination, refuse_overwriting, rereadable
    from claimcourt.outputs import VERDICT_COLUMNS
    from claimcourt.pipeline.drafts.findings import trips
    from claimcourt.pipeline.inputs.claimfiles import ParsedRows, RowFile, read_claims

    if (file is None) == (claim is None):
        raise click.UsageError("Give either a FILE of claims or --claim TEXT.")
    if file is None and (scheduler or workers):
        raise click.UsageError("A cluster is for a FILE of claims. Leave out --scheduler and --workers for one claim.")
    if annotate and (file is None or (str(file) == "-" and not out)):
        raise click.UsageError("--annotate needs a FILE of claims, and for standard input also -o.")
    if annotate and file and not out:
        out = file.with_name(annotated_name(RowFile(file)))
    refuse_overwriting(file, out, "claim")
    settings: dict[str, Any] = {"debate": not no_debate, "cache": not no_cache, **court}
    if file is None:
        with destination(out, as_json, VERDICT_COLUMNS, lambda one: show_answer(*one)) as write:
            write(verdict := open_workspace().verify(claim or "", **settings))
        sys.exit(FAIL_ON_TRIPPED if fail_on and trips(verdict.verdict, fail_on) else 0)
    settings |= {"scheduler": scheduler, "workers": workers}
    show_log()
    with rereadable(file) as path:
        rows = ParsedRows(read_claims(given := RowFile(path, claim_column, encoding, context_column, sources_column)))
        tally = Tally("claim", rows, lambda one: one.verdict)
        plain = destination(out, as_json, VERDICT_COLUMNS, show_verdicts, tally.columns)
        with annotating(given, rows, out) if annotate and out else plain as write:
            tally.follow(open_workspace().verify_many(rows, **settings), write)
    tally.finish("Checked", out, lambda verdict: bool(fail_on and trips(verdict, fail_on)))
