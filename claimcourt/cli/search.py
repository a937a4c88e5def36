from __future__ import annotations

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from claimcourt.cli.options import FILE, SOME_FAILED, encoding_option, json_option, note, open_workspace, place_options
from claimcourt.errors import InputError

if TYPE_CHECKING:
    from claimcourt.pipeline.run.search import Hit

_SNIPPET_CHARS = 300


@click.command("search", short_help="Show what the retrievers find.")
@click.argument("query", required=False)
@click.option("--queries", type=FILE, help="A file of rows with `id`, and `query` or `claim`.")
@click.option("-k", type=click.IntRange(1, 1000), default=10, show_default=True, help="Documents a query.")
@click.option(
    "--retriever", type=click.Choice(["hybrid", "pro", "contra", "progressive"]), default="hybrid", show_default=True
)
@encoding_option
@json_option
@place_options
def command(
    query: str | None, queries: Path | None, k: int, retriever: str, encoding: str | None, as_json: bool
) -> None:
    """Show the documents that match a query, each with its best passage.

    \b
      claimcourt search "ferry timetable" -k 3
      claimcourt search --queries claims.jsonl --json
    """
    from claimcourt.pipeline.inputs.claimfiles import RowFile, read_claims
    from claimcourt.pipeline.inputs.claims import Unreadable

    if (query is None) == (queries is None):
        raise click.UsageError("Give either a QUERY or --queries FILE.")
    workspace = open_workspace()
    if queries is None:
        _print("1", "", workspace.search(query or "", k, retriever=retriever), as_json)
        return
    failures = 0
    for row in read_claims(RowFile(queries, encoding=encoding), ("query", "claim", "question")):
        try:
            if isinstance(row, Unreadable):
                raise InputError(row.problem)
            _print(str(row.id), row.text, workspace.search(row.text, k, retriever=retriever), as_json)
        except InputError as error:
            failures += 1
            note(f"Query {row.id}: {error}")
            if as_json:
                click.echo(json.dumps({"id": row.id, "hits": [], "error": str(error)}))
    if failures:
        sys.exit(SOME_FAILED)


def _print(row_id: str, heading: str, hits: list[Hit], as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps({"id": row_id, "hits": [asdict(hit) for hit in hits]}))
        return
    from claimcourt.cli.display import indented, plain, show

    if heading:
        show(plain(f"Query {row_id}: {heading}", "bold underline"))
    for place, hit in enumerate(hits, 1):
        snippet = hit.text if len(hit.text) <= _SNIPPET_CHARS else f"{hit.text[:_SNIPPET_CHARS]}…"
        show(
            plain(
                f"{place}. {hit.title} ({', '.join(filter(None, (hit.doc_id, hit.place)))}, score {hit.score:.2f})",
                "bold",
            ),
            indented(plain(snippet), 3),
            "",
        )
