from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from claimcourt.cli.options import (
    BAD_INPUT,
    SOME_FAILED,
    TRUST,
    cluster_options,
    encoding_option,
    note,
    open_workspace,
    place_options,
    printable,
)
from claimcourt.cli.outside import PathOrUrl, allow_private_option


@click.command("ingest", short_help="Add documents to a corpus, or update them.")
@click.argument("paths", metavar="PATH|URL...", nargs=-1, required=True, type=PathOrUrl(exists=True, path_type=Path))
@click.option("--sync", is_flag=True, help="Also drop documents whose files or rows are gone from these paths.")
@click.option("--text-column", metavar="NAME", help="The column or field that holds a row's text.  [default: text]")
@click.option("--id-column", metavar="NAME", help="The one that holds its id.  [default: id]")
@click.option("--title-column", metavar="NAME", help="The one that holds its title.  [default: title]")
@click.option("--date", metavar="DATE", help="The date of any document that states none, for `verify --as-of`.")
@click.option("--trust", type=TRUST, help="How far to trust them.  [default: normal, low for a URL, or as before]")
@allow_private_option
@encoding_option
@cluster_options
@place_options
def command(paths: tuple[Path | str, ...], **settings: Any) -> None:
    """Add files, or folders of them: PDF, Office, OpenDocument, CSV, HTML, text, email, pictures, JSON and more.

    Unchanged documents cost nothing. A row with a text column is a document, and its other columns become metadata.
    A table without one is a single document. Exits 1 if some file can't be read; the rest go in.

    \b
      claimcourt ingest reports/ notes.md
      claimcourt ingest reports/ --sync
      claimcourt ingest scraped/ --trust low
      claimcourt ingest https://example.org/timetable
      claimcourt ingest abstracts.csv --text-column Abstract --id-column DOI --corpus science
    """
    from claimcourt.cli.progress import progress
    from claimcourt.corpora.loading import KINDS

    with progress("documents", None) as advance:
        report = open_workspace().ingest(paths, progress=advance, **settings)
    for problem in (*report.warnings, *report.failures):
        note(problem)
    for doc_id in report.removed:
        click.echo(printable(f"Removed {doc_id}"))
    counts = f"{report.added} added, {report.changed} changed, {report.unchanged} unchanged, {report.skipped} skipped"
    removed = f", {len(report.removed)} removed" if settings["sync"] else ""
    click.echo(f"{counts}, {len(report.failures)} failed{removed}")
    if report.failures:
        sys.exit(SOME_FAILED)
    if not report.added + report.changed + report.unchanged + len(report.removed):
        note(f"Error: No documents were found there. Give files, or a folder that holds some: {KINDS}.")
        sys.exit(BAD_INPUT)
