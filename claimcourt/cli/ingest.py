from __future__ import annotations

import sys
from pathlib import Path

import click

from claimcourt.cli.options import BAD_INPUT, SOME_FAILED, note, open_workspace, place_options


@click.command("ingest", short_help="Add documents to a corpus, or update them.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@place_options
def command(paths: tuple[Path, ...]) -> None:
    """Add text, Markdown and JSONL files, or folders of them. Unchanged documents cost nothing.

    A JSONL row has "text", and may have "id" and "title". Its other fields become metadata.

    \b
      claimcourt ingest reports/ notes.md
      claimcourt ingest abstracts.jsonl --corpus science
    """
    from claimcourt.cli.progress import progress

    with progress("documents", None) as advance:
        report = open_workspace().ingest(paths, progress=advance)
    for problem in (*report.warnings, *report.failures):
        note(problem)
    click.echo(
        f"{report.added} added, {report.changed} changed, {report.unchanged} unchanged, {len(report.failures)} failed"
    )
    if report.failures:
        sys.exit(SOME_FAILED)
    if not report.added + report.changed + report.unchanged:
        note("Error: No documents were found there. Give .txt, .md or .jsonl files, or a folder that holds some.")
        sys.exit(BAD_INPUT)
